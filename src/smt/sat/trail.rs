//! The current partial assignment, in the order in which it was made.

use super::ClauseRef;
use crate::smt::Lit;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    Decision,
    /// A clause whose other literals are false for good, by its step in the log.
    Unit(u32),
    Clause(ClauseRef),
    /// The arithmetic bound at this place of its stack.
    Bound(u32),
}

#[derive(Clone, Copy)]
struct Origin {
    level: u32,
    reason: Reason,
}

#[derive(Clone, Default)]
pub struct Trail {
    pub literals: Vec<Lit>,
    /// Where each decision level but 0 starts in `literals`.
    starts: Vec<usize>,
    /// By literal: 1 if true, -1 if false.
    values: Vec<i8>,
    origins: Vec<Origin>,
    /// By variable: its last value.
    phases: Vec<bool>,
}

impl Trail {
    pub fn new_variable(&mut self) -> Lit {
        self.values.extend([0, 0]);
        self.origins.push(Origin { level: 0, reason: Reason::Decision });
        self.phases.push(false);
        Lit::of_variable(self.origins.len() - 1)
    }

    pub fn variables(&self) -> usize {
        self.origins.len()
    }

    pub fn is_true(&self, lit: Lit) -> bool {
        self.values[lit.index()] > 0
    }

    pub fn is_false(&self, lit: Lit) -> bool {
        self.values[lit.index()] < 0
    }

    pub fn is_open(&self, lit: Lit) -> bool {
        self.values[lit.index()] == 0
    }

    pub fn level(&self) -> usize {
        self.starts.len()
    }

    pub fn level_of(&self, lit: Lit) -> usize {
        self.origins[lit.variable()].level as usize
    }

    pub fn reason(&self, lit: Lit) -> Reason {
        self.origins[lit.variable()].reason
    }

    /// The number of literals assigned at `level` or below.
    pub fn length_at(&self, level: usize) -> usize {
        self.starts.get(level).copied().unwrap_or(self.literals.len())
    }

    /// Whether `lit` was true when it last had a value.
    pub fn was_true(&self, lit: Lit) -> bool {
        self.phases[lit.variable()] != lit.is_negative()
    }

    #[inline]
    pub fn assign(&mut self, lit: Lit, reason: Reason) {
        self.values[lit.index()] = 1;
        self.values[(!lit).index()] = -1;
        self.origins[lit.variable()] = Origin { level: self.starts.len() as u32, reason };
        self.literals.push(lit);
    }

    pub fn open_level(&mut self) {
        self.starts.push(self.literals.len());
    }

    pub fn backtrack(&mut self, level: usize, mut unassigned: impl FnMut(Lit)) {
        let length = self.length_at(level);
        for &lit in &self.literals[length..] {
            self.values[lit.index()] = 0;
            self.values[(!lit).index()] = 0;
            self.phases[lit.variable()] = !lit.is_negative();
            unassigned(lit);
        }
        self.literals.truncate(length);
        self.starts.truncate(level);
    }
}
