//! The clock calculus, with `when`, `current`, `merge` and `case`.
//!
//! A sampled stream has a value at every step in Core, and nothing reads it where it is absent.
//! So `when` changes only the clock, and `merge` is an `if`.

use super::scope::unknown;
use super::state::{Elaborator, Outcome, fail, fail_with_help};
use super::term::{self, FALSE};
use super::value::{Clock, Flow, Flows, Kind, Scalar, Value};
use crate::core::{Binary, Expr, Unary};
use crate::source::{Diagnostic, Span};
use crate::syntax::{self, Child, ExprKind, Name, Sample, Sampling};

pub fn slower(mut clock: Clock, condition: Expr) -> Clock {
    clock.push(condition);
    clock
}

/// Whether `selector` is its type's constructor number `position`.
fn has_value(selector: &Scalar, position: usize) -> Expr {
    match (&selector.kind, position) {
        (Kind::Bool, 0) => term::not(selector.expr.clone()),
        (Kind::Bool, _) => selector.expr.clone(),
        _ => term::eq(selector.expr.clone(), term::index(position)),
    }
}

fn position_of(value: &Name, kind: &Kind) -> Outcome<usize> {
    match (kind, value.text.as_str()) {
        (Kind::Enum(constructors), name) => constructors.position("value", name, value.span),
        (_, "false" | "False") => Ok(0),
        (_, "true" | "True") => Ok(1),
        (_, name) => Err(unknown("value of `bool`", name, value.span, ["false", "true"]).into()),
    }
}

/// The condition of each arm. Together they cover every value of `selector`, each once.
fn arm_conditions<'n>(selector: &Scalar, arms: impl Iterator<Item = &'n Name>, span: Span) -> Outcome<Vec<Expr>> {
    let known = match &selector.kind {
        Kind::Bool => vec!["false", "true"],
        Kind::Enum(constructors) => constructors.names.iter().map(String::as_str).collect(),
        other => return fail(span, format!("expected `bool` or an enumeration, found `{other}`")),
    };
    let (mut covered, mut conditions) = (vec![false; known.len()], Vec::new());
    for arm in arms {
        if arm.text == "_" {
            conditions.push(term::not(term::any(conditions.clone())));
            covered.fill(true);
            continue;
        }
        let position = position_of(arm, &selector.kind)?;
        if std::mem::replace(&mut covered[position], true) {
            return fail(arm.span, format!("`{}` has a branch already", arm.text));
        }
        conditions.push(has_value(selector, position));
    }
    match covered.iter().position(|covered| !covered) {
        Some(missing) => fail(span, format!("there is no branch for `{}`", known[missing])),
        None => Ok(conditions),
    }
}

impl<'a> Elaborator<'a> {
    pub fn or_ambient(&self, clock: Option<Clock>) -> Clock {
        clock.unwrap_or_else(|| self.context.clock.clone())
    }

    pub fn common_clock(&self, first: Option<Clock>, second: Option<Clock>, span: Span) -> Outcome<Option<Clock>> {
        match (first, second) {
            (Some(first), Some(second)) if first != second => {
                let error = Diagnostic::new(span, "these streams are on different clocks").label(format!(
                    "one is {}, the other {}",
                    self.describe(&first),
                    self.describe(&second)
                ));
                Err(error.help("sample the faster with `when`, or hold the slower with `current` or `merge`").into())
            }
            (first, second) => Ok(first.or(second)),
        }
    }

    pub fn expect_clock(&self, found: &Option<Clock>, expected: &Clock, span: Span) -> Outcome<()> {
        match found {
            Some(found) if found != expected => fail_with_help(
                span,
                format!("expected a stream {}, found one {}", self.describe(expected), self.describe(found)),
                "`when` samples a stream or declares its clock; `current` and `merge` go back to the faster one",
            ),
            _ => Ok(()),
        }
    }

    fn describe(&self, clock: &Clock) -> String {
        match clock.last().map(|last| self.spell(last)) {
            None => "on the base clock".to_owned(),
            Some(None) => "on a clock without a name".to_owned(),
            Some(Some(name)) => format!("on the clock `{name}`"),
        }
    }

    fn spell(&self, condition: &Expr) -> Option<String> {
        match condition {
            Expr::Var(var) => Some(self.node.var(*var).name.clone()),
            Expr::Unary(Unary::Not, operand) => Some(format!("not {}", self.spell(operand)?)),
            Expr::Binary(Binary::Eq, left, right) => {
                let &Expr::Var(var) = &**left else { return None };
                let (var, position) = (self.node.var(var), term::number(right)?.to_i64()?);
                Some(format!("{}({})", var.ty.labels.as_deref()?.get(position as usize)?, var.name))
            }
            _ => None,
        }
    }

    /// `condition` in the form that clocks have, so that equal clocks compare equal.
    pub fn as_clock_condition(&mut self, condition: Expr, span: Span) -> Expr {
        match &condition {
            Expr::Unary(Unary::Not, operand) if term::is_atom(operand) => condition,
            Expr::Binary(Binary::Eq, left, right) if term::is_atom(left) && term::number(right).is_some() => condition,
            _ => self.atom("condition", condition, &Kind::Bool, span),
        }
    }

    fn selector(&self, flow: Flow, span: Span) -> Outcome<(Scalar, Clock)> {
        match flow {
            Flow { value: Value::Scalar(scalar), clock } if matches!(scalar.kind, Kind::Bool | Kind::Enum(_)) => {
                Ok((scalar, self.or_ambient(clock)))
            }
            other => fail(span, format!("a clock is a `bool` or an enumeration, and this is `{}`", other.value)),
        }
    }

    /// A short expression stays as it is, so that its next occurrence is the same clock.
    pub fn as_selector(&mut self, expr: Expr, kind: &Kind, span: Span) -> Expr {
        if term::is_small(&expr) { expr } else { self.atom("clock", expr, kind, span) }
    }

    /// The clock of the selector, and the condition that it adds.
    pub fn sample(&mut self, Sample { selector, value }: &'a Sample) -> Outcome<(Clock, Expr)> {
        let (flow, span) = (self.single(selector)?, selector.span);
        let (mut selector, clock) = self.selector(flow, span)?;
        selector.expr = self.as_selector(selector.expr, &selector.kind, span);
        Ok((clock, has_value(&selector, position_of(value, &selector.kind)?)))
    }

    /// Evaluates `expr` where constants are on `clock`.
    pub fn on_clock(&mut self, clock: &Clock, expr: &'a syntax::Expr) -> Outcome<Flows> {
        let outer = std::mem::replace(&mut self.context.clock, clock.clone());
        let flows = self.expr(expr);
        self.context.clock = outer;
        flows
    }

    pub fn when(&mut self, operand: &'a syntax::Expr, sample: &'a Sample) -> Outcome<Flows> {
        let (faster, condition) = self.sample(sample)?;
        let mut flows = self.on_clock(&faster, operand)?;
        for flow in &mut flows {
            self.expect_clock(&flow.clock, &faster, operand.span)?;
            flow.clock = Some(slower(faster.clone(), condition.clone()));
        }
        Ok(flows)
    }

    pub fn current(&mut self, flow: Flow, span: Span) -> Outcome<Flow> {
        let mut clock = flow.clock.unwrap_or_default();
        let Some(condition) = clock.pop() else {
            return fail_with_help(span, "`current` needs a sampled stream", "sample its operand with `when`");
        };
        Ok(self.hold(&condition, flow.value, None, &clock, span).on(Some(clock)))
    }

    pub fn merge(
        &mut self,
        variable: &'a Name,
        arms: &'a [(Name, Child)],
        sampling: Sampling,
        span: Span,
    ) -> Outcome<Flows> {
        let (selector, faster) = self.named(variable).and_then(|flow| self.selector(flow, variable.span))?;
        let conditions = arm_conditions(&selector, arms.iter().map(|(value, _)| value), span)?;
        let mut choices = Vec::new();
        for ((value, arm), condition) in arms.iter().zip(conditions) {
            self.cover(|_| format!("{} of merge {}", value.text, variable.text), &condition, arm.span);
            let mut flows = self.scoped(|this| this.merge_arm(arm, &faster, &condition, sampling))?;
            let sampled = slower(faster.clone(), condition.clone());
            for flow in &mut flows {
                if sampling == Sampling::Explicit || flow.clock.as_ref() != Some(&faster) {
                    self.expect_clock(&flow.clock, &sampled, arm.span)?;
                }
                flow.clock = Some(faster.clone());
            }
            choices.push((condition, flows));
        }
        self.first_that_holds(choices, span)
    }

    fn merge_arm(
        &mut self,
        arm: &'a syntax::Expr,
        faster: &Clock,
        condition: &Expr,
        sampling: Sampling,
    ) -> Outcome<Flows> {
        let sampled = slower(faster.clone(), condition.clone());
        self.take_branch(condition.clone(), arm.span);
        if sampling == Sampling::Explicit {
            return self.on_clock(&sampled, arm);
        }
        self.context.clock = faster.clone();
        if let Some(call) = arm.plain_call() {
            return self.sampled_call(call, sampled, arm.span);
        }
        let (flows, timing) = (self.expr(arm)?, self.timing(&sampled));
        // Only where it matters, so that the readings of `f(x) when c` agree for a plain function.
        if let ExprKind::When(operand, _) = &arm.kind
            && let Some(call) = self.node.core.calls.last_mut()
            && (operand.plain_call().is_some() && call.span == operand.span)
            && self.traits[call.node.0 as usize].minds_its_clock()
        {
            call.clock = timing.clock;
        }
        Ok(flows)
    }

    /// The condition of each arm of a `case` or a `switch`, and their clock.
    pub fn cases(
        &mut self,
        selector: &'a syntax::Expr,
        arms: impl Iterator<Item = &'a Name>,
    ) -> Outcome<(Vec<Expr>, Option<Clock>)> {
        let (Scalar { expr, kind }, clock) = self.scalar(selector)?;
        let atom = Scalar { expr: self.atom("selector", expr, &kind, selector.span), kind };
        Ok((arm_conditions(&atom, arms, selector.span)?, clock))
    }

    pub fn case(&mut self, selector: &'a syntax::Expr, arms: &'a [(Name, Child)], span: Span) -> Outcome<Flows> {
        let (conditions, clock) = self.cases(selector, arms.iter().map(|(value, _)| value))?;
        let mut choices = Vec::new();
        for ((value, arm), condition) in arms.iter().zip(conditions) {
            self.cover(|this| format!("{} of case {}", value.text, this.excerpt(selector.span)), &condition, arm.span);
            let mut flows = self.branch(&condition, syntax::Choice::Strict, arm)?;
            for flow in &mut flows {
                flow.clock = self.common_clock(flow.clock.take(), clock.clone(), span)?;
            }
            choices.push((condition, flows));
        }
        self.first_that_holds(choices, span)
    }

    /// The last choice needs no test.
    fn first_that_holds(&mut self, mut choices: Vec<(Expr, Flows)>, span: Span) -> Outcome<Flows> {
        let (_, last) = choices.pop().expect("the parser asks for an arm");
        let choose = |otherwise, (condition, then)| self.select((condition, None), then, otherwise, span);
        choices.into_iter().rev().try_fold(last, choose)
    }

    /// Goes on inside a block that runs only under `condition`, of the steps at which this place does.
    pub fn activate(&mut self, condition: Expr, span: Span) {
        let active = term::and(self.context.active.clone(), condition);
        self.context.active = self.as_clock_condition(active, span);
    }

    /// Goes on inside a block that starts afresh whenever `condition`, on `clock`, is true here.
    pub fn restart(&mut self, condition: Expr, clock: &Clock, span: Span) {
        if condition != FALSE {
            let restart = term::or(self.context.restart.clone(), term::and(self.running(clock), condition));
            self.context.restart = self.atom("restart_now", restart, &Kind::Bool, span);
        }
    }
}
