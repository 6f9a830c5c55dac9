//! The folder that `gen` writes, and the runs of Rocq that check it.

pub mod files;
mod library;
mod rocq;

pub use library::Library;
pub use rocq::{Rocq, RocqSetup, Stopped, locate};
