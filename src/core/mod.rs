//! Core Lustre: the trusted form of a program, whose meaning `coq/Spec/` defines.

mod program;
mod value;

pub use program::*;
pub use value::*;
