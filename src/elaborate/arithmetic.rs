//! Operators on Booleans and numbers, which also apply to arrays element by element.

use std::rc::Rc;

use dashu_base::BitTest;

use super::conform::as_condition;
use super::state::{Elaborator, Outcome, fail, fail_with_help};
use super::term;
use super::types::Type;
use super::value::{Flow, Kind, Scalar, Shape, Value};
use crate::core::{self, Expr};
use crate::number::Rational;
use crate::source::Span;
use crate::syntax::{self, Binary, ExprKind, Unary};

/// The most bits in the numerator or denominator of a folded constant.
const MAX_CONSTANT_BITS: usize = 100_000;

fn not_applicable<T>(to: impl std::fmt::Display, span: Span) -> Outcome<T> {
    fail(span, format!("this operator does not apply to `{to}`"))
}

pub fn check_magnitude(expr: &Expr, span: Span) -> Outcome<()> {
    let large = term::number(expr).filter(|number| number.to_i64().is_none()).map(Rational::to_big);
    if large.is_some_and(|big| big.numerator().bit_len().max(big.denominator().bit_len()) > MAX_CONSTANT_BITS) {
        return fail(span, format!("this constant has more than {MAX_CONSTANT_BITS} bits"));
    }
    Ok(())
}

impl<'a> Elaborator<'a> {
    pub fn unary_value(&mut self, operator: Unary, value: Value, span: Span) -> Outcome<Value> {
        let Scalar { expr, kind } = match value {
            Value::Scalar(scalar) => self.promote(scalar),
            Value::Group(Shape::Array, parts) => {
                let parts = Rc::unwrap_or_clone(parts).into_iter().map(|part| self.unary_value(operator, part, span));
                return Ok(Shape::Array.of(parts.collect::<Outcome<_>>()?));
            }
            other => return not_applicable(other, span),
        };
        Ok(match (operator, &kind) {
            (Unary::BitNot, Kind::Bool) => {
                return fail_with_help(span, "`!` applies to machine integers", "write `not`");
            }
            (Unary::Not, _) => Kind::Bool.of(term::not(as_condition(kind.of(expr), span)?)),
            (Unary::Neg, Kind::Int | Kind::Real | Kind::Machine(_)) => self.fit(term::neg(expr), kind, span),
            (Unary::BitNot, Kind::Machine(machine)) => kind.clone().of(machine.complement(expr)),
            (Unary::Floor, Kind::Real) => self.fit(term::unary(core::Unary::Floor, expr), self.int.clone(), span),
            _ => return not_applicable(kind, span),
        })
    }

    pub fn binary_value(&mut self, operator: Binary, left: Value, right: Value, span: Span) -> Outcome<Value> {
        match (operator, left, right) {
            (Binary::Concat, left, right) => self.concatenate(left, right, span),
            (_, Value::Scalar(left), Value::Scalar(right)) if !matches!(left.kind, Kind::Open(_)) => {
                self.binary_scalar(operator, left, right, span)
            }
            (Binary::Eq | Binary::Ne, left, right) => {
                let (left, right) = self.unify(left, right, span)?;
                let equal = self.equal(left, right, span);
                Ok(Kind::Bool.of(if operator == Binary::Eq { equal } else { term::not(equal) }))
            }
            (_, Value::Group(Shape::Array, left), Value::Group(Shape::Array, right)) if left.len() == right.len() => {
                self.spend(left.len(), span)?;
                let pairs = Rc::unwrap_or_clone(left).into_iter().zip(Rc::unwrap_or_clone(right));
                let parts = pairs.map(|(left, right)| self.binary_value(operator, left, right, span));
                Ok(Shape::Array.of(parts.collect::<Outcome<_>>()?))
            }
            (_, left, right) => self.unify(left, right, span).and_then(|(both, _)| not_applicable(both, span)),
        }
    }

    /// Whether two values of one type are equal.
    pub fn equal(&mut self, left: Value, right: Value, span: Span) -> Expr {
        let mut equalities = Vec::new();
        let mut compare = |left, right, kind: &Kind| match kind {
            Kind::Open(open) => self.equal_open(left, right, open, span),
            _ => term::eq(left, right),
        };
        left.zip(right, &mut compare).into_exprs(&mut |equality| equalities.push(equality));
        term::all(equalities)
    }

    fn binary_scalar(&mut self, operator: Binary, left: Scalar, right: Scalar, span: Span) -> Outcome<Value> {
        use Binary::*;
        if matches!(operator, ShiftLeft | ShiftRight | BitConcat) {
            return self.rearrange_bits(operator, self.promote(left), right, span);
        }
        let (left, right) = self.usual_conversions(left, right);
        let (Value::Scalar(Scalar { expr: left, kind }), Value::Scalar(Scalar { expr: right, .. })) =
            self.unify(Value::Scalar(left), Value::Scalar(right), span)?
        else {
            unreachable!("scalars stay scalars")
        };
        let numeric = kind.is_integer() || kind == Kind::Real;
        let (operator, is_test) = match (operator, &kind) {
            (And | AndThen | BitAnd, Kind::Bool) => (core::Binary::And, true),
            (Or | OrElse | BitOr, Kind::Bool) => (core::Binary::Or, true),
            (Xor | BitXor, Kind::Bool) => (core::Binary::Xor, true),
            (Implies | LazyImplies, Kind::Bool) => (core::Binary::Implies, true),
            (Eq, _) => (core::Binary::Eq, true),
            (Ne, _) => (core::Binary::Ne, true),
            (Lt, _) if numeric => (core::Binary::Lt, true),
            (Le, _) if numeric => (core::Binary::Le, true),
            (Gt, _) if numeric => (core::Binary::Gt, true),
            (Ge, _) if numeric => (core::Binary::Ge, true),
            (Add, _) if numeric => (core::Binary::Add, false),
            (Sub, _) if numeric => (core::Binary::Sub, false),
            (Mul, _) if numeric => (core::Binary::Mul, false),
            (Slash, Kind::Real) => return self.divide(core::Binary::RealDiv, left, right, kind, span),
            (Slash | Div | Mod, _) if kind.is_integer() => {
                self.check_rounding_is_agreed(operator, &left, &right, &kind, span)?;
                let operator = if operator == Mod { core::Binary::Mod } else { core::Binary::Div };
                return self.divide(operator, left, right, kind, span);
            }
            (BitAnd | BitOr | BitXor, Kind::Machine(machine)) => {
                return self.bitwise(operator, left, right, *machine, span);
            }
            _ => return not_applicable(kind, span),
        };
        let result = term::binary(operator, left, right);
        check_magnitude(&result, span)?;
        Ok(if is_test { Kind::Bool.of(result) } else { self.fit(result, kind, span) })
    }

    /// `int e`, `real e`, `uint8 e` and Vélus's `(e : T)`.
    pub fn cast(&mut self, written: &'a syntax::Type, operand: &'a syntax::Expr, span: Span) -> Outcome<Flow> {
        let Type::Scalar(target) = self.ty(written)? else { return fail(written.span, "a cast needs a scalar type") };
        let (Scalar { expr, kind }, clock) = match &operand.kind {
            // It need not fit plain `int` on the way.
            ExprKind::Int(number) => (Scalar { expr: term::int(number.clone()), kind: Kind::Int }, None),
            _ => self.scalar(operand)?,
        };
        self.at_clock(clock, |this| {
            let converted = match (&kind, &target) {
                _ if kind == target => return Ok(target.of(expr)),
                (Kind::Machine(from), Kind::Machine(to)) if to.includes(*from) => return Ok(target.of(expr)),
                (Kind::Int | Kind::Machine(_), Kind::Int | Kind::Machine(_)) => expr,
                (Kind::Int | Kind::Machine(_), Kind::Real) => term::unary(core::Unary::ToReal, expr),
                (Kind::Real, Kind::Int | Kind::Machine(_)) => this.round(expr, span),
                _ => return fail(span, format!("there is no cast from `{kind}` to `{target}`")),
            };
            Ok(this.fit(converted, target, span))
        })
    }
}
