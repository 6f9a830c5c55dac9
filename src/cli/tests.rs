//! `lusproof tests`: for each mode, behavior and branch, inputs that reach it or a certificate that none do.

use std::fs;
use std::path::{Path, PathBuf};

use super::console::{Console, catch_interrupts, command_line, replay_command};
use super::options::{Language, Search};
use super::{Failure, Outcome, Status};
use crate::evidence::files::{self, Names, Sums};
use crate::evidence::{Goal, Reading};
use crate::pipeline::{Event, Job, Options};
use crate::report::findings::{FileReport, Property, Verdict};

/// The hashes of what the last run wrote, by which the next one tells its own files from the user's.
const WRITTEN: &str = ".tests.sha256";
const CERTIFICATES: &str = "coq";

#[derive(clap::Args)]
pub struct Args {
    /// The Lustre file
    file: PathBuf,
    /// The folder for the tests, their index, and the certificate
    #[arg(long, short, value_name = "DIR")]
    out: PathBuf,
    /// Write the certificate without running Rocq
    #[arg(long)]
    no_check: bool,
    /// Print the verdicts as a line of JSON: a goal is valid if it is reached
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    language: Language,
    #[command(flatten)]
    search: Search,
}

pub fn run(args: Args) -> Outcome {
    let options = args.search.options(Reading { goal: Goal::Coverage, ..args.language.reading() })?;
    let options = Options { out: Some(args.out.join(CERTIFICATES)), check: !args.no_check, ..options };
    catch_interrupts(&options);
    let console = Console::new(args.json);
    let on_event = |event: Event| match event {
        Event::Verdict(_) => console.advance(),
        Event::Node { name, properties } => console.start_node(&name, properties),
        _ => console.event(&args.file, event),
    };
    let mut report = Job { on_event: &on_event, ..Job::new(&args.file, &options) }.run();
    if report.failure.is_none() {
        write_tests(&args.out, &mut report)?;
    }
    match report.failure.clone() {
        _ if args.json => console.finish_file(&report, &options.reading),
        Some(failure) => return console.close().and(Err(failure)),
        None => console.print(&summary(&report, &options.reading, &args.out)),
    }
    console.close()?;
    // A goal that no run reaches has been decided, which is all that was asked.
    let is_open = |(_, goal): (_, &Property)| goal.verdict.status() == Status::Undecided;
    Ok(match report.status() {
        Status::Falsified if report.check_interrupted || report.findings.properties().any(is_open) => Status::Undecided,
        Status::Falsified => Status::Success,
        status => status,
    })
}

fn result(goal: &Property) -> &'static str {
    match goal.verdict {
        Verdict::Valid => "reached",
        Verdict::Falsified => "unreachable",
        other => other.name(),
    }
}

/// Replaces the tests of the last run, and leaves each goal's `trace_file` at its new one.
fn write_tests(folder: &Path, report: &mut FileReport) -> Result<(), Failure> {
    let _lock = files::lock(folder)?;
    let earlier = Sums::read(&folder.join(WRITTEN)).unwrap_or_default();
    for name in
        earlier.keys().filter(|&name| !name.contains('/') && files::has_hash(&folder.join(name), &earlier[name]))
    {
        let path = folder.join(name);
        fs::remove_file(&path).map_err(Failure::io("remove", &path))?;
    }
    let (mut names, mut written) = (Names::default(), Sums::default());
    let mut save = |title: &str, extension: &str, bytes: &[u8]| {
        let mut candidates = std::iter::repeat_with(|| format!("{}.{extension}", names.fresh(title)));
        let name = candidates.find(|name| !folder.join(name).exists()).expect("names never run out");
        written.insert(name.clone(), files::sha256(bytes));
        files::replace(&folder.join(&name), bytes).map(|()| name)
    };
    let mut index = csv::WriterBuilder::new().delimiter(b'\t').from_writer(Vec::new());
    let mut add_row = |cells: [&str; 5]| index.write_record(cells.map(as_text)).expect("writing to memory succeeds");
    add_row(["goal", "place", "result", "inputs", "node"]);
    for node in &mut report.findings.nodes {
        for goal in &mut node.properties {
            let mut name = String::new();
            if let Some(trace) = &goal.trace {
                let mut csv = Vec::new();
                trace.write_csv(&mut csv).expect("writing to memory succeeds");
                name = save(&goal.clause.title(), "csv", &csv)?;
                goal.trace_file = Some(folder.join(&name));
            }
            add_row([&goal.clause.title(), &goal.clause.place.to_string(), result(goal), &name, &node.name]);
        }
    }
    save("tests", "tsv", &index.into_inner().expect("writing to memory succeeds"))?;
    files::replace(&folder.join(WRITTEN), written.to_string().as_bytes())
}

/// A spreadsheet would take a cell that starts with a sign for a formula.
fn as_text(cell: &str) -> String {
    if cell.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{cell}") } else { cell.into() }
}

fn summary(report: &FileReport, reading: &Reading, folder: &Path) -> String {
    let mut text = String::new();
    for node in &report.findings.nodes {
        text += &format!("{}: node {}\n", report.path.display(), node.name);
        for goal in &node.properties {
            let file = goal.trace_file.as_ref().map(|file| file.display().to_string());
            let detail = file.unwrap_or_else(|| goal.clause.place.to_string());
            text += &format!("  {:11}  {}  {detail}\n", result(goal), goal.clause.title());
        }
        if let Some(file) = node.properties.iter().find_map(|goal| goal.trace_file.as_ref()) {
            text +=
                &format!("  To replay one: {} --coverage\n", replay_command(&report.path, reading, &node.name, file));
        }
    }
    let [reached, unreachable] = [Verdict::Valid, Verdict::Falsified].map(|verdict| report.findings.count(verdict));
    let open = report.findings.properties().count() - reached - unreachable;
    let certificates = command_line([folder.join(CERTIFICATES).display().to_string()]);
    let check = match &report.checked_by {
        Some(rocq) => format!("Certified by {rocq}, in {certificates}"),
        None => format!("To have Rocq check: make -C {certificates} proofs"),
    };
    text + &format!("{reached} reached, {unreachable} unreachable, {open} undecided. {check}\n")
}
