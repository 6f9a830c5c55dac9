//! Reading the model after [`Answer::Sat`](super::Answer::Sat). It lasts until the next query.

use std::collections::BTreeMap;

use super::{Linear, Lit, Num, Operator, Solver};
use crate::number::Rational;

impl Solver {
    /// Also right for atoms made after the query.
    pub fn value(&self, lit: Lit) -> bool {
        if self.trail.is_open(lit) {
            self.arithmetic.holds(lit).unwrap_or_else(|| self.trail.was_true(lit))
        } else {
            self.trail.is_true(lit)
        }
    }

    pub fn number(&self, num: Num) -> Rational {
        self.arithmetic.number(num)
    }

    pub fn evaluate(&self, linear: &Linear) -> Rational {
        linear.evaluate(|num| self.number(num))
    }

    /// The values chosen for unknown functions: by their arguments, or by the dividend for a division by zero.
    pub fn tables(&self) -> BTreeMap<(Operator, Vec<Rational>), Rational> {
        let entries = self.terms.iter().filter_map(|(num, term)| {
            let mut arguments: Vec<_> = term.arguments.iter().map(|argument| self.evaluate(argument)).collect();
            match term.operator {
                Operator::Floor | Operator::Product => return None,
                Operator::Quotient | Operator::Remainder | Operator::Ratio => drop(arguments.pop_if(|x| x.is_zero())?),
                Operator::Function(_) => {}
            }
            Some(((term.operator, arguments), self.number(num)))
        });
        entries.collect()
    }
}
