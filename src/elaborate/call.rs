//! Calls, with `restart`, `activate` and `condact`.

use rustc_hash::FxHashMap;

use super::clock::slower;
use super::expression::same_count;
use super::iterator::Iteration;
use super::node::{Interface, Static};
use super::scope::{GLOBAL, GlobalCallee, unknown};
use super::state::{Elaborator, Outcome, counted, fail};
use super::term;
use super::value::{Clock, Flow, Flows, Kind};
use crate::core::{Expr, VarId};
use crate::source::{Diagnostic, Span};
use crate::syntax::{self, Activation, Call, ExprKind, Name, Operator, StaticKind, Unary};

/// Whatever can be applied to arguments.
#[derive(Clone, Debug, PartialEq)]
pub enum Callee<'a> {
    /// A position among the declared nodes, and its static arguments.
    Node(usize, Vec<Static<'a>>),
    Operator(Operator),
    Iterator(Iteration, Box<Callee<'a>>, usize),
    /// Whether from `least` to `most` of its Booleans are true: `#`, `nor` and `boolred`.
    Count {
        least: Expr,
        most: Expr,
    },
    /// Kind 2's `fby(e, steps, first)`.
    Fby,
    Oracle(crate::core::FunctionId),
}

/// When a call runs, apart from what its arguments' clocks say.
enum Drive {
    Plain,
    Sampled(Clock),
    Raw(Expr),
}

/// `clock`, a clock of a callee, in terms of what stands for the callee's variables in the caller.
fn translate(clock: &Option<Clock>, base: &Clock, actual: &FxHashMap<VarId, Expr>) -> Option<Clock> {
    fn substitute(condition: &Expr, actual: &FxHashMap<VarId, Expr>) -> Option<Expr> {
        Some(match condition {
            Expr::Var(var) => actual.get(var)?.clone(),
            Expr::Unary(operator, operand) => term::unary(*operator, substitute(operand, actual)?),
            Expr::Binary(operator, left, right) => {
                term::binary(*operator, substitute(left, actual)?, (**right).clone())
            }
            constant => constant.clone(),
        })
    }
    base.iter().cloned().map(Some).chain(clock.iter().flatten().map(|it| substitute(it, actual))).collect()
}

fn is_sampled(flow: &Flow) -> bool {
    flow.clock.as_ref().is_some_and(|clock| !clock.is_empty())
}

impl<'a> Elaborator<'a> {
    pub fn callee(&mut self, written: &'a syntax::Callee) -> Outcome<Callee<'a>> {
        self.callee_named(&written.name.text, &written.statics, written.name.span)
    }

    fn callee_named(&mut self, name: &str, statics: &'a [syntax::Static], span: Span) -> Outcome<Callee<'a>> {
        if let Some(callee) = self.enclosing_scopes().find_map(|scope| scope.callees.get(name)) {
            return Ok(callee.clone());
        }
        let count = |most| Callee::Count { least: term::int(0), most: term::int(most) };
        match (self.globals.callees.get(name).copied(), name) {
            (Some(GlobalCallee::Node(node)), _) => {
                Ok(Callee::Node(node, self.statics(name, &self.globals.nodes[node].statics, statics, span)?))
            }
            (Some(GlobalCallee::Alias(alias)), _) => {
                let statics = self.statics(name, &alias.statics, statics, span)?;
                self.globally(span, |this| {
                    this.open_scope(GLOBAL);
                    this.bind_statics(&alias.statics, &statics);
                    this.callee(&alias.callee)
                })
            }
            (Some(GlobalCallee::Oracle(oracle)), _) => self.declared_oracle(oracle).map(Callee::Oracle),
            (None, "floor") => Ok(Callee::Operator(Operator::Unary(Unary::Floor))),
            (None, "current") => Ok(Callee::Operator(Operator::Unary(Unary::Current))),
            (None, "pre") => Ok(Callee::Operator(Operator::Unary(Unary::Pre))),
            (None, "#") => Ok(count(1)),
            (None, "nor") => Ok(count(0)),
            (None, "fby") => Ok(Callee::Fby),
            (None, "map" | "red" | "fill" | "fillred" | "boolred") => self.iterator(name, statics, span),
            (None, _) => Err(unknown("node or function", name, span, self.globals.callees.keys().copied()).into()),
        }
    }

    /// The static arguments of the node `name`. None at all leaves its type parameters to be inferred.
    pub fn statics(
        &mut self,
        name: &str,
        parameters: &[(StaticKind, Name)],
        given: &'a [syntax::Static],
        span: Span,
    ) -> Outcome<Vec<Static<'a>>> {
        let inferred = given.is_empty() && parameters.iter().all(|(kind, _)| *kind == StaticKind::Type);
        if given.len() != parameters.len() && !inferred {
            return fail(span, format!("`{name}` takes {}", counted(parameters.len(), "static argument")));
        }
        parameters.iter().zip(given).map(|((kind, _), given)| self.static_argument(*kind, given, span)).collect()
    }

    pub fn static_argument(&mut self, kind: StaticKind, given: &'a syntax::Static, span: Span) -> Outcome<Static<'a>> {
        let bare_name = match given {
            syntax::Static::Expr(expr) => {
                if let ExprKind::Name(name) = &expr.kind {
                    Some((name, expr.span))
                } else {
                    None
                }
            }
            _ => None,
        };
        let argument = match (kind, given, bare_name) {
            (StaticKind::Constant, syntax::Static::Expr(expr), _) => {
                Static::Constant(self.probe(|this| this.single(expr))?.value)
            }
            (StaticKind::Type, syntax::Static::Type(ty), _) => Static::Type(self.ty(ty)?),
            (StaticKind::Type, _, Some((name, span))) => Static::Type(self.type_called(name, span, Vec::new())?),
            (StaticKind::Node, syntax::Static::Node(callee), _) => Static::Node(self.callee(callee)?),
            (StaticKind::Node, syntax::Static::Operator(operator), _) => Static::Node(Callee::Operator(*operator)),
            (StaticKind::Node, _, Some((name, span))) => Static::Node(self.callee_named(name, &[], span)?),
            _ => return fail(span, format!("expected a {} as static argument", format!("{kind:?}").to_lowercase())),
        };
        match &argument {
            Static::Constant(value) if !value.is_literal() => {
                self.node.needs_sizes = true;
                fail(span, "a static argument must be a known constant")
            }
            Static::Type(ty) if ty.is_local() => {
                Err(Diagnostic::unsupported(span, "type arguments with a local refinement").into())
            }
            _ => Ok(argument),
        }
    }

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

    pub fn apply(
        &mut self,
        callee: &Callee<'a>,
        mut arguments: Flows,
        targets: Option<&[Flow]>,
        span: Span,
    ) -> Outcome<Flows> {
        self.spend(1, span)?;
        let mut next = |count: usize| same_count(count, arguments.len(), span).map(|()| std::mem::take(&mut arguments));
        match callee {
            Callee::Node(node, statics) => {
                let interface = self.instance_for(*node, statics, &arguments, span)?;
                match self.pointwise_length(&interface, &arguments) {
                    Some(length) => self.iterate(Iteration::Map, callee, length, arguments, span),
                    None => self.call_node(&interface, arguments, targets, span),
                }
            }
            Callee::Operator(Operator::Unary(operator)) => {
                arguments.into_iter().map(|it| self.unary(*operator, it, span)).collect()
            }
            Callee::Operator(Operator::Binary(operator)) => {
                let mut left = next(2)?;
                let right = left.drain(1..).collect();
                self.binary(*operator, left, right, span)
            }
            Callee::Operator(Operator::If) => {
                let mut operands = next(3)?;
                if let Some(length) = operands[0].value.elements().map(<[_]>::len) {
                    return self.iterate(Iteration::Map, callee, length, operands, span);
                }
                let (otherwise, then, test) = (operands.remove(2), operands.remove(1), operands.remove(0));
                let condition = super::expression::as_condition(test.value, span)?;
                self.select((condition, test.clock), [then].into(), [otherwise].into(), span)
            }
            Callee::Iterator(iteration, step, length) => self.iterate(*iteration, step, *length, arguments, span),
            Callee::Count { least, most } => Ok([self.count(least, most, arguments, span)?].into()),
            Callee::Fby => {
                let mut operands = next(3)?;
                let (first, steps, mut flow) = (operands.remove(2), operands.remove(1), operands.remove(0));
                let steps = self.conform(steps.value, &self.int.clone().of(term::TRUE), span)?;
                let first = self.atoms("first", first.value, span).on(first.clock);
                let steps = &steps.scalars()[0].expr;
                if term::number(steps).is_some_and(|steps| !steps.is_positive()) {
                    return fail(span, "`fby` delays by at least 1 step");
                }
                for _ in 0..self.as_size(steps, span)? {
                    flow = self.follow(first.clone(), flow, true, span)?;
                }
                Ok([flow].into())
            }
            Callee::Oracle(function) => Ok([self.apply_oracle(*function, arguments, span)?].into()),
        }
    }

    /// Lustre V4 applies a node to arrays of its inputs, element by element.
    fn pointwise_length(&self, interface: &Interface, arguments: &Flows) -> Option<usize> {
        let (first, input) = (&arguments.first()?.value, &interface.inputs[0].value);
        let mut nested = std::iter::successors(first.elements(), |elements| elements[0].elements());
        let length = first.elements()?.len();
        let all_arrays = arguments.iter().all(|it| it.value.elements().is_some_and(|it| it.len() == length));
        (all_arrays && nested.any(|elements| self.adapt(&elements[0], input).is_some())).then_some(length)
    }

    fn call_node(
        &mut self,
        interface: &Interface,
        mut arguments: Flows,
        targets: Option<&[Flow]>,
        span: Span,
    ) -> Outcome<Flows> {
        let on_base = arguments.iter().zip(&interface.inputs).filter(|(_, input)| !is_sampled(input));
        let base = self.or_ambient(on_base.filter_map(|(argument, _)| argument.clock.clone()).next());
        let has_clocks = interface.inputs.iter().chain(&interface.outputs).any(is_sampled);
        let mut actual = FxHashMap::default();
        let mut pair = |formal: &Flow, given: &Flow| {
            let given = given.value.scalars().into_iter().map(|scalar| scalar.expr.clone());
            actual.extend(formal.value.variables().into_iter().flatten().zip(given));
        };
        for (argument, input) in arguments.iter_mut().zip(&interface.inputs) {
            let given = std::mem::replace(&mut argument.value, Kind::Bool.of(term::TRUE));
            argument.value = self.conform(given, &input.value, span)?;
            self.pass_on(&argument.value, span);
            if has_clocks {
                argument.value = argument.value.clone().map(&mut |expr, kind| self.as_selector(expr, kind, span));
                pair(input, argument);
            }
        }
        let targets = targets.filter(|targets| interface.fits(targets));
        let mut results = self.results(interface, targets, span)?;
        if has_clocks {
            // In a branch too, a result that is a clock goes by its target's name.
            interface.outputs.iter().zip(targets.unwrap_or(&results)).for_each(|(output, result)| pair(output, result));
        }
        let clock_of = |formal: &Flow| {
            let unsupported =
                || Diagnostic::unsupported(span, "calls to a node with an unspecified constant as a clock");
            translate(&formal.clock, &base, &actual)
                .ok_or_else(|| unsupported().help("make the clock an input of that node"))
        };
        for (argument, input) in arguments.iter().zip(&interface.inputs) {
            self.expect_clock(&argument.clock, &clock_of(input)?, span)?;
        }
        for (result, output) in results.iter_mut().zip(&interface.outputs) {
            result.clock = Some(clock_of(output)?);
        }
        let mut exprs = Vec::new();
        arguments.into_iter().for_each(|argument| argument.value.into_exprs(&mut |expr| exprs.push(expr)));
        let variables = results.iter().flat_map(|result| result.value.variables()).flatten().collect();
        self.add_call(interface.node, exprs, variables, self.timing(&base), span);
        Ok(results)
    }

    /// The variables that receive a call's results.
    fn results(&mut self, interface: &Interface, targets: Option<&[Flow]>, span: Span) -> Outcome<Flows> {
        let outputs = &interface.outputs;
        self.spend(outputs.iter().map(|output| output.value.scalar_count()).sum(), span)?;
        if let Some(targets) = targets.filter(|_| self.node.branches.is_empty()) {
            for var in targets.iter().flat_map(|target| target.value.variables()).flatten() {
                self.mark_defined(var, span)?;
            }
            return Ok(targets.iter().cloned().collect());
        }
        let fresh = |output: &Flow| {
            let value = output.value.clone().map(&mut |formal, kind| {
                let callee = &self.program.nodes[interface.node.0 as usize];
                let Expr::Var(formal) = formal else { unreachable!("outputs are variables") };
                let hint = format!("{}_{}", callee.name, callee.vars[formal.0 as usize].name);
                Expr::Var(self.fresh(&hint, kind, span))
            });
            value.on(None)
        };
        Ok(outputs.iter().map(fresh).collect())
    }
}
