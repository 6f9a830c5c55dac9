//! Propagation of bounds through the definitions of slacks, and from bounds to atoms.
//!
//! Definitions are short and never change, unlike the rows of the tableau. Derived bounds are never rounded,
//! so each is a Farkas combination of asserted ones.

use super::bounds::{Bounds, Cause, Constraint, Limit, Side};
use super::forms::Forms;
use crate::number::Rational;
use crate::smt::sat::{Reason, Trail};
use crate::smt::{Lit, Num};

/// Propagating through longer ones costs more than the simplex steps that it saves.
const LONGEST_DEFINITION: usize = 3;
/// A cycle of definitions could tighten one side for ever.
const MOST_REPEATS: u8 = 2;
const MOST_BITS: usize = 62;

#[derive(Clone, Default)]
pub struct Intervals {
    /// By side: the literals worth propagating, tightest first.
    literals: Vec<Vec<(Limit, Lit)>>,
    /// By slack: its definition, as sides with positive weights that sum to zero. The last is its own opposite.
    equations: Vec<Vec<(Side, Rational)>>,
    /// By side: the equations that contain it. A negated slack stands for the opposite equation.
    occurrences: Vec<Vec<Side>>,
    /// Equations that have not seen the bounds already in force.
    unvisited: Vec<Side>,
    /// How much of the stack of bounds has been propagated.
    head: usize,
    premises: Vec<u32>,
    pub ticks: u64,
}

impl Intervals {
    pub fn grow(&mut self, forms: &Forms) {
        for num in (self.equations.len()..forms.len()).map(|index| Num(index as u32)) {
            let mut equation = Vec::new();
            if (1..=LONGEST_DEFINITION).contains(&forms.definition(num).len()) {
                let parts = forms.definition(num).iter().map(|(part, c)| (Side::new(*part, c.is_negative()), c.abs()));
                equation.extend(parts.chain([(Side::new(num, true), Rational::ONE)]));
            }
            self.equations.push(equation);
        }
        self.literals.resize(2 * forms.len(), Vec::new());
        self.occurrences.resize(2 * forms.len(), Vec::new());
    }

    /// From now on, assigns `lit` when the bounds imply its constraint.
    pub fn watch(&mut self, lit: Lit, Constraint { side, limit }: &Constraint) {
        let literals = &mut self.literals[side.index()];
        if literals.is_empty()
            && let Some((_, parts)) = self.equations[side.num().index()].split_last()
        {
            for (part, _) in parts {
                self.occurrences[part.negate_if(side.is_negated()).index()].push(*side);
            }
            self.unvisited.push(*side);
        }
        literals.insert(literals.partition_point(|other| other.0 < *limit), (limit.clone(), lit));
    }

    pub fn unwatch_all(&mut self) {
        self.literals.iter_mut().for_each(Vec::clear);
        self.occurrences.iter_mut().for_each(Vec::clear);
    }

    pub fn backtrack(&mut self, length: usize) {
        self.head = self.head.min(length);
    }

    /// The watched literals that `limit` implies and `previous` did not.
    fn implied(&self, side: Side, limit: &Limit, previous: Option<&Limit>) -> impl Iterator<Item = Lit> {
        let literals = &self.literals[side.index()];
        let from = literals.partition_point(|other| other.0 < *limit);
        literals[from..].iter().take_while(move |other| previous.is_none_or(|old| other.0 < *old)).map(|other| other.1)
    }

    /// Assigns the literals that the newest bound implies.
    #[inline]
    pub fn assign_implied(&self, limit: &Limit, bounds: &Bounds, trail: &mut Trail) {
        let place = bounds.stack.len() - 1;
        let bound = &bounds.stack[place];
        for lit in self.implied(bound.side, limit, bounds.replaced(bound).map(|old| &old.limit)) {
            if trail.is_open(lit) {
                trail.assign(lit, Reason::Bound(place as u32));
            }
        }
    }

    /// Derives bounds from the new ones. The error is two bounds that contradict each other.
    pub fn propagate(&mut self, forms: &Forms, bounds: &mut Bounds, trail: &mut Trail) -> Result<(), [u32; 2]> {
        let recent = bounds.stack.len() as u32;
        if trail.level() == 0 {
            for equation in std::mem::take(&mut self.unvisited) {
                self.visit(equation, recent, forms, bounds, trail)?;
            }
        }
        while let Some(bound) = bounds.stack.get(self.head) {
            let (side, cause) = (bound.side, bound.cause);
            self.head += 1;
            if bounds.tightest_place(side) as usize >= self.head {
                continue;
            }
            let source = match cause {
                Cause::Asserted(_) => None,
                Cause::Derived { slack, .. } => Some(slack),
            };
            if source.is_none() && !self.equations[side.num().index()].is_empty() {
                self.visit(!side, recent, forms, bounds, trail)?;
            }
            for at in 0..self.occurrences[side.index()].len() {
                let equation = self.occurrences[side.index()][at];
                if source != Some(equation.num()) {
                    self.visit(equation, recent, forms, bounds, trail)?;
                }
            }
        }
        Ok(())
    }

    /// If all terms of a sum that is zero are bounded from above, but for one, that one is bounded from below.
    fn visit(
        &mut self,
        equation: Side,
        recent: u32,
        forms: &Forms,
        bounds: &mut Bounds,
        trail: &mut Trail,
    ) -> Result<(), [u32; 2]> {
        let (slack, opposite) = (equation.num(), equation.is_negated());
        let terms = &self.equations[slack.index()];
        self.ticks += 1;
        let (mut unbounded, mut total, mut strict) = (None, Rational::ZERO, 0);
        for (at, (side, weight)) in terms.iter().enumerate() {
            match bounds.tightest(side.negate_if(opposite)) {
                Some(bound) => {
                    total.add_product(weight, &bound.limit.value);
                    strict += usize::from(!bound.limit.inclusive);
                }
                None if unbounded.is_some() => return Ok(()),
                None => unbounded = Some(at),
            }
        }
        for at in unbounded.map_or(0..terms.len(), |at| at..at + 1) {
            self.ticks += 2;
            let (side, weight) = (terms[at].0.negate_if(opposite), &terms[at].1);
            let mut limit = Limit { value: &total / weight, inclusive: strict == 0 };
            if let Some(own) = bounds.tightest(side) {
                limit.value -= &own.limit.value;
                limit.inclusive = strict == usize::from(!own.limit.inclusive);
            }
            let target = !side;
            if !bounds.improves(target, &limit) || limit.value.bits() > MOST_BITS {
                continue;
            }
            let previous = bounds.tightest(target);
            let repeats = match previous.map(|bound| bound.cause) {
                Some(Cause::Derived { repeats, .. }) if bounds.tightest_place(target) >= recent => repeats + 1,
                _ => 0,
            };
            let rounded = if forms.is_integer(target.num()) { limit.rounded() } else { limit.clone() };
            // A slack occurs in no other equation, so its bound matters only to its atoms.
            let useless = target.num() == slack
                && self.implied(target, &rounded, previous.map(|old| &old.limit)).all(|lit| trail.is_true(lit));
            if useless || repeats > MOST_REPEATS {
                continue;
            }
            let others = terms.iter().enumerate().filter(|(other, _)| *other != at);
            self.premises.clear();
            self.premises.extend(others.map(|(_, term)| bounds.tightest_place(term.0.negate_if(opposite))));
            self.ticks += 4;
            bounds.push(target, limit, Cause::Derived { slack, repeats }, &self.premises)?;
            self.assign_implied(&rounded, bounds, trail);
        }
        Ok(())
    }
}
