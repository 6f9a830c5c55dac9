//! Checks that values have the types that their places ask for.

use super::state::{Elaborator, Outcome, counted, fail, fail_with_help};
use super::value::{Kind, Scalar, Value};
use crate::core::Expr;
use crate::source::{Diagnostic, Span};

const MAKE_REAL: &str = "write a real literal as `1.0`, or convert with `real(...)`";

pub fn mismatch<T>(expected: impl std::fmt::Display, found: &Value, span: Span) -> Outcome<T> {
    let error = Diagnostic::new(span, format!("expected `{expected}`, found `{found}`"));
    Err(match (expected.to_string().as_str(), found.to_string().as_str()) {
        ("real", "int") => error.help(MAKE_REAL),
        ("int", "real") => error.help("convert with `floor(...)`"),
        _ => error,
    }
    .into())
}

pub fn same_count(expected: usize, found: usize, span: Span) -> Outcome<()> {
    if expected != found {
        return fail(span, format!("expected {}, found {found}", counted(expected, "value")));
    }
    Ok(())
}

pub fn as_condition(value: Value, span: Span) -> Outcome<Expr> {
    match value {
        Value::Scalar(Scalar { expr, kind: Kind::Bool }) => Ok(expr),
        other => mismatch("bool", &other, span),
    }
}

impl<'a> Elaborator<'a> {
    /// `value` with the type of `template`. Only integer constants change type.
    pub fn conform(&mut self, value: Value, template: &Value, span: Span) -> Outcome<Value> {
        self.spend(template.scalar_count() - 1, span)?;
        if value.has_type_of(template) {
            return Ok(value);
        }
        self.adapt(&value, template).ok_or(()).or_else(|()| mismatch(template, &value, span))
    }

    pub fn adapt(&self, value: &Value, template: &Value) -> Option<Value> {
        match (value, template) {
            (Value::Scalar(own), Value::Scalar(wanted)) => self.adapt_constant(own, &wanted.kind).map(Value::Scalar),
            (Value::Group(own, parts), Value::Group(shape, wanted)) if own == shape && parts.len() == wanted.len() => {
                let parts = parts.iter().zip(wanted.iter()).map(|(part, wanted)| self.adapt(part, wanted));
                Some(shape.clone().of(parts.collect::<Option<_>>()?))
            }
            _ => None,
        }
    }

    /// Both values with one type.
    pub fn unify(&mut self, first: Value, second: Value, span: Span) -> Outcome<(Value, Value)> {
        self.spend(first.scalar_count() - 1, span)?;
        if first.has_type_of(&second) {
            Ok((first, second))
        } else if let Some(second) = self.adapt(&second, &first) {
            Ok((first, second))
        } else if let Some(first) = self.adapt(&first, &second) {
            Ok((first, second))
        } else {
            let message = format!("the types `{first}` and `{second}` do not match");
            match [first.to_string(), second.to_string()].each_ref().map(String::as_str) {
                ["int", "real"] | ["real", "int"] => fail_with_help(span, message, MAKE_REAL),
                _ => fail(span, message),
            }
        }
    }
}
