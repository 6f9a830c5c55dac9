//! Runs a program under a time limit, so that nothing that it starts outlives the run.

use std::io::{self, Read};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use crate::report::{Failure, Status};

pub const INSTALL: &str = "run `sudo apt-get install coq libcoq-stdlib make`, or `opam install rocq-prover`";

/// Why Rocq did not accept what it was given.
#[derive(Debug)]
pub enum Stopped {
    Interrupted,
    Failed(Failure),
}

impl From<Failure> for Stopped {
    fn from(failure: Failure) -> Self {
        Self::Failed(failure)
    }
}

pub struct Output {
    pub success: bool,
    /// Standard output and standard error, as they came.
    pub text: String,
}

impl Output {
    pub fn last_lines(&self) -> String {
        let lines: Vec<&str> = self.text.trim().lines().collect();
        let shown = lines[lines.len().saturating_sub(30)..].iter().map(|line| line.chars().take(300).collect());
        shown.collect::<Vec<String>>().join("\n")
    }
}

/// A new process group. Its leader kills it on finding its input closed, as it is even if lusproof is killed.
struct Group {
    leader: Child,
}

impl Group {
    fn new() -> io::Result<Self> {
        let mut guard = Command::new("/bin/sh");
        guard.args(["-c", "read -r _; kill -s KILL 0"]).process_group(0);
        Ok(Self { leader: guard.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()? })
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        // This closes the input first.
        let _ = self.leader.wait();
    }
}

/// Runs `command` until it ends, `limit` is over, or `interrupts` changes.
pub fn run(command: &mut Command, limit: Duration, interrupts: &AtomicUsize) -> Result<Output, Stopped> {
    let (start, interrupts_before) = (Instant::now(), interrupts.load(Ordering::SeqCst));
    let mut spawn = || {
        let (group, (reader, writer)) = (Group::new()?, io::pipe()?);
        command.process_group(group.leader.id() as i32).stdin(Stdio::null());
        let child = command.stdout(writer.try_clone()?).stderr(writer).spawn();
        // The reader sees the end only when no copy of the writer is left here.
        command.stdout(Stdio::null()).stderr(Stdio::null());
        Ok((group, child?, reader))
    };
    let (group, mut child, mut reader) = spawn().map_err(|error: io::Error| {
        Failure::new(Status::Missing, format!("cannot run {}: {error}", command.get_program().display()), INSTALL)
    })?;
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        let mut bytes = Vec::new();
        let _ = reader.read_to_end(&mut bytes);
        let _ = sender.send(String::from_utf8_lossy(&bytes).into_owned());
    });
    let stopped = loop {
        match receiver.recv_timeout(Duration::from_millis(50)) {
            Err(RecvTimeoutError::Timeout) => {}
            text => {
                let success = child.wait().is_ok_and(|status| status.success());
                return Ok(Output { success, text: text.unwrap_or_default() });
            }
        }
        if interrupts.load(Ordering::SeqCst) != interrupts_before {
            break Stopped::Interrupted;
        }
        if start.elapsed() > limit {
            let message = format!("Rocq gave no answer within {} s", limit.as_secs_f64());
            break Failure::new(Status::Internal, message, "allow it more with `--check-timeout SECONDS`").into();
        }
    };
    drop(group);
    let _ = child.wait();
    Err(stopped)
}
