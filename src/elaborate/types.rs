//! Declared types.

use std::rc::Rc;

use super::machine::Machine;
use super::scope::{GLOBAL, Progress, ScopeId, unknown};
use super::size::Size;
use super::state::{Elaborator, Failure, Outcome, counted, fail, fail_with_help};
use super::term::{self, TRUE};
use super::value::{Kind, Members, Open, Scalar, Shape, Value};
use crate::core::{self, Expr};
use crate::number::Rational;
use crate::source::Span;
use crate::syntax::{self, Child, Name, TypeDeclaration, TypeKind};

#[derive(Clone, Debug, PartialEq)]
pub enum Type<'a> {
    Scalar(Kind),
    /// A subrange with constant bounds.
    Range(Kind, Option<Rational>, Option<Rational>),
    /// Printed Core's bounds, which oblige nothing.
    Hinted(core::Type),
    Array(Rc<Type<'a>>, usize),
    /// An array of unknown size, and where it is written.
    Open(Rc<Type<'a>>, Rc<Open>, Span),
    /// A record or tuple.
    Product(Shape, Rc<[Type<'a>]>, Size),
    /// A refinement, or a subrange whose bounds vary.
    Constrained(Rc<Type<'a>>, Written<'a>),
}

/// A type as written, with the scope in which its expressions are read.
#[derive(Clone, Copy, Debug)]
pub struct Written<'a>(pub &'a syntax::Type, pub ScopeId);

impl PartialEq for Written<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.0.span == other.0.span && self.1 == other.1
    }
}

impl<'a> Type<'a> {
    /// The type of `value`, without constraints.
    pub fn of(value: &Value) -> Self {
        match value {
            Value::Scalar(scalar) => Self::Scalar(scalar.kind.clone()),
            Value::Group(Shape::Array, parts) => Self::Array(Rc::new(Self::of(&parts[0])), parts.len()),
            Value::Group(shape, parts) => {
                Self::Product(shape.clone(), parts.iter().map(Self::of).collect(), value.size())
            }
        }
    }

    pub fn size(&self) -> Size {
        match self {
            Self::Array(element, length) => element.size().times(*length),
            Self::Open(element, ..) => Size { scalars: 1, ..element.size().times(1) },
            Self::Product(_, _, size) => *size,
            Self::Constrained(base, _) => base.size(),
            _ => Size::SCALAR,
        }
    }

    pub fn scalar_count(&self) -> usize {
        self.size().scalars
    }

    /// A value of this type named `name`. `leaf` makes each scalar from its name and type.
    pub fn build(&self, name: String, leaf: &mut impl FnMut(String, core::Type, &Kind) -> Expr) -> Value {
        let (ty, kind) = match self {
            Self::Scalar(kind) => (kind.core_type(), kind.clone()),
            Self::Hinted(ty) => (ty.clone(), Kind::Int),
            Self::Open(_, open, _) => (Kind::Int.core_type(), Kind::Open(open.clone())),
            Self::Range(kind, low, high) => {
                let whole = kind.core_type();
                let (low, high) = (low.clone().or(whole.low), high.clone().or(whole.high));
                (core::Type { low, high, ..whole }, kind.clone())
            }
            Self::Constrained(base, _) => return base.build(name, leaf),
            Self::Array(element, length) => {
                let parts = (0..*length).map(|at| element.build(Shape::Array.part_name(&name, at), leaf));
                return Shape::Array.of(parts.collect());
            }
            Self::Product(shape, parts, _) => {
                let parts = parts.iter().enumerate().map(|(at, part)| part.build(shape.part_name(&name, at), leaf));
                return shape.clone().of(parts.collect());
            }
        };
        Value::Scalar(Scalar { expr: leaf(name, ty, &kind), kind })
    }

    /// A value whose only use is to have this type.
    pub fn template(&self) -> Value {
        self.build(String::new(), &mut |_, _, _| TRUE)
    }

    fn has_constraint(&self, wanted: &impl Fn(&Self) -> bool) -> bool {
        match self {
            Self::Array(part, _) | Self::Open(part, ..) => part.has_constraint(wanted),
            Self::Product(_, parts, _) => parts.iter().any(|part| part.has_constraint(wanted)),
            Self::Constrained(base, _) => wanted(self) || base.has_constraint(wanted),
            Self::Range(..) => wanted(self),
            Self::Scalar(_) | Self::Hinted(_) => false,
        }
    }

    pub fn is_constrained(&self) -> bool {
        self.has_constraint(&|_| true)
    }

    /// Whether its constraints may read the streams of one node, and so mean nothing in another.
    pub fn is_local(&self) -> bool {
        self.has_constraint(&|ty| matches!(ty, Self::Constrained(_, Written(_, scope)) if *scope != GLOBAL))
    }
}

impl<'a> Elaborator<'a> {
    pub fn ty(&mut self, written: &'a syntax::Type) -> Outcome<Type<'a>> {
        let here = Written(written, self.context.scope);
        let ty = match &written.kind {
            TypeKind::Named(name, arguments) => return self.named_type(name, arguments),
            TypeKind::Subrange(low, high) => match self.probe(|this| this.constant_bounds(low, high)) {
                Ok((Some(low), Some(high))) if low > high => return fail(written.span, "this subrange is empty"),
                Ok((low, high)) => Type::Range(self.int.clone(), low, high),
                Err(_) => Type::Constrained(Rc::new(Type::Scalar(self.int.clone())), here),
            },
            TypeKind::Bounded(low, high, labels) => {
                let (low, high) = self.constant_bounds(low, high)?;
                let labels = labels.as_ref().map(|labels| labels.iter().map(|label| label.text.clone()).collect());
                Type::Hinted(super::verbatim::bounded_type(low, high, labels, written.span)?)
            }
            TypeKind::Array(element, length) => {
                let element = Rc::new(self.ty(element)?);
                match self.open_array(&element, length)? {
                    Some(open) => Type::Open(element, open, written.span),
                    None => Type::Array(element, self.size(length)?),
                }
            }
            TypeKind::Tuple(parts) => self.product(Shape::Tuple, parts.iter().map(|part| &**part))?,
            TypeKind::Record(fields) => self.record_type("a record", fields)?,
            TypeKind::Refined(_, base, _) => Type::Constrained(Rc::new(self.ty(base)?), here),
            TypeKind::Enum(_) => return fail(written.span, "an enumeration needs a `type` declaration of its own"),
        };
        ty.size().check(written.span)?;
        Ok(ty)
    }

    fn constant_bounds(
        &mut self,
        low: &'a Option<Child>,
        high: &'a Option<Child>,
    ) -> Outcome<(Option<Rational>, Option<Rational>)> {
        let mut bound = |bound: &'a Option<Child>| bound.as_ref().map(|it| self.constant_integer(it)).transpose();
        Ok((bound(low)?, bound(high)?))
    }

    fn product(&mut self, shape: Shape, parts: impl Iterator<Item = &'a syntax::Type>) -> Outcome<Type<'a>> {
        let parts: Rc<[Type]> = parts.map(|part| self.ty(part)).collect::<Outcome<_>>()?;
        let size = Size::of_parts(parts.iter().map(Type::size));
        Ok(Type::Product(shape, parts, size))
    }

    fn record_type(&mut self, type_name: &str, fields: &'a [syntax::Variable]) -> Outcome<Type<'a>> {
        let shape = Shape::Record(Members::new(type_name, fields.iter().map(|field| &field.name))?);
        self.product(shape, fields.iter().map(|field| &*field.ty))
    }

    pub fn named_type(&mut self, name: &'a Name, arguments: &'a [Rc<syntax::Type>]) -> Outcome<Type<'a>> {
        let arguments = arguments.iter().map(|argument| self.ty(argument)).collect::<Outcome<_>>()?;
        self.type_called(&name.text, name.span, arguments)
    }

    pub fn type_called(&mut self, name: &str, span: Span, arguments: Vec<Type<'a>>) -> Outcome<Type<'a>> {
        if let Some(ty) = self.enclosing_scopes().find_map(|scope| scope.types.get(name)) {
            return Ok(ty.clone());
        }
        if let Some(&declaration) = self.globals.types.get(name) {
            return self.declared_type(declaration, arguments, span);
        }
        Ok(Type::Scalar(match name {
            "bool" => Kind::Bool,
            "int" => self.int.clone(),
            "real" => Kind::Real,
            "float" | "double" | "float32" | "float64" => {
                self.note("floating-point types are read as exact reals");
                Kind::Real
            }
            _ => match Machine::named(name, span)? {
                Some(machine) => Kind::Machine(machine),
                None => {
                    let known = self.globals.types.keys().copied().chain(["bool", "int", "real"]);
                    return Err(unknown("type", name, span, known).into());
                }
            },
        }))
    }

    pub fn declared_type(
        &mut self,
        it: &'a TypeDeclaration,
        arguments: Vec<Type<'a>>,
        span: Span,
    ) -> Outcome<Type<'a>> {
        let name = it.name.text.as_str();
        if arguments.len() != it.parameters.len() {
            let message = format!("`{name}` takes {}", counted(it.parameters.len(), "type argument"));
            let help = format!(
                "they are not inferred: write `{name}<int>` for the type, `{name}@<int> {{ ... }}` for a record"
            );
            return if arguments.is_empty() { fail_with_help(span, message, help) } else { fail(span, message) };
        }
        match self.globals.type_values.get(name) {
            Some(Progress::Done(ty)) if arguments.is_empty() => return Ok(ty.clone()),
            Some(Progress::Started) => return fail(span, format!("the type `{name}` is defined by itself")),
            Some(Progress::Failed) => return Err(Failure(None)),
            _ => self.globals.type_values.insert(name, Progress::Started),
        };
        self.spend(1, span)?;
        let ty = self.globally(span, |this| {
            if !arguments.is_empty() {
                this.open_scope(GLOBAL);
                this.current_scope().types.extend(it.parameters.iter().map(|name| name.text.as_str()).zip(arguments));
            }
            this.define_type(it)
        });
        self.globals.type_values.insert(name, ty.as_ref().map_or(Progress::Failed, |ty| Progress::Done(ty.clone())));
        ty
    }

    fn define_type(&mut self, declaration: &'a TypeDeclaration) -> Outcome<Type<'a>> {
        let name = &declaration.name.text;
        let Some(written) = &declaration.definition else {
            return Ok(Type::Scalar(Kind::Abstract(name.as_str().into())));
        };
        let ty = match &written.kind {
            TypeKind::Enum(labels) if labels.is_empty() => return fail(written.span, "this enumeration is empty"),
            TypeKind::Enum(labels) => Type::Scalar(Kind::Enum(Members::new(name, labels)?)),
            TypeKind::Record(fields) => self.record_type(name, fields)?,
            _ => self.ty(written)?,
        };
        ty.size().check(written.span).map(|()| ty)
    }

    /// The kind of an array of `element`, if `size` is a constant without a value.
    pub fn open_array(&mut self, element: &Type, size: &'a syntax::Expr) -> Outcome<Option<Rc<Open>>> {
        let size = self.probe(|this| this.integer(size))?.0;
        let is_open = term::number(&size).is_none() && term::is_rigid(&size);
        Ok(is_open.then(|| Rc::new(Open { element: element.template(), size })))
    }

    /// The length of an array, or the count of an iterator.
    pub fn size(&mut self, expr: &'a syntax::Expr) -> Outcome<usize> {
        let size = self.probe(|this| this.integer(expr))?.0;
        self.as_size(&size, expr.span)
    }

    pub fn as_size(&mut self, size: &Expr, span: Span) -> Outcome<usize> {
        let Some(size) = term::number(size) else {
            self.node.needs_sizes = true;
            let help = "a size is made of numbers, constants and `const` inputs; that of an iterator needs a value";
            return fail_with_help(span, "this size is not a known number", help);
        };
        if !size.is_positive() {
            return fail(span, format!("an array needs a size of at least 1, and this is {size}"));
        }
        let size = size.to_i64().map_or(usize::MAX, |size| size as usize);
        Size::SCALAR.times(size).check(span).map(|()| size)
    }
}
