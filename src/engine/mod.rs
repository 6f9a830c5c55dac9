//! The search for proofs and counterexamples. None of it is trusted.

mod bmc;
mod board;
mod compose;
mod decision;
mod encode;
mod express;
pub mod hints;
mod houdini;
mod induction;
mod minimize;
mod pdr;
mod rewrite;
mod schedule;
mod shrink;
mod simulate;
mod system;
mod term;
mod unroll;
mod witness;

pub use compose::decide_by_contracts;
pub use decision::*;
pub use schedule::decide;

pub(crate) fn tune(name: &str, default: u64) -> u64 {
    static ALL: std::sync::LazyLock<Vec<(String, u64)>> = std::sync::LazyLock::new(|| std::env::vars().filter(|v| v.0.len() < 5).filter_map(|(k, v)| Some((k, v.parse().ok()?))).collect());
    ALL.iter().find(|v| v.0 == name).map_or(default, |v| v.1)
}
