//! Which branches are taken, and the properties that options add about them: runtime errors and coverage goals.

use super::builder::Role;
use super::state::{Elaborator, Outcome};
use super::term::{self, FALSE, TRUE};
use super::value::{Flows, Kind};
use crate::core::{Expr, Property, PropertyKind};
use crate::source::Span;
use crate::syntax::{self, Binary, Child, Choice};

impl<'a> Elaborator<'a> {
    fn covers(&self) -> bool {
        self.options.coverage_goals && self.node.role == Role::Main
    }

    /// Whether anything reads which branches of expressions are taken.
    pub fn tracks_branches(&self) -> bool {
        (self.options.runtime_errors || self.covers() || self.doubts_rounding()) && !self.node.compares_readings
    }

    /// Goes on inside a branch that is taken under `condition`.
    pub fn take_branch(&mut self, condition: Expr, span: Span) {
        let taken = term::and(self.context.taken.clone(), condition);
        let needs_name = self.tracks_branches() || !term::is_small(&taken);
        self.context.taken = if needs_name { self.atom("taken", taken, &Kind::Bool, span) } else { taken };
    }

    /// Evaluates an operand whose value is kept for later steps, so that it counts in a branch not taken.
    pub fn kept(&mut self, operand: &'a syntax::Expr) -> Outcome<Flows> {
        let taken = std::mem::replace(&mut self.context.taken, TRUE);
        let flows = self.expr(operand);
        self.context.taken = taken;
        flows
    }

    /// `first -> later` takes one branch at the first step, and the other from then on.
    pub fn phases_as_branches(
        &mut self,
        operator: Binary,
        first: &'a syntax::Expr,
        later: &'a syntax::Expr,
        span: Span,
    ) -> Outcome<Flows> {
        let phase = self.fresh("first_step", &Kind::Bool, span);
        let first = self.branch(&Expr::Var(phase), Choice::Strict, first)?;
        let later = match operator {
            Binary::Fby => self.kept(later)?,
            _ => self.branch(&term::not(Expr::Var(phase)), Choice::Strict, later)?,
        };
        let flows = self.binary(operator, first, later, span)?;
        let clock = self.or_ambient(flows.first().and_then(|flow| flow.clock.clone()));
        let is_first = self.delay(Some(TRUE), FALSE, false, &Kind::Bool, &clock, span);
        self.equate(phase, is_first, span);
        Ok(flows)
    }

    /// Evaluates `arguments` for `apply`. They count where it `runs`, and in a branch not taken if it can keep them.
    pub fn with_arguments(
        &mut self,
        arguments: &'a [Child],
        runs: Expr,
        apply: impl FnOnce(&mut Self, Flows) -> Outcome<Flows>,
        span: Span,
    ) -> Outcome<Flows> {
        if !self.tracks_branches() || (&self.context.taken, &runs) == (&TRUE, &TRUE) {
            let arguments = self.exprs(arguments)?;
            return apply(self, arguments);
        }
        let counted = self.fresh("counted", &Kind::Bool, span);
        let arguments = self.scoped(|this| {
            this.context.taken = Expr::Var(counted);
            this.exprs(arguments)
        })?;
        let before = self.node.checkpoint();
        let results = apply(self, arguments)?;
        let taken = if self.has_state_since(before) { TRUE } else { self.context.taken.clone() };
        self.equate(counted, term::and(runs, taken), span);
        Ok(results)
    }

    /// Under `--runtime-errors`, asks for a proof that the operation at `span` is `safe` from `error`.
    pub fn rule_out(&mut self, error: &str, safe: Expr, span: Span) {
        if self.options.runtime_errors {
            self.oblige_reached(|this| format!("no {error} in {}", this.excerpt(span)), safe, span);
        }
    }

    /// Asks for a proof of `condition` wherever the result of the operation at `span` counts.
    pub fn oblige_reached(&mut self, name: impl FnOnce(&Self) -> String, condition: Expr, span: Span) {
        let expr = term::implies(self.reached(&self.context.clock), condition);
        if expr != TRUE {
            let name = name(self);
            self.node.added_properties.push(Property { name, kind: PropertyKind::Obligation, expr, span });
        }
    }

    /// For test generation, makes it a goal to get here with `condition` true.
    pub fn cover(&mut self, name: impl FnOnce(&Self) -> String, condition: &Expr, span: Span) {
        if !self.covers() {
            return;
        }
        let reached = term::and(self.reached(&self.context.clock), condition.clone());
        // An unrolled equation has branches that only some elements have.
        if reached != FALSE || !self.context.unrolled {
            let goal = Property { name: name(self), kind: PropertyKind::Reachable, expr: term::not(reached), span };
            self.node.added_properties.push(goal);
        }
    }

    /// The two goals of a choice on the condition written at `span`.
    pub fn cover_choice(&mut self, condition: &Expr, span: Span) {
        self.cover(|this| format!("then of {}", this.excerpt(span)), condition, span);
        self.cover(|this| format!("else of {}", this.excerpt(span)), &term::not(condition.clone()), span);
    }
}
