//! One line of JSON for each file.

use serde::Serialize;

use super::findings::{Assumption, FileReport, Node, Property, Unchecked, Verdict};
use super::{Message, trace::Trace};

#[derive(Serialize)]
struct FileLine<'a> {
    file: String,
    verdict: &'static str,
    seconds: f64,
    properties: Vec<PropertyEntry<'a>>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    errors: &'a [Message],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    warnings: &'a [Message],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    notes: &'a [String],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    not_checked: &'a [Unchecked],
    #[serde(skip_serializing_if = "Vec::is_empty")]
    nodes: Vec<NodeEntry<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    certificate: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    up_to_date: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    checked_by: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    check_seconds: Option<f64>,
}

#[derive(Serialize)]
struct NodeEntry<'a> {
    name: &'a str,
    assumptions: &'a [Assumption],
    #[serde(skip_serializing_if = "Option::is_none")]
    runs_end_after: Option<usize>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    dropped_hints: &'a [String],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    proved_contracts: &'a [String],
}

#[derive(Serialize)]
struct PropertyEntry<'a> {
    name: &'a str,
    node: &'a str,
    #[serde(skip_serializing_if = "str::is_empty")]
    instance: &'a str,
    /// If it stands in an included file.
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<String>,
    line: usize,
    verdict: Verdict,
    certified: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    k: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    engine: Option<&'a str>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    lemmas: &'a [String],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    weak_contracts: &'a [String],
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    depth: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    trace: Option<&'a Trace>,
    #[serde(skip_serializing_if = "Option::is_none")]
    trace_file: Option<String>,
}

impl<'a> PropertyEntry<'a> {
    fn new(report: &FileReport, node: &'a Node, property: &'a Property) -> Self {
        Self {
            name: &property.clause.name,
            node: &node.name,
            instance: &property.clause.instance,
            file: Some(property.clause.place.seen_with(&report.path).file).filter(|file| report.path != *file),
            line: property.clause.place.line,
            verdict: property.verdict,
            certified: report.is_certified(property),
            k: property.k,
            engine: property.engine.as_deref(),
            lemmas: property.proof.and_then(|index| node.proofs.get(index)).map_or(&[], |proof| &proof.lemmas),
            weak_contracts: &property.weak_contracts,
            reason: property.reason.as_deref(),
            depth: property.depth,
            trace: property.trace.as_ref(),
            trace_file: property.trace_file.as_ref().map(|path| path.display().to_string()),
        }
    }
}

pub fn line(report: &FileReport) -> String {
    let findings = &report.findings;
    let seconds = |time: std::time::Duration| time.as_micros() as f64 / 1e6;
    let nodes = findings.nodes.iter().map(|node| NodeEntry {
        name: &node.name,
        assumptions: &node.assumptions,
        runs_end_after: node.witness.as_ref().filter(|witness| witness.is_longest).map(|witness| witness.steps),
        proved_contracts: &node.proved_contracts,
        dropped_hints: &node.dropped_hints,
    });
    let line = FileLine {
        file: report.path.display().to_string(),
        verdict: if report.failure.is_some() { "error" } else { findings.verdict().name() },
        seconds: seconds(report.time),
        properties: findings.properties().map(|(node, property)| PropertyEntry::new(report, node, property)).collect(),
        errors: report.failure.as_ref().map_or(&[], |failure| &failure.messages),
        warnings: &report.warnings,
        notes: &findings.notes,
        not_checked: &findings.unchecked,
        nodes: nodes.collect(),
        certificate: report.certificate.as_ref().map(|path| path.display().to_string()),
        up_to_date: report.up_to_date,
        checked_by: report.checked_by.as_deref(),
        check_seconds: report.checked_by.as_ref().map(|_| seconds(report.check_time)),
    };
    serde_json::to_string(&line).expect("a report has only strings as keys")
}
