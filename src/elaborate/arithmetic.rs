//! Operators on Booleans and numbers, which also apply to arrays element by element.

use std::rc::Rc;

use dashu_base::BitTest;

use super::expression::as_condition;
use super::state::{Elaborator, Outcome, fail, fail_with_help};
use super::term;
use super::types::Type;
use super::value::{Flow, Kind, Scalar, Shape, Value};
use crate::core::{self, Expr};
use crate::number::Rational;
use crate::source::{Diagnostic, Span};
use crate::syntax::{self, Binary, Dialect, ExprKind, Unary};

/// The most bits in the numerator or denominator of a folded constant.
const MAX_CONSTANT_BITS: usize = 100_000;

fn is_zero(expr: &Expr) -> Option<bool> {
    term::number(expr).map(Rational::is_zero)
}

fn zero(kind: &Kind) -> Expr {
    Expr::Const(core::Value::from_number(kind.sort(), Rational::ZERO))
}

fn not_applicable<T>(to: impl std::fmt::Display, span: Span) -> Outcome<T> {
    fail(span, format!("this operator does not apply to `{to}`"))
}

fn check_magnitude(expr: &Expr, span: Span) -> Outcome<()> {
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
            (_, Value::Scalar(left), Value::Scalar(right)) => self.binary_scalar(operator, left, right, span),
            (Binary::Eq | Binary::Ne, left, right) => {
                let (left, right) = self.unify(left, right, span)?;
                let mut equalities = Vec::new();
                left.zip(right, &mut |left, right, _| term::eq(left, right)).into_exprs(&mut |it| equalities.push(it));
                let equal = term::all(equalities);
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

    /// Every peer truncates on a declared machine type. On plain `int` only those that compile to C do.
    fn truncates(&self, kind: &Kind) -> bool {
        match kind {
            Kind::Machine(machine) if !machine.signed => false,
            _ => kind.is_integer() && (self.compiles_to_c() || *kind != self.int),
        }
    }

    fn check_rounding_is_agreed(
        &self,
        operator: Binary,
        left: &Expr,
        right: &Expr,
        kind: &Kind,
        span: Span,
    ) -> Outcome<()> {
        if operator == Binary::Slash && self.speaks(Dialect::JKind) {
            return fail_with_help(span, "JKind has no `/` on integers", "use `div`");
        }
        let agreed = match (term::number(left), term::number(right)) {
            (Some(left), _) if !left.is_negative() => true,
            (Some(left), Some(right)) if !right.is_zero() => (left / right).is_integer(),
            _ => false,
        };
        if agreed || self.options.dialect.is_some() || *kind != self.int {
            return Ok(());
        }
        let error = match (operator, self.source.infix_fby) {
            (Binary::Slash, _) => Diagnostic::new(span, "dialects disagree on `/` between integers")
                .label("Kind 2: Euclidean, so -7 / 2 is -4; Vélus and Lustre V6: truncating, so it is -3")
                .help("use `div`, or name the dialect with `--dialect`"),
            (_, Some(_)) => Diagnostic::new(span, "dialects disagree on `div` and `mod` in a file that uses `fby`")
                .label("Kind 2 and JKind: -7 mod 2 is 1, but they have no `fby`; Vélus and Lustre V6: it is -1")
                .help("name the dialect with `--dialect`, or write `a -> pre b` for `a fby b`"),
            _ => return Ok(()),
        };
        Err(error.into())
    }

    fn divide(
        &mut self,
        operator: core::Binary,
        mut left: Expr,
        mut right: Expr,
        kind: Kind,
        span: Span,
    ) -> Outcome<Value> {
        let truncates = self.truncates(&kind);
        if truncates || self.options.runtime_errors {
            right = self.atom("divisor", right, &kind, span);
            self.rule_out("division by zero", term::ne(right.clone(), zero(&kind)), span);
        }
        // Only a division by zero or by -1 can leave the range of a machine type.
        let stays_in_range = is_zero(&right) == Some(false) && right != term::int(-1);
        let result = if truncates {
            left = self.atom("dividend", left, &kind, span);
            let direct = term::or(term::ge(left.clone(), term::int(0)), term::eq(right.clone(), term::int(0)));
            let mirrored = term::neg(term::binary(operator, term::neg(left.clone()), right.clone()));
            term::ite(direct, term::binary(operator, left, right), mirrored)
        } else {
            term::binary(operator, left, right)
        };
        check_magnitude(&result, span)?;
        Ok(if stays_in_range { kind.of(result) } else { self.fit(result, kind, span) })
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

    /// Down, or toward zero as C does.
    fn round(&mut self, real: Expr, span: Span) -> Expr {
        let floor = |expr| term::unary(core::Unary::Floor, expr);
        if !self.compiles_to_c() {
            return floor(real);
        }
        let real = self.atom("rounded", real, &Kind::Real, span);
        term::ite(term::ge(real.clone(), zero(&Kind::Real)), floor(real.clone()), term::neg(floor(term::neg(real))))
    }
}
