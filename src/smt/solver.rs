//! The solver's state, and how a problem is stated to it.

use std::mem;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use super::arithmetic::Arithmetic;
use super::collect::Housekeeping;
use super::conflict::Analysis;
use super::log::{Justification, Log};
use super::probe::Probing;
use super::sat::{ClauseRef, Clauses, Kind, Order, Reason, Trail};
use super::search::Search;
use super::terms::Terms;
use super::{Linear, Lit, Num};

/// Conflict-driven clause learning modulo linear arithmetic.
///
/// ```
/// use lusproof::smt::{Answer, Linear, Solver};
///
/// let mut solver = Solver::new();
/// let x = Linear::from(solver.new_int());
/// let positive = solver.below_zero(&-&x);
/// let small = solver.at_most_zero(&x.scale(&2.into()).add_constant(&(-1).into()));
/// assert_eq!(solver.solve(&[positive]), Answer::Sat);
/// assert!(solver.evaluate(&x).is_positive());
/// assert_eq!(solver.solve(&[positive, small]), Answer::Unsat);
/// ```
#[derive(Clone)]
pub struct Solver {
    pub(super) trail: Trail,
    pub(super) clauses: Clauses,
    pub(super) order: Order,
    pub(super) arithmetic: Arithmetic,
    pub(super) terms: Terms,
    pub(super) analysis: Analysis,
    pub(super) search: Search,
    pub(super) housekeeping: Housekeeping,
    pub(super) probing: Probing,
    pub(super) log: Option<Log>,
    /// Unit clauses with their steps. They wait for the next query, so that the last model stays readable.
    pub(super) units: Vec<(Lit, u32)>,
    /// By literal: whether it occurs in a given clause.
    pub(super) occurs: Vec<bool>,
    /// By variable: whether the search must give it a value.
    pub(super) needed: Vec<bool>,
    scratch: Vec<Lit>,
}

impl Default for Solver {
    fn default() -> Self {
        Self::new()
    }
}

impl Solver {
    pub fn new() -> Self {
        let mut solver = Self {
            trail: Trail::default(),
            clauses: Clauses::default(),
            order: Order::default(),
            arithmetic: Arithmetic::default(),
            terms: Terms::default(),
            analysis: Analysis::default(),
            search: Search::default(),
            housekeeping: Housekeeping::default(),
            probing: Probing::default(),
            log: None,
            units: Vec::new(),
            occurs: Vec::new(),
            needed: Vec::new(),
            scratch: Vec::new(),
        };
        let truth = solver.new_bool();
        solver.trail.assign(truth, Reason::Decision);
        solver
    }

    /// A solver that can give a [`Self::proof`].
    pub fn with_proof() -> Self {
        Self { log: Some(Log::default()), ..Self::new() }
    }

    pub fn new_bool(&mut self) -> Lit {
        self.clauses.new_variable();
        self.order.new_variable();
        self.arithmetic.new_bool();
        self.analysis.new_variable();
        self.occurs.extend([false; 2]);
        self.needed.push(false);
        self.trail.new_variable()
    }

    pub fn new_int(&mut self) -> Num {
        self.arithmetic.new_number(true)
    }

    pub fn new_real(&mut self) -> Num {
        self.arithmetic.new_number(false)
    }

    pub fn is_int(&self, num: Num) -> bool {
        self.arithmetic.is_integer(num)
    }

    /// The literal for `linear <= 0`. Equivalent atoms share it, and it costs nothing until it is used.
    pub fn at_most_zero(&mut self, linear: &Linear) -> Lit {
        self.arithmetic.note_coefficients(linear);
        self.atom_literal(linear)
    }

    /// The literal for `linear < 0`.
    pub fn below_zero(&mut self, linear: &Linear) -> Lit {
        !self.at_most_zero(&-linear)
    }

    pub(super) fn atom_literal(&mut self, linear: &Linear) -> Lit {
        if let Some(constant) = linear.as_constant() {
            return Lit::from(!constant.is_positive());
        }
        self.search.ticks += 10 + 4 * linear.terms.len() as u64;
        self.arithmetic.find_atom(linear).unwrap_or_else(|atom| {
            let fresh = self.new_bool();
            self.arithmetic.define(fresh, atom)
        })
    }

    /// The form that is at most zero exactly when `lit.positive()` is true, if that is an atom.
    pub fn atom(&self, lit: Lit) -> Option<Linear> {
        self.arithmetic.meaning(lit)
    }

    pub fn add_clause(&mut self, clause: &[Lit]) {
        self.add_tagged_clause(clause, 0);
    }

    /// Adds a clause that proofs cite by `tag`.
    pub fn add_tagged_clause(&mut self, clause: &[Lit], tag: u32) {
        self.add_justified(clause, Justification::Input(tag));
    }

    pub(super) fn add_justified(&mut self, clause: &[Lit], justification: Justification) {
        self.backtrack(0);
        self.search.ticks += 5 + 2 * clause.len() as u64;
        let mut open = mem::take(&mut self.scratch);
        if self.simplify(clause, &mut open) {
            let step = self.log.as_mut().map_or(0, |log| log.push(clause, justification));
            self.store(&open, Kind::Given, step);
        }
        self.scratch = open;
    }

    /// Sorts into `open` the literals that have no value for good. Returns false if the clause is always true.
    pub(super) fn simplify(&self, clause: &[Lit], open: &mut Vec<Lit>) -> bool {
        open.clear();
        for &lit in clause {
            if self.trail.is_open(lit) || self.trail.level_of(lit) > 0 {
                open.push(lit);
            } else if self.trail.is_true(lit) {
                return false;
            }
        }
        open.sort_unstable();
        open.dedup();
        open.windows(2).all(|pair| pair[0] != !pair[1])
    }

    /// Adds a simplified clause at level 0.
    pub(super) fn store(&mut self, clause: &[Lit], kind: Kind, step: u32) -> Option<ClauseRef> {
        if clause.len() < 2 {
            self.units.push((clause.first().copied().unwrap_or(Lit::FALSE), step));
            return None;
        }
        if kind == Kind::Given {
            self.require_decisions(clause);
        }
        Some(self.attach(clause, kind, step))
    }

    /// A clause is satisfied, by propagation if need be, once all its variables but one have a value. So the
    /// newest atom of each may go undecided, which spares the simplex the untaken branches of conditionals.
    /// An atom that occurs with both signs is decided all the same: the simplex knows its best value.
    fn require_decisions(&mut self, clause: &[Lit]) {
        let mut spared = false;
        for &lit in clause.iter().rev() {
            self.occurs[lit.index()] = true;
            if self.needed[lit.variable()] {
                continue;
            }
            if !spared && self.arithmetic.is_atom(lit) && !self.occurs[(!lit).index()] {
                spared = true;
            } else {
                self.needed[lit.variable()] = true;
                self.order.insert(lit);
            }
        }
    }

    /// The work done so far. It is deterministic, and a tick takes roughly ten nanoseconds.
    pub fn ticks(&self) -> u64 {
        self.search.ticks + self.clauses.ticks + self.order.ticks + self.arithmetic.ticks()
    }

    /// Queries answer unknown once [`Self::ticks`] passes `limit`. The same query can then be resumed.
    pub fn set_tick_limit(&mut self, limit: u64) {
        self.search.tick_limit = limit;
    }

    /// Queries answer unknown while `stop` is set.
    pub fn set_stop(&mut self, stop: Arc<AtomicBool>) {
        self.search.stop = stop;
    }
}
