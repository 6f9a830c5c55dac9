//! Houdini (Flanagan and Leino, FME 2001): guess many invariants, and weaken them until they are inductive together.
//!
//! Random runs remove most guesses. The solver then looks for a step that keeps them all before and breaks one after,
//! and the families are weakened to fit its end. The open claims take part as candidates.

mod affine;
mod bounds;
mod family;
mod implications;
mod templates;

use std::collections::VecDeque;

use rustc_hash::FxHashSet;

use super::Engine;
use super::board::{Board, Progress, Task};
use super::express::express;
use super::rewrite;
use super::scope::Scope;
use super::simulate::Walker;
use super::system::State;
use super::term::Bit;
use super::unroll::Unrolling;
use crate::smt::{Answer, Lit};
use family::{Fixed, Guarded};
use templates::Templates;

/// Where the guesses come from.
#[derive(Clone, Copy)]
pub enum Source {
    Templates,
    Rewriting,
}

/// How many candidates the first query of a pass tries to break.
const FIRST_BATCH: usize = 16;

pub struct Houdini<'s> {
    board: &'s Board<'s>,
    source: Source,
    /// Two steps, from any state.
    unrolling: Unrolling<'s>,
    walker: Walker<'s>,
    /// The rounds to come: the claims that each is about, and its rank among the source's rounds.
    agenda: VecDeque<(Vec<usize>, usize)>,
    families: Vec<Guarded>,
    /// The claims that are still candidates.
    claims: Vec<usize>,
    candidates: Vec<Bit>,
    /// Checks go round the candidates from `cursor`; the last `confirmed` passed with nothing weakened since.
    cursor: usize,
    confirmed: usize,
    facts: Vec<Bit>,
    proofs_seen: usize,
    other_ticks: u64,
}

impl<'s> Houdini<'s> {
    pub fn new(board: &'s Board<'s>, source: Source) -> Self {
        board.prove_initial_facts();
        let mut unrolling = Unrolling::new(board.system, None, &board.stop);
        (0..2).for_each(|_| unrolling.extend());
        let agenda = match source {
            Source::Templates => templates::agenda(board.system, &board.open()),
            Source::Rewriting => (0..rewrite::ROUNDS).map(|round| (board.open(), round)).collect(),
        };
        Self {
            board,
            source,
            unrolling,
            walker: Walker::new(board.system),
            agenda,
            families: Vec::new(),
            claims: Vec::new(),
            candidates: Vec::new(),
            cursor: 0,
            confirmed: 0,
            facts: Vec::new(),
            proofs_seen: 0,
            other_ticks: 0,
        }
    }

    fn renew_solver(&mut self) {
        self.facts.extend(self.board.new_facts(&mut self.proofs_seen, &mut self.unrolling.terms));
        self.unrolling.forget(&self.board.stop);
        for &fact in &self.facts {
            if self.walker.scope.covers(&self.unrolling.terms, fact) {
                self.unrolling.assert(0, fact);
            }
        }
        self.other_ticks += 10 * self.facts.len() as u64;
    }

    /// Sets up the families of a round about `claims`, and fits them to random runs.
    fn start_round(&mut self, mut claims: Vec<usize>, round: usize) {
        claims.retain(|&claim| self.board.is_open(claim));
        if claims.is_empty() {
            return;
        }
        let (system, terms) = (self.board.system, &mut self.unrolling.terms);
        let open: Vec<Bit> = claims.iter().map(|&claim| system.claims[claim]).collect();
        self.claims = claims;
        self.walker.scope = Scope::of(system, open.iter().copied());
        self.families = match self.source {
            Source::Templates => {
                Templates::new(system, &self.walker.scope, terms, &open).round(round, terms, system.started)
            }
            Source::Rewriting => {
                let lemmas = rewrite::propose(system, terms, &open, round, &mut self.other_ticks);
                vec![Guarded::new(Bit::TRUE, Fixed(lemmas))]
            }
        };
        // A claim reads inputs, so one sample of the first step does not settle its base case.
        let findings = self.board.findings();
        self.claims.retain(|&claim| findings.claims[claim].depth > 0);
        drop(findings);
        system.assign(&mut self.walker.valuation, &system.initial_state(), &[]);
        self.families
            .iter_mut()
            .for_each(|family| _ = family.observe(&self.unrolling.terms, &mut self.walker.valuation));
        for _ in 0..8 << round {
            self.walk(system.initial_state(), 12 << round);
        }
        self.renew_solver();
        self.collect_candidates();
    }

    /// Fits everything to the step in the walker's valuation. Returns whether anything changed.
    fn observe(&mut self) -> bool {
        let (terms, sample) = (&self.unrolling.terms, &mut self.walker.valuation);
        let before = self.claims.len();
        self.claims.retain(|&claim| sample.bit(terms, self.board.system.claims[claim]));
        self.other_ticks += (self.candidates.len() + 20 * self.families.len()) as u64;
        self.families
            .iter_mut()
            .fold(self.claims.len() < before, |changed, family| family.observe(terms, sample) | changed)
    }

    /// Follows a random run from `state`, until `patience` steps in a row teach nothing.
    fn walk(&mut self, state: State, patience: usize) {
        self.walker.restart(state);
        let mut idle = 0;
        for _ in 0..8 * patience {
            if idle == patience || !self.walker.choose() {
                break;
            }
            idle = if self.observe() { 0 } else { idle + 1 };
            if !self.walker.advance() {
                break;
            }
        }
    }

    fn collect_candidates(&mut self) {
        let (system, terms) = (self.board.system, &mut self.unrolling.terms);
        let mut seen: FxHashSet<Bit> = self.facts.iter().copied().chain([Bit::TRUE]).collect();
        self.candidates.clear();
        for family in &mut self.families {
            let guard = family.guard;
            for &conclusion in family.conclusions(terms) {
                let (general, candidate) = (terms.or(!system.started, conclusion), terms.or(!guard, conclusion));
                if !seen.contains(&general) && seen.insert(candidate) {
                    self.candidates.push(candidate);
                }
            }
        }
        self.candidates.extend(self.claims.iter().map(|&claim| system.claims[claim]));
        self.other_ticks += 30 * self.candidates.len() as u64;
        self.confirmed = 0;
    }

    /// Tries to break the next batch of candidates.
    fn check(&mut self) -> Answer {
        let (system, count) = (self.board.system, self.candidates.len());
        let size = (FIRST_BATCH + self.confirmed).min(count - self.confirmed);
        let given: Vec<Lit> = self.candidates.iter().map(|&candidate| self.unrolling.lit(0, candidate)).collect();
        let batch = (self.cursor..self.cursor + size).map(|at| self.candidates[at % count]);
        let violations: Vec<Lit> = batch.map(|candidate| !self.unrolling.lit(1, candidate)).collect();
        let answer = self.unrolling.solve_any(&given, &violations);
        if answer == Answer::Unsat {
            (self.cursor, self.confirmed) = ((self.cursor + size) % count, self.confirmed + size);
        } else if answer == Answer::Sat {
            self.unrolling.read(&mut self.walker.valuation);
            let state = system.successor(&mut self.walker.valuation);
            system.assign(&mut self.walker.valuation, &state, &self.unrolling.inputs(1));
            self.observe();
            self.walk(state, 3);
            self.collect_candidates();
        }
        answer
    }

    /// Shares the candidates, now proved, but for those that follow from earlier ones.
    fn publish(&mut self) {
        let system = self.board.system;
        self.renew_solver();
        self.unrolling.allow(10_000_000);
        let mut lemmas = Vec::new();
        self.candidates.truncate(self.candidates.len() - self.claims.len());
        for candidate in std::mem::take(&mut self.candidates) {
            let violation = !self.unrolling.lit(0, candidate);
            if self.unrolling.solve(&[violation]) != Answer::Unsat {
                self.unrolling.assert(0, candidate);
                lemmas.push(express(system, &self.unrolling.terms, candidate));
            }
        }
        let engine = if matches!(self.source, Source::Rewriting) { Engine::Egg } else { Engine::Houdini };
        self.board.prove(engine, 1, std::mem::take(&mut self.claims), lemmas);
        self.facts.extend(self.board.new_facts(&mut self.proofs_seen, &mut self.unrolling.terms));
    }
}

impl Task for Houdini<'_> {
    fn run(&mut self, ticks: u64) -> Progress {
        let limit = self.ticks() + ticks;
        while self.ticks() < limit && !self.board.is_stopped() {
            if self.candidates.is_empty() {
                let Some((claims, round)) = self.agenda.pop_front() else { return Progress::Finished };
                self.start_round(claims, round);
            } else if self.confirmed == self.candidates.len() {
                self.publish();
            } else {
                self.unrolling.allow(ticks);
                if self.check() == Answer::Unknown && self.unrolling.gave_up() {
                    // Claims are what brings in non-linear terms, as a rule. Without them the round may still end.
                    if std::mem::take(&mut self.claims).is_empty() {
                        self.families.clear();
                    }
                    self.collect_candidates();
                }
            }
        }
        Progress::Paused
    }

    fn ticks(&self) -> u64 {
        self.unrolling.ticks() + self.walker.ticks() + self.other_ticks
    }
}
