//! Findings in words, for a terminal. The styles are escape codes, which `anstream` drops where they do not belong.

use std::fmt::Write as _;
use std::path::Path;

use anstyle::{AnsiColor, Style};

use super::findings::{FileReport, Node, Property, Verdict};

const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();
const NOTICE: Style = AnsiColor::Yellow.on_default();
pub const TIMED_OUT: &str = "time ran out";
pub const TABLE_WIDTH: usize = 110;
/// Longer lists are cut; `--json` and the manifest have them in full.
const MOST_LISTED: usize = 40;

fn style(verdict: Verdict) -> Style {
    match verdict {
        Verdict::Valid => AnsiColor::Green.on_default().bold(),
        Verdict::Falsified => AnsiColor::Red.on_default().bold(),
        Verdict::Unknown | Verdict::Vacuous => NOTICE.bold(),
    }
}

pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

fn indented(text: &str, depth: usize) -> String {
    text.lines().map(|line| format!("{:depth$}{line}", "").trim_end().to_owned() + "\n").collect()
}

fn listed(lines: impl ExactSizeIterator<Item = String>, depth: usize) -> String {
    let more = lines.len().checked_sub(MOST_LISTED).filter(|&more| more > 0);
    let more = more.map(|more| format!("and {more} more, which `--json` lists"));
    lines.take(MOST_LISTED).chain(more).map(|line| indented(&line, depth)).collect()
}

pub fn heading(path: &Path, node: &str) -> String {
    format!("{BOLD}{}{BOLD:#}: node {BOLD}{node}{BOLD:#}\n", path.display())
}

/// What a verdict means for this property, where the word alone does not say.
pub fn meaning(property: &Property) -> Option<String> {
    let last_step = property.trace.as_ref().map(|trace| trace.steps.len().saturating_sub(1));
    Some(match (property.verdict, last_step) {
        (Verdict::Valid, Some(step)) => format!("reached at step {step}"),
        (Verdict::Falsified, Some(step)) => format!("false at step {step}"),
        (Verdict::Falsified, None) => "no run reaches it".into(),
        (Verdict::Vacuous, _) => "the assumptions allow no first step".into(),
        (Verdict::Unknown, _) => {
            let missing = if property.reachability { "not reached" } else { "no counterexample" };
            let depth = property.depth.filter(|&depth| depth > 0);
            let depth = depth.map(|depth| format!("; {missing} within {}", counted(depth, "step")));
            format!("{}{}", property.reason.as_deref()?, depth.unwrap_or_default())
        }
        (Verdict::Valid, None) => return None,
    })
}

/// One verdict on the file at `path`, with its trace.
pub fn verdict(path: &Path, property: &Property) -> String {
    let (style, name, clause) = (style(property.verdict), property.verdict.name(), &property.clause);
    let meaning = meaning(property).map(|meaning| format!(": {meaning}")).unwrap_or_default();
    let place = clause.place.seen_with(path);
    let mut text = format!("  {style}{name:9}{style:#}  {}{meaning}  {DIM}{place}{DIM:#}\n", clause.title());
    if let Some(trace) = &property.trace {
        let _ = writeln!(text, "\n{}", indented(&trace.table(TABLE_WIDTH), 6));
    }
    if let Some(window) = &property.broken_step {
        let _ = writeln!(
            text,
            "\n      It fails at the last of these steps, which start from a state that no run may reach:\n\n{}\n      \
             Raise or leave out `-k`, or rule that state out with `--lemma`.\n",
            indented(&window.table(TABLE_WIDTH), 6)
        );
    }
    text
}

fn reasons(node: &Node) -> String {
    let mut proved = vec![Vec::new(); node.proofs.len()];
    for property in node.properties.iter().filter(|property| property.verdict != Verdict::Vacuous) {
        property.proof.into_iter().for_each(|index| proved[index].push(property));
    }
    let lines = node.proofs.iter().zip(proved).filter(|(proof, proved)| !proved.is_empty() || !proof.lemmas.is_empty());
    let lines = lines.map(|(proof, proved)| {
        let names: Vec<String> = proved.iter().take(3).map(|property| property.clause.title()).collect();
        let subject = match proved.len() {
            0 => proof.callee.as_ref().map_or("on the way".into(), |callee| format!("about node {callee}")),
            1..=3 => names.join(", "),
            count => format!("{} and {} more", names.join(", "), count - 3),
        };
        let lemmas = match proof.lemmas.len() {
            0 => String::new(),
            count => format!(", with {}:\n{}", counted(count, "lemma"), listed(proof.lemmas.iter().cloned(), 4)),
        };
        format!("{subject}: by induction with k = {}{lemmas}", proof.k)
    });
    let is_vacuous = node.properties.iter().all(|property| property.verdict == Verdict::Vacuous);
    section("Proved", lines.filter(|_| !is_vacuous).collect())
}

fn contracts(node: &Node) -> String {
    let proved = node.proved_contracts.iter().map(|callee| format!("{callee}: proved once, for all its calls"));
    let weak = node.properties.iter().filter(|property| !property.weak_contracts.is_empty()).map(|property| {
        let (callees, name) = (property.weak_contracts.join(", "), property.clause.title());
        format!("{callees}: {NOTICE}too weak for {name}, so the body was used{NOTICE:#}")
    });
    section("Contracts", proved.chain(weak).collect())
}

fn section(title: &str, lines: Vec<String>) -> String {
    if lines.is_empty() { String::new() } else { format!("  {BOLD}{title}{BOLD:#}\n{}", listed(lines.into_iter(), 4)) }
}

fn assumptions(path: &Path, node: &Node) -> String {
    let mut all: Vec<_> = node.assumptions.iter().collect();
    all.sort_by_key(|assumption| !assumption.restricts_state);
    let lines = all.iter().map(|assumption| {
        let flag =
            format!("\n    {NOTICE}depends on state or outputs, so it can hide a fault by ending the run{NOTICE:#}");
        let (clause, flag) = (&assumption.clause, if assumption.restricts_state { &*flag } else { "" });
        format!("{}  {DIM}{}, {}{DIM:#}{flag}", clause.title(), assumption.kind, clause.place.seen_with(path))
    });
    let mut text = section("Assumed", lines.collect());
    if let Some(witness) = node.witness.as_ref().filter(|witness| witness.is_longest) {
        let steps = counted(witness.steps, "step");
        let _ = writeln!(text, "  {NOTICE}The assumptions end every run within {steps}.{NOTICE:#}");
    }
    text
}

/// What follows a file's verdicts. `replay` gives the command that replays a saved trace of a node.
pub fn details(report: &FileReport, replay: &dyn Fn(&Node, &Path) -> String) -> String {
    let findings = &report.findings;
    let mut text = String::new();
    for node in &findings.nodes {
        let dropped = node.dropped_hints.iter().map(|hint| format!("{hint}  {DIM}not proved{DIM:#}"));
        let traces = node.properties.iter().filter_map(|property| property.trace_file.as_deref());
        let about = [
            reasons(node),
            contracts(node),
            section("Dropped hints", dropped.collect()),
            assumptions(&report.path, node),
            section("Replay", traces.map(|trace| replay(node, trace)).collect()),
        ]
        .concat();
        if findings.nodes.len() > 1 && !about.is_empty() {
            text += &heading(&report.path, &node.name);
        }
        text += &about;
    }
    text + &scope(report)
}

/// What to try on the properties of `reports` for which time ran out, if there are any.
pub fn advice(reports: &[FileReport]) -> &'static str {
    let mut properties = reports.iter().flat_map(|report| report.findings.properties());
    match properties.any(|(_, property)| property.reason.as_deref() == Some(TIMED_OUT)) {
        true => "Where time ran out, try a longer --timeout, a --lemma or, with contracts, --compositional.\n",
        false => "",
    }
}

/// What limits the meaning of a file's verdicts, if anything does.
pub fn caveats(report: &FileReport) -> String {
    let under = |title: String, text: String| if text.is_empty() { text } else { title + &text };
    let nodes = report
        .findings
        .nodes
        .iter()
        .map(|node| under(heading(&report.path, &node.name), assumptions(&report.path, node)));
    nodes.chain([under(format!("{BOLD}{}{BOLD:#}\n", report.path.display()), scope(report))]).collect()
}

fn scope(FileReport { path, findings, .. }: &FileReport) -> String {
    let unchecked = findings.unchecked.iter().map(|property| {
        let name = property.name.replace(char::is_control, " ");
        format!("{name}: {}  {DIM}{}{DIM:#}", property.reason, property.place.seen_with(path))
    });
    section("Not checked", unchecked.collect()) + &section("Notes", findings.notes.clone())
}

/// Such as `2 valid, 1 falsified`.
fn tally(count: impl Fn(Verdict) -> usize) -> String {
    let parts = Verdict::ALL.into_iter().filter(|&verdict| count(verdict) > 0).map(|verdict| {
        let style = style(verdict);
        format!("{style}{} {}{style:#}", count(verdict), verdict.name())
    });
    parts.collect::<Vec<_>>().join(", ")
}

/// The last line on a suite.
pub fn total(reports: &[FileReport]) -> String {
    let errors = reports.iter().filter(|report| report.failure.is_some()).count();
    let skipped = reports.iter().filter(|report| report.failure.is_none() && report.findings.nodes.is_empty()).count();
    let parts = [
        tally(|verdict| reports.iter().map(|report| report.findings.count(verdict)).sum()),
        if errors > 0 { format!("{} with errors", counted(errors, "file")) } else { String::new() },
        if skipped > 0 { format!("{} not started", counted(skipped, "file")) } else { String::new() },
    ];
    let parts: Vec<String> = parts.into_iter().filter(|part| !part.is_empty()).collect();
    format!(
        "{BOLD}{}{BOLD:#}{}{}\n",
        counted(reports.len(), "file"),
        if parts.is_empty() { "" } else { ": " },
        parts.join("; ")
    )
}

/// The last line on a file.
pub fn summary(report: &FileReport) -> String {
    let evidence = match (&report.checked_by, &report.certificate) {
        (Some(version), _) => format!("certified by {version}"),
        _ if report.check_interrupted => "not certified: Rocq was interrupted".into(),
        (None, Some(_)) => "not yet checked by Rocq".into(),
        (None, None) => "not certified".into(),
    };
    let state = if report.up_to_date { "up to date in" } else { "certificate in" };
    let kept = report.certificate.as_ref().map(|folder| format!("; {state} {}", folder.display())).unwrap_or_default();
    let (tally, seconds) = (tally(|verdict| report.findings.count(verdict)), report.time.as_secs_f64());
    format!("{}: {tally}{kept}; {evidence} {DIM}({seconds:.2} s){DIM:#}\n", report.path.display())
}
