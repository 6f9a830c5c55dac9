//! Constructors that fold constants. `coq/Validator/Translate.v` has the same ones, and the two must agree.

use super::Expr;
use crate::core::{Binary, Unary, Value};

pub const TRUE: Expr = Expr::Const(Value::Bool(true));
pub const FALSE: Expr = Expr::Const(Value::Bool(false));

pub fn unary(operator: Unary, operand: Expr) -> Expr {
    match operand {
        Expr::Const(value) if operator != Unary::ToReal => Expr::Const(operator.apply(&value)),
        _ => Expr::Unary(operator, operand.into()),
    }
}

pub fn binary(operator: Binary, left: Expr, right: Expr) -> Expr {
    if let (Expr::Const(left), Expr::Const(right)) = (&left, &right)
        && let Ok(value) = operator.apply(left, right)
    {
        return Expr::Const(value);
    }
    Expr::Binary(operator, left.into(), right.into())
}

pub fn choose(condition: Expr, then: Expr, otherwise: Expr) -> Expr {
    match condition {
        Expr::Const(value) if value.is_true() => then,
        Expr::Const(_) => otherwise,
        _ => Expr::If(condition.into(), then.into(), otherwise.into()),
    }
}

pub fn and(left: Expr, right: Expr) -> Expr {
    connect(Binary::And, false, left, right)
}

pub fn or(left: Expr, right: Expr) -> Expr {
    connect(Binary::Or, true, left, right)
}

/// A connective whose result is `settling` as soon as one operand is.
fn connect(operator: Binary, settling: bool, left: Expr, right: Expr) -> Expr {
    match (left, right) {
        (Expr::Const(value), other) | (other, Expr::Const(value)) => {
            if value.is_true() == settling {
                Expr::Const(value)
            } else {
                other
            }
        }
        (left, right) => Expr::Binary(operator, left.into(), right.into()),
    }
}

/// `expr`, wherever `active` is true.
pub fn guard(active: Expr, expr: Expr) -> Expr {
    if active == TRUE { expr } else { Expr::Binary(Binary::Implies, active.into(), expr.into()) }
}
