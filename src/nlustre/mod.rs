//! NLustre: one flat node, with calls inlined and everything outside the cone of influence left out.

mod arrange;
mod contracts;
pub(crate) mod fold;
mod ledger;
mod names;
mod node;
mod normalize;
mod print;
mod twins;

pub use contracts::{Contracts, Guarantee, premise};
pub use names::{UniqueNames, identifier};
pub use node::*;
pub use normalize::{Options, normalize};
pub use twins::{merge_twins, namesakes};
