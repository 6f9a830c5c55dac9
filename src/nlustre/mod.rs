//! NLustre: one flat node, with calls inlined and everything outside the cone of influence left out.

mod arrange;
pub(crate) mod fold;
mod names;
mod node;
mod normalize;
mod print;

pub use names::{UniqueNames, identifier};
pub use node::*;
pub use normalize::{Contracts, Options, normalize};
