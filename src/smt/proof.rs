//! Refutations, in a form that a checker replays without any search.

use std::collections::{BTreeMap, BTreeSet};

use super::{Linear, Lit, Num, Schema, Term};
use crate::number::Rational;

/// A derivation of the empty clause. Literals and variables are the solver's own.
#[derive(Clone, Debug, Default)]
pub struct Proof {
    /// Each is used by a later one, but for the last, whose clause is empty.
    pub steps: Vec<Step>,
    /// The positive literals in `steps` that are atoms, each meaning `linear <= 0`, with integer
    /// coefficients and constant. The negation means `-linear < 0`, or `-linear + 1 <= 0` if all its
    /// variables are integers.
    pub atoms: BTreeMap<Lit, Linear>,
    /// The defined terms that atoms and schemas mention, and those in their arguments.
    pub terms: BTreeMap<Num, Term>,
    /// The integers among all variables mentioned.
    pub integers: BTreeSet<Num>,
}

#[derive(Clone, Debug)]
pub struct Step {
    pub clause: Vec<Lit>,
    pub rule: Rule,
}

#[derive(Clone, Debug)]
pub enum Rule {
    /// The caller's clause with this tag, exactly as it was given.
    Input(u32),
    /// Indices of earlier steps. Assume the clause's literals false, and [`Lit::FALSE`] too. Then each
    /// hint in turn has one literal that is not false (perhaps repeated), which becomes true; the last has none.
    Propagation(Vec<usize>),
    /// A positive integer for each literal. So weighted, the inequalities that the negated literals mean
    /// sum to `c <= 0` with a constant `c > 0`, or to `c < 0` with `c >= 0`.
    Farkas(Vec<Rational>),
    /// The clause has a literal for each of [`Schema::disjuncts`], in order: [`Lit::FALSE`] for one that is
    /// constant and false, and else one whose negation contradicts the disjunct by a Farkas combination of the two.
    Schema(Schema),
}
