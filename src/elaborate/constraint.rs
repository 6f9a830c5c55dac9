//! The conditions that subranges and refinements put on their values.

use super::state::{Elaborator, Outcome};
use super::types::{Type, Written};
use super::value::{Kind, Value};
use super::{open, term};
use crate::core::Expr;
use crate::syntax::{Child, TypeKind};

/// Which constraints of a type to spell out.
#[derive(Clone, Copy, PartialEq)]
pub enum Constraints {
    All,
    /// All, for a property and nothing else.
    Proved,
    /// Of a free choice: not the constant bounds, which the variables' Core types impose.
    Assumed,
}

impl<'a> Elaborator<'a> {
    /// The condition for `value`, whose leaves are atoms, to be of type `ty`.
    pub fn constraint(&mut self, ty: &Type<'a>, value: &Value, which: Constraints) -> Outcome<Expr> {
        let mut terms = Vec::new();
        match (ty, value) {
            _ if !ty.is_constrained() => {}
            (Type::Range(_, low, high), Value::Scalar(scalar)) if which != Constraints::Assumed => {
                terms.push(term::between(low.clone().map(term::int), &scalar.expr, high.clone().map(term::int)));
            }
            (Type::Array(element, _), Value::Group(_, parts)) => {
                terms = parts.iter().map(|part| self.constraint(element, part, which)).collect::<Outcome<_>>()?;
            }
            (Type::Open(element, open, span), Value::Scalar(array)) => match which {
                Constraints::All => return open::refuse(*span, "have constrained elements in a callee's contract"),
                Constraints::Assumed => self.assume_elements(&array.expr, element, *span)?,
                Constraints::Proved => {
                    let index = self.arbitrary("index", &Kind::Int);
                    let part = self.read_open(array.expr.clone(), open, index.clone(), *span);
                    terms.push(term::implies(open.contains(&index), self.constraint(element, &part, which)?));
                }
            },
            (Type::Product(_, types, _), Value::Group(_, parts)) => {
                let parts = types.iter().zip(parts.iter());
                terms = parts.map(|(ty, part)| self.constraint(ty, part, which)).collect::<Outcome<_>>()?;
            }
            (Type::Constrained(base, written), _) => {
                terms.push(self.constraint(base, value, which)?);
                let own = |this: &mut Self| this.scoped(|this| this.written_constraint(*written, value));
                terms.push(self.depending(written.0.span, own)?);
            }
            _ => {}
        }
        Ok(term::all(terms))
    }

    fn written_constraint(&mut self, Written(written, scope): Written<'a>, value: &Value) -> Outcome<Expr> {
        self.open_scope(scope);
        match (&written.kind, value) {
            (TypeKind::Refined(name, _, predicate), _) => {
                self.rebind(&name.text, value.clone());
                Ok(self.condition(predicate)?.0)
            }
            (TypeKind::Subrange(low, high), Value::Scalar(scalar)) => {
                let mut bound =
                    |it: &'a Option<Child>| it.as_ref().map(|it| self.integer(it).map(|it| it.0)).transpose();
                Ok(term::between(bound(low)?, &scalar.expr, bound(high)?))
            }
            _ => unreachable!("only these two are kept as written"),
        }
    }
}
