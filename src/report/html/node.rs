//! The part of the page on one main node: its properties, assumptions and proofs.

use std::path::PathBuf;

use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use super::listing::{Dependent, Dependents, Listing};
use super::waveform::Waveform;
use crate::report::findings::{Assumption, Lines, Node, Property, Verdict};
use crate::report::text;
use crate::report::trace::Trace;

pub struct NodeView<'a> {
    /// The anchor of its chapter, through which properties and proofs are numbered.
    pub chapter: &'a str,
    /// That of its certificate, from the page's.
    pub folder: &'a str,
    pub node: &'a Node,
    pub properties_before: usize,
    pub proofs_before: usize,
}

/// The lines of Statement.v that start a definition, by its name. That of a claim takes only one.
fn definitions(statement: &str) -> FxHashMap<&str, &str> {
    statement.lines().filter_map(|line| Some((line.strip_prefix("Definition ")?.split(' ').next()?, line))).collect()
}

/// What makes a valid property say less than it seems to.
fn caution(property: &Property, needs_no_equation: bool) -> Option<String> {
    let subject = match &property.ignores[..] {
        _ if property.verdict != Verdict::Valid => return None,
        _ if needs_no_equation => "the program computes".into(),
        [] => return None,
        [only] => format!("“{only}” is"),
        [first, second] => format!("“{first}” and “{second}” are"),
        [first, rest @ ..] => format!("“{first}” and {} are", text::counted(rest.len(), "other variable")),
    };
    Some(format!("holds whatever {subject}"))
}

impl NodeView<'_> {
    fn property_link(&self, index: usize) -> Dependent {
        let number = self.properties_before + index + 1;
        Dependent { id: format!("{}-p{number}", self.chapter), text: format!("P{number}") }
    }

    fn proof_link(&self, index: usize) -> Dependent {
        let number = self.proofs_before + index + 1;
        Dependent { id: format!("{}-proof{number}", self.chapter), text: format!("proof {number}") }
    }

    /// Whether whole proofs must stand for some property, whose own needs are not known.
    fn is_coarse(&self) -> bool {
        let is_lacking = |property: &Property| {
            property.needs.is_none() && (property.proof.is_some() || property.verdict == Verdict::Vacuous)
        };
        self.node.properties.iter().any(is_lacking)
    }

    /// What needs which lines.
    fn dependents(&self) -> Vec<(Dependent, &Lines)> {
        let properties = self.node.properties.iter().enumerate();
        let properties = properties.filter_map(|(index, p)| Some((self.property_link(index), p.needs.as_ref()?)));
        let is_coarse = self.is_coarse();
        let proofs = self.node.proofs.iter().enumerate().filter(|_| is_coarse);
        properties.chain(proofs.map(|(index, proof)| (self.proof_link(index), &proof.needs))).collect()
    }

    fn run(&self, trace: &Option<Trace>, file: &Option<PathBuf>) -> Option<Value> {
        let name = file.as_ref()?.file_stem()?.to_string_lossy();
        let stem = format!("{}/{}{name}", self.folder, self.node.file("traces/"));
        Some(json!({"waveform": Waveform::new(trace.as_ref()?), "stem": stem}))
    }

    fn property(&self, index: usize, definitions: &FxHashMap<&str, &str>, listing: &mut Listing) -> Value {
        let (property, link) = (&self.node.properties[index], self.property_link(index));
        listing.mark_property(&property.clause.place, &link, property.verdict);
        let (negation, claim) = match property.verdict {
            Verdict::Vacuous => ("", "vacuous_claim"),
            _ => (if property.trace.is_some() { "~ " } else { "" }, &*property.claim),
        };
        let needs = property.needs.as_ref().map(|needs| listing.mark_needs(needs, &link));
        json!({
            "id": link.id,
            "number": link.text,
            "name": property.clause.title(),
            "text": property.clause.text,
            "place": listing.link(&property.clause.place),
            "verdict": property.verdict,
            "is_valid": property.verdict == Verdict::Valid,
            "meaning": text::meaning(property),
            "reachability": property.reachability,
            "claim": definitions.get(claim),
            "theorem": property.theorem,
            "proved": format!("{negation}{claim}"),
            "proof": property.proof.map(|index| self.proof_link(index)),
            "k": property.k.map(|k| k.to_string()),
            "caution": caution(property, needs.as_ref().is_some_and(Vec::is_empty)),
            "needs": needs,
            "weak_contracts": property.weak_contracts.join(", "),
            "run": self.run(&property.trace, &property.trace_file),
        })
    }

    fn assumption(assumption: &Assumption, dependents: &[(Dependent, &Lines)], listing: &Listing) -> Value {
        let (place, mut needed_by) = (&assumption.clause.place, Dependents::default());
        for (dependent, needs) in dependents {
            if needs.get(&place.file).is_some_and(|lines| lines.contains(&place.line)) {
                needed_by.add(dependent);
            }
        }
        json!({
            "name": assumption.clause.title(),
            "kind": assumption.kind,
            "place": listing.link(place),
            "restricts_state": assumption.restricts_state,
            "needed_by": (assumption.kind != Assumption::INPUT_TYPE).then_some(needed_by),
        })
    }

    fn proofs(&self, listing: &mut Listing) -> Vec<Value> {
        let mut decided = vec![Vec::new(); self.node.proofs.len()];
        for (index, property) in self.node.properties.iter().enumerate() {
            let links = property.proof.and_then(|proof| decided.get_mut(proof));
            links.into_iter().for_each(|links| links.push(self.property_link(index)));
        }
        let is_coarse = self.is_coarse();
        let proofs = self.node.proofs.iter().zip(decided).enumerate().map(|(index, (proof, decided))| {
            let link = self.proof_link(index);
            json!({
                "id": link.id,
                "number": self.proofs_before + index + 1,
                "k": proof.k,
                "callee": proof.callee,
                "lemmas": proof.lemmas,
                "properties": decided,
                "needs": is_coarse.then(|| listing.mark_needs(&proof.needs, &link)),
            })
        });
        proofs.collect()
    }

    pub fn view(&self, statement: &str, listing: &mut Listing) -> Value {
        let (node, definitions, dependents) = (self.node, definitions(statement), self.dependents());
        let properties = (0..node.properties.len()).map(|index| self.property(index, &definitions, listing));
        let properties: Vec<Value> = properties.collect();
        let assumptions = node.assumptions.iter().map(|assumption| Self::assumption(assumption, &dependents, listing));
        let assumptions: Vec<Value> = assumptions.collect();
        let witness = node.witness.as_ref().map(|witness| {
            json!({
                "steps": text::counted(witness.steps, "step"),
                "is_longest": witness.is_longest,
                "theorem": witness.theorem,
                "run": self.run(&witness.trace, &witness.trace_file),
            })
        });
        json!({
            "name": node.name,
            "folder": format!("{}/{}", self.folder, node.file("")),
            "properties": properties,
            "assumptions": assumptions,
            "proofs": self.proofs(listing),
            "witness": witness,
        })
    }
}
