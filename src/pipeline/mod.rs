//! The whole job on one file: read it, decide its properties, write the certificate, and have Rocq check it.

mod certify;
mod check;
mod goal;
mod job;
mod model;
mod needs;
mod recheck;
mod search;
mod traces;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::thread;
use std::time::Duration;

pub use job::{Job, Searched};
pub use model::Model;
pub use needs::narrow;
pub use recheck::{Reopened, reopen};
pub use search::Problem;

use crate::evidence::{Method, Reading, RocqSetup};
use crate::report::Message;
use crate::report::findings::{FileReport, Node, Property};

/// What to prove, how, and what to do with the proof. The default checks with Rocq and keeps nothing.
#[derive(Clone, Debug)]
pub struct Options {
    pub reading: Reading,
    pub method: Method,
    /// For the search on one file. What is decided by then is reported and certified.
    pub timeout: Duration,
    pub jobs: usize,
    /// The folder that keeps the certificate.
    pub out: Option<PathBuf>,
    /// Whether Rocq checks the certificate.
    pub check: bool,
    /// Whether the caller wants the lemmas even without a certificate, which takes time to minimize them.
    pub explain: bool,
    /// Set from outside to end the search as a timeout does.
    pub interrupt: Arc<AtomicBool>,
    pub rocq: RocqSetup,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            reading: Reading::default(),
            method: Method::default(),
            timeout: Duration::from_secs(60),
            jobs: 1,
            out: None,
            check: true,
            explain: true,
            interrupt: Arc::default(),
            rocq: RocqSetup::default(),
        }
    }
}

/// What a [`Job`] tells its caller while it runs, from any thread.
#[derive(Clone, Debug)]
pub enum Event {
    Warning(Box<Message>),
    /// Work starts on a main node. Its verdicts follow.
    Node {
        name: String,
        properties: usize,
    },
    Verdict(Box<Property>),
    /// Rocq starts on the library, which takes a while, and happens once.
    CompilingLibrary,
    Certifying,
    Checking,
}

impl Event {
    fn node(node: &Node) -> Self {
        Self::Node { name: node.name.clone(), properties: node.properties.len() }
    }
}

/// Runs a [`Job`] that nobody watches, on a thread with a stack of [`crate::STACK_SIZE`].
pub fn prove(path: impl AsRef<Path>, options: &Options) -> FileReport {
    let job = Job { streams: false, ..Job::new(path.as_ref(), options) };
    thread::scope(|scope| {
        let worker = thread::Builder::new().stack_size(crate::STACK_SIZE).spawn_scoped(scope, || job.run());
        worker.expect("a thread can be started").join().expect("a job catches its panics")
    })
}
