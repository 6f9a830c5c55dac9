//! The search for proofs and counterexamples. None of it is trusted.

mod decision;

pub use decision::*;
