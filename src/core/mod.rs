//! Core Lustre: the trusted form of a program, whose meaning `coq/Spec/` defines.

mod choices;
mod initialization;
mod instances;
mod interpreter;
mod operators;
mod print;
mod program;
mod refinement;
mod replay;
mod restriction;
mod schedule;
mod value;

pub use choices::*;
pub use initialization::uninitialized;
pub use instances::*;
pub use interpreter::*;
pub use print::{print, quoted};
pub use program::*;
pub use refinement::{SIDES, refinement};
pub use replay::*;
pub use restriction::restricts_state;
pub use schedule::Task;
pub use value::*;
