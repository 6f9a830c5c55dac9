//! `show`: prints a stage of the pipeline.

use std::path::PathBuf;

use super::options::{Language, Search};
use super::refine::Sides;
use super::{Outcome, Status, print};
use crate::engine::{self, Induction};
use crate::pipeline::{Job, Model, Problem};
use crate::report::findings::Findings;
use crate::{core, elaborate, export};

#[derive(clap::Args)]
pub struct Args {
    /// A Lustre file
    file: PathBuf,
    #[command(flatten)]
    sides: Sides,
    #[command(flatten)]
    stage: Stage,
    #[command(flatten)]
    language: Language,
    #[command(flatten)]
    search: Search,
}

#[derive(clap::Args)]
#[group(required = true, multiple = false)]
struct Stage {
    /// The program that the theorems speak of, as Lustre
    #[arg(long)]
    core: bool,
    /// Each main node flattened and sliced
    #[arg(long)]
    nlustre: bool,
    /// The goals of the inductions that the search finds, in SMT-LIB
    #[arg(long)]
    smt2: bool,
    /// Horn clauses in SMT-LIB, satisfiable if all properties hold
    #[arg(long)]
    chc: bool,
}

pub fn run(args: Args) -> Outcome {
    let options = args.search.options(args.sides.reading(&args.file, &args.language)?)?;
    let elaboration = elaborate::Options { properties_optional: true, ..options.reading.elaboration() };
    let model = Model::load_with(&args.file, &options.reading.goal, &elaboration)?;
    let mains = model.mains()?;
    if args.stage.core {
        return print(&core::print(&model.elaborated.program)).map(|()| Status::Success);
    }
    let job = Job::new(&args.file, &options);
    let texts = job.problems(&mains, &Findings::default())?.into_iter().map(|problem| match args.stage {
        Stage { nlustre: true, .. } => problem.node.to_string(),
        Stage { chc: true, .. } => export::chc(&problem.node),
        _ => goals(&job, problem),
    });
    let between = if args.stage.nlustre { "\n" } else { "(reset)\n" };
    print(&texts.collect::<Vec<_>>().join(between)).map(|()| Status::Success)
}

/// Properties that the search leaves unproved get the goals of a plain induction.
fn goals(job: &Job, Problem { node, hints, .. }: Problem) -> String {
    let options = job.engine_options(hints);
    let is_plain = options.k.is_some() && options.strengthen == engine::Strengthen::None && options.hints.is_empty();
    let mut inductions = if is_plain { Vec::new() } else { engine::decide(&node, &options, &|_, _| ()).inductions };
    let mut is_open = vec![true; node.properties.len()];
    inductions.iter().flat_map(|induction| &induction.properties).for_each(|&proved| is_open[proved] = false);
    let properties: Vec<usize> = (0..is_open.len()).filter(|&index| is_open[index]).collect();
    if !properties.is_empty() || inductions.is_empty() {
        inductions.push(Induction { k: options.k.unwrap_or(1), properties, lemmas: Vec::new() });
    }
    export::smt2(&node, &inductions)
}
