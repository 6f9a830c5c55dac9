//! Equations, and the rule that each variable has exactly one.

use super::builder::Status;
use super::conform::same_count;
use super::open::ElementEquation;
use super::scope::GlobalValue;
use super::state::{Context, Elaborator, Outcome, fail, fail_with_help};
use super::term;
use super::value::{Flow, Flows, Value};
use crate::core::{Expr, VarId};
use crate::source::Span;
use crate::syntax::{self, Child, Dialect, ExprKind};

impl<'a> Elaborator<'a> {
    pub fn mark_defined(&mut self, var: VarId, span: Span) -> Outcome<()> {
        let status = std::mem::replace(&mut self.node.slot(var).status, Status::Defined);
        match status {
            Status::Undefined => Ok(()),
            Status::Input => fail(span, format!("`{}` is an input, and cannot be defined", self.node.var(var).name)),
            Status::Defined => self.defined_twice(var, span),
        }
    }

    fn defined_twice(&self, var: VarId, span: Span) -> Outcome<()> {
        fail_with_help(span, format!("`{}` is defined twice", self.node.var(var).name), "keep one of its equations")
    }

    /// Inside a branch, a variable from outside it gets its equation once all the branches are known.
    pub fn define(&mut self, var: VarId, expr: Expr, span: Span) -> Outcome<()> {
        if self.node.slot(var).depth == self.node.branches.len() {
            return self.mark_defined(var, span).map(|()| self.equate(var, expr, span));
        }
        match self.node.branches.last_mut().and_then(|branch| branch.insert(var, (expr, span))) {
            Some(_) => self.defined_twice(var, span),
            None => Ok(()),
        }
    }

    pub fn equation(&mut self, targets: &'a [Child], value: &'a syntax::Expr, span: Span) -> Outcome<()> {
        if let [only] = targets {
            let (array, indices) = self.index_variables(only);
            if !indices.is_empty() {
                let target = self.target(array)?;
                return self.scoped(|this| {
                    this.open_inner_scope();
                    this.context.unrolled = true;
                    this.define_elements(target, &indices, value, span)
                });
            }
        }
        let targets: Flows = targets.iter().map(|target| self.target(target)).collect::<Outcome<_>>()?;
        self.assign(&targets, value, span)
    }

    pub fn target(&mut self, written: &'a syntax::Expr) -> Outcome<Flow> {
        let before = self.node.checkpoint();
        let flow = self.single(written)?;
        if flow.clock.is_none() || flow.value.variables().is_none() || self.node.checkpoint() != before {
            return fail(written.span, "only a variable, or a fixed part of one, can be defined");
        }
        Ok(flow)
    }

    /// Splits `a[i][j]` into `a` and the names that range over it. To Lustre V6, a constant picks one element.
    fn index_variables(&self, mut target: &'a syntax::Expr) -> (&'a syntax::Expr, Vec<(&'a str, Span)>) {
        let is_constant = |name: &str| match self.local(name) {
            Some(flow) => flow.as_ref().is_some_and(|flow| flow.clock.is_none()),
            None => matches!(self.globals.values.get(name), Some(GlobalValue::Constant(_))),
        };
        let mut indices = Vec::new();
        while let ExprKind::Index(array, index) = &target.kind
            && let ExprKind::Name(name) = &index.kind
            && (self.speaks(Dialect::Kind2) || !is_constant(name))
        {
            indices.insert(0, (name.as_str(), index.span));
            target = array;
        }
        (target, indices)
    }

    /// `a[i] = e` is one equation for each `i`.
    pub fn define_elements(
        &mut self,
        target: Flow,
        indices: &[(&'a str, Span)],
        value: &'a syntax::Expr,
        span: Span,
    ) -> Outcome<()> {
        let Some((&(index, index_span), inner)) = indices.split_first() else {
            return self.assign(&[target], value, span);
        };
        if let Some((_, open)) = target.value.as_open() {
            // The indices bound so far go on to other values, so the equation gets a copy of them.
            let bound = self.current_scope().streams.clone();
            let array = self.scoped(|this| {
                this.open_inner_scope();
                this.current_scope().streams = bound;
                let context = Context { clock: this.or_ambient(target.clock.clone()), ..this.context.clone() };
                this.equation_array(open, ElementEquation { indices: indices.to_vec(), value, context, span })
            })?;
            return self.define_all(&target.value, array, span);
        }
        let Some(elements) = target.value.elements() else {
            return fail(index_span, format!("`{}` has no elements to index", target.value));
        };
        for (position, element) in elements.iter().enumerate() {
            self.rebind(index, self.int.clone().of(term::index(position)));
            self.define_elements(element.clone().on(target.clock.clone()), inner, value, span)?;
        }
        Ok(())
    }

    pub fn assign(&mut self, targets: &[Flow], value: &'a syntax::Expr, span: Span) -> Outcome<()> {
        let clock = targets.iter().filter_map(|target| target.clock.clone()).min_by_key(Vec::len);
        let calls_before = self.node.core.calls.len();
        let flows = self.scoped(|this| {
            this.context.clock = this.or_ambient(clock);
            match &value.kind {
                ExprKind::Call(call) => this.call(call, Some(targets), value.span),
                _ => this.expr(value),
            }
        })?;
        same_count(targets.len(), flows.len(), value.span)?;
        let variables = targets.iter().flat_map(|target| target.value.variables()).flatten();
        let call = self.node.core.calls[calls_before..].last();
        let defined_by_call = call.is_some_and(|call| call.results.iter().copied().eq(variables));
        for (target, flow) in targets.iter().zip(flows) {
            self.expect_clock(&flow.clock, &self.or_ambient(target.clock.clone()), value.span)?;
            if !defined_by_call {
                let conformed = self.conform(flow.value, &target.value, value.span)?;
                self.define_all(&target.value, conformed, span)?;
            }
        }
        Ok(())
    }

    /// Defines the variables of `target` by a value of the same type.
    pub fn define_all(&mut self, target: &Value, value: Value, span: Span) -> Outcome<()> {
        let mut exprs = smallvec::SmallVec::<Expr, 1>::new();
        value.into_exprs(&mut |expr| exprs.push(expr));
        target.variables().into_iter().flatten().zip(exprs).try_for_each(|(var, expr)| self.define(var, expr, span))
    }
}
