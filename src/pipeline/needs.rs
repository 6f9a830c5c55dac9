//! Which parts of the source a proof rests on.
//!
//! Proofs name streams of NLustre. Copies, constants and calls have no stream of their own,
//! so they count as needed wherever something needed reads them.

use std::collections::BTreeSet;
use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};

use super::search::Decided;
use super::{Job, Model, Options};
use crate::certificate::induction::Used;
use crate::core::{Check, Definition, Expr, InstanceId, Instances, Slot};
use crate::engine::{self, Needed};
use crate::evidence::Method;
use crate::nlustre::{Node, Origin, Var};
use crate::report::Failure;
use crate::report::findings::{self, Findings, Lines, Verdict};

/// Notes in `found` what the refutations of each proof have `used`. That can be more than they need.
pub fn record(model: &Model, decided: &Decided, used: &[Used], found: &mut findings::Node) {
    let mut proofs = found.proofs.iter_mut().zip(used);
    for (root, node, inductions) in decided.proofs() {
        let callee = (root != decided.instances.node_id(InstanceId::MAIN))
            .then(|| Instances::new(decided.instances.program(), root).expect("it is part of a causal program"));
        let needs = Needs::new(model, callee.as_ref().unwrap_or(decided.instances), node);
        for (induction, (proof, used)) in inductions.iter().zip(&mut proofs) {
            let origins = used.streams.iter().map(|&var| node.stream(var).origin).collect();
            let streams = used.streams.iter().copied().collect();
            proof.needs = needs.of(&induction.properties, &used.assumptions, &streams, origins).0;
        }
    }
}

/// Works out what each proved property needs on its own, where a few seconds suffice for that.
pub fn narrow(model: &Model, method: &Method, findings: &mut Findings) -> Result<(), Failure> {
    let options = Options { method: Method { hints: Vec::new(), ..method.clone() }, ..Options::default() };
    let mains = model.mains()?;
    let problems = Job::new(Path::new(""), &options).problems(&mains, findings)?;
    for ((instances, problem), found) in mains.iter().zip(problems).zip(&mut findings.nodes) {
        let is_proved =
            |property: &findings::Property| property.proof.is_some() && property.verdict != Verdict::Vacuous;
        let proved = Vec::from_iter((0..found.properties.len()).filter(|&index| is_proved(&found.properties[index])));
        let k = found.proofs.iter().map(|proof| proof.k).max();
        let Some(k) = k.filter(|_| !proved.is_empty()) else { continue };

        let (node, needs) = (&problem.node, Needs::new(model, instances, &problem.node));
        let memories = Vec::from_iter(node.vars().filter(|&var| matches!(node.stream(var).origin, Origin::Held(_))));
        for (&index, needed) in proved.iter().zip(engine::needed(node, k, &proved, &problem.hints)) {
            let Some(Needed { streams, assumptions }) = needed else { continue };
            let (streams, property) = (memories.iter().copied().chain(streams).collect(), &mut found.properties[index]);
            let (lines, readers) = needs.of(&[index], &assumptions, &streams, Vec::new());
            (property.needs, property.ignores) = (Some(lines), needs.ignored_by(index, &streams, &readers));
        }
    }
    Ok(())
}

/// How often each part of the source is read by what is needed.
type Readers = FxHashMap<Origin, usize>;

struct Needs<'a> {
    model: &'a Model,
    instances: &'a Instances<'a>,
    node: &'a Node,
    /// The assumptions first, as in `node`.
    checks: Vec<Check>,
    /// For each part of the source that the proofs can see, its stream if it has one to itself.
    links: FxHashMap<Origin, Option<Var>>,
}

impl<'a> Needs<'a> {
    fn new(model: &'a Model, instances: &'a Instances<'a>, node: &'a Node) -> Self {
        // That two parts share a stream rests on the equations of both, whether or not a proof reads the stream's.
        let mut sharers = vec![0; node.streams.len()];
        node.links.iter().filter_map(|link| link.stream).for_each(|var| sharers[var.0 as usize] += 1);
        let own = |stream: Option<Var>| stream.filter(|var| sharers[var.0 as usize] == 1);
        let links = node.links.iter().map(|link| (link.origin, own(link.stream))).collect();
        Self { model, instances, node, checks: Check::all(instances), links }
    }

    fn property(&self, index: usize) -> Check {
        Check::Property(self.node.properties[index].instance, self.node.properties[index].index)
    }

    fn is_idle(&self, origin: Origin, used: &FxHashSet<Var>) -> bool {
        matches!(origin, Origin::Variable(_) | Origin::Held(_))
            && self.links.get(&origin).is_none_or(|stream| stream.is_some_and(|var| !used.contains(&var)))
    }

    /// The user's variables that a property speaks of, though nothing else that it needs does: it holds vacuously.
    fn ignored_by(&self, property: usize, used: &FxHashSet<Var>, readers: &Readers) -> Vec<String> {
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
                _ if readers.get(&Origin::Variable(slot)) != Some(&1) => break false,
                Definition::Result(output) => slot = output,
                Definition::Equation(_) => break self.is_idle(Origin::Variable(slot), used),
                Definition::Free => break instances.var(slot).ty == instances.var(slot).ty.sort.into(),
                Definition::Argument { .. } => break false,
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

    /// The equations, calls and assumptions behind a proof of `properties`, and behind the streams in `pending`.
    fn of(
        &self,
        properties: &[usize],
        assumptions: &[usize],
        used: &FxHashSet<Var>,
        mut pending: Vec<Origin>,
    ) -> (Lines, Readers) {
        let instances = self.instances;
        let mut spans = Vec::new();
        // The guarantees that a part assumes follow the assumptions of the source, and have proofs of their own.
        let assumptions = assumptions.iter().filter_map(|&index| self.checks.get(index).copied());
        let assumptions = assumptions.filter(|check| matches!(check, Check::Assumption(..)));
        for check in properties.iter().map(|&index| self.property(index)).chain(assumptions) {
            let (instance, expr) = check.expr(instances);
            self.reads(instance, expr, &mut pending);
            if let Check::Assumption(instance, index) = check {
                spans.push(instances.node(instance).assumptions[index].span);
            }
        }

        let mut readers = Readers::default();
        while let Some(origin) = pending.pop() {
            let count = readers.entry(origin).or_default();
            *count += 1;
            if *count > 1 || self.is_idle(origin, used) {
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
        let mut lines = Lines::new();
        for place in spans.into_iter().map(|span| self.model.place(span)) {
            lines.entry(place.file).or_default().insert(place.line);
        }
        (lines, readers)
    }
}
