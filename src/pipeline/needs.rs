//! Which parts of the source a proof rests on.
//!
//! The refutations name streams of NLustre. Copies, constants and calls have no stream of their own,
//! so they count as needed wherever something needed reads them.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Model;
use super::search::Decided;
use crate::certificate::induction::Used;
use crate::core::{Check, Definition, Expr, InstanceId, Instances, Slot};
use crate::nlustre::{Node, Origin, Var};
use crate::report::findings::{self, Verdict};
use crate::source::Span;

/// Notes in `found` what each proof needs, given what its refutations have `used`.
pub fn record(model: &Model, decided: &Decided, used: &[Used], found: &mut findings::Node) {
    let mut proofs = found.proofs.iter_mut().zip(used);
    for (part, (root, node, inductions)) in decided.proofs().enumerate() {
        let callee = (root != decided.instances.node_id(InstanceId::MAIN))
            .then(|| Instances::new(decided.instances.program(), root).expect("it is part of a causal program"));
        let needs = Needs::new(callee.as_ref().unwrap_or(decided.instances), node);
        // A proof may draw on those before it.
        let mut so_far = FxHashSet::default();
        for (induction, (proof, used)) in inductions.iter().zip(&mut proofs) {
            for place in needs.of(&induction.properties, used).into_iter().map(|span| model.place(span)) {
                proof.needs.entry(place.file).or_default().insert(place.line);
            }
            so_far.extend(&used.streams);
            // In a part, contracts stand in for equations.
            for &index in induction.properties.iter().filter(|_| part == 0) {
                if found.properties[index].verdict == Verdict::Valid {
                    found.properties[index].ignores = needs.ignored_by(index, &so_far);
                }
            }
        }
    }
}

struct Needs<'a> {
    instances: &'a Instances<'a>,
    node: &'a Node,
    /// The assumptions first, as in `node`.
    checks: Vec<Check>,
    /// For each part of the source that the proofs can see, its stream if it has one.
    links: FxHashMap<Origin, Option<Var>>,
}

impl<'a> Needs<'a> {
    fn new(instances: &'a Instances<'a>, node: &'a Node) -> Self {
        let links = node.links.iter().map(|link| (link.origin, link.stream)).collect();
        Self { instances, node, checks: Check::all(instances), links }
    }

    fn property(&self, index: usize) -> Check {
        Check::Property(self.node.properties[index].instance, self.node.properties[index].index)
    }

    fn is_idle(&self, origin: Origin, used: &FxHashSet<Var>) -> bool {
        matches!(origin, Origin::Variable(_) | Origin::Held(_))
            && self.links.get(&origin).is_none_or(|stream| stream.is_some_and(|var| !used.contains(&var)))
    }

    /// The user's variables that a property speaks of, and that could be defined in any way.
    fn ignored_by(&self, property: usize, used: &FxHashSet<Var>) -> Vec<String> {
        let instances = self.instances;
        let (instance, mut expr) = self.property(property).expr(instances);
        // An observer's property is just a name.
        if let Expr::Var(var) = expr
            && let Definition::Equation(equation) = instances.definition(instances.slot(instance, *var))
        {
            expr = &equation.expr;
        }
        let mut slots = BTreeSet::new();
        expr.walk(&mut |part| {
            if let Expr::Var(var) = part {
                slots.insert(instances.slot(instance, *var));
            }
        });
        let is_ignored = |mut slot: Slot| loop {
            match instances.definition(slot) {
                Definition::Result(output) => slot = output,
                Definition::Equation(_) => break self.is_idle(Origin::Variable(slot), used),
                Definition::Free | Definition::Argument { .. } => break false,
            }
        };
        let ignored = slots.into_iter().filter(|&slot| !instances.var(slot).generated && is_ignored(slot));
        ignored.map(|slot| instances.var(slot).name.clone()).collect()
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
    fn of(&self, properties: &[usize], used: &Used) -> Vec<Span> {
        let instances = self.instances;
        let mut spans = Vec::new();
        let mut pending: Vec<Origin> = used.streams.iter().map(|&var| self.node.stream(var).origin).collect();
        // The guarantees that a part assumes follow the assumptions of the source, and have proofs of their own.
        let assumptions = used.assumptions.iter().filter_map(|&index| self.checks.get(index).copied());
        let assumptions = assumptions.filter(|check| matches!(check, Check::Assumption(..)));
        for check in properties.iter().map(|&index| self.property(index)).chain(assumptions) {
            let (instance, expr) = check.expr(instances);
            self.reads(instance, expr, &mut pending);
            if let Check::Assumption(instance, index) = check {
                spans.push(instances.node(instance).assumptions[index].span);
            }
        }

        let is_used: FxHashSet<Var> = used.streams.iter().copied().collect();
        let mut seen = FxHashSet::default();
        while let Some(origin) = pending.pop() {
            if self.is_idle(origin, &is_used) || !seen.insert(origin) {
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
