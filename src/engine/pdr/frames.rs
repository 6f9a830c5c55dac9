//! The frames of PDR and the solver that answers questions about them.
//!
//! Frame `i` contains every state that `i` steps or fewer reach. It is the conjunction of the lemmas of level `i`
//! and above, each the negation of a cube. Frame 0 is the initial state.

use super::cube::{Cube, Shapes};
use super::project::project;
use crate::core::Value;
use crate::engine::board::Board;
use crate::engine::scope::Scope;
use crate::engine::system::{Latch, Run, State, constant, equal};
use crate::engine::term::{Bit, Signal, Terms, Valuation};
use crate::engine::unroll::Unrolling;
use crate::smt::{Answer, Lit, Query};

pub struct Lemma {
    pub cube: Cube,
    /// A state that kept it from the next level, and how much of the log that state has been tested against.
    obstacle: Option<(State, usize)>,
}

pub struct Frames<'s> {
    board: &'s Board<'s>,
    claim: Bit,
    scope: Scope<'s>,
    pub unrolling: Unrolling<'s>,
    pub shapes: Shapes,
    levels: Vec<Vec<Lemma>>,
    /// Each level's switch also turns on those above it.
    switches: Vec<Lit>,
    /// Every lemma as it was added or pushed, with its level.
    pub log: Vec<(Cube, usize)>,
    facts: Vec<Bit>,
    proofs_seen: usize,
    /// The encoder's size when the solver was new.
    fresh_size: usize,
    initial: Valuation,
    model: Valuation,
    queries: u64,
}

/// Whether a cube can be entered from a frame.
pub enum Entry {
    /// No, and this part of it cannot either.
    Blocked(Cube),
    Open,
    Unknown,
}

impl<'s> Frames<'s> {
    pub fn new(board: &'s Board<'s>, claim: Bit) -> Self {
        let system = board.system;
        let mut initial = Valuation::default();
        system.assign(&mut initial, &system.initial_state(), &[]);
        let mut frames = Self {
            board,
            claim,
            scope: Scope::of(system, [claim]),
            unrolling: Unrolling::new(system, None, &board.stop),
            shapes: Shapes::default(),
            levels: vec![Vec::new(), Vec::new()],
            switches: Vec::new(),
            log: Vec::new(),
            facts: Vec::new(),
            proofs_seen: 0,
            fresh_size: 0,
            initial,
            model: Valuation::default(),
            queries: 0,
        };
        frames.unrolling.extend();
        frames.load();
        frames
    }

    pub fn terms(&mut self) -> &mut Terms {
        &mut self.unrolling.terms
    }

    pub fn cube(&mut self, bits: impl IntoIterator<Item = Bit>) -> Cube {
        self.shapes.cube(&self.unrolling.terms, bits)
    }

    pub fn top(&self) -> usize {
        self.levels.len() - 1
    }

    pub fn ticks(&self) -> u64 {
        self.unrolling.ticks() + 4 * self.model.computed + 200 * self.queries
    }

    /// Tells a new solver the facts and the frames.
    fn load(&mut self) {
        self.switches.clear();
        (0..self.levels.len()).for_each(|_| self.add_switch());
        for bit in self.state_is(&self.board.system.initial_state()) {
            self.unrolling.assert_if(self.switches[0], 0, bit);
        }
        self.facts.iter().for_each(|&fact| self.unrolling.assert(0, fact));
        for (level, lemmas) in self.levels.iter().enumerate() {
            lemmas.iter().for_each(|lemma| exclude(&mut self.unrolling, self.switches[level], &lemma.cube));
        }
        self.unrolling.lit(0, self.claim);
        self.fresh_size = self.unrolling.encoder.size();
    }

    fn add_switch(&mut self) {
        let solver = &mut self.unrolling.encoder.solver;
        let switch = solver.new_bool();
        self.switches.last().into_iter().for_each(|&lower| solver.add_clause(&[!lower, switch]));
        self.switches.push(switch);
    }

    fn state_is(&mut self, state: &State) -> Vec<Bit> {
        let terms = &mut self.unrolling.terms;
        let is_value = |(index, latch): (usize, &Latch)| {
            let value = constant(&Value::from_number(latch.initial.sort(), state[index].clone()));
            equal(terms, Signal::of(terms, latch.id), value)
        };
        self.scope.latches().map(is_value).collect()
    }

    /// Takes in what other engines have proved, and sheds the comparisons that past queries left in the solver.
    pub fn refresh(&mut self) {
        let mut facts = self.board.new_facts(&mut self.proofs_seen, &mut self.unrolling.terms);
        facts.retain(|&fact| self.scope.covers(&self.unrolling.terms, fact));
        if !facts.is_empty() {
            self.levels.iter_mut().flatten().for_each(|lemma| lemma.obstacle = None);
            facts.iter().for_each(|&fact| self.unrolling.assert(0, fact));
            self.facts.extend(facts);
        }
        let slack = 2 * self.board.system.terms.count() + 200;
        if self.unrolling.encoder.size() > self.fresh_size * 3 / 2 + slack {
            self.unrolling.forget(&self.board.stop);
            self.load();
        }
    }

    pub fn add_level(&mut self) {
        self.levels.push(Vec::new());
        self.add_switch();
    }

    pub fn contains_initial(&mut self, cube: &Cube) -> bool {
        !cube.bits().any(|bit| self.excludes_initial(bit))
    }

    /// Whether `bit` is false in the initial state, whatever the oracle answers.
    fn excludes_initial(&mut self, bit: Bit) -> bool {
        !self.initial.bit(&self.unrolling.terms, bit) && !self.unrolling.terms.asks_oracle(bit)
    }

    /// The highest level, from `level` up, with a lemma that already excludes `cube`.
    pub fn excluded_at(&self, cube: &Cube, level: usize) -> Option<usize> {
        (level..=self.top()).rev().find(|&level| self.levels[level].iter().any(|lemma| cube.implies(&lemma.cube)))
    }

    pub fn add(&mut self, cube: Cube, level: usize) {
        self.levels[..=level].iter_mut().for_each(|lemmas| lemmas.retain(|lemma| !lemma.cube.implies(&cube)));
        exclude(&mut self.unrolling, self.switches[level], &cube);
        self.log.push((cube.clone(), level));
        self.levels[level].push(Lemma { cube, obstacle: None });
    }

    /// Whether the claim can fail in the top frame.
    pub fn find_violation(&mut self) -> Answer {
        let violation = !self.unrolling.lit(0, self.claim);
        self.unrolling.solve(&[self.switches[self.top()], violation])
    }

    /// Whether a step leads into `cube` from a state outside it in frame `level - 1`.
    pub fn entry(&mut self, cube: &Cube, level: usize) -> Entry {
        self.queries += 1;
        let outside: Vec<Lit> = cube.bits().map(|bit| !self.unrolling.lit(0, bit)).collect();
        let inside: Vec<Lit> = cube.bits().map(|bit| self.unrolling.lit(1, bit)).collect();
        let assumptions = [&[self.unrolling.lit(0, self.claim), self.switches[level - 1]], &inside[..]].concat();
        let query = Query { assumptions: &assumptions, clause: Some(&outside), greedy: false };
        match self.unrolling.encoder.solver.solve_with(query) {
            Answer::Sat => Entry::Open,
            Answer::Unknown => Entry::Unknown,
            Answer::Unsat => {
                let core = self.unrolling.encoder.solver.core();
                let started = self.board.system.started;
                let mut kept: Vec<bool> =
                    cube.bits().zip(&inside).map(|(bit, lit)| bit == started || core.contains(lit)).collect();
                let guards = (0..kept.len()).filter(|&at| self.excludes_initial(cube.0[at].bit));
                let guard = guards.min_by_key(|&at| !kept[at]);
                kept[guard.expect("the cube excludes the initial state")] = true;
                Entry::Blocked(Cube(cube.0.iter().zip(kept).filter(|pair| pair.1).map(|pair| pair.0.clone()).collect()))
            }
        }
    }

    /// After an open entry into `target`, or a violation if there is none: states like the one just found.
    pub fn predecessor(&mut self, target: Option<&Cube>) -> Cube {
        let system = self.board.system;
        let mut roots = vec![system.assumed];
        match target {
            Some(cube) => roots.extend(cube.bits().map(|bit| self.unrolling.at(1, bit))),
            None => roots.push(!self.claim),
        }
        self.unrolling.read(&mut self.model);
        let literals = project(system, &mut self.unrolling.terms, &mut self.model, &roots);
        let cube = self.cube(literals);
        if self.contains_initial(&cube) { cube } else { self.cube(cube.bits().chain([system.started])) }
    }

    /// Moves the lemmas of `level` that can to the next level. Returns whether none is left.
    pub fn push(&mut self, level: usize) -> bool {
        let cubes: Vec<Cube> = self.levels[level].iter().map(|lemma| lemma.cube.clone()).collect();
        for cube in cubes {
            let Some(at) = self.levels[level].iter().position(|lemma| lemma.cube == cube) else { continue };
            let obstacle = self.levels[level][at].obstacle.take().filter(|(state, seen)| {
                self.board.system.assign(&mut self.model, state, &[]);
                let mut later = self.log[*seen..].iter().filter(|(_, other)| *other >= level);
                !later.any(|(cube, _)| cube.holds(&self.unrolling.terms, &mut self.model))
            });
            let state = match obstacle {
                Some((state, _)) => state,
                None => match self.entry(&cube, level + 1) {
                    Entry::Open => self.unrolling.state(),
                    Entry::Unknown => continue,
                    Entry::Blocked(core) => {
                        self.add(core, level + 1);
                        continue;
                    }
                },
            };
            self.levels[level][at].obstacle = Some((state, self.log.len()));
        }
        self.levels[level].is_empty()
    }

    /// The lemmas above `level`.
    pub fn lemmas_above(&mut self, level: usize) -> Vec<Bit> {
        self.levels[level + 1..].iter().flatten().map(|lemma| !self.unrolling.terms.all(lemma.cube.bits())).collect()
    }

    /// A run from the initial state through `path`, one cube a step, that then violates the claim.
    pub fn follow(&mut self, path: &[Cube]) -> Option<Run> {
        let system = self.board.system;
        let (mut state, mut run) = (system.initial_state(), Run::default());
        for step in 0..=path.len() {
            let mut goal = self.state_is(&state);
            match path.get(step) {
                Some(cube) => goal.extend(cube.bits().map(|bit| self.unrolling.at(1, bit))),
                None => goal.push(!self.claim),
            }
            let assumptions: Vec<Lit> = goal.into_iter().map(|bit| self.unrolling.lit(0, bit)).collect();
            if self.unrolling.solve(&assumptions) != Answer::Sat {
                return None;
            }
            run.steps.push(self.unrolling.inputs(0));
            self.unrolling.read(&mut self.model);
            run.oracle.extend(self.model.oracle.clone());
            state = system.successor(&mut self.model);
        }
        Some(run)
    }
}

fn exclude(unrolling: &mut Unrolling, switch: Lit, cube: &Cube) {
    let clause: Vec<Lit> = cube.bits().map(|bit| !unrolling.lit(0, bit)).chain([!switch]).collect();
    unrolling.encoder.solver.add_clause(&clause);
}
