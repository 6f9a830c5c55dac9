//! Clauses in one arena, and unit propagation by two watched literals with blockers
//! (Moskewicz et al., DAC 2001; Chu, Harwood and Stuckey, JSAT 2009).

use std::mem;

use super::{Reason, Trail};
use crate::smt::Lit;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ClauseRef(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Given,
    /// With the number of decision levels that it spanned.
    Learnt(u32),
    /// Holds for the current query only.
    Temporary,
    Deleted,
}

#[derive(Clone, Copy)]
struct Watch {
    /// A literal of the clause. While it is true, the clause need not be read.
    blocker: Lit,
    /// The clause's place, doubled, plus one if the blocker is its only other literal.
    clause: u32,
}

/// The words before a clause's literals.
const LENGTH: usize = 0;
const KIND: usize = 1;
const STEP: usize = 2;
const HEADER: usize = 3;
/// A flag in the `KIND` word.
const USED: u32 = 1 << 31;

#[derive(Clone, Default)]
pub struct Clauses {
    arena: Vec<Lit>,
    /// By literal: the clauses to visit when it becomes false.
    watches: Vec<Vec<Watch>>,
    /// How much of the trail has been propagated.
    head: usize,
    /// Words of the arena that deleted clauses take.
    pub waste: usize,
    pub ticks: u64,
}

impl Clauses {
    pub fn new_variable(&mut self) {
        self.watches.extend([Vec::new(), Vec::new()]);
    }

    pub fn size(&self) -> usize {
        self.arena.len()
    }

    /// Watches the first two literals.
    pub fn add(&mut self, literals: &[Lit], kind: Kind, step: u32) -> ClauseRef {
        let clause = ClauseRef(self.arena.len() as u32);
        self.arena.extend([Lit(literals.len() as u32), Lit(0), Lit(step)]);
        self.arena.extend_from_slice(literals);
        self.set_kind(clause, kind);
        let tagged = clause.0 * 2 + u32::from(literals.len() == 2);
        self.watches[literals[0].index()].push(Watch { blocker: literals[1], clause: tagged });
        self.watches[literals[1].index()].push(Watch { blocker: literals[0], clause: tagged });
        clause
    }

    pub fn remove(&mut self, clause: ClauseRef) {
        for watched in 0..2 {
            let lit = self.literals(clause)[watched];
            self.watches[lit.index()].retain(|watch| watch.clause / 2 != clause.0);
        }
        self.set_kind(clause, Kind::Deleted);
        let size = HEADER + self.literals(clause).len();
        if clause.0 as usize + size == self.arena.len() {
            self.arena.truncate(clause.0 as usize);
        } else {
            self.waste += size;
        }
    }

    /// Moves all clauses out, so that the caller can add back those worth keeping.
    pub fn take(&mut self) -> Self {
        self.watches.iter_mut().for_each(Vec::clear);
        self.waste = 0;
        Self { arena: mem::take(&mut self.arena), ..Self::default() }
    }

    pub fn iter(&self) -> impl Iterator<Item = ClauseRef> + '_ {
        let at = |place: usize| (place < self.arena.len()).then_some(ClauseRef(place as u32));
        std::iter::successors(at(0), move |&clause| at(clause.0 as usize + HEADER + self.literals(clause).len()))
    }

    fn header(&self, clause: ClauseRef, word: usize) -> u32 {
        self.arena[clause.0 as usize + word].0
    }

    pub fn literals(&self, clause: ClauseRef) -> &[Lit] {
        &self.arena[clause.0 as usize + HEADER..][..self.header(clause, LENGTH) as usize]
    }

    pub fn step(&self, clause: ClauseRef) -> u32 {
        self.header(clause, STEP)
    }

    pub fn kind(&self, clause: ClauseRef) -> Kind {
        match self.header(clause, KIND) & !USED {
            0 => Kind::Given,
            1 => Kind::Temporary,
            2 => Kind::Deleted,
            code => Kind::Learnt(code - 3),
        }
    }

    pub fn set_kind(&mut self, clause: ClauseRef, kind: Kind) {
        self.arena[clause.0 as usize + KIND].0 = match kind {
            Kind::Given => 0,
            Kind::Temporary => 1,
            Kind::Deleted => 2,
            Kind::Learnt(glue) => glue + 3,
        };
    }

    pub fn mark_used(&mut self, clause: ClauseRef) {
        self.arena[clause.0 as usize + KIND].0 |= USED;
    }

    pub fn was_used(&self, clause: ClauseRef) -> bool {
        self.header(clause, KIND) & USED != 0
    }

    pub fn backtrack(&mut self, trail: &Trail) {
        self.head = self.head.min(trail.literals.len());
    }

    /// Assigns what the clauses imply, until one of them is false.
    pub fn propagate(&mut self, trail: &mut Trail) -> Result<(), ClauseRef> {
        while let Some(&lit) = trail.literals.get(self.head) {
            self.head += 1;
            self.ticks += 2;
            if !self.watches[(!lit).index()].is_empty() {
                let mut watches = mem::take(&mut self.watches[(!lit).index()]);
                let outcome = self.visit(!lit, &mut watches, trail);
                self.watches[(!lit).index()] = watches;
                outcome?;
            }
        }
        Ok(())
    }

    #[inline]
    fn visit(&mut self, falsified: Lit, watches: &mut Vec<Watch>, trail: &mut Trail) -> Result<(), ClauseRef> {
        self.ticks += watches.len() as u64 / 2;
        let mut kept = 0;
        for next in 0..watches.len() {
            let mut watch = watches[next];
            if !trail.is_true(watch.blocker) {
                let clause = ClauseRef(watch.clause / 2);
                if watch.clause & 1 == 0 {
                    self.ticks += 1;
                    let length = self.header(clause, LENGTH) as usize;
                    let literals = &mut self.arena[clause.0 as usize + HEADER..][..length];
                    let other = Lit(literals[0].0 ^ literals[1].0 ^ falsified.0);
                    watch.blocker = other;
                    if !trail.is_true(other)
                        && let Some(at) = (2..length).find(|&at| !trail.is_false(literals[at]))
                    {
                        let replacement = mem::replace(&mut literals[at], falsified);
                        (literals[0], literals[1]) = (other, replacement);
                        self.watches[replacement.index()].push(watch);
                        continue;
                    }
                }
                if trail.is_open(watch.blocker) {
                    trail.assign(watch.blocker, Reason::Clause(clause));
                } else if trail.is_false(watch.blocker) {
                    watches.drain(kept..next);
                    return Err(clause);
                }
            }
            watches[kept] = watch;
            kept += 1;
        }
        watches.truncate(kept);
        Ok(())
    }
}
