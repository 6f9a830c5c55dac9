//! The data structures of conflict-driven clause learning.

mod clauses;
mod order;
mod trail;

pub use clauses::{ClauseRef, Clauses, Kind};
pub use order::Order;
pub use trail::{Reason, Trail};
