//! The evidence as one page of HTML, with no script and nothing to fetch.

mod listing;
mod waveform;

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use super::findings::{FileReport, Node, Place, Property, Verdict};
use super::text;
use super::trace::Trace;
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
    /// Whether the user's file is there, and no longer the one that it is about.
    pub is_outdated: bool,
    /// How it was made, as labels and values.
    pub facts: Vec<(String, String)>,
}

/// Whether lusproof wrote the page at `path`.
pub fn is_report(path: &Path) -> bool {
    std::fs::read_to_string(path).is_ok_and(|page| page.contains(r#"<meta name="generator" content="lusproof">"#))
}

/// Each verdict that occurs, after its count.
fn tally(count: impl Fn(Verdict) -> usize) -> Vec<(usize, Verdict)> {
    Verdict::ALL.into_iter().map(|verdict| (count(verdict), verdict)).filter(|&(count, _)| count > 0).collect()
}

/// `uses_smtcoq` adds that plugin's axioms to the trusted base.
pub fn render(chapters: &[Chapter], uses_smtcoq: bool) -> String {
    let subject = match chapters {
        [only] => only.report.path.display().to_string(),
        _ => text::counted(chapters.len(), "certificate"),
    };
    let page = json!({
        "style": STYLE,
        "subject": subject,
        "tally": tally(|verdict| chapters.iter().map(|chapter| chapter.report.findings.count(verdict)).sum()),
        "awaits_check": chapters.iter().any(|chapter| chapter.report.awaits_check()),
        "uses_smtcoq": uses_smtcoq,
        "chapters": chapters.iter().enumerate().map(|(index, chapter)| chapter.view(index)).collect::<Vec<_>>(),
    });
    super::fill(TEMPLATE, &page)
}

/// The lines of Statement.v that start a definition, by its name. That of a claim takes only one.
fn definitions(statement: &str) -> FxHashMap<&str, &str> {
    statement.lines().filter_map(|line| Some((line.strip_prefix("Definition ")?.split(' ').next()?, line))).collect()
}

impl Chapter<'_> {
    /// What limits the meaning of its verdicts.
    fn cautions(&self, unused_equations: usize) -> Vec<String> {
        let findings = &self.report.findings;
        let assumptions = findings.nodes.iter().flat_map(|node| &node.assumptions);
        let ending = findings.nodes.iter().filter(|node| node.witness.as_ref().is_some_and(|run| run.is_longest));
        let counts = [
            (assumptions.filter(|assumption| assumption.restricts_state).count(), "assumption", "on state or outputs"),
            (ending.count(), "node", "whose runs all end"),
            (findings.unchecked.len(), "claim", "not checked"),
            (unused_equations, "equation", "that no proof needs"),
        ];
        let counts = counts.into_iter().filter(|&(count, ..)| count > 0);
        let cautions = counts.map(|(count, noun, rest)| format!("{} {rest}", text::counted(count, noun)));
        self.is_outdated.then(|| "the source has changed since".into()).into_iter().chain(cautions).collect()
    }

    fn view(&self, index: usize) -> Value {
        let (id, findings) = (format!("c{}", index + 1), &self.report.findings);
        let mut listing = Listing::new(&id, self.sources, self.program);
        let mut proofs_before = 0;
        let nodes = findings.nodes.iter().zip(self.statements).enumerate().map(|(index, (node, statement))| {
            let (id, definitions) = (format!("{id}-n{}", index + 1), definitions(statement));
            let view = NodeView { chapter: self, id, node, definitions, proofs_before };
            proofs_before += node.proofs.len();
            view.view(&mut listing)
        });
        let nodes: Vec<Value> = nodes.collect();
        let unchecked = findings.unchecked.iter().map(|property| {
            json!({"name": property.name, "reason": property.reason, "place": listing.link(&property.place)})
        });
        let unchecked: Vec<Value> = unchecked.collect();
        let (files, unused_equations) = listing.view();
        json!({
            "id": id,
            "name": self.report.path.display().to_string(),
            "tally": tally(|verdict| findings.count(verdict)),
            "assumptions": findings.nodes.iter().map(|node| node.assumptions.len()).sum::<usize>(),
            "cautions": self.cautions(unused_equations),
            "facts": self.facts,
            "checked_by": self.report.checked_by,
            "notes": findings.notes,
            "unchecked": unchecked,
            "has_proof": proofs_before > 0,
            "nodes": nodes,
            "files": files,
        })
    }
}

struct NodeView<'a> {
    chapter: &'a Chapter<'a>,
    id: String,
    node: &'a Node,
    definitions: FxHashMap<&'a str, &'a str>,
    /// Proofs are numbered through a chapter, since its nodes share one listing.
    proofs_before: usize,
}

impl NodeView<'_> {
    fn proof_number(&self, index: usize) -> usize {
        self.proofs_before + index + 1
    }

    fn run(&self, trace: &Option<Trace>, file: &Option<PathBuf>) -> Option<Value> {
        let name = file.as_ref()?.file_stem()?.to_string_lossy();
        let stem = format!("{}/{}{name}", self.chapter.folder, self.node.file("traces/"));
        Some(json!({"waveform": Waveform::new(trace.as_ref()?), "stem": stem}))
    }

    fn property(&self, index: usize, property: &Property, listing: &mut Listing) -> Value {
        let id = format!("{}-p{}", self.id, index + 1);
        listing.mark_property(&property.clause.place, &id, property.verdict);
        let (claim, proved) = match property.verdict {
            Verdict::Vacuous => ("vacuous_claim", String::new()),
            _ => (&*property.claim, if property.trace.is_some() { "~ ".into() } else { String::new() }),
        };
        // A proof may draw on those before it.
        let proofs = property.proof.and_then(|index| self.node.proofs.get(..=index)).unwrap_or_default();
        let is_idle = !proofs.is_empty() && !proofs.iter().any(|proof| listing.has_equation(&proof.needs));
        let caution = match property.verdict {
            Verdict::Valid if is_idle => Some("holds whatever the program computes".into()),
            _ => text::ignored(property),
        };
        json!({
            "id": id,
            "name": property.clause.title(),
            "text": property.clause.text,
            "place": listing.link(&property.clause.place),
            "verdict": property.verdict,
            "is_valid": property.verdict == Verdict::Valid,
            "meaning": text::meaning(property),
            "reachability": property.reachability,
            "claim": self.definitions.get(claim),
            "theorem": property.theorem,
            "proved": proved + claim,
            "proof": property.proof.map(|index| self.proof_number(index)),
            "k": property.k.map(|k| k.to_string()),
            "caution": caution,
            "weak_contracts": property.weak_contracts.join(", "),
            "run": self.run(&property.trace, &property.trace_file),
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
                "callee": proof.callee,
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
                "run": self.run(&witness.trace, &witness.trace_file),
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
