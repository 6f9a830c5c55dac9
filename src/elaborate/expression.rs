//! Evaluates an expression to Core, checking its type and clock on the way.

use super::conform::{as_condition, mismatch, same_count};
use super::state::{Elaborator, Outcome, counted, fail};
use super::term::{FALSE, TRUE};
use super::value::{Clock, Flow, Flows, Kind, Scalar, Shape, Value};
use crate::core::{self, Expr};
use crate::source::Span;
use crate::syntax::{self, Binary, Child, ExprKind, MAX_NESTING, Unary};

impl<'a> Elaborator<'a> {
    pub fn expr(&mut self, expr: &'a syntax::Expr) -> Outcome<Flows> {
        self.spend(1, expr.span)?;
        if self.nesting > MAX_NESTING {
            return self.give_up(expr.span, format!("with its callers, this is nested over {MAX_NESTING} levels deep"));
        }
        self.nesting += 1;
        let flows = self.evaluate(expr);
        self.nesting -= 1;
        flows
    }

    pub fn evaluate(&mut self, expr: &'a syntax::Expr) -> Outcome<Flows> {
        let span = expr.span;
        match &expr.kind {
            ExprKind::Unary(operator, operand) => self.unary_expr(*operator, operand, span),
            ExprKind::Binary(operator, left, right) => self.binary_expr(*operator, left, right, span),
            ExprKind::If(choice, condition, then, otherwise) => {
                self.if_expr(*choice, condition, [then, otherwise], span)
            }
            ExprKind::List(parts) => self.exprs(parts),
            ExprKind::When(operand, sample) => self.when(operand, sample),
            ExprKind::Merge(variable, arms, sampling) => self.merge(variable, arms, *sampling, span),
            ExprKind::Case(selector, arms) => self.case(selector, arms, span),
            ExprKind::Call(call) => self.call(call, None, span),
            ExprKind::Disputed(readings) => self.disputed(readings, span),
            _ => Ok([self.evaluate_one(expr)?].into()),
        }
    }

    #[inline(never)] // Keeps the frames of the common recursion small.
    fn evaluate_one(&mut self, expr: &'a syntax::Expr) -> Outcome<Flow> {
        let span = expr.span;
        match &expr.kind {
            ExprKind::Bool(truth) => Ok(Kind::Bool.of(if *truth { TRUE } else { FALSE }).on(None)),
            ExprKind::Int(number) => Ok(self.integer_literal(number.clone(), span)?.on(None)),
            ExprKind::Real(number) => Ok(Kind::Real.of(Expr::Const(core::Value::Real(number.clone()))).on(None)),
            ExprKind::Name(name) => self.stream(name, span),
            ExprKind::Mode(path) => self.mode_reference(path),
            ExprKind::Last(name) => self.last(name),
            ExprKind::Tuple(parts) => self.exprs(parts).and_then(|parts| self.gather(Shape::Tuple, parts, span)),
            ExprKind::Array(parts) => self.exprs(parts).and_then(|parts| self.array(parts, span)),
            ExprKind::Record(ty, fields) => self.record(ty, fields, span),
            ExprKind::Field(owner, field) => self.field(owner, field),
            ExprKind::Index(array, index) => self.index(array, index, span),
            ExprKind::Slice { array, first, last, step } => self.slice(array, first, last, step.as_deref(), span),
            ExprKind::Bits(operand, high, low) => self.extract_bits(operand, high, low, span),
            ExprKind::Update(owner, key, value) => self.update(owner, key, value, span),
            ExprKind::Cast(ty, operand) => self.cast(ty, operand, span),
            ExprKind::Ascribe(operand, ty) if self.speaks(syntax::Dialect::Velus) => self.cast(ty, operand, span),
            ExprKind::Ascribe(operand, ty) => {
                let Flow { value, clock } = self.single(operand)?;
                Ok(self.ascribe(value, operand, ty)?.on(clock))
            }
            ExprKind::Any(ty) => self.any(ty, false, span),
            ExprKind::Choose(ty) => self.any(ty, true, span),
            ExprKind::Quantified(quantifier, variables, body) => self.quantified(*quantifier, variables, body, span),
            _ => unreachable!("it may stand for several flows"),
        }
    }

    pub fn exprs(&mut self, exprs: &'a [Child]) -> Outcome<Flows> {
        let mut flows = Flows::new();
        for expr in exprs {
            flows.extend(self.expr(expr)?);
        }
        Ok(flows)
    }

    pub fn single(&mut self, expr: &'a syntax::Expr) -> Outcome<Flow> {
        let mut flows = self.expr(expr)?;
        same_count(1, flows.len(), expr.span).map(|()| flows.remove(0))
    }

    pub fn scalar(&mut self, expr: &'a syntax::Expr) -> Outcome<(Scalar, Option<Clock>)> {
        match self.single(expr)? {
            Flow { value: Value::Scalar(scalar), clock } => Ok((scalar, clock)),
            other => fail(expr.span, format!("expected a scalar, found `{}`", other.value)),
        }
    }

    pub fn condition(&mut self, expr: &'a syntax::Expr) -> Outcome<(Expr, Option<Clock>)> {
        let flow = self.single(expr)?;
        Ok((as_condition(flow.value, expr.span)?, flow.clock))
    }

    pub fn integer(&mut self, expr: &'a syntax::Expr) -> Outcome<(Expr, Option<Clock>)> {
        match self.single(expr)? {
            Flow { value: Value::Scalar(scalar), clock } if scalar.kind.is_integer() => Ok((scalar.expr, clock)),
            other => mismatch("int", &other.value, expr.span),
        }
    }

    fn unary_expr(&mut self, operator: Unary, operand: &'a syntax::Expr, span: Span) -> Outcome<Flows> {
        // The least machine integer has no positive literal.
        if let (Unary::Neg, ExprKind::Int(number)) = (operator, &operand.kind) {
            return Ok([self.integer_literal(-number, span)?.on(None)].into());
        }
        let flows =
            if matches!(operator, Unary::Pre | Unary::Current) { self.kept(operand) } else { self.expr(operand) };
        flows?.into_iter().map(|flow| self.unary(operator, flow, span)).collect()
    }

    pub fn unary(&mut self, operator: Unary, flow: Flow, span: Span) -> Outcome<Flow> {
        self.spend(flow.value.scalar_count() - 1, span)?;
        match operator {
            Unary::Pre => Ok(self.pre(flow, span)),
            Unary::Current => self.current(flow, span),
            _ => self.at_clock(flow.clock, |this| this.unary_value(operator, flow.value, span)),
        }
    }

    /// Runs `work`, whose result and obligations are on `clock`.
    pub fn at_clock(&mut self, clock: Option<Clock>, work: impl FnOnce(&mut Self) -> Outcome<Value>) -> Outcome<Flow> {
        let outer = clock.clone().map(|clock| std::mem::replace(&mut self.context.clock, clock));
        let value = work(self);
        if let Some(outer) = outer {
            self.context.clock = outer;
        }
        Ok(value?.on(clock))
    }

    fn binary_expr(
        &mut self,
        operator: Binary,
        left: &'a syntax::Expr,
        right: &'a syntax::Expr,
        span: Span,
    ) -> Outcome<Flows> {
        match operator {
            Binary::AndThen | Binary::OrElse | Binary::LazyImplies => self.short_circuit(operator, left, right, span),
            Binary::Repeat => self.repeat(left, right, span),
            Binary::Arrow | Binary::Fby if self.tracks_branches() => {
                self.phases_as_branches(operator, left, right, span)
            }
            _ => {
                if matches!(operator, Binary::Eq | Binary::Ne) && self.doubts_rounding() {
                    self.mark_divisibility_test([left, right]);
                }
                let left = self.expr(left)?;
                let right = self.expr(right)?;
                self.binary(operator, left, right, span)
            }
        }
    }

    #[inline(never)]
    pub fn binary(&mut self, operator: Binary, left: Flows, right: Flows, span: Span) -> Outcome<Flows> {
        if left.len() != right.len() {
            return fail(span, format!("one side has {}, the other {}", counted(left.len(), "value"), right.len()));
        }
        if left.len() != 1 && matches!(operator, Binary::Eq | Binary::Ne) {
            let (left, right) = (self.gather(Shape::Tuple, left, span)?, self.gather(Shape::Tuple, right, span)?);
            return self.binary(operator, [left].into(), [right].into(), span);
        }
        let combine = |(left, right): (Flow, Flow)| match operator {
            Binary::Arrow | Binary::Fby => self.follow(left, right, operator == Binary::Fby, span),
            _ => {
                let clock = self.common_clock(left.clock, right.clock, span)?;
                self.at_clock(clock, |this| this.binary_value(operator, left.value, right.value, span))
            }
        };
        left.into_iter().zip(right).map(combine).collect()
    }
}
