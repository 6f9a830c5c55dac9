//! An incremental, exact solver for linear integer and real arithmetic that can justify its refutations.
//!
//! It works on clauses: callers do their own Tseitin encoding. Start at [`Solver`].

mod arithmetic;
mod collect;
mod conflict;
mod linear;
mod literal;
mod log;
mod model;
mod probe;
mod proof;
mod sat;
mod schema;
mod search;
mod solver;
mod terms;
mod trim;

pub use linear::Linear;
pub use literal::{Lit, Num};
pub use proof::{Proof, Rule, Step};
pub use schema::{DivisionFact, Inequality, Operator, Schema, Term};
pub use search::{Answer, Query};
pub use solver::Solver;
