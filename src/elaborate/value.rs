//! What an expression stands for: a tree with a typed Core expression at each leaf.

use std::fmt;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::machine::Machine;
use super::scope::{declared_twice, unknown};
use super::size::Size;
use super::state::Outcome;
use super::term;
use crate::core::{self, Expr, Sort, VarId};
use crate::source::Span;
use crate::syntax::Name;

/// The type of a scalar, without any subrange or refinement.
#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    Bool,
    Int,
    Real,
    Machine(Machine),
    Enum(Rc<Members>),
    /// Its values can only be compared. Integers stand for them, since a run tells apart finitely many.
    Abstract(Rc<str>),
    /// The handle of an array of unknown size.
    Open(Rc<Open>),
}

#[derive(Debug, PartialEq)]
pub struct Open {
    /// A template.
    pub element: Value,
    /// The same in every node and at every step.
    pub size: Expr,
}

/// The constructors of an enumeration, or the fields of a record.
#[derive(Debug, PartialEq, Eq)]
pub struct Members {
    pub type_name: String,
    pub names: Arc<[String]>,
    positions: FxHashMap<String, usize>,
}

impl Members {
    pub fn new<'n>(type_name: &str, names: impl IntoIterator<Item = &'n Name>) -> Outcome<Rc<Self>> {
        let (mut texts, mut positions) = (Vec::new(), FxHashMap::default());
        for name in names {
            if positions.insert(name.text.clone(), texts.len()).is_some() {
                return Err(declared_twice(name).into());
            }
            texts.push(name.text.clone());
        }
        Ok(Rc::new(Self { type_name: type_name.to_owned(), names: texts.into(), positions }))
    }

    /// `what` says what a member is, for the error.
    pub fn position(&self, what: &str, name: &str, span: Span) -> Outcome<usize> {
        let unknown =
            || unknown(&format!("{what} of `{}`", self.type_name), name, span, self.names.iter().map(String::as_str));
        self.positions.get(name).copied().ok_or_else(|| unknown().into())
    }
}

#[derive(Clone, Debug)]
pub enum Shape {
    Array,
    Tuple,
    Record(Rc<Members>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Scalar {
    pub expr: Expr,
    pub kind: Kind,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Scalar(Scalar),
    Group(Shape, Rc<Vec<Value>>),
}

/// The conditions under which a stream is present, the fastest first. Empty is the node's own clock.
pub type Clock = Vec<Expr>;

#[derive(Clone, Debug, PartialEq)]
pub struct Flow {
    pub value: Value,
    /// Absent for constants, which take any clock.
    pub clock: Option<Clock>,
}

/// An expression stands for several flows if it is a list, or a call with several results.
pub type Flows = SmallVec<Flow, 1>;

impl Kind {
    pub fn sort(&self) -> Sort {
        match self {
            Self::Bool => Sort::Bool,
            Self::Real => Sort::Real,
            _ => Sort::Int,
        }
    }

    pub fn is_integer(&self) -> bool {
        matches!(self, Self::Int | Self::Machine(_))
    }

    /// With the bounds that every value of this kind has by construction.
    pub fn core_type(&self) -> core::Type {
        let (low, high, labels) = match self {
            Self::Machine(machine) => (machine.min(), machine.max(), None),
            Self::Enum(it) => (0.into(), (it.names.len() as i64 - 1).into(), Some(it.names.clone())),
            _ => return self.sort().into(),
        };
        core::Type { sort: Sort::Int, low: Some(low), high: Some(high), labels }
    }

    pub fn of(self, expr: Expr) -> Value {
        Value::Scalar(Scalar { expr, kind: self })
    }
}

/// Records agree if their fields do, and `[1, 2]` may stand for a tuple, as in Lustre V4.
impl PartialEq for Shape {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Record(own), Self::Record(other)) => Rc::ptr_eq(own, other) || own.names == other.names,
            (Self::Record(_), _) | (_, Self::Record(_)) => false,
            _ => true,
        }
    }
}

impl Shape {
    /// The name of part `position` of the value named `owner`.
    pub fn part_name(&self, owner: &str, position: usize) -> String {
        match self {
            Self::Record(fields) => format!("{owner}.{}", fields.names[position]),
            _ => format!("{owner}[{position}]"),
        }
    }

    pub fn of(self, parts: Vec<Value>) -> Value {
        Value::Group(self, Rc::new(parts))
    }
}

impl Value {
    pub fn on(self, clock: Option<Clock>) -> Flow {
        Flow { value: self, clock }
    }

    pub fn elements(&self) -> Option<&[Value]> {
        if let Self::Group(Shape::Array, elements) = self { Some(elements) } else { None }
    }

    pub fn size(&self) -> Size {
        match self {
            Self::Scalar(_) => Size::SCALAR,
            Self::Group(Shape::Array, parts) => parts[0].size().times(parts.len()),
            Self::Group(_, parts) => Size::of_parts(parts.iter().map(Self::size)),
        }
    }

    pub fn scalar_count(&self) -> usize {
        self.size().scalars
    }

    pub fn scalars(&self) -> SmallVec<&Scalar, 1> {
        fn collect<'v>(value: &'v Value, scalars: &mut SmallVec<&'v Scalar, 1>) {
            match value {
                Value::Scalar(scalar) => scalars.push(scalar),
                Value::Group(_, parts) => parts.iter().for_each(|part| collect(part, scalars)),
            }
        }
        let mut scalars = SmallVec::new();
        collect(self, &mut scalars);
        scalars
    }

    pub fn into_exprs(self, take: &mut impl FnMut(Expr)) {
        match self {
            Self::Scalar(scalar) => take(scalar.expr),
            Self::Group(_, parts) => Rc::unwrap_or_clone(parts).into_iter().for_each(|part| part.into_exprs(take)),
        }
    }

    /// The variables that this is made of, if it is nothing else.
    pub fn variables(&self) -> Option<SmallVec<VarId, 1>> {
        self.scalars().iter().map(|it| if let Expr::Var(var) = it.expr { Some(var) } else { None }).collect()
    }

    pub fn as_open(&self) -> Option<(&Expr, &Rc<Open>)> {
        if let Self::Scalar(Scalar { expr, kind: Kind::Open(open) }) = self { Some((expr, open)) } else { None }
    }

    pub fn is_rigid(&self) -> bool {
        self.scalars().iter().all(|scalar| term::is_rigid(&scalar.expr))
    }

    pub fn is_literal(&self) -> bool {
        self.scalars().iter().all(|scalar| term::number(&scalar.expr).is_some())
    }

    /// A value of the same type, with new leaves.
    pub fn map(self, leaf: &mut impl FnMut(Expr, &Kind) -> Expr) -> Self {
        match self {
            Self::Scalar(Scalar { expr, kind }) => Self::Scalar(Scalar { expr: leaf(expr, &kind), kind }),
            Self::Group(shape, parts) => {
                shape.of(Rc::unwrap_or_clone(parts).into_iter().map(|it| it.map(leaf)).collect())
            }
        }
    }

    /// Combines two values of one type, leaf by leaf.
    pub fn zip(self, other: Self, leaf: &mut impl FnMut(Expr, Expr, &Kind) -> Expr) -> Self {
        match (self, other) {
            (Self::Scalar(Scalar { expr, kind }), Self::Scalar(other)) => {
                Self::Scalar(Scalar { expr: leaf(expr, other.expr, &kind), kind })
            }
            (Self::Group(shape, parts), Self::Group(_, others)) => {
                let pairs = Rc::unwrap_or_clone(parts).into_iter().zip(Rc::unwrap_or_clone(others));
                shape.of(pairs.map(|(part, other)| part.zip(other, leaf)).collect())
            }
            _ => unreachable!("the types were checked"),
        }
    }

    pub fn has_type_of(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Scalar(own), Self::Scalar(other)) => own.kind == other.kind,
            (Self::Group(Shape::Array, own), Self::Group(Shape::Array, other)) => {
                own.len() == other.len() && own[0].has_type_of(&other[0])
            }
            (Self::Group(shape, own), Self::Group(other_shape, other)) => {
                shape == other_shape
                    && own.len() == other.len()
                    && own.iter().zip(&**other).all(|(a, b)| a.has_type_of(b))
            }
            _ => false,
        }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool => f.write_str("bool"),
            Self::Int => f.write_str("int"),
            Self::Real => f.write_str("real"),
            Self::Machine(machine) => machine.fmt(f),
            Self::Enum(enumeration) => f.write_str(&enumeration.type_name),
            Self::Abstract(name) => f.write_str(name),
            Self::Open(open) => write!(f, "{}^?", open.element),
        }
    }
}

/// The value's type, for messages.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Scalar(scalar) => scalar.kind.fmt(f),
            Self::Group(Shape::Array, parts) => write!(f, "{}^{}", parts[0], parts.len()),
            Self::Group(Shape::Record(fields), _) => f.write_str(&fields.type_name),
            Self::Group(Shape::Tuple, parts) => {
                write!(f, "[{}]", parts.iter().map(Self::to_string).collect::<Vec<_>>().join(", "))
            }
        }
    }
}
