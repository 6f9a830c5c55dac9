//! Arrays: one stream for each element.

use std::rc::Rc;

use super::builder::Status;
use super::open::Rule;
use super::size::Size;
use super::state::{Elaborator, Outcome, fail};
use super::term::{self, FALSE};
use super::types::Type;
use super::value::{Clock, Flow, Flows, Kind, Open, Scalar, Shape, Value};
use crate::core::Expr;
use crate::number::Rational;
use crate::source::Span;
use crate::syntax::{self, Dialect};

fn position_in(index: &Rational, length: usize) -> Option<usize> {
    usize::try_from(index.to_i64()?).ok().filter(|&position| position < length)
}

fn in_bounds(index: &Expr, length: usize) -> Expr {
    term::between(Some(term::int(0)), index, Some(term::index(length - 1)))
}

pub fn choose(condition: &Expr, then: Value, otherwise: Value) -> Value {
    then.zip(otherwise, &mut |then, otherwise, _| term::ite(condition.clone(), then, otherwise))
}

/// The element at `index`, of those numbered from `first`; the last one at any other index.
fn search(elements: &[Value], first: usize, index: &Expr) -> Value {
    if elements.len() > 32 {
        let (low, high) = elements.split_at(elements.len() / 2);
        let middle = first + low.len();
        let is_low = term::between(Some(term::index(first)), index, Some(term::index(middle - 1)));
        return choose(&is_low, search(low, first, index), search(high, middle, index));
    }
    let (last, others) = elements.split_last().expect("no array is empty");
    let test = |rest, (at, element): (usize, &Value)| {
        choose(&term::eq(index.clone(), term::index(first + at)), element.clone(), rest)
    };
    others.iter().enumerate().rev().fold(last.clone(), test)
}

impl<'a> Elaborator<'a> {
    /// Flows on one clock as the parts of one.
    pub fn gather(&mut self, shape: Shape, flows: Flows, span: Span) -> Outcome<Flow> {
        let (mut clock, mut parts) = (None, Vec::new());
        for flow in flows {
            clock = self.common_clock(clock, flow.clock, span)?;
            parts.push(flow.value);
        }
        Size::of_parts(parts.iter().map(Value::size)).check(span)?;
        Ok(shape.of(parts).on(clock))
    }

    /// `[a, b, c]`. In Lustre V4, elements of different types make a tuple.
    pub fn array(&mut self, mut elements: Flows, span: Span) -> Outcome<Flow> {
        let typed = elements.iter().find(|it| !it.value.is_literal()).or(elements.first());
        let Some(template) = typed.map(|flow| flow.value.clone()) else {
            return fail(span, "an array needs an element");
        };
        for element in elements.iter_mut().filter(|element| !element.value.has_type_of(&template)) {
            match self.adapt(&element.value, &template) {
                Some(adapted) => element.value = adapted,
                None => return self.gather(Shape::Tuple, elements, span),
            }
        }
        self.gather(Shape::Array, elements, span)
    }

    /// `element ^ size`
    pub fn repeat(&mut self, element: &'a syntax::Expr, size: &'a syntax::Expr, span: Span) -> Outcome<Flows> {
        let flows = self.expr(element)?;
        let repeat = |Flow { value, clock }| {
            if let Some(open) = self.open_array(&Type::of(&value), size)? {
                let element = self.atoms("repeated", value, span);
                return Ok(self.built_array(open, Rule::Repeat(element), span).on(clock));
            }
            let size = self.size(size)?;
            value.size().times(size).check(span)?;
            self.spend(size + value.scalar_count(), span)?;
            Ok(Shape::Array.of(vec![self.atoms("repeated", value, span); size]).on(clock))
        };
        flows.into_iter().map(repeat).collect()
    }

    /// `left | right`
    pub fn concatenate(&mut self, left: Value, right: Value, span: Span) -> Outcome<Value> {
        let (Some(first), Some(second)) = (left.elements(), right.elements()) else {
            return fail(span, format!("`|` joins arrays, not `{left}` and `{right}`"));
        };
        self.spend(first.len() + second.len(), span)?;
        self.unify(first[0].clone(), second[0].clone(), span)?;
        Ok(self.array(first.iter().chain(second).map(|part| part.clone().on(None)).collect(), span)?.value)
    }

    /// `array[first .. last step s]`, which runs downward if `last` is the smaller.
    pub fn slice(
        &mut self,
        array: &'a syntax::Expr,
        first: &'a syntax::Expr,
        last: &'a syntax::Expr,
        step: Option<&'a syntax::Expr>,
        span: Span,
    ) -> Outcome<Flow> {
        let Flow { value, clock } = self.single(array)?;
        let Some(elements) = value.elements() else { return fail(array.span, format!("`{value}` is not an array")) };
        let mut position = |bound: &'a syntax::Expr| {
            let index = self.static_integer(bound)?;
            position_in(&index, elements.len()).ok_or(()).or_else(|()| out_of_bounds(&index, &value, bound.span))
        };
        let (first, last) = (position(first)? as i64, position(last)? as i64);
        let step = match step {
            Some(step) => self.static_integer(step)?.to_i64().unwrap_or(0),
            None => {
                if first <= last {
                    1
                } else {
                    -1
                }
            }
        };
        if step == 0 || (last - first).signum() == -step.signum() {
            return fail(span, "this step does not lead from the first index to the last");
        }
        let parts: Vec<_> =
            (0..=(last - first) / step).map(|at| elements[(first + at * step) as usize].clone()).collect();
        self.spend(parts.len(), span)?;
        Ok(Shape::Array.of(parts).on(clock))
    }

    pub fn index(&mut self, array: &'a syntax::Expr, index: &'a syntax::Expr, span: Span) -> Outcome<Flow> {
        let (array, (position, clock)) = (self.single(array)?, self.integer(index)?);
        let clock = self.common_clock(array.clock, clock, span)?;
        if let Some((handle, open)) = array.value.as_open() {
            return self.at_clock(clock, |this| {
                let index = this.checked_index(position, open, span);
                Ok(this.read_open(handle.clone(), open, index, span))
            });
        }
        self.at_clock(clock, |this| match this.constant_position(&array.value, &position, index.span)? {
            (parts, Some(position)) => Ok(parts[position].clone()),
            (parts, None) => this.element_at(parts.clone(), position, span),
        })
    }

    fn checked_index(&mut self, index: Expr, open: &Open, span: Span) -> Expr {
        let index = self.shareable("index", index, &Kind::Int, span);
        self.rule_out("index out of bounds", open.contains(&index), span);
        index
    }

    /// The parts of an array or tuple, and which of them `index` is if that is plain.
    fn constant_position<'v>(
        &self,
        owner: &'v Value,
        index: &Expr,
        span: Span,
    ) -> Outcome<(&'v Rc<Vec<Value>>, Option<usize>)> {
        let Value::Group(shape @ (Shape::Array | Shape::Tuple), parts) = owner else {
            return fail(span, format!("`{owner}` has no elements to index"));
        };
        let is_array = matches!(shape, Shape::Array);
        let may_be_computed = || self.context.unrolled || self.node.specialized || self.reached(&Clock::new()) == FALSE;
        match term::number(index).map(|index| (index, position_in(index, parts.len()))) {
            Some((index, None)) if !is_array || !may_be_computed() => out_of_bounds(index, owner, span),
            None if !is_array => fail(span, "the index into a tuple must be a constant"),
            found => Ok((parts, found.and_then(|(_, position)| position))),
        }
    }

    fn element_at(&mut self, elements: Rc<Vec<Value>>, index: Expr, span: Span) -> Outcome<Value> {
        let index = self.atom("index", index, &Kind::Int, span);
        self.rule_out("index out of bounds", in_bounds(&index, elements.len()), span);
        let is_given = |scalar: &Scalar| match scalar.expr {
            Expr::Var(var) => self.node.slots[var.0 as usize].status == Status::Input,
            ref other => term::is_rigid(other),
        };
        if term::number(&index).is_some() && !elements.iter().flat_map(Value::scalars).all(is_given) {
            // An unrolled equation reads past an array that the node computes. A function of that could close a cycle.
            return self.choose("out_of_bounds", &Type::of(&elements[0]), span);
        }
        let array = Value::Group(Shape::Array, elements);
        self.spend(4 * array.scalar_count(), span)?;
        let array = if self.speaks(Dialect::JKind) { array } else { self.atoms("element", array, span) };
        let elements = array.elements().unwrap_or_default();
        let found = search(elements, 0, &index);
        if self.speaks(Dialect::JKind) {
            self.note("an index out of bounds reads the array's last element, as in JKind");
            return Ok(found);
        }
        let outside = self.out_of_bounds_value(&array, &index, span);
        Ok(choose(&in_bounds(&index, elements.len()), found, outside))
    }

    /// Some element that depends only on the array and the index.
    fn out_of_bounds_value(&mut self, array: &Value, index: &Expr, span: Span) -> Value {
        let element = array.elements().unwrap_or_default()[0].clone();
        let sorts: Vec<_> = element.scalars().iter().map(|scalar| scalar.kind.sort()).collect();
        let key = format!("{array} {sorts:?}");
        let index = Scalar { expr: index.clone(), kind: Kind::Int };
        let digest;
        let mut arguments = array.scalars();
        arguments.push(&index);
        if sorts.len() > 1 {
            // Each scalar depends on all the arguments through one number, which keeps the size linear.
            let number = self.unknown_function(&key, "out_of_bounds", &arguments, &Kind::Int);
            digest = Scalar { expr: self.atom("out_of_bounds", number, &Kind::Int, span), kind: Kind::Int };
            arguments = [&digest].into();
        }
        let mut position = 0;
        element.map(&mut |_, kind| {
            position += 1;
            let unknown = self.unknown_function(&format!("{key} {position}"), "out_of_bounds", &arguments, kind);
            self.clamp(unknown, &kind.core_type(), span)
        })
    }

    /// `array[index := new]`. An index out of bounds changes nothing.
    pub fn update_element(&mut self, owner: Value, index: Expr, new: Value, span: Span) -> Outcome<Value> {
        if let Some((handle, open)) = owner.as_open() {
            let (array, new) =
                (self.atom("array", handle.clone(), &Kind::Int, span), self.conform(new, &open.element, span)?);
            let (index, new) = (self.checked_index(index, open, span), self.atoms("element", new, span));
            return Ok(self.built_array(open.clone(), Rule::Update { array, index, new }, span));
        }
        let (parts, position) = self.constant_position(&owner, &index, span)?;
        let new = self.conform(new, &parts[position.unwrap_or(0)], span)?;
        self.spend(owner.scalar_count(), span)?;
        let Value::Group(shape, parts) = owner else { unreachable!("it has parts") };
        let mut parts = Rc::unwrap_or_clone(parts);
        if let Some(position) = position {
            parts[position] = new;
            return Ok(shape.of(parts));
        }
        let (index, new) = (self.atom("index", index, &Kind::Int, span), self.atoms("element", new, span));
        self.rule_out("index out of bounds", in_bounds(&index, parts.len()), span);
        let update = |(at, old)| choose(&term::eq(index.clone(), term::index(at)), new.clone(), old);
        Ok(shape.of(parts.into_iter().enumerate().map(update).collect()))
    }
}

fn out_of_bounds<T>(index: &Rational, owner: &Value, span: Span) -> Outcome<T> {
    fail(span, format!("the index {index} is out of the bounds of `{owner}`"))
}
