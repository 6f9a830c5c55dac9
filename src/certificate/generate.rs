//! Puts a certificate together: the statement, the inductions, their transfer to the source, and the runs.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Instant;

use serde::Serialize;

use super::flat::Flat;
use super::induction::{self, Backend, Error, Proved, Used};
use super::places::Places;
use super::statement::{Statement, statement};
use super::template::render;
use super::terms::Terms;
use super::transfer::{self, Transfer};
use super::trials::{self, Finding, Trial};
use crate::core::{InstanceId, Instances};
use crate::engine::{Decision, Induction, Verdict};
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
    /// For each induction: those of the decision, then those of each of its parts.
    pub used: Vec<Used>,
}

#[derive(Clone, Serialize)]
struct Theorem {
    name: String,
    statement: String,
}

/// Theorems that follow one another in a proved list of facts.
#[derive(Serialize)]
struct Group {
    facts: String,
    start: usize,
    theorems: Vec<Theorem>,
    /// What states them together, unless they are the whole list.
    lemma: Option<String>,
}

const LARGEST_GROUP: usize = 40;
const WITNESS: &str = "witness";
const VACUITY: &str = "no_run";

impl Request<'_> {
    pub(super) fn prove(&self, node: &Node, inductions: &[Induction]) -> Result<Proved, Error> {
        let &Self { backend, deadline, .. } = self;
        induction::prove(&induction::Request { node, inductions, backend, stop: self.stop.clone(), deadline })
    }
}

pub fn generate(request: &Request) -> Result<Certificate, Error> {
    let &Request { instances, node, decision, .. } = request;
    let Statement { text, claims, glossary } = statement(instances);
    let (places, inductions) = (Places { instances, glossary: &glossary }, &decision.inductions[..]);
    let Proved { denotation, proof, mut used } = request.prove(node, inductions)?;
    let transfer = Transfer { places, node, inductions, as_callee: false, after: None };
    let is_vacuous = matches!(decision.verdicts[..], [Verdict::Vacuous, ..]);
    let trials = trials::trials(instances, node, decision);

    let mut terms = Terms::new("run_data");
    let trial_terms = trials.iter().map(|trial| trial_term(places, node, trial, &mut terms)).collect();
    let data = serde_json::json!({
        "parts": (!decision.parts.is_empty()).then(|| transfer::contracts(request, &glossary, &mut used)).transpose()?,
        "invariants": (!inductions.is_empty()).then(|| proof + &transfer.text(is_vacuous)),
        "trials": (!trials.is_empty()).then(|| terms.list("list trial", trial_terms, ";\n  ")),
        "pieces": terms.take(),
        "main": places.root(),
        "groups": groups(request, &claims, &trials),
    });
    let files = vec![
        ("Statement.v", text),
        ("NLustre.v", Flat::new(node).text()),
        ("Denotation.v", denotation),
        ("Proof.v", render(include_str!("../../templates/Proof.v.hbs"), &data)),
    ];
    let theorems = claims.iter().zip(&decision.verdicts).map(|(claim, verdict)| match verdict {
        Verdict::Valid { .. } => Some(theorem_name("valid", claim)),
        Verdict::Falsified { .. } => Some(theorem_name("falsified", claim)),
        Verdict::Vacuous => Some(VACUITY.into()),
        Verdict::Unknown { .. } => None,
    });
    let witness = decision.witness.as_ref().map(|witness| (WITNESS.into(), witness.steps.len()));
    Ok(Certificate { files, theorems: theorems.collect(), claims, witness, used })
}

fn theorem_name(verdict: &str, claim: &str) -> String {
    claim.replacen("claim", verdict, 1)
}

fn groups(&Request { instances, decision, .. }: &Request, claims: &[String], trials: &[Trial]) -> Vec<Group> {
    let valid = |inductions| {
        let claims = transfer::proved(inductions).map(|property| &claims[property]);
        Vec::from_iter(claims.map(|claim| Theorem { name: theorem_name("valid", claim), statement: claim.clone() }))
    };
    let found = |finding: &Finding| match *finding {
        Finding::Lasts(steps) => Theorem { name: WITNESS.into(), statement: format!("witness_claim {steps}") },
        Finding::Fails { property, .. } => {
            Theorem { name: theorem_name("falsified", &claims[property]), statement: format!("~ {}", claims[property]) }
        }
    };
    let parts = decision.parts.iter().enumerate().filter(|(_, part)| part.root == instances.node_id(InstanceId::MAIN));
    let lists = parts
        .map(|(index, part)| (format!("{}.source_invariants", transfer::module(index)), valid(&part.inductions)))
        .chain([("source_invariants".into(), valid(&decision.inductions))])
        .chain([("found".into(), trials.iter().flat_map(|trial| &trial.findings).map(found).collect())]);
    let mut groups = Vec::new();
    for (facts, all) in lists {
        for (index, theorems) in all.chunks(LARGEST_GROUP).enumerate() {
            let lemma = (all.len() > LARGEST_GROUP).then(|| format!("verdicts_{}", groups.len() + 1));
            groups.push(Group { facts: facts.clone(), start: index * LARGEST_GROUP, theorems: theorems.into(), lemma });
        }
    }
    groups
}

fn trial_term(places: Places, node: &Node, trial: &Trial, terms: &mut Terms) -> String {
    let finding = |finding: &Finding| match *finding {
        Finding::Lasts(steps) => format!("Lasts {steps}"),
        Finding::Fails { property, step } => format!("Fails {step} {}", places.property(&node.properties[property])),
    };
    let findings = terms.list("list finding", trial.findings.iter().map(finding).collect(), "; ");
    format!("Trial {} {findings}", terms.data(&trials::encode(places, &trial.choices)))
}
