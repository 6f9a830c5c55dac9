//! Constants, equivalences and implications between given predicates (Kahsai, Ge and Tinelli, NFM 2011).

use rustc_hash::FxHashMap;

use super::family::Family;
use crate::engine::term::{Bit, Terms, Valuation};

/// A set of literals, a bit for each.
type Set = Vec<u64>;

pub struct Implications {
    /// Each predicate, then its negation.
    literals: Vec<Bit>,
    /// For each literal, those that were true whenever it was.
    implied: Vec<Set>,
    equivalences_only: bool,
}

fn contains(set: &Set, literal: usize) -> bool {
    set[literal / 64] >> (literal % 64) & 1 == 1
}

impl Implications {
    pub fn new(predicates: &[Bit], equivalences_only: bool) -> Self {
        let literals: Vec<Bit> = predicates.iter().flat_map(|&predicate| [predicate, !predicate]).collect();
        let implied = vec![vec![u64::MAX; literals.len().div_ceil(64)]; literals.len()];
        Self { literals, implied, equivalences_only }
    }

    fn was_never_true(&self, literal: usize) -> bool {
        contains(&self.implied[literal], literal ^ 1)
    }
}

impl Family for Implications {
    fn observe(&mut self, terms: &Terms, sample: &mut Valuation) -> bool {
        let true_ones: Vec<usize> =
            (0..self.literals.len()).filter(|&at| sample.bit(terms, self.literals[at])).collect();
        let mut set: Set = vec![0; self.literals.len().div_ceil(64)];
        true_ones.iter().for_each(|literal| set[literal / 64] |= 1 << (literal % 64));
        let mut lost = 0;
        for &literal in &true_ones {
            for (implied, word) in self.implied[literal].iter_mut().zip(&set) {
                lost |= *implied & !word;
                *implied &= word;
            }
        }
        sample.computed += (true_ones.len() * set.len() / 4) as u64;
        lost != 0
    }

    fn candidates(&mut self, terms: &mut Terms) -> Vec<Bit> {
        let mut candidates = Vec::new();
        let mut classes = FxHashMap::<&Set, usize>::default();
        let mut leaders = Vec::new();
        for (at, &literal) in self.literals.iter().enumerate() {
            if self.was_never_true(at) {
                candidates.push(!literal);
            } else if !self.was_never_true(at ^ 1) {
                match *classes.entry(&self.implied[at]).or_insert(at) {
                    leader if leader == at => leaders.push(at),
                    leader => candidates.push(terms.or(!literal, self.literals[leader])),
                }
            }
        }
        for &premise in leaders.iter().filter(|_| !self.equivalences_only) {
            let implied =
                leaders.iter().copied().filter(|&other| other != premise && contains(&self.implied[premise], other));
            let implied: Vec<usize> = implied.collect();
            // Those that follow by transitivity are left out, and so is each contrapositive.
            let is_direct =
                |&&last: &&usize| !implied.iter().any(|&via| via != last && contains(&self.implied[via], last));
            for &conclusion in implied.iter().filter(|&&conclusion| conclusion > premise).filter(is_direct) {
                candidates.push(terms.or(!self.literals[premise], self.literals[conclusion]));
            }
        }
        candidates
    }
}
