//! An incremental, exact solver for linear integer and real arithmetic that can justify its refutations.

mod linear;
mod literal;
mod proof;
mod schema;

pub use linear::Linear;
pub use literal::{Lit, Num};
pub use proof::{Proof, Rule, Step};
pub use schema::{DivisionFact, Inequality, Operator, Schema, Term};
