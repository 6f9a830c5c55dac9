//! Failed-literal probing on atoms. The bound that one branch of a conditional gives often holds in the other
//! branch too, as with a minimum or a saturation. As a unit it reaches the simplex without a case split, and a sum
//! of `n` such conditionals no longer takes `2^n` conflicts.

use std::mem;

use super::arithmetic::Check;
use super::{Lit, Solver};

/// Probing takes at most one tick in this many.
const SHARE: u64 = 5;

#[derive(Clone, Default)]
pub(super) struct Probing {
    /// The index of the next literal. Each is tried once.
    next: usize,
    ticks: u64,
}

impl Solver {
    /// Called at a restart, so that easy queries never pay for it.
    pub(super) fn probe(&mut self) {
        let (start, assumptions) = (self.ticks(), mem::take(&mut self.search.assumptions));
        let limit = self.search.tick_limit.min(start + (start / SHARE).saturating_sub(self.probing.ticks));
        while self.probing.next < self.occurs.len() && self.ticks() < limit && !self.search.refuted {
            let lit = Lit(self.probing.next as u32);
            self.probing.next += 1;
            if self.arithmetic.is_atom(lit) && self.occurs[lit.index()] && !self.occurs[(!lit).index()] {
                self.backtrack(0);
                self.refute(!lit);
                self.backtrack(0);
            }
        }
        self.search.assumptions = assumptions;
        self.probing.ticks += self.ticks() - start;
    }

    /// From level 0, learns a unit if `lit` leads to a conflict without a further decision.
    fn refute(&mut self, lit: Lit) {
        let mut outcome = self.deduce();
        if matches!(outcome, Ok(Check::Feasible)) && self.trail.is_open(lit) {
            self.log_units();
            self.decide(lit);
            outcome = self.deduce();
        }
        if let Err(conflict) = outcome {
            self.resolve(conflict);
        }
    }
}
