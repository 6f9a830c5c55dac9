//! Decides safety properties of Lustre programs and emits certificates that Rocq re-checks.
//!
//! The modules below are in pipeline order, and each imports only those above it.

pub mod number;

pub mod source;

pub mod core;

pub mod nlustre;

pub mod smt;

pub mod engine;

pub mod export;

pub mod certificate;

pub mod report;
