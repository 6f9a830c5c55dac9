//! Learning from a conflict: the first unique implication point, then recursive minimization
//! (Sörensson and Biere, SAT 2009).

use std::mem;

use super::sat::{ClauseRef, Kind, Reason};
use super::{Lit, Solver};

/// How deep minimization follows reasons.
const DEEPEST: usize = 100;

/// A clause that the trail makes false.
#[derive(Clone, Copy)]
pub(super) enum Conflict {
    Clause(ClauseRef),
    /// The arithmetic lemma in [`Analysis::lemma`].
    Lemma,
    /// A clause that is false at level 0, by its step in the log.
    Unit(u32),
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Mark {
    #[default]
    None,
    /// In the clause being learnt, or implied by it.
    Covered,
    Uncovered,
}

#[derive(Clone, Default)]
pub(super) struct Analysis {
    pub lemma: Vec<Lit>,
    marks: Vec<Mark>,
    marked: Vec<Lit>,
    /// A stack of the false literals of the reasons being read.
    antecedents: Vec<Lit>,
    learnt: Vec<Lit>,
    /// By level: whether the clause being learnt has a literal there.
    levels: Vec<bool>,
    involved: Vec<Lit>,
}

impl Analysis {
    pub fn new_variable(&mut self) {
        self.marks.push(Mark::None);
    }

    fn mark(&mut self, lit: Lit, mark: Mark) {
        self.marks[lit.variable()] = mark;
        self.marked.push(lit);
    }

    fn clear_marks(&mut self) {
        for lit in self.marked.drain(..) {
            self.marks[lit.variable()] = Mark::None;
        }
    }
}

impl Solver {
    /// Learns a clause, backjumps, and assigns what the clause implies there.
    pub(super) fn resolve(&mut self, conflict: Conflict) {
        let falsified = match conflict {
            Conflict::Clause(clause) => self.clauses.literals(clause),
            Conflict::Lemma => &self.analysis.lemma,
            Conflict::Unit(_) => &[][..],
        };
        let level = falsified.iter().map(|&lit| self.trail.level_of(lit)).max().unwrap_or(0);
        if level == 0 {
            self.log_units();
            self.log_learnt(&[], conflict);
            self.search.refuted = true;
            return;
        }
        self.analysis.antecedents.extend_from_slice(falsified);
        let mut learnt = mem::take(&mut self.analysis.learnt);
        self.first_implication_point(level, &mut learnt);
        let glue = self.minimize(&mut learnt);
        let step = self.log_learnt(&learnt, conflict);
        self.order.bump(&mut self.analysis.involved);
        self.housekeeping.learnt += 1;
        if let Some(second) = (1..learnt.len()).max_by_key(|&at| self.trail.level_of(learnt[at])) {
            learnt.swap(1, second);
            self.backtrack(self.trail.level_of(learnt[1]));
            let is_temporary = self.search.guard.is_some_and(|guard| learnt.contains(&!guard));
            let clause = self.attach(&learnt, if is_temporary { Kind::Temporary } else { Kind::Learnt(glue) }, step);
            self.clauses.mark_used(clause);
            self.trail.assign(learnt[0], Reason::Clause(clause));
        } else {
            self.units.push((learnt[0], step));
        }
        self.analysis.learnt = learnt;
    }

    /// Pushes the other literals of the clause that assigned the variable of `lit`.
    fn push_antecedents(&mut self, lit: Lit) {
        let antecedents = &mut self.analysis.antecedents;
        let before = antecedents.len();
        match self.trail.reason(lit) {
            Reason::Clause(clause) => {
                antecedents
                    .extend(self.clauses.literals(clause).iter().filter(|other| other.variable() != lit.variable()));
            }
            Reason::Bound(place) => self.arithmetic.explain(place, antecedents),
            Reason::Decision | Reason::Unit(_) => {}
        }
        self.search.ticks += 3 + (antecedents.len() - before) as u64;
    }

    /// Resolves the antecedents with reasons until one literal of `level` is left, which comes first in `learnt`.
    fn first_implication_point(&mut self, level: usize, learnt: &mut Vec<Lit>) {
        learnt.clear();
        learnt.push(Lit::FALSE);
        let (mut unresolved, mut place) = (0, self.trail.length_at(level));
        loop {
            while let Some(lit) = self.analysis.antecedents.pop() {
                if self.analysis.marks[lit.variable()] == Mark::None && self.trail.level_of(lit) > 0 {
                    self.analysis.mark(lit, Mark::Covered);
                    if self.trail.level_of(lit) == level {
                        unresolved += 1;
                    } else {
                        learnt.push(lit);
                    }
                }
            }
            let is_marked = |lit: &Lit| self.analysis.marks[lit.variable()] != Mark::None;
            place = self.trail.literals[..place].iter().rposition(is_marked).expect("a literal is unresolved");
            let lit = self.trail.literals[place];
            unresolved -= 1;
            if unresolved == 0 {
                learnt[0] = !lit;
                self.analysis.involved.clone_from(&self.analysis.marked);
                return;
            }
            if let Reason::Clause(clause) = self.trail.reason(lit) {
                self.clauses.mark_used(clause);
            }
            self.push_antecedents(lit);
        }
    }

    /// Drops the literals that the others imply. Returns the number of levels spanned, beyond the assumptions.
    fn minimize(&mut self, learnt: &mut Vec<Lit>) -> u32 {
        if self.analysis.levels.len() <= self.trail.level() {
            self.analysis.levels.resize(self.trail.level() + 1, false);
        }
        let mut glue = 1;
        for &lit in &learnt[1..] {
            let level = self.trail.level_of(lit);
            glue += u32::from(
                !mem::replace(&mut self.analysis.levels[level], true) && level > self.search.assumptions.len(),
            );
        }
        let first = learnt[0];
        learnt.retain(|&lit| lit == first || !self.is_implied(lit, 0));
        for &lit in &self.analysis.involved {
            self.analysis.levels[self.trail.level_of(lit)] = false;
        }
        self.analysis.clear_marks();
        glue
    }

    fn is_implied(&mut self, lit: Lit, depth: usize) -> bool {
        if depth > DEEPEST || self.trail.reason(lit) == Reason::Decision {
            return false;
        }
        let base = self.analysis.antecedents.len();
        self.push_antecedents(lit);
        let implied = (base..self.analysis.antecedents.len()).all(|at| {
            let antecedent = self.analysis.antecedents[at];
            let level = self.trail.level_of(antecedent);
            match self.analysis.marks[antecedent.variable()] {
                Mark::None if level == 0 => true,
                Mark::None if self.analysis.levels[level] => {
                    let implied = self.is_implied(antecedent, depth + 1);
                    self.analysis.mark(antecedent, if implied { Mark::Covered } else { Mark::Uncovered });
                    implied
                }
                mark => mark == Mark::Covered,
            }
        });
        self.analysis.antecedents.truncate(base);
        implied
    }

    /// Collects the assumptions that make the assumption `failed` false.
    pub(super) fn find_core(&mut self, failed: Lit) {
        self.search.core.push(failed);
        self.analysis.antecedents.push(failed);
        while let Some(lit) = self.analysis.antecedents.pop() {
            if self.analysis.marks[lit.variable()] == Mark::None && self.trail.level_of(lit) > 0 {
                self.analysis.mark(lit, Mark::Covered);
                match self.trail.reason(lit) {
                    Reason::Decision => self.search.core.push(!lit),
                    _ => self.push_antecedents(lit),
                }
            }
        }
        self.analysis.clear_marks();
        let guard = self.search.guard;
        self.search.core.retain(|&lit| Some(lit) != guard);
    }
}
