//! Core Lustre: the trusted form of a program, whose meaning `coq/Spec/` defines.

mod choices;
mod instances;
mod operators;
mod program;
mod schedule;
mod value;

pub use choices::*;
pub use instances::*;
pub use program::*;
pub use schedule::Task;
pub use value::*;
