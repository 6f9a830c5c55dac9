//! Compositional proofs: each callee is proved once against its contract, and its callers see only that.
//!
//! Callees go first, and a proof assumes only what is proved already, so no argument can be circular. What contracts
//! leave open is tried with the bodies too, and last of all on the plain program, which also gives the witness.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Decision, Induction, Options, Part, Verdict, decide};
use crate::core::{InstanceId, Instances, NodeId, PropertyKind, Value};
use crate::nlustre::{self, Contracts, Expr, Guarantee, Node, Trace, normalize};

/// An attempt gets one part in this many of the time that is left.
const SHARE: u32 = 2;

/// Clearing a contract of blame may take twice as long as the proof with all bodies did, and this much more.
const BLAME_GRACE: Duration = Duration::from_secs(1);

/// A property of an instance, by its index in that instance's node.
type Goal = (InstanceId, usize);

/// Like [`decide`] on `node`, which is the normal form of `instances`.
pub fn decide_by_contracts(
    instances: &Instances,
    node: &Node,
    options: &Options,
    on_verdict: &(dyn Fn(usize, &Verdict) + Sync),
) -> Decision {
    let (contracts, parts, blamed) = Default::default();
    let mut composer = Composer { options, start: Instant::now(), contracts, parts, blamed };
    let callees: BTreeSet<NodeId> = instances.ids().skip(1).map(|instance| instances.node_id(instance)).collect();
    for id in callees {
        let callee = &instances.program().nodes[id.0 as usize];
        if !callee.imported && callee.properties.iter().any(|property| property.kind == PropertyKind::Guarantee) {
            composer.prove_callee(&Instances::new(instances.program(), id).expect("it is part of a causal program"));
        }
    }
    if composer.parts.is_empty() {
        return decide(node, &composer.remaining(1), on_verdict);
    }

    let Outcome { mut settled, mut blamed } = composer.prove(instances, false, (0..node.properties.len()).collect());
    for (verdict, source) in settled.values_mut() {
        if let Verdict::Falsified { trace, .. } = verdict {
            *trace = transposed(trace, source, node);
        }
    }
    let verdict_of = |property: usize| settled.get(&property).map(|(verdict, _)| verdict);
    let announce = |property: usize, verdict: &Verdict| on_verdict(property, verdict_of(property).unwrap_or(verdict));
    let open = (0..node.properties.len()).filter(|property| !settled.contains_key(property)).collect();
    let mut decision = decide_only(node, &open, &composer.remaining(1), &announce);
    if matches!(decision.verdicts[..], [Verdict::Vacuous, ..]) {
        return decision;
    }
    for (property, (verdict, _)) in settled {
        if decision.witness.is_some() || !matches!(verdict, Verdict::Valid { .. }) {
            decision.verdicts[property] = verdict;
        }
    }
    if decision.witness.is_some() {
        let places: FxHashMap<Goal, usize> = goals(node).zip(0..).collect();
        for instance in instances.ids() {
            for (guarantee, nodes) in composer.blamed.remove(&instances.node_id(instance)).into_iter().flatten() {
                blamed.entry(places[&guarantee.of(instances, instance)]).or_default().extend(nodes);
            }
        }
        blamed.retain(|&property, _| !matches!(decision.verdicts[property], Verdict::Falsified { .. }));
        decision.weak_contracts =
            blamed.into_iter().map(|(property, nodes)| (property, Vec::from_iter(nodes))).collect();
        decision.parts = composer.parts;
    }
    decision
}

struct Composer<'o> {
    options: &'o Options,
    start: Instant,
    contracts: Contracts,
    parts: Vec<Part>,
    /// For each callee, what it took the bodies of its own callees to prove.
    blamed: FxHashMap<NodeId, Vec<(Guarantee, BTreeSet<NodeId>)>>,
}

/// What became of the properties of one node.
#[derive(Default)]
struct Outcome {
    /// A counterexample comes with the free streams that its values are for.
    settled: BTreeMap<usize, (Verdict, Vec<nlustre::Origin>)>,
    /// The contracts that were too weak.
    blamed: BTreeMap<usize, BTreeSet<NodeId>>,
}

impl Composer<'_> {
    fn remaining(&self, share: u32) -> Options {
        Options { timeout: self.options.timeout.saturating_sub(self.start.elapsed()) / share, ..self.options.clone() }
    }

    /// Besides its guarantees, it vouches for all that is to be proved inside it, such as what it owes to its callees.
    fn prove_callee(&mut self, instances: &Instances) {
        let root = instances.node_id(InstanceId::MAIN);
        let all: Vec<Goal> = (instances.ids())
            .flat_map(|instance| (0..instances.node(instance).properties.len()).map(move |index| (instance, index)))
            .collect();
        let known: FxHashSet<Goal> = self
            .contracts
            .applied(instances)
            .map(|(instance, _, guarantee)| guarantee.of(instances, instance))
            .collect();
        let kind = |(instance, index): Goal| instances.node(instance).properties[index].kind;
        let is_wanted = |&property: &usize| match (all[property], kind(all[property])) {
            (_, PropertyKind::Reachable) | ((InstanceId::MAIN, _), PropertyKind::Requirement) => false,
            (goal, _) => !known.contains(&goal),
        };
        let Outcome { settled, blamed } = self.prove(instances, true, (0..all.len()).filter(is_wanted).collect());

        let is_proved = |property: &usize| matches!(settled.get(property), Some((Verdict::Valid { .. }, _)));
        let is_promised =
            |&property: &usize| all[property].0 == InstanceId::MAIN && kind(all[property]) == PropertyKind::Guarantee;
        if (0..all.len()).filter(is_promised).all(|property| is_proved(&property)) {
            self.contracts.hidden.insert(root);
        }
        let guarantee = |property: usize| Guarantee::new(instances, all[property].0, all[property].1);
        let proved = self.parts.iter().filter(|part| part.root == root).flat_map(Part::proved);
        self.contracts.proved.insert(root, proved.map(guarantee).collect());
        let blamed = blamed.into_iter().filter(|(property, _)| is_proved(property));
        self.blamed.insert(root, blamed.map(|(property, nodes)| (guarantee(property), nodes)).collect());
    }

    /// Tries with the contracts of the callees in place of their bodies, and then beside them.
    fn prove(&mut self, instances: &Instances, as_callee: bool, mut open: BTreeSet<usize>) -> Outcome {
        let mut outcome = Outcome::default();
        let used: FxHashSet<NodeId> = instances.ids().map(|instance| instances.node_id(instance)).collect();
        let hidden = &self.contracts.hidden & &used;
        let mut suspects: BTreeMap<usize, BTreeSet<NodeId>> = BTreeMap::new();
        let mut last_attempt = Duration::ZERO;
        for hiding in Some(hidden.clone()).filter(|hidden| !hidden.is_empty()).into_iter().chain([FxHashSet::default()])
        {
            let (start, is_whole) = (Instant::now(), hiding.is_empty());
            let (node, decision) = self.attempt(instances, as_callee, hiding, &open, self.remaining(SHARE));
            last_attempt = start.elapsed();
            for (property, verdict) in decision.verdicts.into_iter().enumerate().filter(|(at, _)| open.contains(at)) {
                let origins = match &verdict {
                    Verdict::Valid { .. } => Some(Vec::new()),
                    Verdict::Falsified { trace, .. } if is_whole => {
                        Some(trace.free.iter().map(|&var| node.stream(var).origin).collect())
                    }
                    _ => None,
                };
                if !hidden.is_empty() && (is_whole || origins.is_none()) {
                    let read = callees_read(instances, &node, &node.properties[property].expr);
                    suspects.entry(property).or_default().extend(read.filter(|callee| hidden.contains(callee)));
                }
                outcome.settled.extend(origins.map(|origins| (property, (verdict, origins))));
            }
            open.retain(|property| !outcome.settled.contains_key(property));
            let part = Part { root: instances.node_id(InstanceId::MAIN), node, inductions: decision.inductions };
            self.parts.extend(Some(part).filter(|part| part.proved().count() > 0));
            if open.is_empty() {
                break;
            }
        }
        Outcome { blamed: self.narrow(instances, as_callee, suspects, &outcome, last_attempt), ..outcome }
    }

    /// Clears a suspect if the property can be proved without its body. If that would clear them all, it clears none.
    fn narrow(
        &self,
        instances: &Instances,
        as_callee: bool,
        mut suspects: BTreeMap<usize, BTreeSet<NodeId>>,
        outcome: &Outcome,
        proof_time: Duration,
    ) -> BTreeMap<usize, BTreeSet<NodeId>> {
        let mut doubts: BTreeMap<NodeId, BTreeSet<usize>> = BTreeMap::new();
        for (property, nodes) in &suspects {
            if nodes.len() > 1 && matches!(outcome.settled.get(property), Some((Verdict::Valid { .. }, _))) {
                nodes.iter().for_each(|&node| _ = doubts.entry(node).or_default().insert(*property));
            }
        }
        let mut guilty = suspects.clone();
        for (suspect, properties) in &doubts {
            let mut options = Options { minimize: false, ..self.remaining(SHARE * doubts.len() as u32) };
            options.timeout = options.timeout.min(2 * proof_time + BLAME_GRACE);
            let (_, decision) =
                self.attempt(instances, as_callee, FxHashSet::from_iter([*suspect]), properties, options);
            for property in properties.iter().filter(|&&at| matches!(decision.verdicts[at], Verdict::Valid { .. })) {
                guilty.entry(*property).or_default().remove(suspect);
            }
        }
        suspects.extend(guilty.into_iter().filter(|(_, nodes)| !nodes.is_empty()));
        suspects.retain(|_, nodes| !nodes.is_empty());
        suspects
    }

    /// Nearly every proof needs to know that each callee's assumptions have held so far, so that is a hint.
    fn attempt(
        &self,
        instances: &Instances,
        as_callee: bool,
        hidden: FxHashSet<NodeId>,
        wanted: &BTreeSet<usize>,
        options: Options,
    ) -> (Node, Decision) {
        let contracts = Contracts { proved: self.contracts.proved.clone(), hidden };
        let mut node = normalize(instances, &nlustre::Options { as_callee, contracts, ..Default::default() });
        let options = Options { hints: std::mem::take(&mut node.expectations), ..options };
        let decision = decide_only(&node, wanted, &options, &|_, _| ());
        (node, decision)
    }
}

/// The properties that are not wanted get the verdict of `true`, and stand in no induction.
fn decide_only(
    node: &Node,
    wanted: &BTreeSet<usize>,
    options: &Options,
    on_verdict: &(dyn Fn(usize, &Verdict) + Sync),
) -> Decision {
    let mut reduced = node.clone();
    for (_, property) in reduced.properties.iter_mut().enumerate().filter(|(index, _)| !wanted.contains(index)) {
        property.expr = Expr::Const(Value::Bool(true));
    }
    let mut decision = decide(&reduced, options, on_verdict);
    decision.inductions.retain_mut(|Induction { properties, lemmas, .. }| {
        properties.retain(|property| wanted.contains(property));
        !properties.is_empty() || !lemmas.is_empty()
    });
    decision
}

fn goals(node: &Node) -> impl Iterator<Item = Goal> {
    node.properties.iter().map(|property| (property.instance, property.index))
}

/// The nodes of the instances that `expr` depends on, and of their callers.
fn callees_read<'i>(instances: &'i Instances, node: &Node, expr: &Expr) -> impl Iterator<Item = NodeId> + use<'i> {
    let owners = node.cone([expr]).into_iter().filter_map(|var| match node.stream(var).origin {
        nlustre::Origin::Variable(slot) => Some(instances.slot_owner(slot).0),
        nlustre::Origin::Held(cell) => Some(instances.cell_owner(cell).0),
        _ => None,
    });
    let callers = |owner| std::iter::successors(Some(owner), |&instance| Some(instances.site(instance)?.0));
    owners.collect::<BTreeSet<_>>().into_iter().flat_map(callers).map(|instance| instances.node_id(instance))
}

/// The same run for the free streams of `node`. `origins` tells what those of `trace` stand for.
fn transposed(trace: &Trace, origins: &[nlustre::Origin], node: &Node) -> Trace {
    let columns: FxHashMap<_, _> = origins.iter().zip(0..).collect();
    let free: Vec<_> = node.vars().filter(|&var| node.stream(var).equation == nlustre::Equation::Free).collect();
    let step = |values: &Vec<Value>| {
        let value = |stream: &nlustre::Stream| match columns.get(&stream.origin) {
            Some(&column) => values[column].clone(),
            None => stream.ty.default_value(),
        };
        free.iter().map(|&var| value(node.stream(var))).collect()
    };
    Trace { steps: trace.steps.iter().map(step).collect(), free, oracle: trace.oracle.clone() }
}
