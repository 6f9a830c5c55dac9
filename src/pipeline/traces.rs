//! Saves traces as CSV and VCD, and gets them back by replaying the CSV.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use super::search::Decided;
use crate::core::{Check, Choices, Instances, replay};
use crate::evidence::{Archive, files};
use crate::report::Failure;
use crate::report::findings::{FileReport, Findings};
use crate::report::trace::{CsvInputs, Row, Trace};
use crate::source::FileId;

pub fn add_witnesses(decided: &[Decided], findings: &mut Findings) {
    for (Decided { instances, node, decision }, found) in decided.iter().zip(&mut findings.nodes) {
        if let (Some(witness), Some(run)) = (&mut found.witness, &decision.witness) {
            witness.trace = Some(Trace::new(instances, &run.choices(node), None));
        }
    }
}

/// Gives each trace a file name in `folder` below its node's, and returns the files by name.
pub fn files(findings: &mut Findings, folder: &str) -> BTreeMap<String, Vec<u8>> {
    let mut contents = BTreeMap::new();
    for node in &mut findings.nodes {
        let (mut names, folder) = (files::Names::default(), node.file(folder));
        let mut save = |name: &str, trace: &Trace| {
            let stem = format!("{folder}{}", names.fresh(name));
            let (mut csv, mut vcd) = (Vec::new(), Vec::new());
            trace.write_csv(&mut csv).and(trace.write_vcd(&mut vcd)).expect("writing to memory succeeds");
            contents.extend([(format!("{stem}.csv"), csv), (format!("{stem}.vcd"), vcd)]);
            PathBuf::from(format!("{stem}.csv"))
        };
        for property in &mut node.properties {
            property.trace_file = property.trace.as_ref().map(|trace| save(&property.clause.title(), trace));
        }
        if let Some(witness) = &mut node.witness {
            witness.trace_file = witness.trace.as_ref().map(|trace| save("witness", trace));
        }
    }
    contents
}

/// Writes the traces to `folder` if there is one, and makes the report's paths lead to them from the current folder.
pub fn publish(report: &mut FileReport, folder: Option<&Path>) -> Result<(), Failure> {
    let mut written = Ok(());
    if let Some(folder) = folder {
        let contents = files(&mut report.findings, "");
        written = contents.iter().try_for_each(|(name, bytes)| files::replace(&folder.join(name), bytes));
    }
    let base = folder.or(report.certificate.as_deref()).filter(|_| written.is_ok());
    for property in report.findings.nodes.iter_mut().flat_map(|node| &mut node.properties) {
        property.trace_file = property.trace_file.take().and_then(|name| Some(base?.join(name)));
    }
    written
}

/// The run that the file at `path` describes, if it is allowed and, where there is a `focus`, ends by violating that.
fn read(path: &Path, instances: &Instances, focus: Option<Check>) -> Option<Trace> {
    let text = fs::read_to_string(path).ok()?;
    let mut inputs = CsvInputs::new(instances, &text, FileId::default()).ok()?;
    let (mut row, mut steps) = (Row::default(), Vec::new());
    while inputs.read(&mut row).ok()? {
        steps.push(std::mem::take(&mut row.step));
    }
    let choices = Choices { steps, oracle: row.oracle };
    let run = replay(instances, &choices);
    let fits = match focus {
        Some(Check::Property(instance, index)) => run.falsifies(instance, index),
        _ => run.is_allowed(),
    };
    fits.then(|| Trace::new(instances, &choices, focus))
}

/// Replays the traces that the certificate in `folder` keeps.
pub fn restore(folder: &Path, mains: &[Instances], findings: &mut Findings) -> Result<(), Failure> {
    for (instances, node) in mains.iter().zip(&mut findings.nodes) {
        let checks = Check::all(instances).into_iter().filter(|check| matches!(check, Check::Property(..)));
        let decisive =
            node.properties.iter_mut().zip(checks).map(|(p, check)| (&p.trace_file, &mut p.trace, Some(check)));
        let witness = node.witness.iter_mut().map(|witness| (&witness.trace_file, &mut witness.trace, None));
        for (name, trace, focus) in decisive.chain(witness) {
            let Some(path) = name.as_ref().map(|name| folder.join(name)) else { continue };
            let wrong = || Archive::flaw(format!("{} is not the run that the manifest says", path.display()));
            *trace = Some(read(&path, instances, focus).ok_or_else(wrong)?);
        }
    }
    Ok(())
}
