//! The programs that the generator makes. They share no code with lusproof's own syntax.
//!
//! Variables are indices into their node's. What has state holds it here, for the reference interpreter.

use std::ops::Range;
use std::rc::Rc;

use lusproof::number::Rational;

use crate::lustre::Type;
use crate::operators::Operator;

/// A number for each scalar of one or several streams. Booleans are 0 and 1.
pub type Value = Vec<Rational>;

/// The values of the type `digit`, and of every random integer.
pub const DIGITS: Range<i64> = -2..6;

pub fn scalars(ty: Type) -> Vec<Type> {
    if ty.parts().is_empty() { vec![ty] } else { ty.parts().iter().flat_map(|&(_, part)| scalars(part)).collect() }
}

#[derive(Clone)]
pub enum Expr {
    Var(usize),
    Last(usize),
    Apply(Rc<Operator>, Vec<Expr>),
    /// `first -> later`
    Arrow {
        first: Box<Expr>,
        later: Box<Expr>,
        started: bool,
    },
    /// Keeps `next` at each step where `clock` is true, and starts from `first`. `form` spells it.
    Delay {
        form: &'static str,
        first: Box<Expr>,
        next: Box<Expr>,
        clock: Box<Expr>,
        held: Option<Value>,
    },
    /// `value` where `clock` is true, and elsewhere the latest such, or `default`.
    Hold {
        form: &'static str,
        clock: Box<Expr>,
        value: Box<Expr>,
        default: Box<Expr>,
        held: Option<Value>,
    },
    /// Only the branch that `condition` picks runs.
    Lazy {
        form: &'static str,
        condition: Box<Expr>,
        branches: Box<[Expr; 2]>,
        taken: usize,
    },
    Call(Box<Call>),
}

/// Its arguments and conditions run at every step, even where the callee does not.
#[derive(Clone)]
pub struct Call {
    pub callee: Node,
    pub arguments: Vec<Expr>,
    /// As in Kind 2, it counts only at the steps where the callee runs.
    pub restart: Option<Expr>,
    /// The callee's clock, the value elsewhere, and whether that is only until the first result, as in `condact`.
    pub activation: Option<(Expr, Expr, bool)>,
    pub held: Option<Value>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Layout {
    Plain,
    /// Through a variable of a local block.
    Local,
    /// `v[i] = ...`, where the expression is about `i`.
    Indexed,
}

#[derive(Clone)]
pub enum Block {
    Equation(Range<usize>, Expr, Layout),
    Claim(Claim),
    Reset(Vec<Block>, Expr),
    /// On a Boolean or on the enum: a branch for each value, of which one runs.
    Switch {
        ty: Type,
        subject: Expr,
        branches: Vec<Vec<Block>>,
        taken: usize,
        spelled_when: bool,
    },
    /// `if`, `elsif` and `else`: every branch runs, and one defines the variables.
    If {
        conditions: Vec<Expr>,
        branches: Vec<Vec<Block>>,
    },
    Frame {
        vars: Range<usize>,
        initial: Vec<Expr>,
        body: Vec<Block>,
        held: Option<Vec<Value>>,
    },
    Automaton(Automaton),
}

#[derive(Clone, PartialEq)]
pub enum ClaimKind {
    Assert,
    Check,
    /// With the steps that count.
    Reachable(Option<Range<usize>>),
}

#[derive(Clone)]
pub struct Claim {
    pub kind: ClaimKind,
    pub name: String,
    pub expr: Expr,
    pub steps: usize,
}

#[derive(Clone)]
pub struct Automaton {
    /// `unless` rather than `until`.
    pub strong: bool,
    /// The last state is the initial one if this holds at first. Otherwise the first is.
    pub starts_at_end: Option<Expr>,
    pub states: Vec<State>,
    /// The state that the next step starts in, and whether the transition to it said `then`.
    pub next: Option<(usize, bool)>,
    /// The state whose transitions were tested last.
    pub tested: usize,
}

#[derive(Clone)]
pub struct State {
    pub body: Vec<Block>,
    pub transitions: Vec<Transition>,
}

#[derive(Clone)]
pub struct Transition {
    pub condition: Expr,
    pub target: usize,
    /// `then` rather than `continue`.
    pub restarts: bool,
}

#[derive(Clone)]
pub struct Var {
    pub ty: Type,
    /// Declared as the subrange `digit`.
    pub is_digit: bool,
    /// The first value of its `last`, if it has one. A branch may then leave it undefined.
    pub last: Option<Rational>,
}

#[derive(Clone, Default)]
pub struct Contract {
    pub assumptions: Vec<Claim>,
    pub guarantees: Vec<Claim>,
    /// What each requires, and what it then ensures.
    pub cases: Vec<(Expr, Claim)>,
    /// The cases are LustreSpec's behaviors rather than modes, so none need apply.
    pub has_behaviors: bool,
    pub is_broken: bool,
}

/// Its variables are its inputs, then its locals, then its outputs.
#[derive(Clone, Default)]
pub struct Node {
    pub index: usize,
    pub is_main: bool,
    pub vars: Vec<Var>,
    pub inputs: usize,
    pub first_output: usize,
    pub contract: Contract,
    pub body: Vec<Block>,
    /// Its variables at its latest step.
    pub previous: Option<Vec<Value>>,
}

impl Node {
    pub fn outputs(&self) -> Vec<Type> {
        self.vars[self.first_output..].iter().map(|var| var.ty).collect()
    }
}

/// The last node is the main one.
#[derive(Clone)]
pub struct Program {
    pub nodes: Vec<Node>,
    pub dialect: Option<&'static str>,
    /// Whether it may leave values open: a bare `pre`, a division by zero, an imported function.
    pub is_open: bool,
}

impl Program {
    pub fn main(&self) -> &Node {
        self.nodes.last().unwrap()
    }
}
