//! Decides safety properties of Lustre programs and emits certificates that Rocq re-checks.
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
