//! Conjunctions of literals over the latches, with comparisons sorted by their linear part.

use rustc_hash::FxHashMap;

use crate::engine::term::{Bit, Bound, Form, Terms, Valuation};
use crate::number::Rational;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Literal {
    pub bit: Bit,
    /// Equal for comparisons that differ only in their constant.
    pub shape: usize,
    /// Among those, the greater implies the lesser: the constant, then strictness.
    pub strength: (Rational, bool),
}

/// Sorted by shape, with one literal for each.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Cube(pub Vec<Literal>);

#[derive(Default)]
pub struct Shapes {
    known: FxHashMap<Result<Form, Bit>, usize>,
}

impl Shapes {
    pub fn cube(&mut self, terms: &Terms, bits: impl IntoIterator<Item = Bit>) -> Cube {
        let literal = |bit: Bit| {
            let (key, strength) = match terms.bound(bit) {
                Some(Bound { mut form, strict }) => {
                    let constant = std::mem::take(&mut form.constant);
                    (Ok(form), (constant, strict))
                }
                None => (Err(bit), Default::default()),
            };
            let fresh = self.known.len();
            Literal { bit, shape: *self.known.entry(key).or_insert(fresh), strength }
        };
        let mut literals: Vec<Literal> = bits.into_iter().filter(|&bit| bit != Bit::TRUE).map(literal).collect();
        literals.sort_by(|a, b| a.shape.cmp(&b.shape).then_with(|| b.strength.cmp(&a.strength)));
        literals.dedup_by_key(|literal| literal.shape);
        Cube(literals)
    }
}

impl Cube {
    pub fn bits(&self) -> impl Iterator<Item = Bit> + '_ {
        self.0.iter().map(|literal| literal.bit)
    }

    pub fn without(&self, bit: Bit) -> Self {
        Self(self.0.iter().filter(|literal| literal.bit != bit).cloned().collect())
    }

    /// Whether each literal of `other` follows from one of this cube.
    pub fn implies(&self, other: &Self) -> bool {
        let mut own = self.0.iter();
        other.0.len() <= self.0.len()
            && other.0.iter().all(|wanted| {
                let found = own.find(|literal| literal.shape >= wanted.shape);
                found.is_some_and(|literal| literal.shape == wanted.shape && literal.strength >= wanted.strength)
            })
    }

    pub fn has_shape_of(&self, other: &Self) -> bool {
        self.0.len() == other.0.len() && self.0.iter().zip(&other.0).all(|(a, b)| a.shape == b.shape)
    }

    pub fn holds(&self, terms: &Terms, state: &mut Valuation) -> bool {
        self.bits().all(|bit| state.bit(terms, bit))
    }
}
