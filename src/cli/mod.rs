//! The command line.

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

const STATUSES: &str = "Exit status: 0 all valid, 30 some unknown or vacuous, 40 some falsified, 4 Rocq is missing, \
                        3 input refused, 2 wrong command line, 1 internal error or rejected certificate.";

#[derive(Subcommand)]
enum Command {
    /// Print the script that completes lusproof's arguments in a shell
    Completions { shell: clap_complete::Shell },
}

/// Runs the command that the process was started with.
pub fn run() -> Status {
    let outcome: Outcome = match Arguments::parse().command {
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "lusproof", &mut script);
            print(&String::from_utf8_lossy(&script)).map(|()| Status::Success)
        }
    };
    outcome.unwrap_or_else(|failure| {
        failure.messages.iter().for_each(|message| anstream::eprintln!("{}\n", message.rendered));
        failure.status
    })
}

/// Writes to standard output. A reader that has gone, as `head` does, is no failure.
fn print(text: &str) -> Result<(), Failure> {
    use std::io::{ErrorKind, Write};
    match anstream::stdout().lock().write_all(text.as_bytes()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Failure::io("write to", "the output".as_ref())(error))
        }
        _ => Ok(()),
    }
}
