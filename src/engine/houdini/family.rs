//! Families of candidate invariants. A family proposes the strongest members that fit every state it has seen.

use crate::engine::term::{Bit, Terms, Valuation};

pub trait Family: Send {
    /// Weakens the family to fit `sample`. Returns whether its candidates may have changed.
    fn observe(&mut self, terms: &Terms, sample: &mut Valuation) -> bool;
    fn candidates(&mut self, terms: &mut Terms) -> Vec<Bit>;
}

/// Candidates that cannot be weakened, only dropped.
pub struct Fixed(pub Vec<Bit>);

impl Family for Fixed {
    fn observe(&mut self, terms: &Terms, sample: &mut Valuation) -> bool {
        let before = self.0.len();
        self.0.retain(|&bit| sample.bit(terms, bit));
        self.0.len() < before
    }

    fn candidates(&mut self, _: &mut Terms) -> Vec<Bit> {
        self.0.clone()
    }
}

/// A family that speaks only of the states in which `guard` holds.
pub struct Guarded {
    pub guard: Bit,
    family: Box<dyn Family>,
    /// Until a sample satisfies the guard, the one candidate is `false`.
    is_reached: bool,
    current: Option<Vec<Bit>>,
}

impl Guarded {
    pub fn new(guard: Bit, family: impl Family + 'static) -> Self {
        Self { guard, family: Box::new(family), is_reached: false, current: None }
    }

    pub fn observe(&mut self, terms: &Terms, sample: &mut Valuation) -> bool {
        let changed = sample.bit(terms, self.guard)
            && (self.family.observe(terms, sample) | !std::mem::replace(&mut self.is_reached, true));
        if changed {
            self.current = None;
        }
        changed
    }

    /// The candidates, without the guard.
    pub fn conclusions(&mut self, terms: &mut Terms) -> &[Bit] {
        self.current
            .get_or_insert_with(|| if self.is_reached { self.family.candidates(terms) } else { vec![Bit::FALSE] })
    }
}
