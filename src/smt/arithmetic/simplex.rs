//! Feasibility of the asserted bounds over the rationals (Dutertre and de Moura, CAV 2006).

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::mem;

use super::bounds::{Bounds, Cause, Side};
use super::delta::Delta;
use super::forms::{Forms, Terms};
use super::set::NumSet;
use super::tableau::Tableau;
use crate::number::Rational;
use crate::smt::Num;

/// After this many pivots in one check, Bland's rule takes over, which cannot cycle.
const PIVOTS_BEFORE_BLAND: usize = 1000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Check {
    Feasible,
    /// See [`Simplex::conflict`].
    Infeasible,
    /// Another call will go on from here.
    Paused,
}

#[derive(Clone, Default)]
pub struct Simplex {
    pub tableau: Tableau,
    /// Of the caller's variables. Those of slacks are computed from them.
    values: Vec<Delta>,
    /// The last values that satisfied `bounds.stack[..checked]`, for the variables in `changed`.
    saved: Vec<Delta>,
    changed: NumSet,
    checked: usize,
    /// The bounds up to here have been looked at, though perhaps not met.
    noticed: usize,
    /// By variable: the bounded slacks in whose definition it occurs.
    dependents: Vec<Vec<Num>>,
    /// The bounded slacks, each with the place of its first bound.
    bounded: Vec<(Num, usize)>,
    is_bounded: Vec<bool>,
    /// Basic variables whose value or bounds changed, and those among them that were found violated.
    suspects: NumSet,
    violated: BinaryHeap<Reverse<Num>>,
    pivots: usize,
    /// Scratch space: a row, and its variables with their costs and places.
    row: Terms,
    movers: BinaryHeap<Reverse<(usize, Num, usize)>>,
    /// Includes the integer variables whose value is not whole.
    pub fractional: NumSet,
    /// Places of bounds, with the weights under which they sum to a contradiction.
    pub conflict: Vec<(u32, Rational)>,
}

impl Simplex {
    pub fn grow(&mut self, forms: &Forms) {
        self.tableau.grow(forms);
        self.values.resize(forms.len(), Delta::default());
        self.dependents.resize(forms.len(), Vec::new());
        self.is_bounded.resize(forms.len(), false);
        for set in [&mut self.changed, &mut self.suspects, &mut self.fractional] {
            set.resize(forms.len());
        }
    }

    #[inline]
    pub fn value(&self, num: Num, forms: &Forms) -> Delta {
        match forms.definition(num) {
            [] => self.values[num.index()].clone(),
            terms => self.sum(terms),
        }
    }

    /// The value of a form over the caller's variables.
    #[inline]
    pub fn sum(&self, terms: &[(Num, Rational)]) -> Delta {
        let mut sum = Delta::default();
        for (num, coefficient) in terms {
            sum.add_product(coefficient, &self.values[num.index()]);
        }
        sum
    }

    #[inline]
    pub fn side_value(&self, side: Side, forms: &Forms) -> Delta {
        let value = self.value(side.num(), forms);
        if side.is_negated() { -value } else { value }
    }

    /// Whether `side` can grow no further.
    pub fn is_blocked(&self, side: Side, forms: &Forms, bounds: &Bounds) -> bool {
        bounds.asserted(side).is_some_and(|limit| limit.compare(&self.side_value(side, forms)).is_le())
    }

    /// The side of `num` that is beyond its limit, and the change to `num` that brings it back.
    fn violation(&self, num: Num, forms: &Forms, bounds: &Bounds) -> Option<(Side, Delta)> {
        let (upper, value) = (Side::new(num, false), self.value(num, forms));
        if let Some(limit) = bounds.asserted(upper)
            && limit.compare(&value).is_lt()
        {
            return Some((upper, limit.room(&value)));
        }
        let (limit, value) = (bounds.asserted(!upper)?, -value);
        limit.compare(&value).is_lt().then(|| (!upper, -limit.room(&value)))
    }

    pub fn check(&mut self, forms: &Forms, bounds: &Bounds, pause: impl Fn(u64) -> bool) -> Check {
        self.notice_bounds(forms, bounds);
        loop {
            while let Some(num) = self.suspects.pop() {
                self.tableau.ticks += 2;
                if self.violation(num, forms, bounds).is_some() {
                    self.violated.push(Reverse(num));
                }
            }
            let Some(Reverse(num)) = self.violated.pop() else { break };
            if let Some((side, change)) = self.violation(num, forms, bounds) {
                if !self.repair(side, change, forms, bounds) {
                    return Check::Infeasible;
                }
                if pause(self.tableau.ticks) {
                    return Check::Paused;
                }
            }
        }
        self.commit();
        self.checked = self.noticed;
        Check::Feasible
    }

    fn notice_bounds(&mut self, forms: &Forms, bounds: &Bounds) {
        for (place, bound) in bounds.stack.iter().enumerate().skip(self.noticed) {
            let (Cause::Asserted(_), num) = (bound.cause, bound.side.num()) else { continue };
            self.tableau.ticks += 2;
            if forms.is_slack(num) && !mem::replace(&mut self.is_bounded[num.index()], true) {
                self.bounded.push((num, place));
                for (part, _) in forms.definition(num) {
                    self.dependents[part.index()].push(num);
                }
            }
            if self.tableau.is_basic(num) {
                self.suspects.insert(num);
            } else if let Some((_, change)) = self.violation(num, forms, bounds) {
                self.shift(num, &change, forms, bounds);
            }
        }
        self.noticed = bounds.stack.len();
    }

    /// Brings a basic variable to its limit, or else records why that is impossible. A variable of its row that
    /// would pass its own limit stops there, and only the last one to move takes a pivot.
    fn repair(&mut self, side: Side, mut change: Delta, forms: &Forms, bounds: &Bounds) -> bool {
        let (mut row, mut movers) = (mem::take(&mut self.row), mem::take(&mut self.movers));
        self.tableau.express(side.num(), forms, &mut row);
        // The side of each term whose growth would lower `side`.
        let helper =
            |(num, coefficient): &(Num, Rational)| Side::new(*num, coefficient.is_negative() == side.is_negated());
        movers.clear();
        movers.extend(row.iter().enumerate().map(|(at, term)| Reverse((self.entering_cost(term, bounds), term.0, at))));
        let entering = std::iter::from_fn(|| movers.pop()).find(|&Reverse((_, num, at))| {
            let (growing, coefficient) = (helper(&row[at]), &row[at].1);
            let room = bounds.asserted(growing).map(|limit| limit.room(&self.side_value(growing, forms)));
            if room.as_ref().is_some_and(|room| *room <= Delta::default()) {
                return false;
            }
            let signed = |delta: Delta| if growing.is_negated() { -delta } else { delta };
            let wanted = signed(change.divided(coefficient));
            let short = room.filter(|room| *room < wanted && self.pivots <= PIVOTS_BEFORE_BLAND);
            let (suffices, step) = (short.is_none(), signed(short.unwrap_or(wanted)));
            self.shift(num, &step, forms, bounds);
            if !suffices {
                change.add_product(&-coefficient, &step);
            }
            suffices
        });
        if let Some(Reverse((_, entering, at))) = entering {
            self.tableau.pivot(side.num(), &mut row, at, forms);
            self.pivots += 1;
            if bounds.is_bounded(entering) {
                self.suspects.insert(entering);
            }
        } else {
            self.conflict.clear();
            self.conflict.push((bounds.asserted_place(side), Rational::ONE));
            self.conflict.extend(row.iter().map(|term| (bounds.asserted_place(helper(term)), term.1.abs())));
        }
        (self.row, self.movers) = (row, movers);
        entering.is_some()
    }

    /// Short columns keep the tableau sparse; a variable without bounds will not have to leave again; and
    /// a unit coefficient keeps integers whole.
    fn entering_cost(&self, (num, coefficient): &(Num, Rational), bounds: &Bounds) -> usize {
        if self.pivots > PIVOTS_BEFORE_BLAND {
            return 0;
        }
        let disturbed = self.tableau.column(*num).len() + self.dependents[num.index()].len();
        disturbed + 4 * usize::from(bounds.is_bounded(*num)) + 4 * usize::from(coefficient.bits() > 1)
    }

    /// Changes a nonbasic variable, and the basic ones with it.
    fn shift(&mut self, num: Num, change: &Delta, forms: &Forms, bounds: &Bounds) {
        let itself = (!forms.is_slack(num)).then_some((num, &Rational::ONE));
        let mut ticks = 0;
        for (moved, coefficient) in self.tableau.column(num).chain(itself) {
            let value = &mut self.values[moved.index()];
            if self.changed.insert(moved) {
                self.saved.push(value.clone());
            }
            value.add_product(coefficient, change);
            if !value.is_integer() && forms.is_integer(moved) {
                self.fractional.insert(moved);
            }
            if moved != num && bounds.is_bounded(moved) {
                self.suspects.insert(moved);
            }
            for &slack in &self.dependents[moved.index()] {
                if self.tableau.is_basic(slack) {
                    self.suspects.insert(slack);
                }
            }
            ticks += 2 + self.dependents[moved.index()].len() as u64 / 4;
        }
        self.tableau.ticks += ticks;
    }

    /// From feasible values, changes a nonbasic variable if that breaks no bound and leaves whole integers whole.
    pub fn try_shift(&mut self, num: Num, change: &Delta, forms: &Forms, bounds: &Bounds) -> bool {
        self.shift(num, change, forms, bounds);
        let stays_whole = |(&num, old): (&Num, &Delta)| {
            !forms.is_integer(num) || !old.is_integer() || self.values[num.index()].is_integer()
        };
        let harmless = self.changed.iter().zip(&self.saved).all(stays_whole)
            && self.suspects.iter().chain([&num]).all(|&num| self.violation(num, forms, bounds).is_none());
        if harmless {
            self.commit();
        } else {
            self.roll_back(forms);
        }
        harmless
    }

    /// Makes fixed variables nonbasic where possible, so that the rows show every equation.
    pub fn expose_equations(&mut self, forms: &Forms, bounds: &Bounds) {
        let mut row = mem::take(&mut self.row);
        for num in bounds.stack.iter().map(|bound| bound.side.num()) {
            if self.tableau.is_basic(num) && bounds.is_fixed(num) {
                self.tableau.express(num, forms, &mut row);
                let movable = (0..row.len()).filter(|&at| !bounds.is_fixed(row[at].0));
                if let Some(at) = movable.min_by_key(|&at| self.entering_cost(&row[at], bounds)) {
                    self.tableau.pivot(num, &mut row, at, forms);
                }
            }
        }
        self.row = row;
    }

    fn commit(&mut self) {
        self.saved.clear();
        self.changed.clear();
        self.suspects.clear();
        self.violated.clear();
        self.pivots = 0;
    }

    /// Any basis admits the old values, so only they are restored.
    fn roll_back(&mut self, forms: &Forms) {
        for (&num, old) in self.changed.iter().zip(self.saved.drain(..)) {
            if !old.is_integer() && forms.is_integer(num) {
                self.fractional.insert(num);
            }
            self.values[num.index()] = old;
        }
        self.commit();
    }

    /// Forgets the bounds from `length` on.
    pub fn backtrack(&mut self, length: usize, forms: &Forms) {
        self.roll_back(forms);
        self.checked = self.checked.min(length);
        self.noticed = self.checked;
        while let Some((slack, _)) = self.bounded.pop_if(|(_, place)| *place >= length) {
            self.is_bounded[slack.index()] = false;
            for (part, _) in forms.definition(slack) {
                self.dependents[part.index()].pop();
            }
        }
    }

    /// A value for the infinitesimal under which all bounds hold.
    pub fn infinitesimal(&self, forms: &Forms, bounds: &Bounds) -> Rational {
        let mut inverse = Rational::ONE;
        for bound in bounds.stack.iter().filter(|bound| matches!(bound.cause, Cause::Asserted(_))) {
            let room = bound.limit.room(&self.side_value(bound.side, forms));
            if room.epsilon.is_negative() {
                inverse = inverse.max((-room.epsilon / room.real).ceil());
            }
        }
        Rational::ONE / inverse
    }
}
