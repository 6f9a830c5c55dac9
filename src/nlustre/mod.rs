//! NLustre: one flat node, with calls inlined and everything outside the cone of influence left out.

mod node;

pub use node::*;
