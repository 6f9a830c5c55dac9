//! The search for proofs and counterexamples. None of it is trusted.

mod bmc;
mod board;
mod compose;
mod decide;
mod decision;
mod encode;
mod express;
pub mod hints;
mod houdini;
mod induction;
mod minimize;
mod needs;
mod patience;
mod pdr;
mod rewrite;
mod schedule;
mod scope;
mod shrink;
mod simulate;
mod system;
mod term;
mod unroll;
mod witness;

pub use compose::decide_by_contracts;
pub use decide::decide;
pub use decision::*;
pub use needs::{Needed, needed};
