//! The evidence as one page of HTML, with no script and nothing to fetch.

mod listing;
mod waveform;

use std::path::Path;

use serde_json::{Value, json};

use super::findings::{FileReport, Node, Place, Property, Verdict};
use super::text;
use crate::core::Program;
use crate::source::Sources;
use listing::Listing;
use waveform::Waveform;

pub const FILE: &str = "report.html";

const TEMPLATE: &str = include_str!("../../../templates/report.html.hbs");
const STYLE: &str = include_str!("../../../templates/report.css");

/// One certificate.
pub struct Chapter<'a> {
    pub report: &'a FileReport,
    /// Its folder, from the page's.
    pub folder: String,
    /// Named as in the report's places.
    pub sources: &'a Sources,
    pub program: &'a Program,
    /// Each main node's Statement.v.
    pub statements: &'a [String],
    /// How it was made, as labels and values.
    pub facts: Vec<(String, String)>,
}

/// Whether lusproof wrote the page at `path`.
pub fn is_report(path: &Path) -> bool {
    std::fs::read_to_string(path).is_ok_and(|page| page.contains(r#"<meta name="generator" content="lusproof">"#))
}

/// `uses_smtcoq` adds that plugin's axioms to the trusted base.
pub fn render(chapters: &[Chapter], uses_smtcoq: bool) -> String {
    let count = |verdict| chapters.iter().map(|chapter| chapter.report.findings.count(verdict)).sum::<usize>();
    let verdicts = [Verdict::Valid, Verdict::Falsified, Verdict::Vacuous, Verdict::Unknown];
    let tally = verdicts.iter().filter(|&&verdict| count(verdict) > 0).map(|&verdict| json!([count(verdict), verdict]));
    let page = json!({
        "style": STYLE,
        "tally": tally.collect::<Vec<_>>(),
        "awaits_check": chapters.iter().any(|chapter| chapter.report.awaits_check()),
        "uses_smtcoq": uses_smtcoq,
        "chapters": chapters.iter().enumerate().map(|(index, chapter)| chapter.view(index)).collect::<Vec<_>>(),
    });
    super::fill(TEMPLATE, &page)
}

/// The sentence of Statement.v that defines `claim`.
fn definition<'t>(statement: &'t str, claim: &str) -> &'t str {
    let rest = statement.find(&format!("\nDefinition {claim} ")).map_or("", |start| &statement[start + 1..]);
    rest.split_inclusive(".\n").next().unwrap_or_default().trim_end()
}

impl Chapter<'_> {
    fn view(&self, index: usize) -> Value {
        let (id, findings) = (format!("c{}", index + 1), &self.report.findings);
        let mut listing = Listing::new(&id, self.sources, self.program);
        let mut proofs_before = 0;
        let nodes = findings.nodes.iter().zip(self.statements).enumerate().map(|(index, (node, statement))| {
            let view = NodeView { chapter: self, id: format!("{id}-n{}", index + 1), node, statement, proofs_before };
            proofs_before += node.proofs.len();
            view.view(&mut listing)
        });
        let nodes: Vec<Value> = nodes.collect();
        let unchecked = findings.unchecked.iter().map(|property| {
            json!({"name": property.name, "reason": property.reason, "place": listing.link(&property.place)})
        });
        json!({
            "id": id,
            "name": self.report.path.display().to_string(),
            "facts": self.facts,
            "checked_by": self.report.checked_by,
            "notes": findings.notes,
            "unchecked": unchecked.collect::<Vec<_>>(),
            "nodes": nodes,
            "files": listing.view(),
        })
    }
}

struct NodeView<'a> {
    chapter: &'a Chapter<'a>,
    id: String,
    node: &'a Node,
    statement: &'a str,
    /// Proofs are numbered through a chapter, since its nodes share one listing.
    proofs_before: usize,
}

impl NodeView<'_> {
    fn proof_number(&self, index: usize) -> usize {
        self.proofs_before + index + 1
    }

    fn property(&self, index: usize, property: &Property, listing: &mut Listing) -> Value {
        let id = format!("{}-p{}", self.id, index + 1);
        listing.mark_property(&property.clause.place, &id, property.verdict);
        let (claim, proved) = match property.verdict {
            Verdict::Vacuous => ("vacuous_claim", String::new()),
            _ => (&*property.claim, if property.trace.is_some() { "~ ".into() } else { String::new() }),
        };
        let proof = property.proof.and_then(|index| self.node.proofs.get(index));
        json!({
            "id": id,
            "name": property.clause.title(),
            "text": property.clause.text,
            "place": listing.link(&property.clause.place),
            "verdict": property.verdict,
            "certified": self.chapter.report.is_certified(property),
            "meaning": text::meaning(property),
            "reachability": property.reachability,
            "claim": definition(self.statement, claim),
            "theorem": property.theorem,
            "proved": proved + claim,
            "proof": property.proof.map(|index| self.proof_number(index)),
            "k": property.k.map(|k| k.to_string()),
            "is_idle": property.proof == Some(0) && proof.is_some_and(|proof| !listing.has_equation(&proof.needs)) && property.verdict == Verdict::Valid,
            "waveform": property.trace.as_ref().map(Waveform::new),
        })
    }

    fn view(&self, listing: &mut Listing) -> Value {
        let node = self.node;
        let properties = node.properties.iter().enumerate();
        let properties: Vec<Value> =
            properties.map(|(index, property)| self.property(index, property, listing)).collect();
        let needed_by = |place: &Place| -> Vec<usize> {
            let needs = |index: &usize| {
                node.proofs[*index].needs.get(&place.file).is_some_and(|lines| lines.contains(&place.line))
            };
            (0..node.proofs.len()).filter(needs).map(|index| self.proof_number(index)).collect()
        };
        let assumptions = node.assumptions.iter().map(|assumption| {
            json!({
                "name": assumption.clause.title(),
                "kind": assumption.kind,
                "place": listing.link(&assumption.clause.place),
                "restricts_state": assumption.restricts_state,
                "needed_by": needed_by(&assumption.clause.place),
            })
        });
        let assumptions: Vec<Value> = assumptions.collect();
        let proofs = node.proofs.iter().enumerate().map(|(index, proof)| {
            let proved = node.properties.iter().zip(&properties).filter(|(property, _)| property.proof == Some(index));
            json!({
                "number": self.proof_number(index),
                "k": proof.k,
                "lemmas": proof.lemmas,
                "properties": proved.map(|(_, view)| json!({"id": view["id"], "name": view["name"]})).collect::<Vec<_>>(),
                "needs": listing.mark_needs(&proof.needs, self.proof_number(index)),
            })
        });
        let proofs: Vec<Value> = proofs.collect();
        let witness = node.witness.as_ref().map(|witness| {
            json!({
                "steps": text::counted(witness.steps, "step"),
                "is_longest": witness.is_longest,
                "theorem": witness.theorem,
                "waveform": witness.trace.as_ref().map(Waveform::new),
            })
        });
        json!({
            "name": node.name,
            "folder": format!("{}/{}", self.chapter.folder, node.file("")),
            "properties": properties,
            "assumptions": assumptions,
            "proofs": proofs,
            "witness": witness,
        })
    }
}
