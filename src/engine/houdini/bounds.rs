//! Upper bounds on given forms, widened to thresholds from the program, and congruences.

use std::sync::Arc;

use super::family::Family;
use crate::engine::term::{Bit, Form, Id, Operation, Terms, Valuation};
use crate::number::Rational;

/// How often a bound may move before it is given up.
const MOVES: u32 = 5;
const NEAR: i64 = 4;

/// A form without a constant, and the values, in order, at which it may be bounded.
#[derive(Clone)]
pub struct Template {
    pub form: Form,
    pub thresholds: Arc<[Rational]>,
}

struct Ceiling {
    template: Template,
    highest: Option<Rational>,
    proposed: Option<Rational>,
    moves: u32,
}

pub struct Bounds(Vec<Ceiling>);

impl Bounds {
    pub fn new(templates: &[Template]) -> Self {
        let ceiling =
            |template: &Template| Ceiling { template: template.clone(), highest: None, proposed: None, moves: 0 };
        Self(templates.iter().map(ceiling).collect())
    }
}

impl Family for Bounds {
    fn observe(&mut self, terms: &Terms, sample: &mut Valuation) -> bool {
        let mut changed = false;
        for ceiling in &mut self.0 {
            let value = Some(sample.form(terms, &ceiling.template.form));
            if value > ceiling.highest {
                changed |= ceiling.proposed.take_if(|proposed| Some(&*proposed) < value.as_ref()).is_some();
                ceiling.highest = value;
            }
        }
        changed
    }

    fn candidates(&mut self, terms: &mut Terms) -> Vec<Bit> {
        let mut candidates = Vec::new();
        self.0.retain_mut(|ceiling| {
            let Template { form, thresholds } = &ceiling.template;
            if ceiling.proposed.is_none() && ceiling.moves < MOVES {
                let highest = ceiling.highest.clone().unwrap_or_default();
                // Skipping ever more thresholds lets few moves reach the last.
                let first = thresholds.partition_point(|threshold| *threshold < highest);
                let skipped = (thresholds.len() - first).saturating_sub(1) >> (2 * (MOVES - 1 - ceiling.moves));
                // A value far beyond the program's constants is where a run stopped, not where the form does.
                let is_near = thresholds.last().is_some_and(|last| highest <= last * &NEAR.into());
                let is_exact = ceiling.moves == 0 && is_near && terms.over_ints(form);
                ceiling.proposed = if is_exact { Some(highest) } else { thresholds.get(first + skipped).cloned() };
                ceiling.moves += 1;
            }
            let Some(bound) = &ceiling.proposed else { return false };
            candidates.push(terms.at_most(&form.clone().add_constant(&-bound)));
            true
        });
        candidates
    }
}

/// `x mod m = r`, for integers that take many values.
pub struct Congruences(Vec<Residue>);

struct Residue {
    variable: Id,
    /// The lowest and highest values seen.
    range: Option<[Rational; 2]>,
    modulus: Rational,
}

impl Congruences {
    pub fn new(variables: impl Iterator<Item = Id>) -> Self {
        Self(variables.map(|variable| Residue { variable, range: None, modulus: Rational::ZERO }).collect())
    }
}

impl Family for Congruences {
    fn observe(&mut self, terms: &Terms, sample: &mut Valuation) -> bool {
        let mut changed = false;
        self.0.retain_mut(|residue| {
            let value = sample.value(terms, residue.variable);
            let [low, high] = residue.range.get_or_insert_with(|| [value.clone(), value.clone()]);
            let modulus = residue.modulus.gcd(&(value - low));
            (*low, *high) = (value.min(low).clone(), value.max(high).clone());
            changed |= std::mem::replace(&mut residue.modulus, modulus) != residue.modulus;
            residue.modulus != Rational::ONE
        });
        changed
    }

    fn candidates(&mut self, terms: &mut Terms) -> Vec<Bit> {
        let candidate = |Residue { variable, range, modulus }: &Residue| {
            let [low, _] = range.as_ref().filter(|[low, high]| high - low > modulus + modulus)?;
            let value = Form::variable(*variable);
            let quotient = terms.apply(Operation::Floor, vec![value.scale(&(&Rational::ONE / modulus))]);
            Some(terms.is_zero(&value.add_scaled(&-modulus, &quotient).add_constant(&-low.rem_euclid(modulus))))
        };
        self.0.iter().filter_map(candidate).collect()
    }
}
