//! Writes a small term back as an NLustre expression, the form in which lemmas are shared and certified.

use super::system::{Role, System};
use super::term::{Bit, Bound, Form, Id, Operation, Term, Terms};
use crate::core::{Binary, Sort, Unary, Value};
use crate::nlustre::Expr;
use crate::number::Rational;

/// Shared parts of `bit` are written out each time.
pub fn express(system: &System, terms: &Terms, bit: Bit) -> Expr {
    Writer { system, terms }.bit(bit)
}

struct Writer<'a> {
    system: &'a System<'a>,
    terms: &'a Terms,
}

fn binary(operator: Binary, left: Expr, right: Expr) -> Expr {
    Expr::Binary(operator, Box::new(left), Box::new(right))
}

fn number(sort: Sort, value: Rational) -> Expr {
    Expr::Const(Value::from_number(sort, value))
}

impl Writer<'_> {
    fn variable(&self, id: Id) -> Expr {
        Expr::Var(match self.system.roles[&id] {
            Role::Input(index) => self.system.inputs[index].var,
            Role::Latch(index) => self.system.latches[index].var,
        })
    }

    fn bit(&self, bit: Bit) -> Expr {
        match self.terms[bit.id()] {
            Term::True => Expr::Const(Value::Bool(!bit.is_negated())),
            Term::And(..) => self.junction(bit),
            Term::Ite(c, a, b) if a == !b => {
                binary(if bit.is_negated() { Binary::Ne } else { Binary::Eq }, self.bit(c), self.bit(a))
            }
            Term::Ite(c, a, b) => {
                let [a, b] = [a, b].map(|arm| Box::new(self.bit(arm.negate_if(bit.is_negated()))));
                Expr::If(Box::new(self.bit(c)), a, b)
            }
            _ => match self.terms.bound(bit) {
                Some(Bound { form, strict: true }) => self.comparison(&form, [Binary::Lt, Binary::Gt]),
                Some(Bound { form, strict: false }) => self.comparison(&form, [Binary::Le, Binary::Ge]),
                None if bit.is_negated() => Expr::Unary(Unary::Not, Box::new(self.variable(bit.id()))),
                None => self.variable(bit.id()),
            },
        }
    }

    /// A conjunction, or its negation as a disjunction, with opposite bounds joined into equalities.
    fn junction(&self, bit: Bit) -> Expr {
        let negated = bit.is_negated();
        let mut conjuncts = self.terms.conjuncts(bit.positive());
        conjuncts.sort_by_key(|&conjunct| (conjunct != self.system.started, conjunct));
        let mut parts = Vec::new();
        while !conjuncts.is_empty() {
            let conjunct = conjuncts.remove(0);
            let opposite = self.terms.bound(conjunct).filter(|bound| !bound.strict).and_then(|bound| {
                let opposite = Some(Bound { form: -&bound.form, strict: false });
                Some((conjuncts.iter().position(|&other| self.terms.bound(other) == opposite)?, bound.form))
            });
            parts.push(match opposite {
                Some((at, form)) => {
                    conjuncts.remove(at);
                    self.comparison(&form, [if negated { Binary::Ne } else { Binary::Eq }; 2])
                }
                None => self.bit(conjunct.negate_if(negated)),
            });
        }
        let operator = if negated { Binary::Or } else { Binary::And };
        parts.into_iter().reduce(|all, part| binary(operator, all, part)).expect("a conjunction has conjuncts")
    }

    /// `form ~ 0`, with negative terms moved to the right, and turned around if that leaves none on the left.
    fn comparison(&self, form: &Form, [operator, mirrored]: [Binary; 2]) -> Expr {
        if form.terms.iter().all(|term| term.1.is_negative()) {
            return self.comparison(&-form, [mirrored, operator]);
        }
        if let Some(congruence) = self.congruence(form, operator) {
            return congruence;
        }
        let sort = if self.terms.over_ints(form) { Sort::Int } else { Sort::Real };
        let left = Form::new(form.terms.iter().filter(|term| term.1.is_positive()).cloned(), Rational::ZERO);
        binary(operator, self.form(&left, sort), self.form(&(&left - form), sort))
    }

    /// `x - m * floor(x / m) + c ~ 0` reads better as `x mod m ~ -c`.
    fn congruence(&self, form: &Form, operator: Binary) -> Option<Expr> {
        let (id, factor) = form.terms.last().filter(|term| term.1.is_negative() && self.terms.over_ints(form))?;
        let Term::Apply(Operation::Floor, arguments) = &self.terms[*id] else { return None };
        let dividend = arguments[0].scale(&-factor);
        let rest = &form.substitute(*id, &Form::default()) - &dividend;
        let remainder = -rest.as_constant().filter(|constant| constant.is_integer())?;
        let modulo = binary(Binary::Mod, self.form(&dividend, Sort::Int), number(Sort::Int, -factor));
        Some(binary(operator, modulo, number(Sort::Int, remainder)))
    }

    fn form(&self, form: &Form, sort: Sort) -> Expr {
        let mut sum = None;
        let mut add = |factor: &Rational, term: Option<Expr>| {
            let subtract = factor.is_negative() && sum.is_some();
            let factor = if subtract { -factor } else { factor.clone() };
            let part = match term {
                Some(term) if factor == Rational::ONE => term,
                Some(term) => binary(Binary::Mul, number(sort, factor), term),
                None => number(sort, factor),
            };
            sum = Some(match sum.take() {
                Some(sum) => binary(if subtract { Binary::Sub } else { Binary::Add }, sum, part),
                None => part,
            });
        };
        form.terms.iter().for_each(|(id, factor)| add(factor, Some(self.number(*id, sort))));
        if !form.constant.is_zero() {
            add(&form.constant, None);
        }
        sum.unwrap_or_else(|| number(sort, Rational::ZERO))
    }

    fn number(&self, id: Id, wanted: Sort) -> Expr {
        let sort = if self.terms.is_int(id) { Sort::Int } else { Sort::Real };
        let expr = match &self.terms[id] {
            Term::Choice(condition, arms) => {
                let [a, b] = arms.each_ref().map(|arm| Box::new(self.form(arm, sort)));
                Expr::If(Box::new(self.bit(*condition)), a, b)
            }
            Term::Sum(form) => self.form(form, sort),
            Term::Apply(Operation::Floor, arguments) if self.terms.over_ints(&arguments[0]) => {
                let unit = arguments[0].content().gcd(&arguments[0].constant).denominator();
                binary(Binary::Div, self.form(&arguments[0].scale(&unit), sort), number(sort, unit))
            }
            Term::Apply(Operation::Floor, arguments) => {
                Expr::Unary(Unary::Floor, Box::new(self.form(&arguments[0], Sort::Real)))
            }
            Term::Apply(Operation::Nonlinear(operator), arguments) => {
                binary(*operator, self.form(&arguments[0], sort), self.form(&arguments[1], sort))
            }
            Term::Apply(Operation::Function { id, .. }, arguments) => {
                let sorts = &self.system.node.functions[id.0 as usize].arguments;
                Expr::Apply(*id, arguments.iter().zip(sorts).map(|(form, sort)| self.form(form, *sort)).collect())
            }
            _ => self.variable(id),
        };
        if sort == wanted { expr } else { Expr::Unary(Unary::ToReal, Box::new(expr)) }
    }
}
