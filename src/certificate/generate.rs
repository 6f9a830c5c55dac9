//! Puts a certificate together: the statement, the inductions, their transfer to the source, and the runs.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Instant;

use serde::Serialize;

use super::flat::Flat;
use super::induction::{self, Backend, Error, Used};
use super::places::Places;
use super::statement::{Statement, statement};
use super::template::render;
use super::terms::Terms;
use super::trials::{self, Finding, Trial};
use crate::core::{InstanceId, Instances};
use crate::engine::{Decision, Verdict};
use crate::nlustre::Node;

pub struct Request<'r> {
    pub instances: &'r Instances<'r>,
    /// As the engines left it.
    pub node: &'r Node,
    pub decision: &'r Decision,
    pub backend: Backend,
    pub stop: Arc<AtomicBool>,
    pub deadline: Option<Instant>,
}

pub struct Certificate {
    /// Names and texts. Compiling Proof.v checks them all.
    pub files: Vec<(&'static str, String)>,
    /// For each property, its claim in Statement.v.
    pub claims: Vec<String>,
    /// For each decided property, its theorem in Proof.v: of its claim, of `~ claim`, or of `vacuous_claim`.
    pub theorems: Vec<Option<String>>,
    /// The theorem of `witness_claim steps`, and those steps.
    pub witness: Option<(String, usize)>,
    /// For each induction.
    pub used: Vec<Used>,
}

/// A theorem that is one of a proved list of facts.
#[derive(Serialize)]
struct Theorem {
    name: String,
    statement: String,
    facts: &'static str,
    place: usize,
}

const WITNESS: &str = "witness";
const VACUITY: &str = "no_run";

pub fn generate(request: &Request) -> Result<Certificate, Error> {
    let &Request { instances, node, decision, backend, deadline, .. } = request;
    let Statement { text, claims, glossary } = statement(instances);
    let places = Places { instances, glossary: &glossary };
    let (inductions, stop) = (&decision.inductions[..], request.stop.clone());
    let proved = induction::prove(&induction::Request { node, inductions, backend, stop, deadline })?;

    let name = |(claim, verdict): (&String, &Verdict)| match verdict {
        Verdict::Valid { .. } => Some(claim.replacen("claim", "valid", 1)),
        Verdict::Falsified { .. } => Some(claim.replacen("claim", "falsified", 1)),
        Verdict::Vacuous => Some(VACUITY.into()),
        Verdict::Unknown { .. } => None,
    };
    let names: Vec<Option<String>> = claims.iter().zip(&decision.verdicts).map(name).collect();
    let mut theorems = Vec::new();
    for (place, &property) in inductions.iter().flat_map(|induction| &induction.properties).enumerate() {
        if let (Verdict::Valid { .. }, Some(name)) = (&decision.verdicts[property], names[property].clone()) {
            theorems.push(Theorem { name, statement: claims[property].clone(), facts: "source_invariants", place });
        }
    }
    let trials = trials::trials(instances, node, decision);
    theorems.extend(trials.iter().flat_map(|trial| &trial.findings).enumerate().map(|(place, finding)| {
        let (name, statement) = match *finding {
            Finding::Lasts(steps) => (WITNESS.into(), format!("witness_claim {steps}")),
            Finding::Fails { property, .. } => {
                (names[property].clone().expect("it is falsified"), format!("~ {}", claims[property]))
            }
        };
        Theorem { name, statement, facts: "found", place }
    }));

    let mut terms = Terms::new("run_data");
    let trial_terms = trials.iter().map(|trial| trial_term(places, node, trial, &mut terms)).collect();
    let data = serde_json::json!({
        "invariants": (!inductions.is_empty()).then(|| proved.proof + &transfer(places, node, decision)),
        "trials": (!trials.is_empty()).then(|| terms.list("list trial", trial_terms, ";\n  ")),
        "pieces": terms.take(),
        "main": glossary.node_ident(instances.node_id(InstanceId::MAIN)),
        "theorems": theorems,
    });
    let files = vec![
        ("Statement.v", text),
        ("NLustre.v", Flat::new(node).text()),
        ("Denotation.v", proved.denotation),
        ("Proof.v", render(include_str!("../../templates/Proof.v.hbs"), &data)),
    ];
    let witness = decision.witness.as_ref().map(|witness| (WITNESS.into(), witness.steps.len()));
    Ok(Certificate { files, claims, theorems: names, witness, used: proved.used })
}

/// The path and the expression of a property, as two arguments.
fn source_property(Places { instances, glossary }: Places, node: &Node, property: usize) -> String {
    let (instance, index) = (node.properties[property].instance, node.properties[property].index);
    format!("{} {}", glossary.path(instances, instance), glossary.property(instances, instance, index))
}

fn trial_term(places: Places, node: &Node, trial: &Trial, terms: &mut Terms) -> String {
    let finding = |finding: &Finding| match *finding {
        Finding::Lasts(steps) => format!("Lasts {steps}"),
        Finding::Fails { property, step } => format!("Fails {step} {}", source_property(places, node, property)),
    };
    let findings = terms.list("list finding", trial.findings.iter().map(finding).collect(), "; ");
    format!("Trial {} {findings}", terms.data(&trials::encode(places, &trial.choices)))
}

/// The text that carries what the inductions prove over to the source.
fn transfer(places: Places, node: &Node, decision: &Decision) -> String {
    let (flat, mut terms) = (Flat::new(node), Terms::new("link_data"));
    let restate =
        |&property: &usize| format!("Restates {} {}", source_property(places, node, property), flat.goal(property));
    let restatements = decision.inductions.iter().flat_map(|induction| &induction.properties).map(restate).collect();
    let invariants: Vec<_> =
        (1..=decision.inductions.len()).map(|number| format!("properties_{number}_hold")).collect();
    let data = serde_json::json!({
        "root": places.glossary.node_ident(places.instances.node_id(InstanceId::MAIN)),
        "role": "AsMain",
        "guarantees": "[]",
        "contracts": "(no_guarantees source_program)",
        "restatements": terms.list("list restatement", restatements, ";\n    "),
        "links": terms.data(&places.links(&node.links)),
        "pieces": terms.take(),
        "vacuous": matches!(decision.verdicts[..], [Verdict::Vacuous, ..]),
        "invariants": joined(&invariants),
    });
    render(include_str!("../../templates/Transfer.v.hbs"), &data)
}

/// One proof for the lists of all `proofs`. The tree is balanced, since there may be thousands.
fn joined(proofs: &[String]) -> String {
    match proofs.split_at(proofs.len() / 2) {
        ([], only) => only.concat(),
        (left, right) => format!("(joined {} {})", joined(left), joined(right)),
    }
}
