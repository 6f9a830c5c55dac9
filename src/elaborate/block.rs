//! Blocks: local declarations, `if`, `switch` and `reset`.
//!
//! A variable that branches define gets one equation, an `if` over them. A branch that leaves it out
//! gives it its `last` value.

use std::collections::BTreeSet;

use super::builder::Branch;

use super::state::{Elaborator, Outcome};
use super::term::{self, TRUE};
use super::types::Type;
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
        let (conditions, clock) = self.cases(selector, arms.iter().map(|(value, _)| value))?;
        let clock = self.or_ambient(clock);
        let mut branches = Vec::new();
        for ((value, body), condition) in arms.iter().zip(conditions) {
            let branch = self.collect_exclusive(value, |this| {
                this.context.clock = clock.clone();
                this.cover(
                    |this| format!("{} of switch {}", value.text, this.excerpt(selector.span)),
                    &condition,
                    value.span,
                );
                this.activate(condition.clone(), value.span);
                this.block(body);
            })?;
            branches.push((condition, branch));
        }
        self.join_branches(branches, span)
    }
}
