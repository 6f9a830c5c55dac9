//! Operators on the bits of machine integers, as arithmetic.

use super::machine::{Machine, two_to};
use super::state::{Elaborator, Outcome, fail};
use super::term;
use super::value::{Flow, Kind, Scalar, Value};
use crate::core::Expr;
use crate::number::Rational;
use crate::source::Span;
use crate::syntax::{self, Binary};

/// `expr div 2^count`, which drops the low bits of a negative number too.
fn drop_bits(expr: Expr, count: u32) -> Expr {
    if count == 0 { expr } else { term::div(expr, term::int(two_to(count))) }
}

impl Machine {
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

impl<'a> Elaborator<'a> {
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
