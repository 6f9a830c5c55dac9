//! When a call runs and starts afresh: `restart`, `activate` and `condact`.

use super::clock::slower;
use super::conform::same_count;
use super::state::{Elaborator, Outcome};
use super::term;
use super::value::{Clock, Flow, Flows};
use crate::core::Expr;
use crate::source::Span;
use crate::syntax::{Activation, Call};

/// When a call runs, apart from what its arguments' clocks say.
enum Drive {
    Plain,
    Sampled(Clock),
    Raw(Expr),
}

impl<'a> Elaborator<'a> {
    /// With `targets`, the results go straight into those variables where they fit.
    pub fn call(&mut self, call: &'a Call, targets: Option<&[Flow]>, span: Span) -> Outcome<Flows> {
        let Some(activation) = &call.activation else {
            let apply = |this: &mut Self, arguments| this.driven_call(call, arguments, Drive::Plain, targets, span);
            return self.with_arguments(&call.arguments, term::TRUE, apply, span);
        };
        let (Activation::Sampled(test) | Activation::Held(test, _) | Activation::Raw(test)) = activation;
        let (condition, clock) = self.condition(test)?;
        if let Activation::Raw(_) = activation {
            let arguments = self.exprs(&call.arguments)?;
            return self.driven_call(call, arguments, Drive::Raw(condition), targets, span);
        }
        let (condition, clock) = (self.as_clock_condition(condition, test.span), self.or_ambient(clock));
        self.scoped(|this| {
            this.context.clock = clock.clone();
            this.context.taken = term::TRUE;
            let sampled = slower(clock.clone(), condition.clone());
            let results = this.sampled_call(call, sampled.clone(), span)?;
            let Activation::Held(_, defaults) = activation else { return Ok(results) };
            let mut defaults = this.exprs(defaults)?.into_iter();
            if defaults.len() > 0 {
                same_count(results.len(), defaults.len(), span)?;
            }
            let hold = |result: Flow| {
                this.expect_clock(&result.clock, &sampled, span)?;
                let default = defaults.next().map(|default| {
                    this.expect_clock(&default.clock, &clock, span)?;
                    this.conform(default.value, &result.value, span)
                });
                Ok(this.hold(&condition, result.value, default.transpose()?, &clock, span).on(Some(clock.clone())))
            };
            results.into_iter().map(hold).collect()
        })
    }

    /// A call on the clock `sampled`, whose arguments may be on the next faster one.
    pub fn sampled_call(&mut self, call: &'a Call, sampled: Clock, span: Span) -> Outcome<Flows> {
        let (condition, faster) = sampled.split_last().expect("it is sampled");
        let apply = |this: &mut Self, mut arguments: Flows| {
            for clock in arguments.iter_mut().map(|argument| &mut argument.clock) {
                if clock.as_ref().is_some_and(|clock| !clock.starts_with(&sampled)) {
                    this.expect_clock(clock, &faster.to_vec(), span)?;
                    *clock = Some(sampled.clone());
                }
            }
            this.driven_call(call, arguments, Drive::Sampled(sampled.clone()), None, span)
        };
        self.with_arguments(&call.arguments, condition.clone(), apply, span)
    }

    fn driven_call(
        &mut self,
        call: &'a Call,
        arguments: Flows,
        drive: Drive,
        targets: Option<&[Flow]>,
        span: Span,
    ) -> Outcome<Flows> {
        let callee = self.callee(&call.callee)?;
        let restart = call.restart.as_ref().map(|restart| self.condition(restart)).transpose()?;
        self.scoped(|this| {
            match (restart, &drive) {
                (Some((restart, _)), _) if this.source.verbatim => this.context.restart = restart,
                // Kind 2's `activate` and `condact` sample the restart along with the arguments.
                (Some((restart, _)), Drive::Sampled(clock)) => {
                    this.note(
                        "as in Kind 2, a `restart` inside `activate` or `condact` is lost while the call is inactive",
                    );
                    this.restart(restart, clock, span);
                }
                (Some((restart, clock)), _) => this.restart(restart, &this.or_ambient(clock), span),
                (None, _) => {}
            }
            match drive {
                Drive::Plain => {}
                Drive::Sampled(clock) => this.context.clock = clock,
                Drive::Raw(active) => this.context.active = active,
            }
            this.apply(&callee, arguments, targets, span)
        })
    }
}
