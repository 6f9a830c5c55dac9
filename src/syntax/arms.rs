//! `merge` and `case`.

use super::parser::{Parsed, Parser};
use super::{Child, Dialect, ExprKind, Name, Reading, Sampling};

use crate::source::Span;

fn both_readings(clock: &Name, arms: &[(Name, Child)], span: Span) -> ExprKind {
    let reading = |(readers, text, sampling): (&str, &str, _)| Reading {
        readers: readers.into(),
        text: text.into(),
        expr: ExprKind::Merge(clock.clone(), arms.to_vec(), sampling).at(span),
    };
    let kind2 = ("Kind 2", "`f(x) when c` runs `f` only at `c`, and `0 -> 1` counts every step", Sampling::Implicit);
    let v6 = ("Lustre V6", "`f` runs at every step, and `0 -> 1` counts those of its arm", Sampling::Explicit);
    ExprKind::Disputed([kind2, v6].map(reading).into())
}

impl Parser<'_> {
    pub fn merge(&mut self) -> Parsed<ExprKind> {
        let start = self.here();
        let bracketed = self.eat("(");
        let clock = self.name()?;
        // To Vélus, `(true -> a)` is an expression.
        let marks: &[&str] = if self.dialect == Some(Dialect::Velus) { &["=>"] } else { &["=>", "->"] };
        let mark = Some(self.ahead(2).text).filter(|mark| !bracketed && self.at("(") && marks.contains(mark));
        let arms = if mark.is_some() { self.arms()? } else { self.boolean_arms(bracketed)? };
        let is_velus = !bracketed && mark != Some("->");
        self.program.for_compilers |= is_velus;
        let sampling = match self.dialect {
            Some(dialect) if dialect.compiles_to_c() => Sampling::Explicit,
            Some(_) => Sampling::Implicit,
            None if is_velus => Sampling::Explicit,
            None => {
                let is_doubtful = |(_, arm): &(Name, Child)| match &arm.kind {
                    ExprKind::When(operand, _) => operand.plain_call().is_some(),
                    _ => !bracketed,
                };
                if arms.iter().any(is_doubtful) {
                    return Ok(both_readings(&clock, &arms, self.since(start)));
                }
                Sampling::Implicit
            }
        };
        Ok(ExprKind::Merge(clock, arms, sampling))
    }

    /// Kind 2's `; a; b)` or Vélus's `a b`.
    fn boolean_arms(&mut self, bracketed: bool) -> Parsed<Vec<(Name, Child)>> {
        let (on_true, on_false) = if bracketed {
            self.expect(";")?;
            (self.before(Self::expr, ";")?, self.before(Self::expr, ")")?)
        } else {
            (self.merge_operand()?, self.merge_operand()?)
        };
        let arm = |(value, expr): (&str, Child)| (Name::new(value, expr.span), expr);
        Ok([("true", on_true), ("false", on_false)].map(arm).into())
    }

    /// In `merge c x (y)`, `x (y)` is no call.
    fn merge_operand(&mut self) -> Parsed<Child> {
        match self.peek() {
            "(" => self.parenthesized(),
            _ if self.is_name(0) && !self.at("last") => {
                let name = self.word();
                Ok(ExprKind::Name(name.text).at(name.span))
            }
            _ => self.nested(Self::primary),
        }
    }

    pub fn case(&mut self) -> Parsed<ExprKind> {
        Ok(ExprKind::Case(self.before(Self::expr, "of")?, self.arms()?))
    }

    fn arms(&mut self) -> Parsed<Vec<(Name, Child)>> {
        let mut arms = Vec::new();
        while arms.is_empty() || self.at("(") {
            self.expect("(")?;
            let value = self.word();
            if !self.eat("->") {
                self.expect("=>")?;
            }
            arms.push((value, self.before(Self::expr, ")")?));
        }
        Ok(arms)
    }
}
