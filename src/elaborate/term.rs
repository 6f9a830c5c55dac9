//! Builds Core expressions, folding constants exactly.

use crate::core::{Binary, Expr, Unary, Value};
use crate::number::Rational;

pub const TRUE: Expr = Expr::Const(Value::Bool(true));
pub const FALSE: Expr = Expr::Const(Value::Bool(false));

pub fn int(number: impl Into<Rational>) -> Expr {
    Expr::Const(Value::Int(number.into()))
}

pub fn index(position: usize) -> Expr {
    int(position as i64)
}

/// The number that `expr` is, if it is a constant.
pub fn number(expr: &Expr) -> Option<&Rational> {
    if let Expr::Const(value) = expr { Some(value.number()) } else { None }
}

/// Whether copies of `expr` cost nothing.
pub fn is_atom(expr: &Expr) -> bool {
    match expr {
        Expr::Const(_) | Expr::Var(_) => true,
        Expr::Apply(_, arguments) => arguments.is_empty(),
        _ => false,
    }
}

/// Whether a few copies of `expr` cost little.
pub fn is_small(expr: &Expr) -> bool {
    let mut size = 0;
    expr.walk(&mut |_| size += 1);
    size <= 24
}

/// Whether `expr` is the same in every node and at every step.
pub fn is_rigid(expr: &Expr) -> bool {
    let mut varies = false;
    expr.walk(&mut |part| varies |= matches!(part, Expr::Var(_) | Expr::Pre(_) | Expr::Arrow(..)));
    !varies
}

pub fn has_arrow(expr: &Expr) -> bool {
    let mut found = false;
    expr.walk(&mut |part| found |= matches!(part, Expr::Arrow(..)));
    found
}

/// Visits `expr`, and then its operands.
pub fn walk_mut(expr: &mut Expr, visit: &mut impl FnMut(&mut Expr)) {
    visit(expr);
    match expr {
        Expr::Const(_) | Expr::Var(_) | Expr::Pre(_) => {}
        Expr::Unary(_, operand) => walk_mut(operand, visit),
        Expr::Arrow(left, right) | Expr::Binary(_, left, right) => {
            [left, right].into_iter().for_each(|it| walk_mut(it, visit))
        }
        Expr::If(condition, then, otherwise) => {
            [condition, then, otherwise].into_iter().for_each(|it| walk_mut(it, visit))
        }
        Expr::Apply(_, arguments) => arguments.iter_mut().for_each(|argument| walk_mut(argument, visit)),
    }
}

pub fn unary(operator: Unary, operand: Expr) -> Expr {
    match &operand {
        Expr::Const(value) => Expr::Const(operator.apply(value)),
        _ => Expr::Unary(operator, Box::new(operand)),
    }
}

pub fn binary(operator: Binary, left: Expr, right: Expr) -> Expr {
    use Binary::{And, Implies, Or};
    if let (Expr::Const(left), Expr::Const(right)) = (&left, &right)
        && let Ok(value) = operator.apply(left, right)
    {
        return Expr::Const(value);
    }
    let truth = |expr: &Expr| if let Expr::Const(Value::Bool(truth)) = expr { Some(*truth) } else { None };
    match (operator, truth(&left), truth(&right)) {
        (And | Implies, Some(true), _) | (Or, Some(false), _) => right,
        (And, _, Some(true)) | (Or, _, Some(false)) => left,
        (And, Some(false), _) | (And, _, Some(false)) => FALSE,
        (Or, Some(true), _) | (Implies, Some(false), _) | (Or | Implies, _, Some(true)) => TRUE,
        _ => Expr::Binary(operator, Box::new(left), Box::new(right)),
    }
}

pub fn ite(condition: Expr, then: Expr, otherwise: Expr) -> Expr {
    match condition {
        Expr::Const(Value::Bool(true)) => then,
        Expr::Const(Value::Bool(false)) => otherwise,
        _ => Expr::If(Box::new(condition), Box::new(then), Box::new(otherwise)),
    }
}

pub fn arrow(first: Expr, later: Expr) -> Expr {
    Expr::Arrow(Box::new(first), Box::new(later))
}

pub fn not(operand: Expr) -> Expr {
    unary(Unary::Not, operand)
}

pub fn neg(operand: Expr) -> Expr {
    unary(Unary::Neg, operand)
}

macro_rules! shorthands {
    ($($name:ident: $operator:ident),*) => {$(
        pub fn $name(left: Expr, right: Expr) -> Expr {
            binary(Binary::$operator, left, right)
        }
    )*};
}
shorthands!(and: And, or: Or, implies: Implies, eq: Eq, ne: Ne, lt: Lt, le: Le);
shorthands!(add: Add, sub: Sub, mul: Mul, div: Div, modulo: Mod);

/// Joins `terms` with an associative operator: from the left if they are few, else as a shallow tree.
fn join(operator: Binary, mut terms: Vec<Expr>) -> Option<Expr> {
    if terms.len() <= 16 {
        return terms.into_iter().reduce(|left, right| binary(operator, left, right));
    }
    let right = terms.split_off(terms.len() / 2);
    Some(binary(operator, join(operator, terms)?, join(operator, right)?))
}

pub fn all(terms: impl IntoIterator<Item = Expr>) -> Expr {
    join(Binary::And, terms.into_iter().collect()).unwrap_or(TRUE)
}

pub fn any(terms: impl IntoIterator<Item = Expr>) -> Expr {
    join(Binary::Or, terms.into_iter().collect()).unwrap_or(FALSE)
}

pub fn sum(terms: impl IntoIterator<Item = Expr>) -> Expr {
    let nonzero = terms.into_iter().filter(|term| !number(term).is_some_and(Rational::is_zero));
    join(Binary::Add, nonzero.collect()).unwrap_or(int(0))
}

/// 1 for true and 0 for false.
pub fn bit(condition: Expr) -> Expr {
    ite(condition, int(1), int(0))
}

/// `low <= atom and atom <= high`, for the bounds that there are.
pub fn between(low: Option<Expr>, atom: &Expr, high: Option<Expr>) -> Expr {
    and(low.map_or(TRUE, |low| le(low, atom.clone())), high.map_or(TRUE, |high| le(atom.clone(), high)))
}
