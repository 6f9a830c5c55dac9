//! `last` and `frame`: the value that a variable keeps where no equation gives it one.

use super::builder::{Branch, Status};
use super::state::{Elaborator, Outcome, fail, fail_with_help};
use super::value::{Clock, Flow, Value};
use crate::core::{Expr, VarId};
use crate::source::{Diagnostic, Span};
use crate::syntax::{self, Block, Name};

impl<'a> Elaborator<'a> {
    /// The variable for `last var`. `missing` is the error if nothing comes to define it.
    pub fn last_of(&mut self, var: VarId, missing: impl FnOnce(&str) -> Diagnostic) -> Expr {
        if let Some(last) = self.node.slot(var).last {
            return Expr::Var(last);
        }
        let original = self.node.var(var).clone();
        let last = self.node.variable(format!("last_{}", original.name), original.ty, original.span, true);
        self.node.slot(last).depth = self.node.slot(var).depth;
        self.node.slot(var).last = Some(last);
        self.node.lasts.push((var, missing(&original.name)));
        Expr::Var(last)
    }

    fn variable_named(&mut self, name: &'a Name) -> Outcome<Flow> {
        let flow = self.named(name)?;
        if flow.clock.is_none() || flow.value.variables().is_none() {
            return fail(name.span, format!("`{}` is not a variable", name.text));
        }
        self.spend(flow.value.scalar_count(), name.span).map(|()| flow)
    }

    pub fn last(&mut self, name: &'a Name) -> Outcome<Flow> {
        let Flow { value, clock } = self.variable_named(name)?;
        let missing = |_: &str| {
            let error = Diagnostic::new(name.span, format!("`last {}` has no first value", name.text));
            error.help(format!("give it one with `last {} = ...`, beside the block", name.text))
        };
        let mut last = |expr, _: &_| if let Expr::Var(var) = expr { self.last_of(var, missing) } else { expr };
        Ok(value.map(&mut last).on(clock))
    }

    /// `last x = first` makes `last x` mean `first fby x`.
    pub fn define_last(&mut self, name: &'a Name, first: &'a syntax::Expr, span: Span) -> Outcome<()> {
        let (variable, last) = (self.variable_named(name)?, self.last(name)?);
        if last.value.variables().iter().flatten().any(|&var| self.node.slot(var).depth != self.node.branches.len()) {
            return fail_with_help(
                span,
                "a first value cannot be given in a branch",
                "move it to where the variable is declared",
            );
        }
        let mut flows = self.on_clock(&self.or_ambient(variable.clock.clone()), first)?;
        super::conform::same_count(1, flows.len(), first.span)?;
        let Flow { value, clock } = flows.remove(0);
        let first = self.conform(value, &variable.value, first.span)?.on(clock);
        let delayed = self.follow(first, variable, true, span)?;
        self.define_all(&last.value, delayed.value, span)
    }

    pub fn check_lasts(&mut self) {
        for (var, error) in std::mem::take(&mut self.node.lasts) {
            let last = self.node.slot(var).last.expect("it was listed when its `last` was made");
            if self.node.slot(last).status == Status::Undefined && !self.node.failed {
                self.report(error);
            }
        }
    }

    /// In a frame, `last x` is `initial -> pre x`, and stands for every equation of `x` that is left out.
    pub fn frame(&mut self, names: &'a [Name], initial: &'a Block, body: &'a Block) -> Outcome<()> {
        let (mut initial, mut body) = (self.collect(|this| this.block(initial)), self.collect(|this| this.block(body)));
        for name in names {
            let Flow { value, clock } = self.variable_named(name)?;
            self.frame_variable(&value, &self.or_ambient(clock), [&mut initial, &mut body], name.span)?;
        }
        match initial.into_iter().chain(body).next() {
            Some((var, (_, span))) => {
                fail(span, format!("`{}` is not among the frame's variables", self.node.var(var).name))
            }
            None => Ok(()),
        }
    }

    fn frame_variable(
        &mut self,
        value: &Value,
        clock: &Clock,
        [initial, body]: [&mut Branch; 2],
        span: Span,
    ) -> Outcome<()> {
        for (var, scalar) in value.variables().into_iter().flatten().zip(value.scalars()) {
            let first = initial.remove(&var).map(|(first, _)| first);
            let kept =
                |this: &mut Self| this.last_of(var, |_| Diagnostic::new(span, "a frame cannot stand in a branch"));
            let (expr, place) = body.remove(&var).unwrap_or_else(|| (kept(self), span));
            self.define(var, expr, place)?;
            if let Some(last) = self.node.slot(var).last {
                let previous = self.delay(first, Expr::Var(var), true, &scalar.kind, clock, span);
                self.mark_defined(last, span)?;
                self.equate(last, previous, span);
            }
        }
        Ok(())
    }
}
