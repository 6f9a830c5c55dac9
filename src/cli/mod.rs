//! The command line.

mod batch;
mod check;
mod console;
mod options;
mod prove;
mod refine;
mod report;
mod show;
mod sim;
mod suite;
mod tests;

use std::io::{ErrorKind, Write};

use clap::error::{ContextKind, ContextValue};
use clap::{CommandFactory, Parser, Subcommand};

pub use crate::report::{Failure, Status};

/// How a command ends.
pub type Outcome = Result<Status, Failure>;

/// Decides safety properties of Lustre programs, and backs each answer with a theorem that Rocq re-checks.
#[derive(Parser)]
#[command(version, after_help = STATUSES)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

const STATUSES: &str = "Exit status: 0 all valid, 30 some unknown or vacuous, 40 some falsified, 4 Rocq is missing,\n\
                        3 input refused, 2 wrong command line, 1 internal error or rejected certificate.";

#[derive(Subcommand)]
enum Command {
    /// Decide each property and write its certificate; needs no Rocq
    Gen(prove::GenArgs),
    /// Decide each property and have Rocq check the answer
    Prove(prove::ProveArgs),
    /// Audit a folder of certificates, and compare it with the sources and with its release
    Check(check::Args),
    /// Write the evidence in a folder as DIR/report.html
    Report(report::Args),
    /// Run the main node on inputs from a CSV file or from the keyboard
    Sim(sim::Args),
    /// Prove that one node gives the outputs of another
    Refine(refine::Args),
    /// Find inputs that reach each mode, behavior and branch, or prove that none do
    Tests(tests::Args),
    /// Print a stage of the translation
    Show(show::Args),
    /// Print the script that completes lusproof's arguments in a shell
    Completions { shell: clap_complete::Shell },
}

fn arguments() -> Arguments {
    Arguments::try_parse().unwrap_or_else(|mut error| {
        // Other checkers take a file with no command.
        if let Some(ContextValue::String(word)) = error.get(ContextKind::InvalidSubcommand)
            && word.ends_with(".lus")
        {
            let tip = format!("to prove its properties, run `lusproof prove {word}`");
            error.insert(ContextKind::Suggested, ContextValue::StyledStrs(vec![tip.into()]));
        }
        error.exit()
    })
}

/// Runs the command that the process was started with.
pub fn run() -> Status {
    let outcome: Outcome = match arguments().command {
        Command::Gen(args) => prove::generate(args),
        Command::Prove(args) => prove::prove(args),
        Command::Check(args) => check::run(args),
        Command::Report(args) => report::run(args),
        Command::Sim(args) => sim::run(args),
        Command::Refine(args) => refine::run(args),
        Command::Tests(args) => tests::run(args),
        Command::Show(args) => show::run(args),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "lusproof", &mut script);
            print(&String::from_utf8_lossy(&script)).map(|()| Status::Success)
        }
    };
    outcome.unwrap_or_else(|failure| {
        failure.messages.iter().for_each(|message| print_error(&format!("{}\n", message.rendered)));
        failure.status
    })
}

fn print_error(text: &str) {
    let _ = anstream::stderr().write_all(format!("{text}\n").as_bytes());
}

/// Writes to standard output. A reader that has gone, as `head` does, is no failure.
fn print(text: &str) -> Result<(), Failure> {
    match anstream::stdout().lock().write_all(text.as_bytes()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Failure::io("write to", "the output".as_ref())(error))
        }
        _ => Ok(()),
    }
}
