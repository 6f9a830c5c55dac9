//! Options that several commands share.

use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, thread};

use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::{Failure, Status};
use crate::certificate::Backend;
use crate::engine::Strengthen;
use crate::evidence::{Goal, Method, Reading};
use crate::pipeline;
use crate::syntax::Dialect;

/// Deeper inductions are beyond any solver, and their certificates beyond any disk.
const LARGEST_K: u64 = 100_000;

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "How the source is read")]
pub struct Language {
    /// The main node
    #[arg(long, value_name = "NAME")]
    pub node: Option<String>,
    /// Only this property (may be repeated)
    #[arg(long = "property", value_name = "NAME", allow_hyphen_values = true)]
    pub properties: Vec<String>,
    /// The tool whose reading counts where dialects differ
    #[arg(long, value_parser = PossibleValuesParser::new(["kind2", "jkind", "velus", "v6"]).try_map(|name| name.parse::<Dialect>()))]
    pub dialect: Option<Dialect>,
    /// Make `int` a signed type of N bits that wraps around; 0 for unbounded
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(..=1024))]
    pub int_width: Option<u32>,
    /// Also prove that nothing overflows, divides by zero or indexes out of bounds
    #[arg(long)]
    pub runtime_errors: bool,
}

impl Language {
    pub fn reading(&self) -> Reading {
        let Self { node, properties, dialect, int_width, runtime_errors } = self.clone();
        Reading { goal: Goal::Properties, node, properties, dialect, int_width, runtime_errors }
    }
}

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "How proofs are found")]
pub struct Search {
    /// Apply k-induction with exactly this depth [default: found]
    #[arg(short, value_name = "N", value_parser = clap::value_parser!(u64).range(..=LARGEST_K))]
    k: Option<u64>,
    /// Where lemmas may come from; `none` is plain k-induction
    #[arg(long, value_enum, default_value_t)]
    strengthen: Strengthen,
    /// What closes the goals in Rocq
    #[arg(long, value_enum, default_value_t)]
    backend: Backend,
    /// Prove each node once against its contract, and show its callers only that
    #[arg(long)]
    compositional: bool,
    /// A hint, which is proved before it is used (may be repeated)
    #[arg(long = "lemma", value_name = "EXPR", allow_hyphen_values = true)]
    lemmas: Vec<String>,
    /// A file of hints, one a line
    #[arg(long = "lemma-file", value_name = "FILE")]
    lemma_files: Vec<PathBuf>,
    /// Search time for each file; what is decided by then is reported and certified
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = seconds)]
    timeout: Duration,
    /// Threads, and runs of Rocq at a time; with 1, equal inputs give equal certificates [default: the cores]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZero<usize>>,
}

impl Search {
    /// Options that keep no certificate and run no Rocq.
    pub fn options(&self, reading: Reading) -> Result<pipeline::Options, Failure> {
        let mut hints = self.lemmas.clone();
        for path in &self.lemma_files {
            hints.extend(read_hints(path)?);
        }
        Ok(pipeline::Options {
            reading,
            method: Method {
                k: self.k.map(|k| k as usize),
                strengthen: self.strengthen,
                backend: self.backend,
                compositional: self.compositional,
                hints,
            },
            timeout: self.timeout,
            jobs: self.jobs.or_else(|| thread::available_parallelism().ok()).map_or(1, NonZero::get),
            check: false,
            ..pipeline::Options::default()
        })
    }
}

fn read_hints(path: &Path) -> Result<Vec<String>, Failure> {
    let bytes = fs::read(path).map_err(|error| {
        Failure::new(Status::Refused, format!("cannot read {}: {error}", path.display()), "check `--lemma-file`")
    })?;
    let text = String::from_utf8_lossy(&bytes);
    let lines = text.trim_start_matches('\u{feff}').lines().map(|line| line.split("--").next().unwrap_or_default());
    Ok(lines.map(|line| line.trim().trim_end_matches(';').to_owned()).filter(|line| !line.is_empty()).collect())
}

pub fn seconds(text: &str) -> Result<Duration, &'static str> {
    const YEAR: f64 = 365.0 * 24.0 * 3600.0;
    let seconds = text.parse::<f64>().ok().filter(|seconds| *seconds >= 0.0);
    seconds.map(|seconds| Duration::from_secs_f64(seconds.min(YEAR))).ok_or("expected seconds, such as 10 or 0.5")
}
