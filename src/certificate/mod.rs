//! Certificates: the Rocq files that back each verdict.

pub mod digits;
mod flat;
mod generate;
pub mod induction;
mod places;
mod statement;
mod template;
mod terms;
mod transfer;
mod trials;

pub use generate::{Certificate, Request, generate};
pub use induction::Backend;
pub use statement::{Statement, statement};
