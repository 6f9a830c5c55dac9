//! The syntax tree: what was written, before any name is resolved.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use crate::number::Rational;
use crate::source::Span;

#[derive(Clone, Debug)]
pub struct Name {
    pub text: String,
    pub span: Span,
}

/// A file and all that it includes.
#[derive(Debug, Default)]
pub struct Program {
    pub declarations: Vec<Declaration>,
    /// Every name that stands where a node is called.
    pub called: FxHashSet<String>,
    /// Comments that look like an annotation and are none.
    pub mistyped_annotations: Vec<Span>,
    pub has_infix_fby: bool,
    /// It has a construct that neither Kind 2 nor JKind reads.
    pub for_compilers: bool,
    /// It has `div`, `mod` or a cast to an integer type.
    pub may_round: bool,
    /// The file opens with `--%CORE`: it was printed by `show --core`.
    pub verbatim: bool,
}

#[derive(Debug)]
pub enum Declaration {
    Constant(Constant),
    Type(TypeDeclaration),
    Node(Node),
    Alias(Alias),
    Contract(Node),
    Oracle(Oracle),
    Include(Name),
}

#[derive(Debug)]
pub struct Constant {
    pub name: Name,
    pub ty: Option<Rc<Type>>,
    pub value: Option<Child>,
}

#[derive(Debug)]
pub struct TypeDeclaration {
    pub name: Name,
    pub parameters: Vec<Name>,
    /// Absent: an abstract type.
    pub definition: Option<Rc<Type>>,
}

/// `node a<<const n: int>> = map<<f, n>>;`
#[derive(Debug)]
pub struct Alias {
    pub name: Name,
    pub statics: Vec<(StaticKind, Name)>,
    pub callee: Callee,
}

/// An unknown function of printed Core.
#[derive(Debug)]
pub struct Oracle {
    pub name: Name,
    pub arguments: Vec<Rc<Type>>,
    pub result: Rc<Type>,
}

#[derive(Debug)]
pub struct Node {
    pub name: Name,
    pub is_function: bool,
    pub imported: bool,
    pub statics: Vec<(StaticKind, Name)>,
    pub inputs: Vec<Variable>,
    pub outputs: Vec<Variable>,
    pub contract: Vec<ContractItem>,
    pub body: Option<Block>,
    pub marked_main: bool,
    /// It has a contract, or a property in its body.
    pub has_claims: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StaticKind {
    Constant,
    Type,
    Node,
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub name: Name,
    pub ty: Rc<Type>,
    pub clock: Option<Sample>,
    pub constant: bool,
    pub generated: bool,
    /// What a record's field is where a literal leaves it out.
    pub default: Option<Child>,
}

/// `when c`, `when not c` or `when A(c)`: the steps at which `selector` has `value`.
#[derive(Clone, Debug)]
pub struct Sample {
    /// A variable, but for Lustre V4's `when (e)`.
    pub selector: Child,
    pub value: Name,
}

#[derive(Debug)]
pub struct Type {
    pub kind: TypeKind,
    pub span: Span,
}

#[derive(Debug)]
pub enum TypeKind {
    Named(Name, Vec<Rc<Type>>),
    Subrange(Option<Child>, Option<Child>),
    Array(Rc<Type>, Child),
    Tuple(Vec<Rc<Type>>),
    Record(Vec<Variable>),
    Enum(Vec<Name>),
    /// `subtype { x: T | predicate }`
    Refined(Name, Rc<Type>, Child),
    /// Printed Core's `int in [0, 2] {A, B, C}`: bounds that oblige nothing.
    Bounded(Option<Child>, Option<Child>, Option<Vec<Name>>),
}

#[derive(Debug, Default)]
pub struct Block {
    pub constants: Vec<Constant>,
    pub variables: Vec<Variable>,
    pub statements: Vec<Statement>,
    /// Declarations stand among the statements, as in Lustre extracted from C, where states have none.
    pub extracted: bool,
}

#[derive(Debug)]
pub struct Statement {
    pub kind: StatementKind,
    pub span: Span,
}

#[derive(Debug)]
pub enum StatementKind {
    Equation(Vec<Child>, Child),
    Assert(Claim),
    Check(Claim),
    Reachable { goal: Claim, from: Option<Child>, within: Option<Child> },
    If { choice: Choice, arms: Vec<(Child, Block)>, otherwise: Block },
    Frame { variables: Vec<Name>, initial: Block, body: Block },
    Last(Name, Child),
    Reset(Block, Child),
    Switch(Child, Vec<(Name, Block)>),
    Automaton(Automaton),
    Block(Block),
    Verbatim(Verbatim),
}

/// The statements that only printed Core has.
#[derive(Debug)]
pub enum Verbatim {
    Free(Vec<Child>),
    /// `memory m: T = pre e`
    Memory(Name, Rc<Type>, Child),
    /// `present x when e`
    Present(Child, Child),
    /// `assume KIND "name" e`
    Assume(Name, Claim),
    /// `prove KIND "name" e`
    Prove(Name, Claim),
    /// A statement that belongs to the contract.
    Ghost(Box<Statement>),
}

/// A Boolean expression under the name it was given, or else under its text.
#[derive(Debug)]
pub struct Claim {
    pub name: String,
    pub expr: Child,
    pub span: Span,
}

#[derive(Debug)]
pub struct Automaton {
    /// `if c then A;` for each state that is only conditionally the first.
    pub initial_choices: Vec<(Child, Name)>,
    pub initial: Name,
    pub states: Vec<State>,
}

#[derive(Debug)]
pub struct State {
    pub name: Name,
    pub body: Block,
    pub until: Vec<Transition>,
    pub unless: Vec<Transition>,
}

#[derive(Debug)]
pub struct Transition {
    pub condition: Child,
    pub target: Name,
    /// `then` rather than `continue`.
    pub restarts: bool,
}

#[derive(Debug)]
pub enum ContractItem {
    Constant(Constant),
    Ghost(Vec<Variable>, Child),
    Assume(Claim),
    Guarantee(Claim),
    Mode(Case),
    Behavior(Case),
    Import { contract: Callee, arguments: Vec<Child>, results: Vec<Child> },
}

/// A CoCoSpec mode or a LustreSpec behavior.
#[derive(Debug)]
pub struct Case {
    pub name: Name,
    pub requires: Vec<Claim>,
    pub ensures: Vec<Claim>,
}

/// Shared, because the readings of a disputed expression have the same operands.
pub type Child = Rc<Expr>;

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    Bool(bool),
    Int(Rational),
    Real(Rational),
    Name(String),
    /// `::contract::mode`
    Mode(Vec<Name>),
    Last(Name),
    /// `(a, b)`: several streams.
    List(Vec<Child>),
    /// `'(a, b)`: one stream of pairs.
    Tuple(Vec<Child>),
    Array(Vec<Child>),
    Record(Rc<Type>, Vec<(Name, Child)>),
    Unary(Unary, Child),
    Binary(Binary, Child, Child),
    Cast(Rc<Type>, Child),
    /// `(e : T)`
    Ascribe(Child, Rc<Type>),
    If(Choice, Child, Child, Child),
    Field(Child, Name),
    Index(Child, Child),
    Slice {
        array: Child,
        first: Child,
        last: Child,
        step: Option<Child>,
    },
    /// `x[high:low]`
    Bits(Child, Child, Child),
    /// `e[key := value]` or `e{key := value}`
    Update(Child, Child, Child),
    When(Child, Box<Sample>),
    Merge(Name, Vec<(Name, Child)>, Sampling),
    /// The arm named `_` is the default.
    Case(Child, Vec<(Name, Child)>),
    Call(Box<Call>),
    Any(Rc<Type>),
    /// Like `any`, as a function of the streams that the type names.
    Choose(Rc<Type>),
    Quantified(Quantifier, Rc<[Variable]>, Child),
    /// Text that dialects read differently.
    Disputed(Vec<Reading>),
}

#[derive(Clone, Debug)]
pub struct Reading {
    pub readers: String,
    /// For the message: mostly the text, with the parentheses that force this reading.
    pub text: String,
    pub expr: Child,
}

/// What the arms of a `merge` run on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sampling {
    /// Kind 2: every step, but for an arm that is just a call. Its `when` changes nothing, and may be left out.
    Implicit,
    /// Vélus and Lustre V6: their own clock.
    Explicit,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Choice {
    /// `if`: every branch runs.
    Strict,
    /// `when`: only the branch taken runs.
    Lazy,
    /// `with`: only the branch taken exists.
    Static,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quantifier {
    Forall,
    Exists,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unary {
    Not,
    Neg,
    BitNot,
    Floor,
    Pre,
    Current,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binary {
    And,
    Or,
    Xor,
    Implies,
    AndThen,
    OrElse,
    LazyImplies,
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
    Add,
    Sub,
    Mul,
    Slash,
    Div,
    Mod,
    BitAnd,
    BitOr,
    BitXor,
    ShiftLeft,
    ShiftRight,
    BitConcat,
    Arrow,
    Fby,
    Repeat,
    Concat,
}

#[derive(Clone, Debug)]
pub struct Call {
    pub callee: Callee,
    pub arguments: Vec<Child>,
    pub restart: Option<Child>,
    pub activation: Option<Activation>,
}

#[derive(Clone, Debug)]
pub enum Activation {
    /// `activate f every c`: the results are absent elsewhere.
    Sampled(Child),
    /// `condact`: the results keep their values elsewhere, starting from the defaults.
    Held(Child, Vec<Child>),
    /// Printed Core's `run f on c`: the results are arbitrary elsewhere.
    Raw(Child),
}

#[derive(Clone, Debug)]
pub struct Callee {
    pub name: Name,
    pub statics: Vec<Static>,
}

#[derive(Clone, Debug)]
pub enum Static {
    /// A bare name may also turn out to be a type or a node.
    Expr(Child),
    Type(Rc<Type>),
    Node(Callee),
    Operator(Operator),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Unary(Unary),
    Binary(Binary),
    If,
}

impl ExprKind {
    pub fn at(self, span: Span) -> Child {
        Rc::new(Expr { kind: self, span })
    }
}

impl Expr {
    /// The call that this is, if nothing activates or restarts it.
    pub fn plain_call(&self) -> Option<&Call> {
        match &self.kind {
            ExprKind::Call(call) if call.activation.is_none() && call.restart.is_none() => Some(call),
            _ => None,
        }
    }
    /// The name that this spells, if it is only selections: `sum.c`, `a[0]`.
    pub fn path(&self) -> Option<String> {
        match &self.kind {
            ExprKind::Name(name) => Some(name.clone()),
            ExprKind::Field(owner, field) => Some(format!("{}.{}", owner.path()?, field.text)),
            ExprKind::Index(array, index) => match &index.kind {
                ExprKind::Int(index) => Some(format!("{}[{index}]", array.path()?)),
                _ => None,
            },
            _ => None,
        }
    }
}

impl Name {
    pub fn new(text: impl Into<String>, span: Span) -> Self {
        Self { text: text.into(), span }
    }
}

impl Type {
    pub fn named(name: Name) -> Rc<Self> {
        Rc::new(Self { span: name.span, kind: TypeKind::Named(name, Vec::new()) })
    }
}

impl From<Vec<Statement>> for Block {
    fn from(statements: Vec<Statement>) -> Self {
        Self { statements, ..Self::default() }
    }
}
