//! What is assumed and what is to be proved. Each binds only where its statement runs.

use super::builder::Role;
use super::constraint::Constraints;
use super::state::{Elaborator, Outcome, fail_with_help};
use super::term::{self, TRUE};
use super::types::Type;
use super::value::{Clock, Kind, Value};
use crate::core::{Assumption, AssumptionKind, Expr, Property, PropertyKind};
use crate::source::Span;
use crate::syntax::{self, Child, Claim, Dialect};

impl<'a> Elaborator<'a> {
    /// Whether something on `clock` runs, here.
    pub fn running(&self, clock: &Clock) -> Expr {
        clock.iter().cloned().fold(self.context.active.clone(), term::and)
    }

    /// Whether it runs, and in branches that are taken.
    pub fn reached(&self, clock: &Clock) -> Expr {
        term::and(self.running(clock), self.context.taken.clone())
    }

    pub fn assume(&mut self, kind: AssumptionKind, name: String, expr: Expr, span: Span) {
        self.node.core.assumptions.push(Assumption { name, kind, expr, span });
    }

    pub fn prove(&mut self, kind: PropertyKind, name: String, expr: Expr, span: Span) {
        self.node.core.properties.push(Property { name, kind, expr, span });
    }

    /// The claim, made conditional on being reached.
    pub fn claim(&mut self, claim: &'a Claim) -> Outcome<Expr> {
        let (expr, clock) = self.condition(&claim.expr)?;
        Ok(term::implies(self.reached(&self.or_ambient(clock)), expr))
    }

    pub fn assertion(&mut self, claim: &'a Claim) -> Outcome<()> {
        let expr = self.claim(claim)?;
        if self.speaks(Dialect::JKind) && self.node.role == Role::Callee {
            self.note("asserts in called nodes are ignored, as in JKind");
        } else {
            self.assume(AssumptionKind::Assert, claim.name.clone(), expr, claim.span);
        }
        Ok(())
    }

    pub fn check(&mut self, kind: PropertyKind, claim: &'a Claim) -> Outcome<()> {
        self.mark_universal(&claim.expr, true);
        self.claim(claim).map(|expr| self.prove(kind, claim.name.clone(), expr, claim.span))
    }

    /// `check reachable goal from m within n`, where the first step is number 0.
    pub fn reachable(&mut self, goal: &'a Claim, from: &'a Option<Child>, within: &'a Option<Child>) -> Outcome<()> {
        self.mark_universal(&goal.expr, false);
        let (mut expr, clock) = self.condition(&goal.expr)?;
        let mut bound = |bound: &'a Option<Child>| bound.as_ref().map(|it| self.constant_integer(it)).transpose();
        let (from, within) = (bound(from)?, bound(within)?);
        if let Some(largest) = from.clone().max(within.clone()) {
            // The count stops past the bounds, so that the state stays finite.
            let step = self.fresh("step", &Kind::Int, goal.span);
            let previous = self.delay(Some(term::int(-1)), Expr::Var(step), true, &Kind::Int, &Clock::new(), goal.span);
            let previous = self.atom("previous_step", previous, &Kind::Int, goal.span);
            let counting = term::le(previous.clone(), term::int(largest));
            self.equate(step, term::ite(counting, term::add(previous.clone(), term::int(1)), previous), goal.span);
            expr = term::and(expr, term::between(from.map(term::int), &Expr::Var(step), within.map(term::int)));
        }
        let reached = term::and(self.reached(&self.or_ambient(clock)), expr);
        self.prove(PropertyKind::Reachable, goal.name.clone(), term::not(reached), goal.span);
        Ok(())
    }

    /// `x: digit`, for the claim that `x` is of the type written at `span`.
    pub fn type_claim_name(&self, subject: &str, span: Span) -> String {
        format!("{subject}: {}", self.excerpt(span))
    }

    pub fn assume_type(&mut self, kind: AssumptionKind, subject: &str, span: Span, constraint: Expr) {
        if constraint != TRUE {
            self.assume(kind, self.type_claim_name(subject, span), constraint, span);
        }
    }

    /// Asks for a proof that `value`, on the context's clock, is of the type written at `span`.
    pub fn oblige_type(
        &mut self,
        kind: PropertyKind,
        subject: &str,
        span: Span,
        ty: &Type<'a>,
        value: &Value,
    ) -> Outcome<()> {
        let constraint = self.constraint(ty, value, Constraints::Proved)?;
        if constraint != TRUE {
            let expr = term::implies(self.running(&self.context.clock), constraint);
            self.prove(kind, self.type_claim_name(subject, span), expr, span);
        }
        Ok(())
    }

    /// `(e : T)`
    pub fn ascribe(&mut self, value: Value, subject: &syntax::Expr, written: &'a syntax::Type) -> Outcome<Value> {
        let ty = self.ty(written)?;
        let template = ty.template();
        if self.options.dialect.is_none() && value.scalar_count() == 1 && self.adapt(&value, &template).is_none() {
            let message = format!("expected `{template}`, found `{value}`");
            return fail_with_help(subject.span, message, "under `--dialect velus`, `(e : T)` is a cast");
        }
        let mut value = self.conform(value, &template, subject.span)?;
        if ty.is_constrained() {
            value = self.atoms("ascribed", value, subject.span);
            self.oblige_type(PropertyKind::Obligation, &self.excerpt(subject.span), written.span, &ty, &value)?;
        }
        Ok(value)
    }
}
