//! `pre`, `->` and `fby`.
//!
//! Core has clocks and resets only on calls. So the delays that run on a slower clock, or under a reset,
//! move into a generated node: one for all those that run and restart together.

use rustc_hash::FxHashMap;

use super::builder::{Role, Status};
use super::state::{Elaborator, Outcome};
use super::term::{self, FALSE, TRUE};
use super::value::{Clock, Flow, Kind, Value};
use crate::core::{self, Expr, MemoryId, NodeId, VarId};
use crate::source::Span;
use crate::syntax::Dialect;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Timing {
    pub clock: Option<Expr>,
    pub restart: Option<Expr>,
    pub in_contract: bool,
}

/// `result = first -> pre later`, where the arrow or the `pre` may be left out.
pub struct Delay {
    pub timing: Timing,
    result: VarId,
    pub first: Option<Expr>,
    pub later: Expr,
    /// The type of the `pre`, if there is one.
    memory: Option<core::Type>,
    span: Span,
}

impl Delay {
    pub fn read_at_once(&mut self) -> impl Iterator<Item = &mut Expr> {
        let later = self.memory.is_none().then_some(&mut self.later);
        self.first.iter_mut().chain(later).chain(&mut self.timing.clock).chain(&mut self.timing.restart)
    }
}

fn remember(node: &mut core::Node, ty: core::Type, next: Expr, span: Span, contract: bool) -> MemoryId {
    node.memories.push(core::Memory { ty, next, span, contract });
    MemoryId(node.memories.len() as u32 - 1)
}

fn starting_with(first: Option<Expr>, later: Expr) -> Expr {
    match first {
        Some(first) => term::arrow(first, later),
        None => later,
    }
}

impl Elaborator<'_> {
    /// When something on `clock` runs and restarts, here.
    pub fn timing(&self, clock: &Clock) -> Timing {
        Timing {
            clock: Some(self.running(clock)).filter(|running| *running != TRUE),
            restart: Some(self.context.restart.clone()).filter(|restart| *restart != FALSE),
            in_contract: self.context.in_contract,
        }
    }

    /// `first -> pre later` on `clock`, with the arrow if there is a `first`, and the `pre` if `delayed`.
    pub fn delay(
        &mut self,
        first: Option<Expr>,
        later: Expr,
        delayed: bool,
        kind: &Kind,
        clock: &Clock,
        span: Span,
    ) -> Expr {
        if let Kind::Open(_) = kind {
            return self.scoped(|this| {
                this.context.clock = clock.clone();
                this.delay_open(first, later, delayed, span)
            });
        }
        let memory = delayed.then(|| self.first_value_type(&later, kind));
        let timing = self.timing(clock);
        if timing.clock.is_some() || timing.restart.is_some() {
            let result = self.fresh("delayed", kind, span);
            self.node.delays.push(Delay { timing, result, first, later, memory, span });
            return Expr::Var(result);
        }
        let Some(ty) = memory else { return starting_with(first, later) };
        starting_with(first, Expr::Pre(self.memory(ty, later, span)))
    }

    /// JKind has one first value for each expression under a `pre`, however often it occurs.
    fn memory(&mut self, ty: core::Type, next: Expr, span: Span) -> MemoryId {
        let contract = self.context.in_contract;
        let key = self.speaks(Dialect::JKind).then(|| (next.clone(), contract));
        if let Some(&shared) = key.as_ref().and_then(|key| self.node.shared_memories.get(key))
            && self.node.core.memories[shared.0 as usize].ty == ty
        {
            return shared;
        }
        let memory = remember(&mut self.node.core, ty, next, span, contract);
        self.node.shared_memories.extend(key.filter(|_| self.node.tentative == 0).map(|key| (key, memory)));
        memory
    }

    /// A subrange bounds the first value of `pre x` only where it is assumed.
    /// JKind lets it do so always, and Kind 2 never.
    fn first_value_type(&mut self, operand: &Expr, kind: &Kind) -> core::Type {
        let &Expr::Var(var) = operand else { return kind.core_type() };
        let assumed = self.node.role == Role::Main && self.node.slot(var).status == Status::Input;
        if (assumed && !self.speaks(Dialect::Kind2) || self.speaks(Dialect::JKind))
            && !self.source.verbatim
            && *kind == self.int
        {
            return self.node.var(var).ty.clone();
        }
        kind.core_type()
    }

    pub fn pre(&mut self, flow: Flow, span: Span) -> Flow {
        let clock = self.or_ambient(flow.clock);
        flow.value.map(&mut |expr, kind| self.delay(None, expr, true, kind, &clock, span)).on(Some(clock))
    }

    /// `first -> later`, or `first fby later` if `delayed`.
    pub fn follow(&mut self, first: Flow, later: Flow, delayed: bool, span: Span) -> Outcome<Flow> {
        let clock = self.common_clock(first.clock, later.clock, span)?;
        let clock = self.or_ambient(clock);
        let (first, later) = self.unify(first.value, later.value, span)?;
        let value =
            first.zip(later, &mut |first, later, kind| self.delay(Some(first), later, delayed, kind, &clock, span));
        Ok(value.on(Some(clock)))
    }

    /// `value` at the steps of `clock` where `updated` holds. At the others it keeps its previous value,
    /// and starts from `default`.
    pub fn hold(&mut self, updated: &Expr, value: Value, default: Option<Value>, clock: &Clock, span: Span) -> Value {
        let mut held = |default, expr, kind: &Kind| {
            let var = self.fresh("held", kind, span);
            let previous = self.delay(default, Expr::Var(var), true, kind, clock, span);
            self.equate(var, term::ite(updated.clone(), expr, previous), span);
            Expr::Var(var)
        };
        match default {
            Some(default) => value.zip(default, &mut |expr, default, kind| held(Some(default), expr, kind)),
            None => value.map(&mut |expr, kind| held(None, expr, kind)),
        }
    }

    /// Makes the generated nodes for the finished node's delays, and calls them.
    pub fn call_delay_nodes(&mut self) {
        let mut positions = FxHashMap::default();
        let mut groups: Vec<Vec<Delay>> = Vec::new();
        for delay in std::mem::take(&mut self.node.delays) {
            let position = *positions.entry(delay.timing.clone()).or_insert(groups.len());
            groups.resize_with(groups.len().max(position + 1), Vec::new);
            groups[position].push(delay);
        }
        groups.into_iter().for_each(|group| self.call_delay_node(group));
    }

    fn call_delay_node(&mut self, delays: Vec<Delay>) {
        let (timing, span) = (delays[0].timing.clone(), delays[0].span);
        let mut callee = core::Node { name: format!("{}_delays", self.node.core.name), span, ..Default::default() };
        let declare = |callee: &mut core::Node, name: &str, position: usize, delay: &Delay| {
            let (name, ty) = (format!("{name}_{}", position + 1), self.node.var(delay.result).ty.clone());
            callee.vars.push(core::Var { name, ty, span: delay.span, generated: true });
            VarId(callee.vars.len() as u32 - 1)
        };
        let mut operands = Vec::new();
        for (position, delay) in delays.iter().enumerate() {
            let first = delay.first.as_ref().map(|_| declare(&mut callee, "first", position, delay));
            let later = declare(&mut callee, "later", position, delay);
            callee.inputs.extend(first.into_iter().chain([later]));
            operands.push((first.map(Expr::Var), Expr::Var(later)));
        }
        let (mut arguments, mut results) = (Vec::new(), Vec::new());
        for (position, (delay, (first, mut later))) in delays.into_iter().zip(operands).enumerate() {
            let var = declare(&mut callee, "result", position, &delay);
            if let Some(ty) = delay.memory {
                later = Expr::Pre(remember(&mut callee, ty, later, delay.span, false));
            }
            callee.outputs.push(var);
            callee.equations.push(core::Equation {
                var,
                expr: starting_with(first, later),
                span: delay.span,
                contract: false,
            });
            arguments.extend(delay.first.into_iter().chain([delay.later]));
            results.push(delay.result);
        }
        let node = self.add_node(callee);
        self.add_call(node, arguments, results, timing, span);
    }

    /// Linking gives the call its name.
    pub fn add_call(&mut self, node: NodeId, arguments: Vec<Expr>, results: Vec<VarId>, timing: Timing, span: Span) {
        let Timing { clock, restart, in_contract: contract } = timing;
        let call = core::Call { name: String::new(), node, arguments, results, clock, restart, span, contract };
        self.node.core.calls.push(call);
    }
}
