//! The syntax of NLustre. Clocks and resets are ordinary Boolean streams here.

use crate::core::{Binary, Function, FunctionId, OracleTable, PropertyKind, Type, Unary, Value};
use crate::source::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Var(pub u32);

#[derive(Clone, Debug, Default)]
pub struct Node {
    pub name: String,
    /// Indexed by [`Var`]. A `Def` reads only `Free`, `Fby` and earlier `Def` streams.
    pub streams: Vec<Stream>,
    pub functions: Vec<Function>,
    /// True at every step of a run. The bounds of free streams are not repeated here.
    pub assumptions: Vec<Expr>,
    pub properties: Vec<Property>,
}

#[derive(Clone, Debug)]
pub struct Stream {
    /// Unique in the node.
    pub name: String,
    /// Its bounds are a fact for a `Free` stream, and only a guess for the others.
    pub ty: Type,
    pub equation: Equation,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Equation {
    /// Any value of its type, afresh at each step.
    Free,
    Def(Expr),
    /// The constant at step 0, then the expression's previous value.
    Fby(Value, Expr),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Expr {
    Const(Value),
    Var(Var),
    Unary(Unary, Box<Expr>),
    Binary(Binary, Box<Expr>, Box<Expr>),
    If(Box<Expr>, Box<Expr>, Box<Expr>),
    Apply(FunctionId, Vec<Expr>),
}

/// One property of one instance, already conditional on that instance being active.
#[derive(Clone, Debug)]
pub struct Property {
    /// The source's name for it.
    pub name: String,
    pub kind: PropertyKind,
    pub expr: Expr,
    pub span: Span,
}

/// The free choices of a run, which determine the rest of it.
#[derive(Clone, Debug, Default)]
pub struct Trace {
    /// The `Free` streams, in order.
    pub free: Vec<Var>,
    /// For each step, a value for each of `free`.
    pub steps: Vec<Vec<Value>>,
    pub oracle: OracleTable,
}
