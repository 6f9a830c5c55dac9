//! Pushes comparisons into numeric `if`s: `(if c then a else b) <= 0` becomes `if c then a <= 0 else b <= 0`.
//!
//! This brings out the comparisons on latches that make good lemmas. It is done only where the forms stay short,
//! and within a budget.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Bit, Form, Id, Term, Terms};

pub struct Lifter {
    lifted: FxHashMap<Id, Bit>,
    /// Sets of terms whose comparisons ran out of budget.
    too_large: FxHashSet<Vec<Id>>,
    /// The most terms that a comparison may have.
    width: usize,
    budget: usize,
}

impl Lifter {
    pub fn new(width: usize, budget: usize) -> Self {
        Self { lifted: FxHashMap::default(), too_large: FxHashSet::default(), width, budget }
    }

    /// A term equivalent to `bit`, which is `bit` itself unless that is a comparison worth lifting.
    pub fn lift(&mut self, terms: &mut Terms, bit: Bit) -> Bit {
        let mut fuel = self.budget;
        self.lift_within(terms, bit, &mut fuel).unwrap_or_else(|| {
            self.too_large
                .insert(terms.bound(bit).into_iter().flat_map(|bound| bound.form.terms).map(|t| t.0).collect());
            self.lifted.insert(bit.id(), bit.positive());
            bit
        })
    }

    fn lift_within(&mut self, terms: &mut Terms, bit: Bit, fuel: &mut usize) -> Option<Bit> {
        let Term::AtMost(form) = &terms[bit.id()] else { return Some(bit) };
        if let Some(lifted) = self.lifted.get(&bit.id()) {
            return Some(lifted.negate_if(bit.is_negated()));
        }
        let Some((condition, arms)) = self.split(terms, form) else { return Some(bit) };
        *fuel = fuel.checked_sub(1)?;
        let [a, b] = arms.map(|arm| terms.at_most(&arm));
        let (a, b) = (self.lift_within(terms, a, fuel)?, self.lift_within(terms, b, fuel)?);
        let lifted = terms.ite(condition, a, b);
        self.lifted.insert(bit.id(), lifted);
        Some(lifted.negate_if(bit.is_negated()))
    }

    /// The condition of the latest choice in `form`, and the form in both cases.
    fn split(&self, terms: &Terms, form: &Form) -> Option<(Bit, [Form; 2])> {
        if form.terms.len() > self.width {
            return None;
        }
        let condition = form.terms.iter().rev().find_map(|term| match terms[term.0] {
            Term::Choice(condition, _) => Some(condition),
            _ => None,
        })?;
        if !self.too_large.is_empty() && self.too_large.contains(&form.variables().collect::<Vec<_>>()) {
            return None;
        }
        let arms = [true, false].map(|truth| terms.given(form, condition, truth));
        let is_plain = |arm: &Form| {
            arm.terms.len() <= form.terms.len()
                && arm.terms.iter().all(|term| form.terms.iter().any(|old| old.1.abs() == term.1.abs()))
        };
        arms.iter().all(is_plain).then_some((condition, arms))
    }
}
