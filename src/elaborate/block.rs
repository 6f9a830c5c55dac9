//! Blocks: local declarations, `if`, `switch`, `reset`, `frame` and `last`.
//!
//! A variable that branches define gets one equation, an `if` over them. A branch that leaves it out
//! gives it its `last` value.

use std::collections::BTreeSet;

use super::builder::{Branch, Status};
use super::clock::arm_conditions;
use super::node::Declared;
use super::state::{Elaborator, Outcome, fail, fail_with_help};
use super::term::{self, TRUE};
use super::types::Type;
use super::value::{Clock, Flow, Scalar, Value};
use crate::core::{Expr, PropertyKind, VarId};
use crate::source::{Diagnostic, Span};
use crate::syntax::{self, Block, Child, Choice, ExprKind, Name, Statement, StatementKind};

impl<'a> Elaborator<'a> {
    /// A node's locals may not hide its inputs and outputs, while its contract sees none of them.
    pub fn node_body(&mut self, body: &'a Block) {
        self.refuse_hiding(body.variables.iter().map(|it| &it.name).chain(body.constants.iter().map(|it| &it.name)));
        self.scoped(|this| this.block(body));
    }

    /// Leaves the block's scope open, for the caller to close.
    pub fn block(&mut self, block: &'a Block) {
        if !block.constants.is_empty() || !block.variables.is_empty() {
            self.open_inner_scope();
        }
        self.local_constants(block.constants.iter());
        let mut locals: Vec<_> = block.variables.iter().filter_map(|variable| self.declare(variable)).collect();
        self.settle_clocks(&mut locals);
        if block.extracted {
            block.statements.iter().for_each(|statement| self.declare_state(statement));
        }
        self.declare_memories(&block.statements);
        for statement in &block.statements {
            let outcome = self.statement(statement);
            self.recover(outcome);
        }
        self.check_defined(&locals);
        locals.iter().for_each(|local| self.oblige_declared(local));
    }

    /// Lustre extracted from C does not declare a state such as `s = 0 -> pre x`. It has the type of its equation.
    fn declare_state(&mut self, statement: &'a Statement) {
        if let StatementKind::Equation(targets, value) = &statement.kind
            && let ([target], ExprKind::Binary(syntax::Binary::Arrow, first, _)) = (&targets[..], &value.kind)
            && let ExprKind::Name(name) = &target.kind
            && self.local(name).is_none()
            && let Ok(first) = self.probe(|this| this.single(first))
        {
            let flow = self.declare_as(&Name::new(name, target.span), &Type::of(&first.value), false);
            self.current_scope().streams.insert(name, Some(flow));
        }
    }

    pub fn oblige_declared(&mut self, Declared { variable, ty, flow }: &Declared<'a>) {
        if ty.is_constrained() {
            let (name, span) = (&variable.name.text, variable.ty.span);
            let outcome = self.at_clock(flow.clock.clone(), |this| {
                this.oblige_type(PropertyKind::Obligation, name, span, ty, &flow.value).map(|()| flow.value.clone())
            });
            self.recover(outcome);
        }
    }

    pub fn check_defined(&mut self, declared: &[Declared<'a>]) {
        // After an error, the equation may be the one that failed.
        for Declared { variable, flow, .. } in declared.iter().filter(|_| !self.node.failed).collect::<Vec<_>>() {
            let variables = flow.value.variables().unwrap_or_default();
            let undefined = |var: &VarId| self.node.slots[var.0 as usize].status == Status::Undefined;
            let Some(first) = variables.iter().copied().find(undefined) else { continue };
            let name = if variables.iter().all(undefined) { &variable.name.text } else { &self.node.var(first).name };
            let error = Diagnostic::new(variable.name.span, format!("`{name}` is never defined"));
            self.report(error.help("give it an equation, or make it an input"));
        }
    }

    pub fn statement(&mut self, statement: &'a Statement) -> Outcome<()> {
        let span = statement.span;
        match &statement.kind {
            StatementKind::Equation(targets, value) => self.equation(targets, value, span),
            StatementKind::Assert(claim) => self.assertion(claim),
            StatementKind::Check(claim) => self.check(PropertyKind::Invariant, claim),
            StatementKind::Reachable { goal, from, within } => self.reachable(goal, from, within),
            StatementKind::Last(name, first) => self.define_last(name, first, span),
            StatementKind::Verbatim(verbatim) => self.verbatim(verbatim, span),
            StatementKind::If { choice, arms, otherwise } => {
                self.scoped(|this| this.if_block(*choice, arms, otherwise, span))
            }
            StatementKind::Frame { variables, initial, body } => self.frame(variables, initial, body),
            StatementKind::Switch(selector, arms) => self.switch(selector, arms, span),
            StatementKind::Automaton(automaton) => self.automaton(automaton, span),
            StatementKind::Reset(body, every) => self.scoped(|this| {
                let (condition, clock) = this.condition(every)?;
                this.restart(condition, &this.or_ambient(clock), every.span);
                this.block(body);
                Ok(())
            }),
            StatementKind::Block(block) => {
                self.scoped(|this| this.block(block));
                Ok(())
            }
        }
    }

    /// What `work` defines of the variables declared so far.
    pub fn collect(&mut self, work: impl FnOnce(&mut Self)) -> Branch {
        self.node.branches.push(Branch::new());
        self.scoped(work);
        self.node.branches.pop().unwrap_or_default()
    }

    /// Defines each variable by the first branch whose condition holds. The last needs no test.
    pub fn join_branches(&mut self, mut branches: Vec<(Expr, Branch)>, span: Span) -> Outcome<()> {
        let variables: BTreeSet<VarId> = branches.iter().flat_map(|(_, branch)| branch.keys().copied()).collect();
        self.spend(variables.len() * branches.len(), span)?;
        for var in variables {
            let (mut joined, mut place) = (None, span);
            for (condition, branch) in branches.iter_mut().rev() {
                let expr = match branch.remove(&var) {
                    Some((expr, span)) => {
                        place = span;
                        expr
                    }
                    None => self.last_of(var, |name| {
                        Diagnostic::new(span, format!("`{name}` is not defined in every branch")).help(format!(
                            "define it in each, or let it keep its value with `frame` or `last {name} = ...`"
                        ))
                    }),
                };
                joined = Some(match joined {
                    Some(otherwise) => term::ite(condition.clone(), expr, otherwise),
                    None => expr,
                });
            }
            self.define(var, joined.expect("some branch defines it"), place)?;
        }
        Ok(())
    }

    fn if_block(
        &mut self,
        choice: Choice,
        arms: &'a [(Child, Block)],
        otherwise: &'a Block,
        span: Span,
    ) -> Outcome<()> {
        let mut branches = Vec::new();
        for (test, body) in arms {
            let condition = self.local_condition(test)?;
            let condition = self.as_clock_condition(condition, test.span);
            self.cover_choice(&condition, test.span);
            let branch = self.collect(|this| {
                this.enter_branch(condition.clone(), choice, test.span);
                this.block(body);
            });
            self.enter_branch(term::not(condition.clone()), choice, test.span);
            branches.push((condition, branch));
        }
        branches.push((TRUE, self.collect(|this| this.block(otherwise))));
        self.join_branches(branches, span)
    }

    fn switch(&mut self, selector: &'a syntax::Expr, arms: &'a [(Name, Block)], span: Span) -> Outcome<()> {
        let (Scalar { expr, kind }, clock) = self.scalar(selector)?;
        let atom = Scalar { expr: self.atom("selector", expr, &kind, selector.span), kind };
        let conditions = arm_conditions(&atom, arms.iter().map(|(value, _)| value), selector.span)?;
        let clock = self.or_ambient(clock);
        let mut branches = Vec::new();
        for ((value, body), condition) in arms.iter().zip(conditions) {
            let branch = self.collect(|this| {
                this.context.clock = clock.clone();
                this.cover(
                    |this| format!("{} of switch {}", value.text, this.excerpt(selector.span)),
                    &condition,
                    value.span,
                );
                this.activate(condition.clone(), value.span);
                this.block(body);
            });
            branches.push((condition, branch));
        }
        self.join_branches(branches, span)
    }

    /// The variable for `last var`. `missing` is the error if nothing comes to define it.
    fn last_of(&mut self, var: VarId, missing: impl FnOnce(&str) -> Diagnostic) -> Expr {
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
    fn define_last(&mut self, name: &'a Name, first: &'a syntax::Expr, span: Span) -> Outcome<()> {
        let (variable, last) = (self.variable_named(name)?, self.last(name)?);
        if last.value.variables().iter().flatten().any(|&var| self.node.slot(var).depth != self.node.branches.len()) {
            return fail_with_help(
                span,
                "a first value cannot be given in a branch",
                "move it to where the variable is declared",
            );
        }
        let mut flows = self.on_clock(&self.or_ambient(variable.clock.clone()), first)?;
        super::expression::same_count(1, flows.len(), first.span)?;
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
    fn frame(&mut self, names: &'a [Name], initial: &'a Block, body: &'a Block) -> Outcome<()> {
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
