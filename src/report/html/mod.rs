//! The evidence as one page of HTML, with no script and nothing to fetch.

mod listing;
mod node;
mod waveform;

use std::path::Path;

use serde_json::{Value, json};

use super::findings::{FileReport, Verdict};
use super::text;
use crate::core::Program;
use crate::source::Sources;
use listing::Listing;
use node::NodeView;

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
            (unused_equations, "equation", "unused"),
        ];
        let counts = counts.into_iter().filter(|&(count, ..)| count > 0);
        let cautions = counts.map(|(count, noun, rest)| format!("{} {rest}", text::counted(count, noun)));
        self.is_outdated.then(|| "the source has changed since".into()).into_iter().chain(cautions).collect()
    }

    fn view(&self, index: usize) -> Value {
        let (id, findings) = (format!("c{}", index + 1), &self.report.findings);
        let mut listing = Listing::new(&id, self.sources, self.program);
        let (mut properties_before, mut proofs_before) = (0, 0);
        let nodes = findings.nodes.iter().zip(self.statements).map(|(node, statement)| {
            let view = NodeView { chapter: &id, folder: &self.folder, node, properties_before, proofs_before };
            properties_before += node.properties.len();
            proofs_before += node.proofs.len();
            view.view(statement, &mut listing)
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
