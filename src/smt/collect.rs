//! Garbage collection: satisfied clauses, the less useful learnt ones, and the variables that only they kept alive.

use super::Solver;
use super::sat::Kind;

/// Learnt clauses that span no more levels than this stay, even when idle.
const TIGHT_GLUE: u32 = 2;
const FIRST_REDUCTION: usize = 2000;
const REDUCTION_INCREMENT: usize = 100;
/// Collecting for new units waits until this many ticks per word of clauses have been spent since the last time.
const TICKS_PER_WORD: u64 = 100;

#[derive(Clone, Default)]
pub(super) struct Housekeeping {
    /// Clauses learnt since the last reduction.
    pub learnt: usize,
    reductions: usize,
    /// The number of units and of ticks at the last collection.
    units: usize,
    ticks: u64,
}

impl Housekeeping {
    fn is_reduction_due(&self) -> bool {
        self.learnt > FIRST_REDUCTION + REDUCTION_INCREMENT * self.reductions
    }
}

impl Solver {
    pub(super) fn is_collection_due(&self) -> bool {
        let size = self.clauses.size() + self.trail.variables() + 100;
        let has_garbage = self.trail.length_at(0) > self.housekeeping.units.max(1) || 2 * self.clauses.waste > size;
        self.housekeeping.is_reduction_due()
            || has_garbage && self.ticks() - self.housekeeping.ticks > TICKS_PER_WORD * size as u64
    }

    /// Rebuilds the clauses and all that indexes them. The trail is at level 0, and propagated.
    pub(super) fn collect(&mut self) {
        let mut old = self.clauses.take();
        let reduce = self.housekeeping.is_reduction_due();
        if reduce {
            self.housekeeping.learnt = 0;
            self.housekeeping.reductions += 1;
            let mut idle: Vec<_> = (old.iter().filter(|&clause| !old.was_used(clause)))
                .filter_map(|clause| match old.kind(clause) {
                    Kind::Learnt(glue) if glue > TIGHT_GLUE || old.literals(clause).len() > 8 => Some((glue, clause)),
                    _ => None,
                })
                .collect();
            idle.sort_by_key(|&(glue, clause)| (glue, old.literals(clause).len()));
            for &(_, clause) in &idle[idle.len() / 3..] {
                old.set_kind(clause, Kind::Deleted);
            }
        }
        self.search.temporaries.clear();
        self.arithmetic.unwatch_all();
        self.occurs.fill(false);
        self.needed.fill(false);
        let mut open = Vec::new();
        for clause in old.iter() {
            let kind = old.kind(clause);
            if kind != Kind::Deleted && self.simplify(old.literals(clause), &mut open) {
                let stored = self.store(&open, kind, old.step(clause));
                if let Some(stored) = stored.filter(|_| !reduce && old.was_used(clause)) {
                    self.clauses.mark_used(stored);
                }
            }
        }
        self.order.retain(|lit| self.needed[lit.variable()]);
        self.search.ticks += 2 * (old.size() + self.trail.variables()) as u64;
        self.housekeeping.units = self.trail.literals.len();
        self.housekeeping.ticks = self.ticks();
    }
}
