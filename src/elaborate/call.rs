//! Applies a callee to its arguments.

use rustc_hash::FxHashMap;

use super::callee::Callee;
use super::conform::same_count;
use super::iterator::Iteration;
use super::node::Interface;
use super::state::{Elaborator, Outcome, fail};
use super::term;
use super::value::{Clock, Flow, Flows, Kind};
use crate::core::{Expr, VarId};
use crate::source::{Diagnostic, Span};
use crate::syntax::Operator;

/// `clock`, a clock of a callee, in terms of what stands for the callee's variables in the caller.
fn translate(clock: &Option<Clock>, base: &Clock, actual: &FxHashMap<VarId, Expr>) -> Option<Clock> {
    fn substitute(condition: &Expr, actual: &FxHashMap<VarId, Expr>) -> Option<Expr> {
        Some(match condition {
            Expr::Var(var) => actual.get(var)?.clone(),
            Expr::Unary(operator, operand) => term::unary(*operator, substitute(operand, actual)?),
            Expr::Binary(operator, left, right) => {
                term::binary(*operator, substitute(left, actual)?, (**right).clone())
            }
            constant => constant.clone(),
        })
    }
    base.iter().cloned().map(Some).chain(clock.iter().flatten().map(|it| substitute(it, actual))).collect()
}

fn is_sampled(flow: &Flow) -> bool {
    flow.clock.as_ref().is_some_and(|clock| !clock.is_empty())
}

impl<'a> Elaborator<'a> {
    pub fn apply(
        &mut self,
        callee: &Callee<'a>,
        mut arguments: Flows,
        targets: Option<&[Flow]>,
        span: Span,
    ) -> Outcome<Flows> {
        self.spend(1, span)?;
        let mut next = |count: usize| same_count(count, arguments.len(), span).map(|()| std::mem::take(&mut arguments));
        match callee {
            Callee::Node(node, statics) => {
                let interface = self.instance_for(*node, statics, &arguments, span)?;
                match self.pointwise_length(&interface, &arguments) {
                    Some(length) => self.iterate(Iteration::Map, callee, length, arguments, span),
                    None => self.call_node(&interface, arguments, targets, span),
                }
            }
            Callee::Operator(Operator::Unary(operator)) => {
                arguments.into_iter().map(|it| self.unary(*operator, it, span)).collect()
            }
            Callee::Operator(Operator::Binary(operator)) => {
                let mut left = next(2)?;
                let right = left.drain(1..).collect();
                self.binary(*operator, left, right, span)
            }
            Callee::Operator(Operator::If) => {
                let mut operands = next(3)?;
                if let Some(length) = operands[0].value.elements().map(<[_]>::len) {
                    return self.iterate(Iteration::Map, callee, length, operands, span);
                }
                let (otherwise, then, test) = (operands.remove(2), operands.remove(1), operands.remove(0));
                let condition = super::conform::as_condition(test.value, span)?;
                self.select((condition, test.clock), [then].into(), [otherwise].into(), span)
            }
            Callee::Iterator(iteration, step, length) => self.iterate(*iteration, step, *length, arguments, span),
            Callee::Count { least, most } => Ok([self.count(least, most, arguments, span)?].into()),
            Callee::Fby => {
                let mut operands = next(3)?;
                let (first, steps, mut flow) = (operands.remove(2), operands.remove(1), operands.remove(0));
                let steps = self.conform(steps.value, &self.int.clone().of(term::TRUE), span)?;
                let first = self.atoms("first", first.value, span).on(first.clock);
                let steps = &steps.scalars()[0].expr;
                if term::number(steps).is_some_and(|steps| !steps.is_positive()) {
                    return fail(span, "`fby` delays by at least 1 step");
                }
                for _ in 0..self.as_size(steps, span)? {
                    flow = self.follow(first.clone(), flow, true, span)?;
                }
                Ok([flow].into())
            }
            Callee::Oracle(function) => Ok([self.apply_oracle(*function, arguments, span)?].into()),
        }
    }

    /// Lustre V4 applies a node to arrays of its inputs, element by element.
    fn pointwise_length(&self, interface: &Interface, arguments: &Flows) -> Option<usize> {
        let (first, input) = (&arguments.first()?.value, &interface.inputs[0].value);
        let mut nested = std::iter::successors(first.elements(), |elements| elements[0].elements());
        let length = first.elements()?.len();
        let all_arrays = arguments.iter().all(|it| it.value.elements().is_some_and(|it| it.len() == length));
        (all_arrays && nested.any(|elements| self.adapt(&elements[0], input).is_some())).then_some(length)
    }

    fn call_node(
        &mut self,
        interface: &Interface,
        mut arguments: Flows,
        targets: Option<&[Flow]>,
        span: Span,
    ) -> Outcome<Flows> {
        let on_base = arguments.iter().zip(&interface.inputs).filter(|(_, input)| !is_sampled(input));
        let base = self.or_ambient(on_base.filter_map(|(argument, _)| argument.clock.clone()).next());
        let has_clocks = interface.inputs.iter().chain(&interface.outputs).any(is_sampled);
        let mut actual = FxHashMap::default();
        let mut pair = |formal: &Flow, given: &Flow| {
            let given = given.value.scalars().into_iter().map(|scalar| scalar.expr.clone());
            actual.extend(formal.value.variables().into_iter().flatten().zip(given));
        };
        for (argument, input) in arguments.iter_mut().zip(&interface.inputs) {
            let given = std::mem::replace(&mut argument.value, Kind::Bool.of(term::TRUE));
            argument.value = self.conform(given, &input.value, span)?;
            self.pass_on(&argument.value, span);
            if has_clocks {
                argument.value = argument.value.clone().map(&mut |expr, kind| self.as_selector(expr, kind, span));
                pair(input, argument);
            }
        }
        let targets = targets.filter(|targets| interface.fits(targets));
        let mut results = self.results(interface, targets, span)?;
        if has_clocks {
            // In a branch too, a result that is a clock goes by its target's name.
            interface.outputs.iter().zip(targets.unwrap_or(&results)).for_each(|(output, result)| pair(output, result));
        }
        let clock_of = |formal: &Flow| {
            let unsupported =
                || Diagnostic::unsupported(span, "calls to a node with an unspecified constant as a clock");
            translate(&formal.clock, &base, &actual)
                .ok_or_else(|| unsupported().help("make the clock an input of that node"))
        };
        for (argument, input) in arguments.iter().zip(&interface.inputs) {
            self.expect_clock(&argument.clock, &clock_of(input)?, span)?;
        }
        for (result, output) in results.iter_mut().zip(&interface.outputs) {
            result.clock = Some(clock_of(output)?);
        }
        let mut exprs = Vec::new();
        arguments.into_iter().for_each(|argument| argument.value.into_exprs(&mut |expr| exprs.push(expr)));
        let variables = results.iter().flat_map(|result| result.value.variables()).flatten().collect();
        self.add_call(interface.node, exprs, variables, self.timing(&base), span);
        Ok(results)
    }

    /// The variables that receive a call's results.
    pub fn results(&mut self, interface: &Interface, targets: Option<&[Flow]>, span: Span) -> Outcome<Flows> {
        let outputs = &interface.outputs;
        self.spend(outputs.iter().map(|output| output.value.scalar_count()).sum(), span)?;
        if let Some(targets) = targets.filter(|_| self.node.branches.is_empty()) {
            for var in targets.iter().flat_map(|target| target.value.variables()).flatten() {
                self.mark_defined(var, span)?;
            }
            return Ok(targets.iter().cloned().collect());
        }
        let fresh = |output: &Flow| {
            let value = output.value.clone().map(&mut |formal, kind| {
                let callee = &self.program.nodes[interface.node.0 as usize];
                let Expr::Var(formal) = formal else { unreachable!("outputs are variables") };
                let hint = format!("{}_{}", callee.name, callee.vars[formal.0 as usize].name);
                Expr::Var(self.fresh(&hint, kind, span))
            });
            value.on(None)
        };
        Ok(outputs.iter().map(fresh).collect())
    }
}
