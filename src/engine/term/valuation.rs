//! The values of terms, computed on demand from the values of their variables.

use super::{Bit, Form, Id, Operation, Signal, Term, Terms};
use crate::core::{Binary, Oracle, OracleTable, Sort, Value};
use crate::number::Rational;

#[derive(Clone, Default)]
pub struct Valuation {
    /// A term's entry in `values` counts only if its stamp is `epoch`.
    stamps: Vec<u32>,
    epoch: u32,
    /// 0 and 1 for Booleans.
    values: Vec<Rational>,
    pub oracle: OracleTable,
    /// How many terms have been computed, as a measure of work.
    pub computed: u64,
}

impl Valuation {
    /// Forgets every value. Variables that are not set afterwards are false or zero.
    pub fn clear(&mut self) {
        self.epoch += 1;
    }

    pub fn set(&mut self, id: Id, value: Rational) {
        if id.index() >= self.stamps.len() {
            self.stamps.resize(id.index() + 1, u32::MAX);
            self.values.resize(id.index() + 1, Rational::ZERO);
        }
        self.stamps[id.index()] = self.epoch;
        self.values[id.index()] = value;
    }

    #[inline]
    pub fn value(&mut self, terms: &Terms, id: Id) -> &Rational {
        if self.stamps.get(id.index()) != Some(&self.epoch) {
            let value = self.compute(terms, id);
            self.set(id, value);
        }
        &self.values[id.index()]
    }

    #[inline]
    pub fn bit(&mut self, terms: &Terms, bit: Bit) -> bool {
        self.value(terms, bit.id()).is_zero() == bit.is_negated()
    }

    pub fn form(&mut self, terms: &Terms, form: &Form) -> Rational {
        let mut sum = form.constant.clone();
        for (id, factor) in &form.terms {
            sum += &(factor * self.value(terms, *id));
        }
        sum
    }

    pub fn signal(&mut self, terms: &Terms, signal: &Signal) -> Rational {
        match signal {
            Signal::Bool(bit) => truth(self.bit(terms, *bit)),
            Signal::Number(form) => self.form(terms, form),
        }
    }

    fn compute(&mut self, terms: &Terms, id: Id) -> Rational {
        self.computed += 1;
        match &terms[id] {
            Term::True => Rational::ONE,
            Term::BoolVar | Term::NumberVar => Rational::ZERO,
            &Term::And(a, b) => truth(self.bit(terms, a) && self.bit(terms, b)),
            &Term::Ite(condition, a, b) => {
                let arm = if self.bit(terms, condition) { a } else { b };
                truth(self.bit(terms, arm))
            }
            Term::AtMost(form) => truth(!self.form(terms, form).is_positive()),
            Term::Choice(condition, arms) => {
                let arm = usize::from(!self.bit(terms, *condition));
                self.form(terms, &arms[arm])
            }
            Term::Sum(form) => self.form(terms, form),
            Term::Apply(operation, arguments) => {
                let values: Vec<Rational> = arguments.iter().map(|form| self.form(terms, form)).collect();
                match *operation {
                    Operation::Floor => values[0].floor(),
                    Operation::Nonlinear(operator) => {
                        let sort = if matches!(operator, Binary::Div | Binary::Mod) { Sort::Int } else { Sort::Real };
                        let [a, b] = [0, 1].map(|at| Value::from_number(sort, values[at].clone()));
                        operator.apply_with(&a, &b, &self.oracle).number().clone()
                    }
                    Operation::Function { id, is_int } => {
                        let sort = if is_int { Sort::Int } else { Sort::Real };
                        Oracle::Function(id).answer(values, sort, &self.oracle).number().clone()
                    }
                }
            }
        }
    }
}

pub fn truth(value: bool) -> Rational {
    i64::from(value).into()
}
