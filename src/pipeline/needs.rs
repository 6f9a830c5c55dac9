//! Which parts of the source a proof rests on.
//!
//! The refutations name streams of NLustre. Copies, constants and calls have no stream of their own,
//! so they count as needed wherever something needed reads them.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::certificate::induction::Used;
use crate::core::{Check, Definition, Expr, InstanceId, Instances};
use crate::nlustre::{Node, Origin, Var};
use crate::source::Span;

pub struct Needs<'a> {
    instances: &'a Instances<'a>,
    node: &'a Node,
    /// The assumptions first, as in `node`.
    checks: Vec<Check>,
    streams: FxHashMap<Origin, Var>,
}

impl<'a> Needs<'a> {
    pub fn new(instances: &'a Instances<'a>, node: &'a Node) -> Self {
        let streams = node.vars().map(|var| (node.stream(var).origin, var)).collect();
        Self { instances, node, checks: Check::all(instances), streams }
    }

    fn reads(&self, instance: InstanceId, expr: &Expr, pending: &mut Vec<Origin>) {
        pending.push(Origin::Active(instance));
        expr.walk(&mut |part| match part {
            Expr::Var(var) => pending.push(Origin::Variable(self.instances.slot(instance, *var))),
            Expr::Pre(memory) => pending.push(Origin::Held(self.instances.cell(instance, *memory))),
            _ => {}
        });
    }

    /// The equations, calls and assumptions behind a proof of `properties`.
    pub fn of(&self, properties: &[usize], used: &Used) -> Vec<Span> {
        let instances = self.instances;
        let mut spans = Vec::new();
        let mut pending: Vec<Origin> = used.streams.iter().map(|&var| self.node.stream(var).origin).collect();
        let goals = properties.iter().map(|index| self.node.assumptions.len() + index);
        for check in goals.chain(used.assumptions.iter().copied()).map(|index| self.checks[index]) {
            let (instance, expr) = check.expr(instances);
            self.reads(instance, expr, &mut pending);
            if let Check::Assumption(instance, index) = check {
                spans.push(instances.node(instance).assumptions[index].span);
            }
        }

        let is_used: FxHashSet<&Var> = used.streams.iter().collect();
        let mut seen = FxHashSet::default();
        while let Some(origin) = pending.pop() {
            let is_idle = matches!(origin, Origin::Variable(_) | Origin::Held(_))
                && self.streams.get(&origin).is_some_and(|var| !is_used.contains(var));
            if is_idle || !seen.insert(origin) {
                continue;
            }
            match origin {
                Origin::Variable(slot) => match instances.definition(slot) {
                    Definition::Free => {}
                    Definition::Equation(equation) => {
                        spans.push(equation.span);
                        self.reads(instances.slot_owner(slot).0, &equation.expr, &mut pending);
                    }
                    Definition::Argument { caller, expr } => self.reads(caller, expr, &mut pending),
                    Definition::Result(output) => {
                        pending.extend([Origin::Variable(output), Origin::Active(instances.slot_owner(output).0)]);
                    }
                },
                Origin::Held(cell) => {
                    spans.push(instances.memory(cell).span);
                    self.reads(instances.cell_owner(cell).0, &instances.memory(cell).next, &mut pending);
                }
                Origin::Active(instance) => {
                    let Some((caller, call)) = instances.call(instance) else { continue };
                    spans.push(call.span);
                    pending.push(Origin::Active(caller));
                    call.clock.iter().chain(&call.restart).for_each(|expr| self.reads(caller, expr, &mut pending));
                }
                _ => {}
            }
        }
        spans
    }
}
