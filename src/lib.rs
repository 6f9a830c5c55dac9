//! Decides safety properties of Lustre programs and emits certificates that Rocq re-checks.
//!
//! [`pipeline::prove`] does the whole job on one file:
//!
//! ```
//! use lusproof::pipeline::{self, Options};
//! use lusproof::report::findings::Verdict;
//!
//! // With `check: true` Rocq has the last word, and with `out: Some(folder)` the certificate is kept.
//! let options = Options { check: false, ..Options::default() };
//! let report = pipeline::prove("examples/tank.lus", &options);
//! assert!(report.failure.is_none());
//!
//! for (node, property) in report.findings.properties() {
//!     println!("{} of {} is {}", property.clause.name, node.name, property.verdict.name());
//!     if let Some(trace) = &property.trace {
//!         println!("{}", trace.table(80));
//!     }
//!     assert!(!report.is_certified(property));
//! }
//! assert_eq!(report.findings.verdict(), Verdict::Falsified);
//! assert_eq!(report.status().code(), 40);
//! ```
//!
//! A [`pipeline::Job`] also reports verdicts as they come, and [`report::json`] formats them. To use one stage alone,
//! start from [`elaborate::load`], on a thread with a stack of [`STACK_SIZE`].
//!
//! The modules below are in pipeline order, and each imports only those above it.

pub mod number;

pub mod source;

pub mod syntax;

pub mod core;

pub mod elaborate;

pub mod nlustre;

pub mod smt;

pub mod engine;

pub mod export;

pub mod certificate;

pub mod report;

pub mod evidence;

pub mod pipeline;

pub mod cli;

/// The stack that a thread needs to work on the deepest expression that lusproof accepts.
pub const STACK_SIZE: usize = 512 << 20;
