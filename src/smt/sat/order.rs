//! Which variable to decide next: the one most recently involved in a conflict, and failing that the oldest
//! (move to front; Biere and Fröhlich, SAT 2015). Unlike a heap, it costs almost nothing per assignment,
//! which is what counts when most queries end after a few conflicts.

use std::mem;

use super::Trail;
use crate::smt::Lit;

/// The rank of a variable that needs no decision.
const ABSENT: i32 = i32::MIN;
/// The rank of a variable in `arrivals`.
const ARRIVING: i32 = i32::MIN + 1;

#[derive(Clone, Default)]
pub struct Order {
    /// Entry `i` has rank `i`. An entry is stale if its variable's rank differs.
    bumped: Vec<Lit>,
    /// Entry `i` has rank `-1 - i`.
    unbumped: Vec<Lit>,
    arrivals: Vec<Lit>,
    ranks: Vec<i32>,
    /// Variables of higher rank are assigned.
    cursor: i32,
    stale: usize,
    pub ticks: u64,
}

impl Order {
    pub fn new_variable(&mut self) {
        self.ranks.push(ABSENT);
    }

    pub fn contains(&self, lit: Lit) -> bool {
        self.ranks[lit.variable()] != ABSENT
    }

    /// Takes effect at the next [`Self::rewind`].
    pub fn insert(&mut self, lit: Lit) {
        if !self.contains(lit) {
            self.ranks[lit.variable()] = ARRIVING;
            self.arrivals.push(lit.positive());
        }
    }

    pub fn rewind(&mut self) {
        self.arrivals.sort_unstable();
        for lit in self.arrivals.drain(..) {
            self.unbumped.push(lit);
            self.ranks[lit.variable()] = -(self.unbumped.len() as i32);
        }
        self.cursor = self.bumped.len() as i32 - 1;
    }

    /// Drops stale entries, and the variables that `keep` refuses.
    pub fn retain(&mut self, keep: impl Fn(Lit) -> bool) {
        self.rewind();
        for (queue, first, step) in [(&mut self.bumped, 0, 1), (&mut self.unbumped, -1, -1)] {
            for (place, lit) in mem::take(queue).into_iter().enumerate() {
                let rank = &mut self.ranks[lit.variable()];
                if *rank == first + step * place as i32 {
                    *rank = ABSENT;
                    if keep(lit) {
                        *rank = first + step * queue.len() as i32;
                        queue.push(lit);
                    }
                }
            }
        }
        self.stale = 0;
        self.rewind();
    }

    /// Moves assigned variables to the front, keeping their relative order.
    pub fn bump(&mut self, literals: &mut Vec<Lit>) {
        literals.retain(|lit| self.ranks[lit.variable()] > ARRIVING);
        literals.sort_unstable_by_key(|lit| self.ranks[lit.variable()]);
        for lit in literals.iter() {
            self.ranks[lit.variable()] = self.bumped.len() as i32;
            self.bumped.push(lit.positive());
        }
        self.stale += literals.len();
        if 2 * self.stale > self.bumped.len() + self.unbumped.len() {
            self.retain(|_| true);
        }
    }

    pub fn unassigned(&mut self, lit: Lit) {
        self.cursor = self.cursor.max(self.ranks[lit.variable()]);
    }

    pub fn next(&mut self, trail: &Trail) -> Option<Lit> {
        let start = self.cursor;
        let found = loop {
            let entry = match usize::try_from(self.cursor) {
                Ok(place) => self.bumped.get(place),
                Err(_) => self.unbumped.get(!self.cursor as usize),
            };
            let Some(&lit) = entry else { break None };
            if trail.is_open(lit) {
                break Some(lit);
            }
            self.cursor -= 1;
        };
        self.ticks += 2 + (start - self.cursor) as u64 / 4;
        found
    }
}
