//! Multiplies a formula out into clauses, as far as they stay few and short.

use egg::{Id as Class, RecExpr};

use super::Formula;
use crate::engine::term::Bit;

const MOST_CLAUSES: usize = 128;
const LONGEST_CLAUSE: u32 = 6;

/// A set of literals: bit `2 * i` for leaf `i`, and the next bit for its negation.
type Clause = u128;
const POSITIVES: Clause = Clause::MAX / 3;

/// Some clauses of `formula`, without the leaves that are not usable. Adds its work to `ticks`.
pub(super) fn clauses(formula: &RecExpr<Formula>, usable: &[Option<Bit>], ticks: &mut u64) -> Vec<Vec<Bit>> {
    let mut literals: Vec<Bit> = Vec::new();
    // For each node, its clauses and those of its negation.
    let mut known: Vec<[Vec<Clause>; 2]> = Vec::new();
    for node in formula {
        let mut leaf: Clause = 0;
        if let Formula::Leaf(index) = *node
            && let Some(bit) = usable[index].filter(|_| literals.len() < Clause::BITS as usize)
        {
            leaf = 1 << literals.len();
            literals.extend([bit, !bit]);
        }
        let sides = [false, true].map(|negated| {
            let side = |class: &Class, truth: bool| &known[usize::from(*class)][usize::from(!truth)][..];
            let of = |class: &Class| side(class, !negated);
            match (node, negated) {
                (Formula::True, false) | (Formula::False, true) => Vec::new(),
                (Formula::True | Formula::False | Formula::Leaf(_), _) => vec![leaf << usize::from(negated)],
                (Formula::Not(a), _) => side(a, negated).to_vec(),
                (Formula::And([a, b]), false) | (Formula::Or([a, b]), true) => shortest([of(a), of(b)].concat()),
                (Formula::And([a, b]) | Formula::Or([a, b]), _) => shortest(either(of(a), of(b))),
                (Formula::If([c, a, b]), _) => {
                    shortest([either(side(c, false), of(a)), either(side(c, true), of(b))].concat())
                }
            }
        });
        *ticks += 20 + 8 * (sides[0].len() + sides[1].len()) as u64;
        known.push(sides);
    }
    let bits = |clause: Clause| {
        let mut bits: Vec<Bit> =
            (0..literals.len()).filter(|at| clause >> at & 1 == 1).map(|at| literals[at]).collect();
        bits.sort();
        bits
    };
    known.pop().into_iter().flat_map(|[clauses, _]| clauses).map(bits).collect()
}

fn either(a: &[Clause], b: &[Clause]) -> Vec<Clause> {
    let joined = a.iter().flat_map(|a| b.iter().map(move |b| a | b)).take(4 * MOST_CLAUSES);
    joined.filter(|clause| clause.count_ones() <= LONGEST_CLAUSE && clause & (clause >> 1) & POSITIVES == 0).collect()
}

fn shortest(mut clauses: Vec<Clause>) -> Vec<Clause> {
    clauses.sort_unstable_by_key(|&clause| (clause.count_ones(), clause));
    clauses.dedup();
    clauses.truncate(MOST_CLAUSES);
    clauses
}
