//! The numeric variables: the caller's, and a slack for each linear form that some atom bounds.

use rustc_hash::FxHashMap;

use super::bounds::{Constraint, Limit, Side};
use crate::number::Rational;
use crate::smt::{Linear, Num};

pub type Terms = Vec<(Num, Rational)>;

#[derive(Clone, Default)]
pub struct Forms {
    /// A slack's form over the caller's variables: coprime integers, the first positive. Otherwise empty.
    definitions: Vec<Terms>,
    integer: Vec<bool>,
    slacks: FxHashMap<Terms, Num>,
}

impl Forms {
    pub fn len(&self) -> usize {
        self.integer.len()
    }

    pub fn new_variable(&mut self, integer: bool) -> Num {
        self.definitions.push(Vec::new());
        self.integer.push(integer);
        Num(self.len() as u32 - 1)
    }

    pub fn is_integer(&self, num: Num) -> bool {
        self.integer[num.index()]
    }

    pub fn is_slack(&self, num: Num) -> bool {
        !self.definition(num).is_empty()
    }

    pub fn definition(&self, num: Num) -> &[(Num, Rational)] {
        &self.definitions[num.index()]
    }

    /// `num` as a form over the caller's variables.
    pub fn expand(&self, num: Num) -> Linear {
        match self.definition(num) {
            [] => num.into(),
            terms => Linear { terms: terms.to_vec(), constant: Rational::ZERO },
        }
    }

    /// `linear <= 0` as a bound on one variable. `linear` is not constant.
    pub fn constraint(&mut self, linear: &Linear) -> Constraint {
        let content = linear.content();
        let negated = linear.terms[0].1.is_negative();
        let num = match linear.terms[..] {
            [(num, _)] => num,
            _ => {
                let divisor = if negated { -&content } else { content.clone() };
                self.slack(linear.terms.iter().map(|(num, coefficient)| (*num, coefficient / &divisor)).collect())
            }
        };
        let value = -&linear.constant / content;
        let value = if self.is_integer(num) { value.floor() } else { value };
        Constraint { side: Side::new(num, negated), limit: Limit { value, inclusive: true } }
    }

    fn slack(&mut self, terms: Terms) -> Num {
        if let Some(&slack) = self.slacks.get(&terms) {
            return slack;
        }
        let slack = self.new_variable(terms.iter().all(|term| self.is_integer(term.0)));
        self.definitions[slack.index()] = terms.clone();
        self.slacks.insert(terms, slack);
        slack
    }

    pub fn negation(&self, constraint: &Constraint) -> Constraint {
        let value = -&constraint.limit.value;
        let limit = if self.is_integer(constraint.side.num()) {
            Limit { value: value - Rational::ONE, inclusive: true }
        } else {
            Limit { value, inclusive: !constraint.limit.inclusive }
        };
        Constraint { side: !constraint.side, limit }
    }
}
