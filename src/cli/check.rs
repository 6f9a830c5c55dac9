//! `check`: the audit of a folder, from this binary's own copy of the rules.

use std::path::PathBuf;
use std::time::Duration;

use super::console::{Console, catch_interrupts};
use super::options::seconds;
use super::{Failure, Outcome, Status, prove};
use crate::evidence::{Archive, Stopped, files};
use crate::pipeline::{Event, Options, reopen};
use crate::report::findings::FileReport;
use crate::report::{json, junit, text};

#[derive(clap::Args)]
pub struct Args {
    /// A folder that `gen` wrote
    #[arg(value_name = "DIR", default_value = "coq")]
    folder: PathBuf,
    /// The folder is away from its sources: go by the copies that it keeps
    #[arg(long)]
    archived: bool,
    /// Give up on Rocq after this long
    #[arg(long, value_name = "SECONDS", default_value = "86400", value_parser = seconds)]
    check_timeout: Duration,
    /// Print a line of JSON for each certificate
    #[arg(long)]
    json: bool,
    /// Write the verdicts as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
}

pub fn run(args: Args) -> Outcome {
    args.junit.as_deref().map(prove::expect_junit).transpose()?;
    let console = Console::new(args.json);
    let reports = match examine(&args, &console) {
        Ok(reports) => reports,
        Err(stopped) => {
            let failure = match stopped {
                Stopped::Failed(failure) => failure,
                Stopped::Interrupted => Failure::new(Status::Internal, "the check was interrupted", "run it again"),
            };
            let report = FileReport { path: args.folder.clone(), failure: Some(failure), ..FileReport::default() };
            console.finish_file(&report, &Default::default());
            vec![report]
        }
    };
    if let Some(path) = &args.junit {
        files::write(path, junit::render(&reports).as_bytes())?;
    }
    console.close().map(|()| prove::status(&reports))
}

fn examine(args: &Args, console: &Console) -> Result<Vec<FileReport>, Stopped> {
    let archive = Archive::open(&args.folder)?;
    if !args.archived {
        archive.compare_sources()?;
    }
    let reopened = archive.certificates.iter().map(|(folder, manifest)| Ok(reopen(folder, manifest)?.report));
    let mut reports: Vec<FileReport> = reopened.collect::<Result<_, Failure>>()?;

    let mut options = Options::default();
    options.rocq.limit = args.check_timeout;
    catch_interrupts(&options);
    console.stage("Rocq is auditing");
    let (log, version) = archive.audit(options.rocq, &|| console.event(&args.folder, Event::CompilingLibrary))?;

    for report in &mut reports {
        report.checked_by = Some(version.clone());
        if args.json {
            console.print(&(json::line(report) + "\n"));
        }
    }
    let sources = if args.archived { "the folder's copies are used" } else { "unchanged" };
    console.say(|| format!("sources: {sources}, and each Statement.v says what they say\n"));
    console.say(|| format!("release: the library is the one that lusproof released\n{log}"));
    console.say(|| reports.iter().map(text::caveats).collect());
    Ok(reports)
}
