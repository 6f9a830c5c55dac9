//! The syntax of Core Lustre.
//!
//! Every stream has a value at every step, and every equation holds at every step. Clocks and resets
//! stand on calls alone. They decide whether an instance's memories advance, and whether its
//! assumptions and properties bind:
//!
//! ```text
//! active(n) = caller's active(n) and clock(n)                      the main node: always
//! reset(n)  = caller's reset(n) or (caller's active(n) and restart(n))   the main node: never
//! first(n)  = n = 0 or reset(n) or (first(n-1) and not active(n-1))
//! a -> b    = if first(n) then a else b
//! pre e     = if first(n) then any value of its type
//!             else if active(n-1) then e(n-1) else (pre e)(n-1)
//! ```

use std::collections::BTreeMap;

use super::{Binary, FunctionId, Sort, Type, Unary, Value};
use crate::source::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct NodeId(pub u32);

/// An index into its node's `vars`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct VarId(pub u32);

/// An index into its node's `memories`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct MemoryId(pub u32);

/// An index into its node's `calls`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct CallId(pub u32);

/// A well-typed program. Callees come before their callers.
#[derive(Clone, Debug, Default)]
pub struct Program {
    pub nodes: Vec<Node>,
    pub functions: Vec<Function>,
    /// The nodes to check, each on its own. No node calls one of them.
    pub mains: Vec<NodeId>,
    /// The source's global constants that have a value, by name, for hints to refer to. No theorem reads this.
    pub constants: Vec<(String, Value)>,
}

/// An unknown function from numbers to a number: one result of an imported function, an
/// unspecified constant, or what an index out of bounds gives.
#[derive(Clone, Debug)]
pub struct Function {
    pub name: String,
    pub arguments: Vec<Sort>,
    pub result: Sort,
}

/// Each variable is an input, free, defined by one equation, or a result of one call.
#[derive(Clone, Debug, Default)]
pub struct Node {
    /// Unique in the program.
    pub name: String,
    pub span: Span,
    /// Declared without a body.
    pub imported: bool,
    pub vars: Vec<Var>,
    pub inputs: Vec<VarId>,
    pub outputs: Vec<VarId>,
    /// Variables that take any value of their type at each step, such as an imported node's outputs.
    pub free: Vec<VarId>,
    /// For each of the source's variables on a slower clock: when it is present. No theorem reads this.
    pub presence: BTreeMap<VarId, Expr>,
    pub memories: Vec<Memory>,
    pub equations: Vec<Equation>,
    pub calls: Vec<Call>,
    pub assumptions: Vec<Assumption>,
    pub properties: Vec<Property>,
}

#[derive(Clone, Debug)]
pub struct Var {
    /// Unique in the node. A part of a record or array is named as it is selected: `m.place[2]`.
    pub name: String,
    pub ty: Type,
    pub span: Span,
    /// Introduced by elaboration, so left out of traces.
    pub generated: bool,
}

/// What one `pre e` holds. Several occurrences of the expression `Pre(id)` read the same value.
#[derive(Clone, Debug)]
pub struct Memory {
    pub ty: Type,
    pub next: Expr,
    pub span: Span,
    /// Part of the node's contract, not of its body.
    pub contract: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Expr {
    Const(Value),
    Var(VarId),
    Pre(MemoryId),
    Arrow(Box<Expr>, Box<Expr>),
    Unary(Unary, Box<Expr>),
    Binary(Binary, Box<Expr>, Box<Expr>),
    If(Box<Expr>, Box<Expr>, Box<Expr>),
    Apply(FunctionId, Vec<Expr>),
}

#[derive(Clone, Debug)]
pub struct Equation {
    pub var: VarId,
    pub expr: Expr,
    pub span: Span,
    /// Part of the node's contract, not of its body.
    pub contract: bool,
}

#[derive(Clone, Debug)]
pub struct Call {
    /// The instance's name in paths, unique in the calling node.
    pub name: String,
    pub node: NodeId,
    pub arguments: Vec<Expr>,
    pub results: Vec<VarId>,
    /// Absent: whenever the caller is active.
    pub clock: Option<Expr>,
    /// Absent: only with the caller.
    pub restart: Option<Expr>,
    pub span: Span,
    /// Part of the node's contract, not of its body.
    pub contract: bool,
}

/// Runs are those in which this is true wherever its instance is active.
#[derive(Clone, Debug)]
pub struct Assumption {
    pub name: String,
    pub kind: AssumptionKind,
    pub expr: Expr,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AssumptionKind {
    Assert,
    /// Of the main node's contract or input types.
    Contract,
    /// A guarantee of an imported node.
    Imported,
}

/// To be proved true wherever its instance is active.
#[derive(Clone, Debug)]
pub struct Property {
    pub name: String,
    pub kind: PropertyKind,
    pub expr: Expr,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PropertyKind {
    Invariant,
    /// A clause of this node's contract, already conditional on its assumptions having held.
    Guarantee,
    /// What callers owe this node: a contract assumption, or an input's subrange.
    Requirement,
    /// A subrange on an output or local, or the absence of a runtime error.
    Obligation,
    /// `check reachable e`. The expression is `not e`, and reports turn the verdict around.
    Reachable,
}

impl Property {
    /// How the name begins of an obligation to show that all dialects give the program one meaning.
    pub const AGREEMENT: &str = "dialects agree on ";

    /// Every other verdict rests on such a property, so no choice of properties leaves it out.
    pub fn is_agreement(&self) -> bool {
        self.kind == PropertyKind::Obligation && self.name.starts_with(Self::AGREEMENT)
    }
}
