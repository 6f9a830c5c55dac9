//! Lustre V6's iterators, as one instance for each element, and the operators that count true Booleans.

use super::callee::Callee;
use super::conform::as_condition;
use super::instance::Static;
use super::state::{Elaborator, Outcome, fail};
use super::term;
use super::value::{Flow, Flows, Kind, Shape, Value};
use crate::core::Expr;
use crate::source::Span;
use crate::syntax::{self, StaticKind};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Iteration {
    Map,
    /// `red`, `fill` and `fillred`: each step's first result is the next step's first argument.
    Accumulate,
}

impl<'a> Elaborator<'a> {
    pub fn iterator(&mut self, name: &str, statics: &'a [syntax::Static], span: Span) -> Outcome<Callee<'a>> {
        use syntax::Static::Expr as Number;
        match (name, statics) {
            ("boolred", [Number(least), Number(most), Number(_)]) => Ok(Callee::Count {
                least: term::int(self.static_integer(least)?),
                most: term::int(self.static_integer(most)?),
            }),
            ("boolred", _) => fail(span, "`boolred` takes two bounds and a size: `boolred<<0, 1, 8>>`"),
            (_, [step, Number(length)]) => {
                let Static::Node(step) = self.static_argument(StaticKind::Node, step, span)? else {
                    unreachable!("a node was asked for")
                };
                let iteration = if name == "map" { Iteration::Map } else { Iteration::Accumulate };
                Ok(Callee::Iterator(iteration, Box::new(step), self.size(length)?))
            }
            _ => fail(span, format!("`{name}` takes a node and a size: `{name}<<f, 8>>`")),
        }
    }

    pub fn iterate(
        &mut self,
        iteration: Iteration,
        step: &Callee<'a>,
        length: usize,
        mut arrays: Flows,
        span: Span,
    ) -> Outcome<Flows> {
        let accumulates = iteration == Iteration::Accumulate;
        if accumulates && arrays.is_empty() {
            return fail(span, "this iterator needs a value to start from");
        }
        let mut accumulator = accumulates.then(|| arrays.remove(0));
        if let Some(wrong) = arrays.iter().find(|array| array.value.elements().is_none_or(|it| it.len() != length)) {
            return fail(span, format!("expected an array of {length}, found `{}`", wrong.value));
        }
        let mut columns: Vec<Flows> = Vec::new();
        for position in 0..length {
            let element =
                |array: &Flow| array.value.elements().unwrap_or_default()[position].clone().on(array.clock.clone());
            let arguments = accumulator.take().into_iter().chain(arrays.iter().map(element)).collect();
            let mut results = self.apply(step, arguments, None, span)?.into_iter();
            if accumulates {
                let Some(Flow { value, clock }) = results.next() else {
                    return fail(span, "the iterated node has no result");
                };
                // Named now and then, so that a long fold makes no deep expression.
                accumulator =
                    Some(if position % 32 == 31 { self.atoms("accumulated", value, span) } else { value }.on(clock));
            }
            columns.resize_with(results.len(), Flows::new);
            columns.iter_mut().zip(results).for_each(|(column, result)| column.push(result));
        }
        accumulator.into_iter().map(Ok).chain(columns.into_iter().map(|column| self.array(column, span))).collect()
    }

    pub fn count(&mut self, least: &Expr, most: &Expr, arguments: Flows, span: Span) -> Outcome<Flow> {
        let Flow { value, clock } = self.gather(Shape::Tuple, arguments, span)?;
        self.spend(value.scalar_count(), span)?;
        let truths = value.scalars().into_iter().map(|scalar| as_condition(Value::Scalar(scalar.clone()), span));
        let truths: Vec<Expr> = truths.collect::<Outcome<_>>()?;
        if (least, most) == (&term::int(0), &term::int(0)) {
            return Ok(Kind::Bool.of(term::not(term::any(truths))).on(clock));
        }
        let count = self.atom("true_count", term::sum(truths.into_iter().map(term::bit)), &Kind::Int, span);
        let least = Some(least.clone()).filter(|least| *least != term::int(0));
        Ok(Kind::Bool.of(term::between(least, &count, Some(most.clone()))).on(clock))
    }
}
