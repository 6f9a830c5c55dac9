//! Affine equalities between numbers (Karr, Acta Informatica 1976).

use super::family::Family;
use crate::engine::term::{Bit, Form, Id, Terms, Valuation};
use crate::number::Rational;

/// Equalities with larger coefficients come from too few samples, and are hard on the solver.
const LARGEST_COEFFICIENT: i64 = 1000;
/// Longer coefficients may still cancel with later samples, but by then cost more than they are worth.
const MOST_BITS: usize = 128;

pub struct Affine {
    /// The variables, until the first sample.
    unseen: Vec<Id>,
    /// A basis of the forms that have been zero in every sample.
    zeros: Vec<Form>,
}

impl Affine {
    pub fn new(variables: &[Id]) -> Self {
        Self { unseen: variables.to_vec(), zeros: Vec::new() }
    }
}

impl Family for Affine {
    fn observe(&mut self, terms: &Terms, sample: &mut Valuation) -> bool {
        self.zeros.extend(self.unseen.drain(..).map(|id| Form::variable(id).add_constant(&-sample.value(terms, id))));
        let errors: Vec<Rational> = self.zeros.iter().map(|form| sample.form(terms, form)).collect();
        let wrong = (0..errors.len()).filter(|&at| !errors[at].is_zero());
        let Some(pivot) = wrong.clone().min_by_key(|&at| self.zeros[at].terms.len()) else { return false };
        for at in wrong.filter(|&at| at != pivot) {
            self.zeros[at] =
                self.zeros[at].add_scaled(&-(&errors[at] / &errors[pivot]), &self.zeros[pivot]).primitive();
        }
        self.zeros.remove(pivot);
        self.zeros.retain(|form| form.terms.iter().all(|term| term.1.bits() <= MOST_BITS));
        true
    }

    fn candidates(&mut self, terms: &mut Terms) -> Vec<Bit> {
        let is_modest = |form: &&Form| form.terms.iter().all(|term| term.1.abs() <= LARGEST_COEFFICIENT.into());
        self.zeros.iter().filter(is_modest).map(|form| terms.is_zero(form)).collect()
    }
}
