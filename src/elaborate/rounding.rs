//! Division, and the cast from `real` to `int`. Model checkers round as SMT-LIB does, and compilers as C does.

use super::arithmetic::check_magnitude;
use super::state::{Elaborator, Outcome, fail_with_help};
use super::term::{self, FALSE, TRUE};
use super::value::{Kind, Value};
use crate::core::{self, Expr};
use crate::number::Rational;
use crate::source::{Diagnostic, Span};
use crate::syntax::{Binary, Dialect};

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
    /// Whether to round toward zero. For a file that only compilers read, and no dialect, that is left open.
    fn truncates(&mut self) -> Expr {
        if self.options.dialect.is_some() || !self.source.for_compilers || self.source.verbatim {
            return if self.compiles_to_c() { TRUE } else { FALSE };
        }
        self.note(
            "only Vélus or Lustre V6 reads this file, so a valid property holds whether negative numbers round as in C \
             or as in SMT-LIB; `--dialect` chooses one",
        );
        self.unknown_function("rounds as in C", "truncates", &[], &Kind::Bool)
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
        let truncates = match &kind {
            _ if kind == Kind::Real || is_agreed(&left, &right) => FALSE,
            Kind::Machine(machine) if !machine.signed => FALSE,
            // Every peer truncates on a declared machine type.
            _ if kind != self.int => TRUE,
            _ => self.truncates(),
        };
        if truncates != FALSE || self.options.runtime_errors {
            right = self.atom("divisor", right, &kind, span);
            self.rule_out("division by zero", term::ne(right.clone(), zero(&kind)), span);
        }
        // Only a division by zero or by -1 can leave the range of a machine type.
        let stays_in_range = term::number(&right).is_some_and(|divisor| !divisor.is_zero()) && right != term::int(-1);
        let result = if truncates == FALSE {
            term::binary(operator, left, right)
        } else {
            left = self.atom("dividend", left, &kind, span);
            let differs = term::and(term::lt(left.clone(), term::int(0)), term::ne(right.clone(), term::int(0)));
            let mirrored = term::neg(term::binary(operator, term::neg(left.clone()), right.clone()));
            term::ite(term::and(truncates, differs), mirrored, term::binary(operator, left, right))
        };
        check_magnitude(&result, span)?;
        Ok(if stays_in_range { kind.of(result) } else { self.fit(result, kind, span) })
    }

    /// Down, or toward zero as C does.
    pub fn round(&mut self, real: Expr, span: Span) -> Expr {
        let floor = |expr| term::unary(core::Unary::Floor, expr);
        let truncates = if is_agreed(&real, &term::int(1)) { FALSE } else { self.truncates() };
        if truncates == FALSE {
            return floor(real);
        }
        let real = self.atom("rounded", real, &Kind::Real, span);
        let upward = term::and(truncates, term::lt(real.clone(), zero(&Kind::Real)));
        term::ite(upward, term::neg(floor(term::neg(real.clone()))), floor(real))
    }
}
