//! Builds numeric terms, as linear forms wherever their operands allow.

use super::{Bit, Form, Interval, Operation, Term, Terms};
use crate::core::Binary;
use crate::number::Rational;

/// Longer sums get a name, so that building a sum of `n` terms takes time linear in `n`.
const LONGEST_FORM: usize = 32;

impl Terms {
    pub fn choice(&mut self, condition: Bit, then: Form, otherwise: Form) -> Form {
        if condition.is_negated() {
            return self.choice(!condition, otherwise, then);
        }
        if condition == Bit::TRUE {
            return then;
        }
        let arms = [self.given(&then, condition, true), self.given(&otherwise, condition, false)];
        if arms[0] == arms[1] {
            return arms[0].clone();
        }
        Form::variable(self.intern(Term::Choice(condition, Box::new(arms))))
    }

    /// `form`, with those of its choices made that test `condition`.
    pub(super) fn given(&self, form: &Form, condition: Bit, truth: bool) -> Form {
        form.compose(|id| match &self[id] {
            Term::Choice(tested, arms) if *tested == condition => arms[usize::from(!truth)].clone(),
            _ => Form::variable(id),
        })
    }

    /// `form`, or a name for it if it is long.
    pub fn short(&mut self, form: Form) -> Form {
        if form.terms.len() > LONGEST_FORM { Form::variable(self.intern(Term::Sum(form))) } else { form }
    }

    /// Applies `operation`, in linear form where its arguments allow.
    pub fn apply(&mut self, operation: Operation, mut arguments: Vec<Form>) -> Form {
        match (operation, &arguments[..]) {
            (Operation::Floor, [form]) => {
                if self.is_integral(form) {
                    return form.clone();
                }
                if let Interval { low: Some(low), high: Some(high) } = self.range(form)
                    && low.floor() == high.floor()
                {
                    return low.floor().into();
                }
            }
            (Operation::Nonlinear(Binary::Mul), [a, b]) => match (a.as_constant(), b.as_constant()) {
                (Some(factor), _) => return b.scale(factor),
                (_, Some(factor)) => return a.scale(factor),
                _ => arguments.sort(),
            },
            (Operation::Nonlinear(operator), [a, b]) => {
                if let Some(divisor) = b.as_constant().filter(|divisor| !divisor.is_zero()) {
                    return self.divide(operator, a, divisor);
                }
            }
            _ => {}
        }
        self.has_oracle |= operation.asks_oracle();
        Form::variable(self.intern(Term::Apply(operation, arguments)))
    }

    fn divide(&mut self, operator: Binary, dividend: &Form, divisor: &Rational) -> Form {
        if operator == Binary::RealDiv {
            return dividend.scale(&(&Rational::ONE / divisor));
        }
        let size = divisor.abs();
        let multiples = self.apply(Operation::Floor, vec![dividend.scale(&(&Rational::ONE / &size))]);
        match operator {
            Binary::Div => multiples.scale(&(divisor / &size)),
            _ => dividend.add_scaled(&-size, &multiples),
        }
    }
}
