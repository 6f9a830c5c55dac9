//! Scalar types, values and operators, shared by Core Lustre and NLustre.

use std::sync::Arc;

use crate::number::Rational;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Sort {
    Bool,
    Int,
    Real,
}

/// A sort, with bounds for enums, subranges and machine integers.
///
/// Bounds restrict free choices only: the main node's inputs, free variables and first `pre` values.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Type {
    pub sort: Sort,
    pub low: Option<Rational>,
    pub high: Option<Rational>,
    /// An enum's constructors, for display: value `i` is `labels[i]`.
    pub labels: Option<Arc<[String]>>,
}

impl From<Sort> for Type {
    fn from(sort: Sort) -> Self {
        Self { sort, low: None, high: None, labels: None }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Value {
    Bool(bool),
    Int(Rational),
    Real(Rational),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unary {
    Not,
    Neg,
    ToReal,
    Floor,
}

/// Both operands have the same sort. Dividing by zero asks the [`Oracle`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binary {
    And,
    Or,
    Xor,
    Implies,
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
    Add,
    Sub,
    Mul,
    RealDiv,
    /// Euclidean.
    Div,
    Mod,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FunctionId(pub u32);

/// An unknown function of numbers, the same at every step and in every instance.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Oracle {
    /// `x div 0`, as a function of `x`; the next two likewise.
    DivByZero,
    ModByZero,
    RealDivByZero,
    Function(FunctionId),
}

/// The oracle's answers in one run. Arguments that are not listed give zero.
pub type OracleTable = std::collections::BTreeMap<(Oracle, Vec<Rational>), Rational>;
