//! Machine integers: mathematical integers that every operation wraps back into their range.

use std::fmt;

use dashu_int::UBig;
use dashu_ratio::RBig;

use super::state::{Elaborator, Outcome, fail, fail_with_help};
use super::term;
use super::value::{Flow, Kind, Scalar, Value};
use crate::core::{self, Expr};
use crate::number::Rational;
use crate::source::Span;
use crate::syntax::{self, Binary, Dialect};

pub const MAX_WIDTH: u32 = 1024;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Machine {
    pub signed: bool,
    pub width: u32,
    /// It is `int` under `--int-width`, which divides as `int` does, and so is not the declared type of that width.
    pub is_plain: bool,
}

fn two_to(exponent: u32) -> Rational {
    if exponent < 63 { (1_i64 << exponent).into() } else { RBig::from(UBig::ONE << exponent as usize).into() }
}

/// `expr div 2^count`, which drops the low bits of a negative number too.
fn drop_bits(expr: Expr, count: u32) -> Expr {
    if count == 0 { expr } else { term::div(expr, term::int(two_to(count))) }
}

impl Machine {
    const C_INT: Self = Self::declared(true, 32);

    const fn declared(signed: bool, width: u32) -> Self {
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

    fn wrap(self, expr: Expr) -> Expr {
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

    /// `atom && mask` for a constant `mask`. A run of ones keeps the bits below its end, less those below its start.
    fn masked(self, atom: &Expr, mask: &Expr) -> Expr {
        let is_set = |at| at < self.width && term::modulo(drop_bits(mask.clone(), at), term::int(2)) == term::int(1);
        let below =
            |at| if at == self.width { atom.clone() } else { term::modulo(atom.clone(), term::int(two_to(at))) };
        let edges = (1..=self.width).filter(|&at| is_set(at - 1) != is_set(at));
        term::sum(edges.map(|at| if is_set(at) { term::neg(below(at)) } else { below(at) }))
    }

    /// What bit number `position` adds to a value. The sign bit takes away.
    fn weight(self, position: u32) -> Rational {
        if self.signed && position == self.width - 1 { self.min() } else { two_to(position) }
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

    /// The lowest `count` bits of `atom`, as integers. Halving step by step lets linear arithmetic add them up again.
    fn bits(&mut self, mut atom: Expr, count: u32, span: Span) -> Vec<Expr> {
        let next_bit = |position| {
            if position > 0 {
                atom = self.atom("half", drop_bits(atom.clone(), 1), &Kind::Int, span);
            }
            self.atom("bit", term::modulo(atom.clone(), term::int(2)), &Kind::Int, span)
        };
        (0..count).map(next_bit).collect()
    }

    /// `a && b` is the sum of the weights of the common bits. `a + b` counts those twice, which gives the other two.
    pub fn bitwise(
        &mut self,
        operator: Binary,
        left: Expr,
        right: Expr,
        machine: Machine,
        span: Span,
    ) -> Outcome<Value> {
        self.spend(16 * machine.width as usize, span)?;
        let kind = Kind::Machine(machine);
        let mut operands = [left, right].map(|operand| self.atom("bits", operand, &kind, span));
        // In one order, so that `a && b` and `b && a` are the same by structure.
        operands.sort_by_key(|operand| if let Expr::Var(var) = operand { Some(*var) } else { None });
        let [left, right] = operands;
        let common = match (term::number(&left), term::number(&right)) {
            (Some(_), _) => machine.masked(&right, &left),
            (_, Some(_)) => machine.masked(&left, &right),
            _ => {
                let [left, right] = [&left, &right].map(|operand| self.bits(operand.clone(), machine.width, span));
                let weighted = |(position, (left, right)): (u32, (Expr, Expr))| {
                    let both = term::ite(term::le(left.clone(), right.clone()), left, right);
                    term::mul(term::int(machine.weight(position)), both)
                };
                term::sum((0..).zip(left.into_iter().zip(right)).map(weighted))
            }
        };
        Ok(kind.of(match operator {
            Binary::BitAnd => common,
            Binary::BitOr => term::sub(term::add(left, right), common),
            _ => term::sub(term::add(left, right), term::mul(term::int(2), common)),
        }))
    }

    /// Shifts and `++`.
    pub fn rearrange_bits(&mut self, operator: Binary, left: Scalar, right: Scalar, span: Span) -> Outcome<Value> {
        match (operator, &left.kind, &right.kind) {
            (Binary::BitConcat, &Kind::Machine(high), &Kind::Machine(low)) => {
                let whole = Machine::new(high.signed, high.width + low.width, span)?;
                let low_bits = if low.signed { Machine { signed: false, ..low }.wrap(right.expr) } else { right.expr };
                Ok(Kind::Machine(whole).of(term::add(term::mul(left.expr, term::int(two_to(low.width))), low_bits)))
            }
            (Binary::ShiftLeft | Binary::ShiftRight, &Kind::Machine(machine), count) if count.is_integer() => {
                self.shift(operator, left.expr, right.expr, machine, span)
            }
            _ => fail(span, format!("this operator needs machine integers, not `{}` and `{}`", left.kind, right.kind)),
        }
    }

    /// A count that is negative, or the width or more, shifts every bit out.
    fn shift(&mut self, operator: Binary, value: Expr, count: Expr, machine: Machine, span: Span) -> Outcome<Value> {
        self.spend(8 * machine.width as usize, span)?;
        let kind = Kind::Machine(machine);
        let (value, count) = (self.atom("shifted", value, &kind, span), self.atom("count", count, &Kind::Int, span));
        let by = |places| match operator {
            Binary::ShiftLeft => term::mul(value.clone(), term::int(two_to(places))),
            _ => drop_bits(value.clone(), places),
        };
        let is = |places: u32| term::eq(count.clone(), term::int(i64::from(places)));
        let shifted = (0..machine.width).rev().fold(by(machine.width), |rest, it| term::ite(is(it), by(it), rest));
        Ok(kind.of(if operator == Binary::ShiftLeft { machine.wrap(shifted) } else { shifted }))
    }

    /// `operand[high:low]`
    pub fn extract_bits(
        &mut self,
        operand: &'a syntax::Expr,
        high: &'a syntax::Expr,
        low: &'a syntax::Expr,
        span: Span,
    ) -> Outcome<Flow> {
        let (Scalar { expr, kind }, clock) = self.scalar(operand)?;
        let Kind::Machine(machine) = kind else { return fail(span, format!("`{kind}` has no bits to extract")) };
        match (self.constant_integer(high)?.to_i64(), self.constant_integer(low)?.to_i64()) {
            (Some(high), Some(low)) if 0 <= low && low <= high && high < machine.width.into() => {
                let part = Machine::declared(machine.signed, (high - low + 1) as u32);
                Ok(Kind::Machine(part).of(part.wrap(drop_bits(expr, low as u32))).on(clock))
            }
            _ => fail(span, format!("the bits of `{machine}` go from {} down to 0", machine.width - 1)),
        }
    }
}
