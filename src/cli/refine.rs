//! `lusproof refine`: proves that one node gives the outputs of another.

use std::path::{Path, PathBuf};

use super::options::{Language, Search};
use super::prove::{self, Checking, Output};
use super::suite::Member;
use super::{Failure, Outcome, Status};
use crate::evidence::{Goal, Reading, Refinement, files};

/// The two nodes of a refinement. `show` and `sim` take them too, to print it and to replay a difference.
#[derive(clap::Args)]
pub struct Sides {
    /// The file of the implementation, if that is another one
    #[arg(value_name = "IMPL_FILE", requires = "spec")]
    other_file: Option<PathBuf>,
    /// The node that says what the outputs must be
    #[arg(long, value_name = "NODE", requires = "implementation", conflicts_with = "node")]
    spec: Option<String>,
    /// The node that must give them
    #[arg(long = "impl", value_name = "NODE", requires = "spec")]
    implementation: Option<String>,
}

impl Sides {
    /// The reading of `file`: for a refinement if two nodes were named, and else for its own properties.
    pub fn reading(&self, file: &Path, language: &Language) -> Result<Reading, Failure> {
        let Some((spec, implementation)) = self.spec.clone().zip(self.implementation.clone()) else {
            return Ok(language.reading());
        };
        let locate = |other: &Path| {
            files::way(&file.with_file_name("."), other).map_err(|error| {
                let message = format!("cannot read {} and {}: {error}", file.display(), other.display());
                Failure::new(Status::Refused, message, "check both paths")
            })
        };
        let other_file = self.other_file.as_deref().map(locate).transpose()?;
        Ok(Reading { goal: Goal::Refinement(Refinement { spec, implementation, other_file }), ..language.reading() })
    }
}

#[derive(clap::Args)]
#[command(mut_arg("spec", |spec| spec.required(true)), mut_arg("node", |node| node.hide(true)))]
pub struct Args {
    /// The file of the specification
    file: PathBuf,
    #[command(flatten)]
    sides: Sides,
    #[command(flatten)]
    checking: Checking,
    #[command(flatten)]
    language: Language,
    #[command(flatten)]
    search: Search,
    #[command(flatten)]
    output: Output,
}

pub fn run(args: Args) -> Outcome {
    let options = args.checking.apply(args.search.options(args.sides.reading(&args.file, &args.language)?)?);
    let member = Member { path: args.file, shares_stem: false };
    prove::run(&[member], options, &args.output).map(|reports| prove::status(&reports))
}
