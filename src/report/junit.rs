//! Verdicts as JUnit XML, which CI servers show: a suite a file, and a test case a property.

use std::path::Path;

use serde::Serialize;

use super::findings::{FileReport, Verdict};
use super::text;

const TEMPLATE: &str = include_str!("../../templates/junit.xml.hbs");

#[derive(Serialize)]
struct Suite {
    name: String,
    tests: usize,
    failures: usize,
    errors: usize,
    skipped: usize,
    time: String,
    cases: Vec<Case>,
}

#[derive(Serialize)]
struct Case {
    name: String,
    class: String,
    file: String,
    line: Option<usize>,
    problem: Option<Problem>,
}

#[derive(Serialize)]
struct Problem {
    element: &'static str,
    kind: &'static str,
    message: String,
    detail: String,
}

fn suite(report: &FileReport) -> Suite {
    let name = report.path.display().to_string();
    let properties = report.findings.properties().map(|(node, property)| Case {
        name: property.clause.title(),
        class: format!("{name}:{}", node.name),
        file: property.clause.place.seen_with(&report.path).file,
        line: Some(property.clause.place.line),
        problem: (property.verdict != Verdict::Valid).then(|| Problem {
            element: if property.verdict == Verdict::Falsified { "failure" } else { "error" },
            kind: property.verdict.name(),
            message: text::meaning(property).unwrap_or_default(),
            detail: property.trace.as_ref().map(|trace| trace.table(120)).unwrap_or_default(),
        }),
    });
    let unchecked = report.findings.unchecked.iter().map(|property| Case {
        name: property.name.clone(),
        class: format!("{name}:{}", property.node),
        file: property.place.seen_with(&report.path).file,
        line: Some(property.place.line),
        problem: Some(Problem {
            element: "skipped",
            kind: "",
            message: property.reason.clone(),
            detail: String::new(),
        }),
    });
    let errors = report.failure.iter().flat_map(|failure| &failure.messages).map(|error| Case {
        name: error.message.clone(),
        class: name.clone(),
        file: error.file.clone().unwrap_or_else(|| name.clone()),
        line: error.line,
        problem: Some(Problem {
            element: "error",
            kind: "error",
            message: error.message.clone(),
            detail: anstream::adapter::strip_str(&error.rendered).to_string(),
        }),
    });
    let cases: Vec<Case> = properties.chain(unchecked).chain(errors).collect();
    let count = |element| cases.iter().flat_map(|case| &case.problem).filter(|p| p.element == element).count();
    let time = format!("{:.3}", report.time.as_secs_f64());
    let (failures, errors, skipped) = (count("failure"), count("error"), count("skipped"));
    Suite { name, tests: cases.len(), failures, errors, skipped, time, cases }
}

/// Whether nothing but earlier results would be lost by writing to `path`.
pub fn may_replace(path: &Path) -> bool {
    let is_results = |bytes: Vec<u8>| bytes.is_empty() || String::from_utf8_lossy(&bytes).contains("<testsuite");
    !path.is_file() || std::fs::read(path).is_ok_and(is_results)
}

pub fn render(reports: &[FileReport]) -> String {
    let suites: Vec<Suite> = reports.iter().map(suite).collect();
    super::fill(TEMPLATE, &serde_json::json!({ "suites": suites }))
}
