//! The syntax of NLustre. Clocks and resets are ordinary Boolean streams here.

use std::collections::BTreeSet;

use crate::core::{
    Binary, Cell, Choice, Choices, Definition, Function, FunctionId, InstanceId, Instances, OracleTable, PropertyKind,
    Slot, Sort, Type, Unary, Value,
};
use crate::source::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Var(pub u32);

#[derive(Clone, Debug, Default)]
pub struct Node {
    pub name: String,
    /// Indexed by [`Var`]. A `Def` reads only earlier streams.
    pub streams: Vec<Stream>,
    pub functions: Vec<Function>,
    /// True at every step of a run. The bounds of free streams are not repeated here.
    pub assumptions: Vec<Expr>,
    pub properties: Vec<Property>,
    /// How the streams above restate the source, each link after those that it reads within a step.
    pub links: Vec<Link>,
    /// The main node's outputs by name, if nothing was sliced away.
    pub outputs: Vec<(String, Expr)>,
    /// What stands for each source variable that the normalizer was asked to keep.
    pub kept: Vec<(String, Expr)>,
    /// For each instance whose guarantees are assumed: that its premise holds. These are yet to be proved.
    pub expectations: Vec<Expr>,
}

#[derive(Clone, Debug)]
pub struct Stream {
    /// Unique in the node.
    pub name: String,
    /// Its bounds are a fact for a `Free` stream, and only a guess for the others.
    pub ty: Type,
    pub equation: Equation,
    /// The first part of the source that it stands for.
    pub origin: Origin,
}

/// A stream of the source program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Origin {
    Variable(Slot),
    /// A `pre` at its instance's first step.
    Initial(Cell),
    /// A `pre` at any other step.
    Held(Cell),
    Active(InstanceId),
    Reset(InstanceId),
    /// Whether the instance is at its first step even without a reset.
    Pending(InstanceId),
    First(InstanceId),
    /// An index into the assumptions of the instance's node.
    Assumption(InstanceId, usize),
    /// An index into what is already proved of the instance's node.
    Guarantee(InstanceId, usize),
    /// None: a `Def` or `Fby` stream restricts no run, so any may be added.
    Auxiliary,
}

/// One step of the argument that a node restates its source. `coq/Validator/` checks it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Link {
    pub origin: Origin,
    /// Absent where the source's definition needs no stream: a copy, a constant or an assumption.
    pub stream: Option<Var>,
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
    pub instance: InstanceId,
    /// Its place among the properties of that instance's node.
    pub index: usize,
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

impl Node {
    pub fn stream(&self, var: Var) -> &Stream {
        &self.streams[var.0 as usize]
    }

    pub fn vars(&self) -> impl ExactSizeIterator<Item = Var> + use<> {
        (0..self.streams.len() as u32).map(Var)
    }

    /// What stands for the stream or kept variable of that name.
    pub fn variable(&self, name: &str) -> Option<Expr> {
        let kept = self.kept.iter().find(|(kept, _)| kept == name).map(|(_, expr)| expr.clone());
        kept.or_else(|| self.vars().find(|&var| self.stream(var).name == name).map(Expr::Var))
    }

    pub fn sort(&self, expr: &Expr) -> Sort {
        match expr {
            Expr::Const(value) => value.sort(),
            Expr::Var(var) => self.stream(*var).ty.sort,
            Expr::Unary(Unary::Neg, operand) | Expr::If(_, operand, _) => self.sort(operand),
            Expr::Binary(Binary::Add | Binary::Sub | Binary::Mul, _, operand) => self.sort(operand),
            Expr::Unary(Unary::ToReal, _) | Expr::Binary(Binary::RealDiv, ..) => Sort::Real,
            Expr::Unary(Unary::Floor, _) | Expr::Binary(Binary::Div | Binary::Mod, ..) => Sort::Int,
            Expr::Unary(Unary::Not, _) | Expr::Binary(..) => Sort::Bool,
            Expr::Apply(function, _) => self.functions[function.0 as usize].result,
        }
    }

    /// The streams on which `roots` depend, at any distance.
    pub fn cone<'e>(&'e self, roots: impl IntoIterator<Item = &'e Expr>) -> BTreeSet<Var> {
        let (mut cone, mut pending) = (BTreeSet::new(), Vec::from_iter(roots));
        while let Some(expr) = pending.pop() {
            expr.for_each_var(&mut |var| {
                if let Equation::Def(next) | Equation::Fby(_, next) = &self.stream(var).equation
                    && !cone.contains(&var)
                {
                    pending.push(next);
                }
                cone.insert(var);
            });
        }
        cone
    }

    /// The stream `true fby false`, which is added if it is missing.
    pub fn first(&mut self) -> Var {
        let found = self.vars().find(|&var| self.stream(var).equation == Equation::FIRST);
        found.unwrap_or_else(|| self.append("first", Sort::Bool.into(), Equation::FIRST))
    }

    /// A stream that holds the previous value of `expr` from step 1 on. It is added if it is missing.
    pub fn previous(&mut self, expr: Expr) -> Var {
        let holds_it = |&var: &Var| matches!(&self.stream(var).equation, Equation::Fby(_, next) if *next == expr);
        self.vars().find(holds_it).unwrap_or_else(|| {
            let ty = Type::from(self.sort(&expr));
            self.append("previous", ty.clone(), Equation::Fby(ty.default_value(), expr))
        })
    }

    /// Adds an auxiliary `Def` or `Fby` stream, named after `stem`.
    pub fn append(&mut self, stem: &str, ty: Type, equation: Equation) -> Var {
        let mut names = (self.streams.len()..).map(|number| format!("{stem}_{number}"));
        let name = names.find(|name| self.variable(name).is_none()).expect("there is no end of names");
        self.streams.push(Stream { name, ty, equation, origin: Origin::Auxiliary });
        Var(self.streams.len() as u32 - 1)
    }

    /// Where the source defines `var`.
    pub fn span(&self, instances: &Instances, var: Var) -> Option<Span> {
        let call = |instance| instances.call(instance).map(|(_, call)| call.span);
        match self.stream(var).origin {
            Origin::Variable(slot) => match instances.definition(slot) {
                Definition::Equation(equation) => Some(equation.span),
                Definition::Argument { .. } => call(instances.slot_owner(slot).0),
                Definition::Free | Definition::Result(_) => Some(instances.var(slot).span),
            },
            Origin::Initial(cell) | Origin::Held(cell) => Some(instances.memory(cell).span),
            Origin::Active(instance) | Origin::Reset(instance) => call(instance),
            _ => None,
        }
    }
}

impl Equation {
    /// `true fby false`.
    pub const FIRST: Self = Self::Fby(Value::Bool(true), Expr::Const(Value::Bool(false)));
}

impl Expr {
    /// Visits each occurrence of a stream, left to right.
    pub fn for_each_var(&self, visit: &mut impl FnMut(Var)) {
        match self {
            Self::Const(_) => {}
            Self::Var(var) => visit(*var),
            Self::Unary(_, operand) => operand.for_each_var(visit),
            Self::Binary(_, left, right) => [left, right].into_iter().for_each(|operand| operand.for_each_var(visit)),
            Self::If(condition, then, otherwise) => {
                [condition, then, otherwise].into_iter().for_each(|operand| operand.for_each_var(visit));
            }
            Self::Apply(_, arguments) => arguments.iter().for_each(|argument| argument.for_each_var(visit)),
        }
    }
}

impl Trace {
    /// The same run, as choices for the whole program. What was sliced away takes its default.
    pub fn choices(&self, node: &Node) -> Choices {
        let choice = |(&var, value): (&Var, &Value)| match node.stream(var).origin {
            Origin::Variable(slot) => Some((Choice::Var(slot), value.clone())),
            Origin::Initial(cell) => Some((Choice::Pre(cell), value.clone())),
            _ => None,
        };
        let steps = self.steps.iter().map(|values| self.free.iter().zip(values).filter_map(choice).collect());
        Choices { steps: steps.collect(), oracle: self.oracle.clone() }
    }
}
