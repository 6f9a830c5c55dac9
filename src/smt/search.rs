//! Queries, and the loop that answers them.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::arithmetic::Check;
use super::conflict::Conflict;
use super::log::Justification;
use super::sat::{ClauseRef, Kind, Reason};
use super::terms::Refinement;
use super::{Lit, Solver};

/// Branching on integers need not end, so one query gets this many branches.
const MOST_BRANCHES: usize = 10_000;
/// Restarts come after multiples of this many conflicts, in Luby's sequence.
const RESTART_UNIT: u64 = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    Sat,
    Unsat,
    /// See [`Solver::gave_up`].
    Unknown,
}

#[derive(Clone, Copy, Debug)]
pub struct Query<'a> {
    /// Work is saved on those at the front that the previous query shared.
    pub assumptions: &'a [Lit],
    /// A clause that holds for this query only.
    pub clause: Option<&'a [Lit]>,
    /// Whether the model should satisfy as many literals of `clause` as come cheaply.
    pub greedy: bool,
}

#[derive(Clone)]
pub(super) struct Search {
    /// Assumption `i` is decided at level `i + 1`.
    pub assumptions: Vec<Lit>,
    /// The last assumption of a query with a clause. All that depends on the clause contains its negation.
    pub guard: Option<Lit>,
    query_clause: Vec<Lit>,
    /// In a greedy query, until the first restart: how much of the clause has a value.
    greed: Option<usize>,
    pub temporaries: Vec<ClauseRef>,
    pub core: Vec<Lit>,
    /// Whether the clauses alone are unsatisfiable.
    pub refuted: bool,
    /// Whether the last query ran out of ticks or was stopped.
    paused: bool,
    gave_up: bool,
    branches: usize,
    restarts: u64,
    conflicts_since_restart: u64,
    pub ticks: u64,
    pub tick_limit: u64,
    pub stop: Arc<AtomicBool>,
}

impl Default for Search {
    fn default() -> Self {
        Self {
            assumptions: Vec::new(),
            guard: None,
            query_clause: Vec::new(),
            greed: None,
            temporaries: Vec::new(),
            core: Vec::new(),
            refuted: false,
            paused: false,
            gave_up: false,
            branches: 0,
            restarts: 0,
            conflicts_since_restart: 0,
            ticks: 0,
            tick_limit: u64::MAX,
            stop: Arc::default(),
        }
    }
}

/// Term `index` of 1, 1, 2, 1, 1, 2, 4, ..., counting from 1.
fn luby(index: u64) -> u64 {
    if (index + 1).is_power_of_two() { index.div_ceil(2) } else { luby(index + 1 - (1 << index.ilog2())) }
}

impl Solver {
    pub fn solve(&mut self, assumptions: &[Lit]) -> Answer {
        self.solve_with(Query { assumptions, clause: None, greedy: false })
    }

    pub fn solve_with(&mut self, query: Query) -> Answer {
        self.search.core.clear();
        self.search.gave_up = false;
        self.search.ticks += 10 + query.assumptions.len() as u64 / 2;
        let resumed = self.is_resumed_by(&query);
        if !resumed && !self.begin(&query) {
            return Answer::Unsat;
        }
        self.order.rewind();
        let answer = self.run();
        self.search.paused = answer == Answer::Unknown && !self.search.gave_up;
        answer
    }

    /// After [`Answer::Unsat`]: assumptions that suffice for it.
    pub fn core(&self) -> &[Lit] {
        &self.search.core
    }

    /// After [`Answer::Unknown`]: whether integer or non-linear reasoning gave up, rather than being interrupted.
    pub fn gave_up(&self) -> bool {
        self.search.gave_up
    }

    fn is_resumed_by(&self, query: &Query) -> bool {
        let search = &self.search;
        let guards = usize::from(!search.query_clause.is_empty());
        search.paused
            && search.assumptions[..search.assumptions.len() - guards] == *query.assumptions
            && query.clause == (guards == 1).then_some(&search.query_clause[..])
    }

    /// Replaces the previous query. Returns false if its clause is empty.
    fn begin(&mut self, query: &Query) -> bool {
        let mut shared = self.search.assumptions.iter().zip(query.assumptions).take_while(|(a, b)| a == b).count();
        if let Some(guard) = self.search.guard.filter(|&guard| !self.trail.is_open(guard)) {
            match self.trail.level_of(guard) {
                0 => self.search.guard = None,
                level => shared = shared.min(level - 1),
            }
        }
        self.backtrack(shared);
        // A temporary clause may be the reason of a unit.
        self.log_units();
        while let Some(clause) = self.search.temporaries.pop() {
            self.clauses.remove(clause);
        }
        self.terms.begin_query();
        let search = &mut self.search;
        (search.paused, search.branches, search.restarts, search.conflicts_since_restart) = (false, 0, 0, 0);
        search.assumptions.clear();
        search.assumptions.extend_from_slice(query.assumptions);
        search.query_clause.clear();
        search.greed = query.greedy.then_some(0);
        query.clause.is_none_or(|clause| self.add_query_clause(clause))
    }

    fn add_query_clause(&mut self, clause: &[Lit]) -> bool {
        let mut open = Vec::with_capacity(clause.len() + 1);
        if !self.simplify(clause, &mut open) {
            return true;
        }
        if open.is_empty() {
            return false;
        }
        let guard = self.search.guard.unwrap_or_else(|| self.new_bool());
        self.search.guard = Some(guard);
        self.search.assumptions.push(guard);
        self.search.query_clause.extend_from_slice(clause);
        open.sort_by_key(|&lit| if self.trail.is_false(lit) { self.trail.level_of(lit) } else { usize::MAX });
        open.push(!guard);
        open.reverse();
        let step = self.log.as_mut().map_or(0, |log| log.push(&open, Justification::Input(0)));
        self.attach(&open, Kind::Temporary, step);
        true
    }

    pub(super) fn attach(&mut self, clause: &[Lit], kind: Kind, step: u32) -> ClauseRef {
        for &lit in clause {
            self.arithmetic.watch(lit);
        }
        let attached = self.clauses.add(clause, kind, step);
        if kind == Kind::Temporary {
            self.search.temporaries.push(attached);
        }
        attached
    }

    fn run(&mut self) -> Answer {
        while !self.search.refuted {
            match self.deduce() {
                Err(conflict) => {
                    self.search.conflicts_since_restart += 1;
                    self.resolve(conflict);
                }
                Ok(Check::Feasible) => {
                    if let Some(answer) = self.advance() {
                        return answer;
                    }
                }
                Ok(_) => return Answer::Unknown,
            }
        }
        Answer::Unsat
    }

    /// Draws the consequences of the trail.
    pub(super) fn deduce(&mut self) -> Result<Check, Conflict> {
        while let Some((lit, step)) = self.units.pop() {
            self.backtrack(0);
            if self.trail.is_false(lit) {
                return Err(Conflict::Unit(step));
            } else if self.trail.is_open(lit) {
                self.trail.assign(lit, Reason::Unit(step));
            }
        }
        self.analysis.lemma.clear();
        loop {
            self.clauses.propagate(&mut self.trail).map_err(Conflict::Clause)?;
            let assigned = self.trail.literals.len();
            if !self.arithmetic.propagate(&mut self.trail, &mut self.analysis.lemma) {
                return Err(Conflict::Lemma);
            }
            if self.trail.literals.len() == assigned {
                break;
            }
        }
        if (1..self.search.assumptions.len()).contains(&self.trail.level()) {
            return Ok(Check::Feasible);
        }
        let allowance = self.search.tick_limit.saturating_sub(self.ticks() - self.arithmetic.ticks());
        let pause = |ticks| ticks > allowance || self.search.stop.load(Ordering::Relaxed);
        match self.arithmetic.check(&mut self.analysis.lemma, pause) {
            Check::Infeasible => Err(Conflict::Lemma),
            check => Ok(check),
        }
    }

    /// Takes the next step from a consistent trail, or else answers.
    fn advance(&mut self) -> Option<Answer> {
        if self.trail.level() == 0 {
            self.log_units();
        }
        if self.is_collection_due() {
            match self.trail.level() {
                0 => self.collect(),
                _ => self.backtrack(0),
            }
        } else if let Some(&assumption) = self.search.assumptions.get(self.trail.level()) {
            if self.trail.is_false(assumption) {
                self.find_core(assumption);
                return Some(Answer::Unsat);
            }
            self.decide(assumption);
        } else if self.search.conflicts_since_restart >= RESTART_UNIT * luby(self.search.restarts + 1) {
            self.search.restarts += 1;
            self.search.greed = None;
            self.search.conflicts_since_restart = 0;
            self.backtrack(self.search.assumptions.len());
            self.probe();
        } else {
            match self.next_decision() {
                Some(lit) => self.decide(lit),
                None => {
                    if let Some(answer) = self.complete() {
                        return Some(answer);
                    }
                }
            }
            if self.ticks() > self.search.tick_limit || self.search.stop.load(Ordering::Relaxed) {
                return Some(Answer::Unknown);
            }
        }
        None
    }

    fn next_decision(&mut self) -> Option<Lit> {
        if let Some(wish) = self.terms.next_wish(&self.trail) {
            return Some(wish);
        }
        if let Some(next) = &mut self.search.greed {
            while let Some(&lit) = self.search.query_clause.get(*next) {
                *next += 1;
                if self.trail.is_open(lit) {
                    return Some(lit);
                }
            }
        }
        let is_preferred = |lit| self.arithmetic.suggests(lit).unwrap_or_else(|| self.trail.was_true(lit));
        if let Some(lit) = self.order.next(&self.trail) {
            return Some(lit.negate_if(!is_preferred(lit)));
        }
        let clause = &self.search.query_clause;
        if clause.iter().any(|&lit| self.trail.is_true(lit)) {
            return None;
        }
        clause.iter().copied().filter(|&lit| self.trail.is_open(lit)).min_by_key(|&lit| !is_preferred(lit))
    }

    /// The clauses are satisfied over the rationals. That leaves the integers and the defined terms.
    fn complete(&mut self) -> Option<Answer> {
        let outcome = if let Some(form) = self.arithmetic.branch(self.search.branches) {
            self.search.branches += 1;
            let lit = self.atom_literal(&form);
            self.decide(lit);
            if self.search.branches > MOST_BRANCHES { Refinement::Exhausted } else { Refinement::Refined }
        } else {
            self.arithmetic.settle_model();
            self.refine_terms()
        };
        self.search.gave_up = outcome == Refinement::Exhausted;
        match outcome {
            Refinement::Exact => Some(Answer::Sat),
            Refinement::Refined => None,
            Refinement::Exhausted => Some(Answer::Unknown),
        }
    }

    pub(super) fn decide(&mut self, lit: Lit) {
        self.search.ticks += 4;
        self.trail.open_level();
        self.arithmetic.open_level();
        if self.trail.is_open(lit) {
            self.trail.assign(lit, Reason::Decision);
        }
    }

    pub(super) fn backtrack(&mut self, level: usize) {
        if level < self.trail.level() {
            self.trail.backtrack(level, |lit| self.order.unassigned(lit));
            self.clauses.backtrack(&self.trail);
            self.arithmetic.backtrack(&self.trail);
            self.terms.rewind_wishes();
            self.search.greed = self.search.greed.and(Some(0));
        }
    }
}
