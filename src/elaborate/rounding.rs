//! Division, and the cast from `real` to `int`. Model checkers round as SMT-LIB does, and compilers as C does.

use super::arithmetic::check_magnitude;
use super::state::{Elaborator, Outcome, fail_with_help};
use super::term;
use super::value::{Kind, Value};
use crate::core::{self, Expr};
use crate::number::Rational;
use crate::source::{Diagnostic, Span};
use crate::syntax::{self, Binary, Dialect, ExprKind};

fn zero(kind: &Kind) -> Expr {
    Expr::Const(core::Value::from_number(kind.sort(), Rational::ZERO))
}

/// Whether every way to round gives one result.
fn is_agreed(dividend: &Expr, divisor: &Expr) -> bool {
    match (term::number(dividend), term::number(divisor)) {
        (Some(dividend), _) if !dividend.is_negative() => true,
        (Some(dividend), Some(divisor)) if !divisor.is_zero() => (dividend / divisor).is_integer(),
        _ => false,
    }
}

impl Elaborator<'_> {
    /// Only compilers read the file, and no dialect is named. It rounds as SMT-LIB does, and must prove that C agrees.
    pub fn doubts_rounding(&self) -> bool {
        self.options.dialect.is_none() && self.source.for_compilers && self.source.may_round && !self.source.verbatim
    }

    /// Notes a remainder that is only compared with zero: every way to round gives that the same answer.
    pub fn mark_divisibility_test(&mut self, sides: [&syntax::Expr; 2]) {
        for [remainder, other] in [sides, [sides[1], sides[0]]] {
            if matches!((&remainder.kind, &other.kind), (ExprKind::Binary(Binary::Mod, ..), ExprKind::Int(it)) if it.is_zero())
            {
                self.node.divisibility_tests.insert(remainder.span);
            }
        }
    }

    /// Asks for a proof that `dividend` is not negative, or that nothing is lost.
    fn oblige_agreement(&mut self, dividend: &Expr, kind: &Kind, is_exact: Expr, span: Span) {
        self.note(
            "neither Kind 2 nor JKind reads this file, and Vélus and Lustre V6 round negative numbers toward zero, \
             so it is also proved that no result depends on that; `--dialect` chooses one way",
        );
        let agreed = term::or(term::le(zero(kind), dividend.clone()), is_exact);
        self.oblige_reached(|this| core::Property::AGREEMENT.to_owned() + &this.excerpt(span), agreed, span);
    }

    pub fn check_rounding_is_agreed(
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
        if is_agreed(left, right) || self.options.dialect.is_some() || *kind != self.int {
            return Ok(());
        }
        let error = match operator {
            Binary::Slash => Diagnostic::new(span, "dialects disagree on `/` between integers")
                .label("Kind 2: Euclidean, so -7 / 2 is -4; Vélus and Lustre V6: truncating, so it is -3")
                .help("use `div`, or name the dialect with `--dialect`"),
            _ if self.source.has_infix_fby => {
                Diagnostic::new(span, "dialects disagree on `div` and `mod` in a file that uses `fby`")
                    .label("Kind 2 and JKind: -7 mod 2 is 1, but they have no `fby`; Vélus and Lustre V6: it is -1")
                    .help("name the dialect with `--dialect`, or write `a -> pre b` for `a fby b`")
            }
            _ => return Ok(()),
        };
        Err(error.into())
    }

    pub fn divide(
        &mut self,
        operator: core::Binary,
        mut left: Expr,
        mut right: Expr,
        kind: Kind,
        span: Span,
    ) -> Outcome<Value> {
        let is_unsigned = matches!(kind, Kind::Machine(machine) if !machine.signed);
        let matters = !(kind == Kind::Real || is_unsigned || is_agreed(&left, &right));
        // Every peer truncates on a declared machine type.
        let truncates = matters && (kind != self.int || self.compiles_to_c());
        if matters && !truncates && self.doubts_rounding() && !self.node.divisibility_tests.contains(&span) {
            (left, right) = (self.atom("dividend", left, &kind, span), self.atom("divisor", right, &kind, span));
            let divides = term::eq(term::modulo(left.clone(), right.clone()), zero(&kind));
            self.oblige_agreement(&left, &kind, term::or(term::eq(right.clone(), zero(&kind)), divides), span);
        }
        if truncates || self.options.runtime_errors {
            right = self.atom("divisor", right, &kind, span);
            self.rule_out("division by zero", term::ne(right.clone(), zero(&kind)), span);
        }
        // Only a division by zero or by -1 can leave the range of a machine type.
        let stays_in_range = term::number(&right).is_some_and(|divisor| !divisor.is_zero()) && right != term::int(-1);
        let divides_by_zero = self.options.runtime_errors.then(|| term::eq(right.clone(), zero(&kind)));
        let result = if !truncates {
            term::binary(operator, left, right)
        } else {
            left = self.atom("dividend", left, &kind, span);
            let differs = term::and(term::lt(left.clone(), term::int(0)), term::ne(right.clone(), term::int(0)));
            let mirrored = term::neg(term::binary(operator, term::neg(left.clone()), right.clone()));
            term::ite(differs, mirrored, term::binary(operator, left, right))
        };
        check_magnitude(&result, span)?;
        if stays_in_range {
            return Ok(kind.of(result));
        }
        Ok(self.scoped(|this| {
            // A division by zero is one error, and not an overflow too.
            if let (Some(divides_by_zero), Kind::Machine(_)) = (divides_by_zero, &kind) {
                this.take_branch(term::not(divides_by_zero), span);
            }
            this.fit(result, kind, span)
        }))
    }

    /// Down, or toward zero as C does.
    pub fn round(&mut self, real: Expr, span: Span) -> Expr {
        let floor = |expr| term::unary(core::Unary::Floor, expr);
        if is_agreed(&real, &term::int(1)) || !(self.compiles_to_c() || self.doubts_rounding()) {
            return floor(real);
        }
        let real = self.atom("rounded", real, &Kind::Real, span);
        if self.doubts_rounding() {
            let is_whole = term::eq(term::unary(core::Unary::ToReal, floor(real.clone())), real.clone());
            self.oblige_agreement(&real, &Kind::Real, is_whole, span);
            return floor(real);
        }
        let upward = term::lt(real.clone(), zero(&Kind::Real));
        term::ite(upward, term::neg(floor(term::neg(real.clone()))), floor(real))
    }
}
