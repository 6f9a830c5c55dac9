//! Machine integers: mathematical integers that every operation wraps back into their range.

use std::fmt;

use dashu_int::UBig;
use dashu_ratio::RBig;

use super::state::{Elaborator, Outcome, fail, fail_with_help};
use super::term;
use super::value::{Kind, Scalar, Value};
use crate::core::{self, Expr};
use crate::number::Rational;
use crate::source::Span;
use crate::syntax::Dialect;

pub const MAX_WIDTH: u32 = 1024;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Machine {
    pub signed: bool,
    pub width: u32,
    /// It is `int` under `--int-width`, which divides as `int` does, and so is not the declared type of that width.
    pub is_plain: bool,
}

pub fn two_to(exponent: u32) -> Rational {
    if exponent < 63 { (1_i64 << exponent).into() } else { RBig::from(UBig::ONE << exponent as usize).into() }
}

impl Machine {
    const C_INT: Self = Self::declared(true, 32);

    pub const fn declared(signed: bool, width: u32) -> Self {
        Self { signed, width, is_plain: false }
    }

    pub fn new(signed: bool, width: u32, span: Span) -> Outcome<Self> {
        if !(1..=MAX_WIDTH).contains(&width) {
            return fail(span, format!("a machine integer has 1 to {MAX_WIDTH} bits"));
        }
        Ok(Self::declared(signed, width))
    }

    /// The type `int8`, `uint64`, `uint` or `sint<5>`.
    pub fn named(name: &str, span: Span) -> Outcome<Option<Self>> {
        let width = match name.strip_prefix(['u', 's']).unwrap_or(name).strip_prefix("int") {
            Some("") if name == "uint" => "32",
            Some(width @ ("8" | "16" | "32" | "64")) => width,
            Some(sized) if sized.starts_with('<') => sized.trim_matches(['<', '>']),
            _ => return Ok(None),
        };
        Self::new(!name.starts_with('u'), width.parse().unwrap_or(0), span).map(Some)
    }

    pub fn min(self) -> Rational {
        if self.signed { -two_to(self.width - 1) } else { Rational::ZERO }
    }

    pub fn max(self) -> Rational {
        two_to(self.width - u32::from(self.signed)) - Rational::ONE
    }

    fn contains(self, number: &Rational) -> bool {
        (self.min()..=self.max()).contains(number)
    }

    pub fn includes(self, other: Self) -> bool {
        self.contains(&other.min()) && self.contains(&other.max())
    }

    pub fn wrap(self, expr: Expr) -> Expr {
        let modulus = term::int(two_to(self.width));
        if !self.signed {
            return term::modulo(expr, modulus);
        }
        let half = term::int(two_to(self.width - 1));
        term::sub(term::modulo(term::add(expr, half.clone()), modulus), half)
    }

    pub fn complement(self, expr: Expr) -> Expr {
        term::sub(term::int(self.min() + self.max()), expr)
    }
}

impl fmt::Display for Machine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.signed, self.width) {
            _ if self.is_plain => f.write_str("int"),
            (true, width @ (8 | 16 | 32 | 64)) => write!(f, "int{width}"),
            (false, width @ (8 | 16 | 32 | 64)) => write!(f, "uint{width}"),
            (signed, width) => write!(f, "{}int<{width}>", if signed { 's' } else { 'u' }),
        }
    }
}

impl<'a> Elaborator<'a> {
    pub fn integer_literal(&self, number: Rational, span: Span) -> Outcome<Value> {
        let plain = match self.int {
            Kind::Machine(machine) if !machine.contains(&number) => machine,
            _ => return Ok(self.int.clone().of(term::int(number))),
        };
        // As in C, Vélus takes the first type that holds it, and an unsigned one only if it is not decimal.
        let is_decimal = !self.sources.text(span).starts_with('0');
        let wider = [(false, 32), (true, 64), (false, 64)].map(|(signed, width)| Machine::declared(signed, width));
        match wider.into_iter().find(|it| (it.signed || !is_decimal) && it.contains(&number)) {
            Some(wider) if self.speaks(Dialect::Velus) && plain == Machine::C_INT => {
                Ok(Kind::Machine(wider).of(term::int(number)))
            }
            _ => fail_with_help(
                span,
                format!("this number does not fit in the {} bits of `int`", plain.width),
                "cast it to a wider type, or change `--int-width`",
            ),
        }
    }

    /// An `int` constant also serves as a machine integer that holds it, and under Vélus as a real.
    pub fn adapt_constant(&self, scalar: &Scalar, kind: &Kind) -> Option<Scalar> {
        let constant = || term::number(&scalar.expr).filter(|_| scalar.kind == self.int);
        let expr = match kind {
            _ if scalar.kind == *kind => scalar.expr.clone(),
            Kind::Machine(machine) => term::int(constant().filter(|number| machine.contains(number))?.clone()),
            Kind::Real if self.speaks(Dialect::Velus) => Expr::Const(core::Value::Real(constant()?.clone())),
            _ => return None,
        };
        Some(Scalar { expr, kind: kind.clone() })
    }

    /// The exact result of an operation as a value of `kind`.
    pub fn fit(&mut self, mut exact: Expr, kind: Kind, span: Span) -> Value {
        let Kind::Machine(machine) = kind else { return kind.of(exact) };
        if self.options.runtime_errors {
            exact = self.atom("exact", exact, &Kind::Int, span);
            let in_range = term::between(Some(term::int(machine.min())), &exact, Some(term::int(machine.max())));
            self.rule_out("overflow", in_range, span);
        }
        kind.of(machine.wrap(exact))
    }

    /// Vélus computes as C does, where no operand is narrower than 32 bits.
    pub fn promote(&self, mut scalar: Scalar) -> Scalar {
        if self.speaks(Dialect::Velus)
            && matches!(scalar.kind, Kind::Machine(machine) if machine.width < 32)
            && scalar.kind != self.int
        {
            scalar.kind = Kind::Machine(Machine::C_INT);
        }
        scalar
    }

    /// Under Vélus, C's conversion of both operands to the wider type, or else to the unsigned one.
    pub fn usual_conversions(&self, left: Scalar, right: Scalar) -> (Scalar, Scalar) {
        if !self.speaks(Dialect::Velus) {
            return (left, right);
        }
        let (left, right) = (self.promote(left), self.promote(right));
        let common = match (&left.kind, &right.kind) {
            (Kind::Machine(a), Kind::Machine(b)) => {
                Kind::Machine(std::cmp::max_by_key(*a, *b, |it| (it.width, !it.signed)))
            }
            (Kind::Real, other) | (other, Kind::Real) if other.is_integer() => Kind::Real,
            _ => return (left, right),
        };
        let convert = |Scalar { expr, kind }| {
            let expr = match (kind, &common) {
                (Kind::Machine(from), Kind::Machine(to)) if !to.includes(from) => to.wrap(expr),
                (Kind::Int | Kind::Machine(_), Kind::Real) => term::unary(core::Unary::ToReal, expr),
                _ => expr,
            };
            Scalar { expr, kind: common.clone() }
        };
        (convert(left), convert(right))
    }
}
