//! `if` and the other expressions that choose between their operands.

use super::conform::as_condition;
use super::state::{Elaborator, Outcome, counted, fail};
use super::term::{self, FALSE, TRUE};
use super::value::{Clock, Flow, Flows, Kind};
use crate::core::Expr;
use crate::source::Span;
use crate::syntax::{self, Binary, Choice};

impl<'a> Elaborator<'a> {
    /// The right operand runs only where the left leaves the result open.
    pub fn short_circuit(
        &mut self,
        operator: Binary,
        left: &'a syntax::Expr,
        right: &'a syntax::Expr,
        span: Span,
    ) -> Outcome<Flows> {
        let (first, clock) = self.condition(left)?;
        let first = self.as_clock_condition(first, left.span);
        let open = if operator == Binary::OrElse { term::not(first.clone()) } else { first.clone() };
        let second = self.branch(&open, Choice::Lazy, right)?;
        self.binary(operator, [Kind::Bool.of(first).on(clock)].into(), second, span)
    }

    pub fn if_expr(
        &mut self,
        choice: Choice,
        test: &'a syntax::Expr,
        [then, otherwise]: [&'a syntax::Expr; 2],
        span: Span,
    ) -> Outcome<Flows> {
        let Flow { value, clock } = self.single(test)?;
        if value.elements().is_some() {
            let arguments = [value.on(clock), self.single(then)?, self.single(otherwise)?];
            return self.apply(
                &super::callee::Callee::Operator(syntax::Operator::If),
                arguments.into_iter().collect(),
                None,
                span,
            );
        }
        let mut condition = as_condition(value, test.span)?;
        if choice == Choice::Static {
            return match term::number(&condition) {
                Some(truth) => self.expr(if truth.is_zero() { otherwise } else { then }),
                None => {
                    self.node.needs_sizes = true;
                    fail(test.span, "the condition of `with` must be a constant")
                }
            };
        }
        if choice == Choice::Strict && !self.tracks_branches() && term::number(&condition).is_none() {
            let then = self.expr(then)?;
            let otherwise = self.expr(otherwise)?;
            return self.select((condition, clock), then, otherwise, span);
        }
        condition = self.as_clock_condition(condition, test.span);
        self.cover_choice(&condition, test.span);
        let then = self.branch(&condition, choice, then)?;
        let otherwise = self.branch(&term::not(condition.clone()), choice, otherwise)?;
        self.select((condition, clock), then, otherwise, span)
    }

    /// Evaluates a branch that is taken under `condition`.
    pub fn branch(&mut self, condition: &Expr, choice: Choice, expr: &'a syntax::Expr) -> Outcome<Flows> {
        let evaluate = |this: &mut Self| {
            this.enter_branch(condition.clone(), choice, expr.span);
            this.expr(expr)
        };
        if *condition != FALSE {
            return self.scoped(evaluate);
        }
        // Of a branch never taken only the type matters, unless it holds a call or a claim.
        let (flows, before) = self.tentatively(evaluate);
        let after = self.node.checkpoint();
        if (before.calls, before.assumptions, before.properties) != (after.calls, after.assumptions, after.properties) {
            return flows;
        }
        self.node.undo_since(before);
        let blank = |expr, kind: &Kind| {
            if term::number(&expr).is_some() { expr } else { Expr::Const(kind.core_type().default_value()) }
        };
        Ok(flows?.into_iter().map(|flow| flow.value.map(&mut { blank }).on(flow.clock)).collect())
    }

    pub fn enter_branch(&mut self, condition: Expr, choice: Choice, span: Span) {
        if choice == Choice::Lazy { self.activate(condition, span) } else { self.take_branch(condition, span) }
    }

    /// `if condition then ... else ...`, flow by flow.
    #[inline(never)]
    pub fn select(
        &mut self,
        (mut condition, clock): (Expr, Option<Clock>),
        then: Flows,
        otherwise: Flows,
        span: Span,
    ) -> Outcome<Flows> {
        if then.len() != otherwise.len() {
            return fail(
                span,
                format!("one branch has {}, the other {}", counted(then.len(), "value"), otherwise.len()),
            );
        }
        let mut uses: usize = then.iter().map(|flow| flow.value.scalars().len()).sum();
        if uses > 1 {
            condition = self.as_clock_condition(condition, span);
        }
        let mut next_copy = || {
            uses -= 1;
            if uses == 0 { std::mem::replace(&mut condition, TRUE) } else { condition.clone() }
        };
        let choose = |(then, otherwise): (Flow, Flow)| {
            let branches = self.common_clock(then.clock, otherwise.clock, span)?;
            let clock = self.common_clock(clock.clone(), branches, span)?;
            let (then, otherwise) = self.unify(then.value, otherwise.value, span)?;
            Ok(then.zip(otherwise, &mut |then, otherwise, _| term::ite(next_copy(), then, otherwise)).on(clock))
        };
        then.into_iter().zip(otherwise).map(choose).collect()
    }
}
