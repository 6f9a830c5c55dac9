//! Compositional proofs: each callee is proved once against its contract, and its callers see only that.
//!
//! Callees go first, and a proof assumes only what is proved already, so no argument can be circular. Whatever
//! contracts leave open is decided on the bodies, where counterexamples and witnesses come from too.

use std::collections::BTreeSet;
use std::time::Instant;

use super::{Decision, Induction, Options, Part, Verdict, decide};
use crate::core::{Definition, InstanceId, Instances, NodeId, PropertyKind, Value};
use crate::nlustre::{self, Contracts, Equation, Expr, Node, Origin, normalize};

/// A proof from contracts gets one part in this many of the time that is left.
const SHARE: u32 = 3;

/// Like [`decide`] on `node`, which is the normal form of `instances`.
pub fn decide_by_contracts(
    instances: &Instances,
    node: &Node,
    options: &Options,
    on_verdict: &(dyn Fn(usize, &Verdict) + Sync),
) -> Decision {
    let mut composer = Composer { options, start: Instant::now(), contracts: Contracts::default(), parts: Vec::new() };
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

    let outline =
        normalize(instances, &nlustre::Options { contracts: composer.contracts.clone(), ..Default::default() });
    let outlined = decide(&outline, &Options { hints: Vec::new(), ..composer.remaining(SHARE) }, &|_, _| ());
    let is_proved = |property: usize| matches!(outlined.verdicts[property], Verdict::Valid { .. });
    let announce = |property: usize, verdict: &Verdict| {
        on_verdict(property, if is_proved(property) { &outlined.verdicts[property] } else { verdict });
    };
    let mut decision = decide_only(node, |property| !is_proved(property), &composer.remaining(1), &announce);
    for (property, verdict) in decision.verdicts.iter_mut().enumerate() {
        match verdict {
            Verdict::Falsified { .. } | Verdict::Vacuous => {}
            _ if !is_proved(property) => {
                let hidden = hidden_nodes(instances, &outline, &outline.properties[property].expr);
                decision.weak_contracts.extend((!hidden.is_empty()).then_some((property, hidden)));
            }
            _ if decision.witness.is_some() => verdict.clone_from(&outlined.verdicts[property]),
            _ => {}
        }
    }
    if decision.witness.is_some() && (0..node.properties.len()).any(is_proved) {
        let main = Part { root: instances.node_id(InstanceId::MAIN), node: outline, inductions: outlined.inductions };
        decision.parts = composer.parts.into_iter().chain([main]).collect();
    }
    decision
}

struct Composer<'o> {
    options: &'o Options,
    start: Instant,
    contracts: Contracts,
    parts: Vec<Part>,
}

impl Composer<'_> {
    fn remaining(&self, share: u32) -> Options {
        Options { timeout: self.options.timeout.saturating_sub(self.start.elapsed()) / share, ..self.options.clone() }
    }

    /// Tries with the contracts of its own callees, and then with their bodies.
    fn prove_callee(&mut self, instances: &Instances) {
        let root = instances.node_id(InstanceId::MAIN);
        let hides_some = instances.ids().any(|instance| self.contracts.hidden.contains(&instances.node_id(instance)));
        self.attempt(instances, self.contracts.clone());
        if hides_some && self.open_guarantees(instances) > 0 {
            self.attempt(instances, Contracts { proved: self.contracts.proved.clone(), ..Contracts::default() });
        }
        let guarantees = instances.main().properties.iter().filter(|it| it.kind == PropertyKind::Guarantee).count();
        if self.open_guarantees(instances) < guarantees {
            self.contracts.hidden.insert(root);
        }
    }

    fn is_proved(&self, instances: &Instances, property: usize) -> bool {
        let proved = self.contracts.proved.get(&instances.node_id(InstanceId::MAIN));
        proved.is_some_and(|proved| proved.contains(&property))
    }

    fn open_guarantees(&self, instances: &Instances) -> usize {
        let properties = instances.main().properties.iter().enumerate();
        properties
            .filter(|(index, it)| it.kind == PropertyKind::Guarantee && !self.is_proved(instances, *index))
            .count()
    }

    /// The callee's other properties are tried too: one that holds whatever the inputs needs no proof per instance.
    fn attempt(&mut self, instances: &Instances, contracts: Contracts) {
        let root = instances.node_id(InstanceId::MAIN);
        let node = normalize(instances, &nlustre::Options { as_callee: true, contracts, ..Default::default() });
        let is_wanted = |property: usize| {
            let is_owed = matches!(node.properties[property].kind, PropertyKind::Requirement | PropertyKind::Reachable);
            !is_owed && !self.is_proved(instances, property)
        };
        let options = Options { hints: Vec::new(), ..self.remaining(SHARE) };
        let Decision { inductions, .. } = decide_only(&node, is_wanted, &options, &|_, _| ());
        let proved: Vec<usize> = inductions.iter().flat_map(|induction| induction.properties.clone()).collect();
        if !proved.is_empty() {
            self.contracts.proved.entry(root).or_default().extend(proved);
            self.parts.push(Part { root, node, inductions });
        }
    }
}

/// The properties that are not wanted get the verdict of `true`, and stand in no induction.
fn decide_only(
    node: &Node,
    is_wanted: impl Fn(usize) -> bool,
    options: &Options,
    on_verdict: &(dyn Fn(usize, &Verdict) + Sync),
) -> Decision {
    let mut reduced = node.clone();
    for (_, property) in reduced.properties.iter_mut().enumerate().filter(|(index, _)| !is_wanted(*index)) {
        property.expr = Expr::Const(Value::Bool(true));
    }
    let mut decision = decide(&reduced, options, on_verdict);
    decision.inductions.retain_mut(|Induction { properties, lemmas, .. }| {
        properties.retain(|&property| is_wanted(property));
        !properties.is_empty() || !lemmas.is_empty()
    });
    decision
}

/// The nodes whose bodies `outline` leaves out, and whose variables `expr` depends on.
fn hidden_nodes(instances: &Instances, outline: &Node, expr: &Expr) -> Vec<NodeId> {
    let streams = outline.cone([expr]).into_iter().map(|var| outline.stream(var));
    let hidden = streams.filter_map(|stream| match (stream.origin, &stream.equation) {
        (Origin::Variable(slot), Equation::Free) if !matches!(instances.definition(slot), Definition::Free) => {
            Some(instances.node_id(instances.slot_owner(slot).0))
        }
        _ => None,
    });
    hidden.collect::<BTreeSet<_>>().into_iter().collect()
}
