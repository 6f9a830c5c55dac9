//! Builds comparisons in a normal form, so that equivalent ones are one term.

use super::{Bit, Form, Interval, Term, Terms};
use crate::number::Rational;

/// `form <= 0`, or `form < 0` if `strict`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Bound {
    pub form: Form,
    pub strict: bool,
}

impl Bound {
    /// The same bound on integers, with coprime coefficients, and not strict.
    pub fn over_ints(&self) -> Self {
        let mut form = self.form.scale(&(Rational::ONE / self.form.content()));
        form.constant = if self.strict { form.constant.floor() + Rational::ONE } else { form.constant.ceil() };
        Self { form, strict: false }
    }

    /// The bound that follows from adding `factor` times `other`, for a positive `factor`.
    pub fn plus(&self, factor: &Rational, other: &Self) -> Self {
        Self { form: self.form.add_scaled(factor, &other.form), strict: self.strict || other.strict }
    }
}

impl Terms {
    /// `form <= 0`.
    pub fn at_most(&mut self, form: &Form) -> Bit {
        let Interval { low, high } = self.range(form);
        if high.is_some_and(|high| !high.is_positive()) {
            return Bit::TRUE;
        }
        if low.is_some_and(|low| low.is_positive()) {
            return Bit::FALSE;
        }
        let mut form = form.scale(&(Rational::ONE / form.content()));
        if !self.over_ints(&form) {
            return self.intern(Term::AtMost(form)).into();
        }
        form.constant = form.constant.ceil();
        if form.terms[0].1.is_positive() {
            self.intern(Term::AtMost(form)).into()
        } else {
            !Bit::from(self.intern(Term::AtMost((-&form).add_constant(&Rational::ONE))))
        }
    }

    /// `form < 0`.
    pub fn below(&mut self, form: &Form) -> Bit {
        !self.at_most(&-form)
    }

    pub fn is_zero(&mut self, form: &Form) -> Bit {
        let (at_most, at_least) = (self.at_most(form), self.at_most(&-form));
        self.and(at_most, at_least)
    }

    /// What `bit` says, if it is a comparison.
    pub fn bound(&self, bit: Bit) -> Option<Bound> {
        let Term::AtMost(form) = &self[bit.id()] else { return None };
        Some(match (bit.is_negated(), self.over_ints(form)) {
            (false, _) => Bound { form: form.clone(), strict: false },
            (true, true) => Bound { form: (-form).add_constant(&Rational::ONE), strict: false },
            (true, false) => Bound { form: -form, strict: true },
        })
    }

    pub fn holds(&mut self, bound: &Bound) -> Bit {
        if bound.strict { self.below(&bound.form) } else { self.at_most(&bound.form) }
    }
}
