//! The stack of bounds in force. A lower bound on `x` is kept as an upper bound on `-x`.

use std::cmp::Ordering;
use std::ops::Not;

use super::delta::Delta;
use crate::number::Rational;
use crate::smt::{Lit, Num};

/// A variable or its opposite.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Side(u32);

impl Side {
    pub fn new(num: Num, negated: bool) -> Self {
        Self(2 * num.0 + u32::from(negated))
    }

    pub fn num(self) -> Num {
        Num(self.0 / 2)
    }

    pub fn is_negated(self) -> bool {
        self.0 & 1 == 1
    }

    pub fn negate_if(self, condition: bool) -> Self {
        Self(self.0 ^ u32::from(condition))
    }

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl Not for Side {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0 ^ 1)
    }
}

/// An upper limit. The tighter is the lesser.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Limit {
    pub value: Rational,
    pub inclusive: bool,
}

impl Limit {
    fn epsilon(&self) -> Rational {
        (i64::from(self.inclusive) - 1).into()
    }

    #[inline]
    pub fn compare(&self, value: &Delta) -> Ordering {
        self.value.cmp(&value.real).then_with(|| self.epsilon().cmp(&value.epsilon))
    }

    /// How far `value` may still grow: negative if it is beyond the limit.
    pub fn room(&self, value: &Delta) -> Delta {
        Delta { real: &self.value - &value.real, epsilon: &self.epsilon() - &value.epsilon }
    }

    /// The same limit for an integer, with a whole value.
    pub fn rounded(&self) -> Self {
        Self { value: Delta { real: self.value.clone(), epsilon: self.epsilon() }.floor(), inclusive: true }
    }

    #[inline]
    fn contradicts(&self, opposite: &Self) -> bool {
        let gap = &self.value + &opposite.value;
        gap.is_negative() || gap.is_zero() && !(self.inclusive && opposite.inclusive)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Constraint {
    pub side: Side,
    pub limit: Limit,
}

#[derive(Clone, Copy, Debug)]
pub enum Cause {
    Asserted(Lit),
    /// From the definition of `slack` and earlier bounds, after `repeats` recent attempts on this side.
    Derived {
        slack: Num,
        repeats: u8,
    },
}

#[derive(Clone, Debug)]
pub struct Bound {
    pub side: Side,
    pub limit: Limit,
    pub cause: Cause,
    /// What it replaced.
    previous: Places,
    /// Where its premises start.
    premises: u32,
}

/// Places in the stack; [`NONE`] is beyond its end.
#[derive(Clone, Copy, Debug)]
struct Places {
    tightest: u32,
    asserted: u32,
}

const NONE: u32 = u32::MAX;

#[derive(Clone, Default)]
pub struct Bounds {
    pub stack: Vec<Bound>,
    current: Vec<Places>,
    premises: Vec<u32>,
    /// Scratch space of [`Self::explain`].
    visited: Vec<u32>,
    is_visited: Vec<bool>,
}

impl Bounds {
    pub fn resize(&mut self, variables: usize) {
        self.current.resize(2 * variables, Places { tightest: NONE, asserted: NONE });
    }

    pub fn tightest_place(&self, side: Side) -> u32 {
        self.current[side.index()].tightest
    }

    pub fn asserted_place(&self, side: Side) -> u32 {
        self.current[side.index()].asserted
    }

    pub fn tightest(&self, side: Side) -> Option<&Bound> {
        self.stack.get(self.tightest_place(side) as usize)
    }

    /// The simplex sees only these: the derived bounds follow from them.
    pub fn asserted(&self, side: Side) -> Option<&Limit> {
        self.stack.get(self.asserted_place(side) as usize).map(|bound| &bound.limit)
    }

    pub fn is_bounded(&self, num: Num) -> bool {
        [false, true].iter().any(|&negated| self.asserted_place(Side::new(num, negated)) != NONE)
    }

    pub fn is_fixed(&self, num: Num) -> bool {
        match [false, true].map(|negated| self.asserted(Side::new(num, negated))) {
            [Some(upper), Some(lower)] => (&upper.value + &lower.value).is_zero(),
            _ => false,
        }
    }

    #[inline]
    pub fn improves(&self, side: Side, limit: &Limit) -> bool {
        self.tightest(side).is_none_or(|bound| *limit < bound.limit)
    }

    pub fn replaced(&self, bound: &Bound) -> Option<&Bound> {
        self.stack.get(bound.previous.tightest as usize)
    }

    /// Adds a bound that [`Self::improves`]. The error is the two bounds that now contradict each other.
    #[inline]
    pub fn push(&mut self, side: Side, limit: Limit, cause: Cause, premises: &[u32]) -> Result<(), [u32; 2]> {
        let place = self.stack.len() as u32;
        let crossed = self.tightest(!side).is_some_and(|opposite| limit.contradicts(&opposite.limit));
        let current = &mut self.current[side.index()];
        self.stack.push(Bound { side, limit, cause, previous: *current, premises: self.premises.len() as u32 });
        current.tightest = place;
        match cause {
            Cause::Asserted(_) => current.asserted = place,
            Cause::Derived { .. } => self.premises.extend_from_slice(premises),
        }
        if crossed { Err([place, self.tightest_place(!side)]) } else { Ok(()) }
    }

    pub fn truncate(&mut self, length: usize) {
        if let Some(first) = self.stack.get(length) {
            self.premises.truncate(first.premises as usize);
            for bound in self.stack[length..].iter().rev() {
                self.current[bound.side.index()] = bound.previous;
            }
            self.stack.truncate(length);
        }
    }

    /// Appends the negations of the asserted literals on which the bounds at `places` rest.
    pub fn explain(&mut self, places: impl IntoIterator<Item = u32>, clause: &mut Vec<Lit>) {
        if self.is_visited.len() < self.stack.len() {
            self.is_visited.resize(self.stack.len(), false);
        }
        let mut is_new = |place: &u32| !std::mem::replace(&mut self.is_visited[*place as usize], true);
        self.visited.extend(places.into_iter().filter(&mut is_new));
        let mut next = 0;
        while let Some(&place) = self.visited.get(next) {
            next += 1;
            let bound = &self.stack[place as usize];
            if let Cause::Asserted(lit) = bound.cause {
                clause.push(!lit);
            } else {
                let end = self.stack.get(place as usize + 1).map_or(self.premises.len(), |b| b.premises as usize);
                self.visited.extend(self.premises[bound.premises as usize..end].iter().copied().filter(&mut is_new));
            }
        }
        for place in self.visited.drain(..) {
            self.is_visited[place as usize] = false;
        }
    }
}
