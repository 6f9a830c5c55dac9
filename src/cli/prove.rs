//! `gen` and `prove`.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::batch::Batch;
use super::console::{Console, catch_interrupts, command_line};
use super::options::{Language, Search, seconds};
use super::suite::{self, Member, Shard};
use super::{Failure, Outcome, Status};
use crate::evidence::files;
use crate::pipeline::Options;
use crate::report::findings::FileReport;
use crate::report::{junit, text};

#[derive(clap::Args)]
pub struct Suite {
    /// Lustre files, or folders to search for .lus files
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Take only the I-th of N parts of the files; the parts' folders merge by copying
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
}

impl Suite {
    fn run(&self, options: Options, output: &Output) -> Outcome {
        run(&suite::members(&self.files, self.shard, &options.reading), options, output).map(|reports| status(&reports))
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub struct Output {
    /// Print a line of JSON for each file
    #[arg(long)]
    pub json: bool,
    /// Print only errors, and one line for each file
    #[arg(long, short, conflicts_with = "json")]
    pub quiet: bool,
    /// Write the verdicts as JUnit XML
    #[arg(long, value_name = "FILE")]
    pub junit: Option<PathBuf>,
    /// Write the traces as CSV and VCD, in a folder for each file
    #[arg(long, value_name = "DIR")]
    pub traces: Option<PathBuf>,
}

/// What `prove` adds to the options of `gen`.
#[derive(clap::Args)]
pub struct Checking {
    /// Keep the certificates in this folder
    #[arg(long, short, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Give the verdicts without running Rocq
    #[arg(long)]
    no_check: bool,
    /// Give up on recording a proof, or on a run of Rocq, after this long
    #[arg(long, value_name = "SECONDS", default_value = "600", value_parser = seconds)]
    check_timeout: Duration,
}

impl Checking {
    pub fn apply(&self, mut options: Options) -> Options {
        options.rocq.limit = self.check_timeout;
        Options { out: self.out.clone(), check: !self.no_check, ..options }
    }
}

#[derive(clap::Args)]
pub struct GenArgs {
    #[command(flatten)]
    suite: Suite,
    /// The folder for the certificates
    #[arg(long, short, value_name = "DIR", default_value = "coq")]
    out: PathBuf,
    #[command(flatten)]
    language: Language,
    #[command(flatten)]
    search: Search,
    #[command(flatten)]
    output: Output,
}

#[derive(clap::Args)]
pub struct ProveArgs {
    #[command(flatten)]
    suite: Suite,
    #[command(flatten)]
    checking: Checking,
    #[command(flatten)]
    language: Language,
    #[command(flatten)]
    search: Search,
    #[command(flatten)]
    output: Output,
}

pub fn generate(args: GenArgs) -> Outcome {
    let options = Options { out: Some(args.out), ..args.search.options(args.language.reading())? };
    args.suite.run(options, &args.output)
}

pub fn prove(args: ProveArgs) -> Outcome {
    let options = args.checking.apply(args.search.options(args.language.reading())?);
    args.suite.run(options, &args.output)
}

pub fn status(reports: &[FileReport]) -> Status {
    reports.iter().map(FileReport::status).min().unwrap_or(Status::Success)
}

/// Runs the pipeline on each file, and shows what it finds.
pub fn run(members: &[Member], options: Options, output: &Output) -> Result<Vec<FileReport>, Failure> {
    output.junit.as_deref().map(expect_junit).transpose()?;
    let options = Options { explain: !output.json && !output.quiet, ..options };
    catch_interrupts(&options);
    let console = Console::new(output.json).quiet(output.quiet);
    let reports = Batch { members, options: &options, output, console: &console }.run();
    if members.len() != 1 {
        console.say(|| text::total(&reports));
    }
    if !output.quiet {
        console.say(|| text::advice(&reports).into());
    }
    if let Some(out) = options.out.as_ref().filter(|_| reports.iter().any(FileReport::awaits_check)) {
        console.say(|| format!("To have Rocq check: make -C {}\n", command_line([out.display().to_string()])));
    }
    if let Some(path) = &output.junit {
        files::write(path, junit::render(&reports).as_bytes())?;
    }
    console.close().map(|()| reports)
}

/// Fails if the results would replace some other file, as they would after `--junit *.lus`.
pub fn expect_junit(path: &Path) -> Result<(), Failure> {
    if junit::may_replace(path) {
        return Ok(());
    }
    let message = format!("{} is not a file of JUnit results, so it is left alone", path.display());
    Err(Failure::new(Status::Usage, message, "name a new file, as in `--junit results.xml`"))
}
