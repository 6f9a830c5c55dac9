//! From rational values to whole ones: small moves where they suffice, and else a branch.
//!
//! Every cut is expressed as a branch on a form with integer coefficients, one or both sides of which the
//! simplex refutes at once (Dillig, Dillig and Aiken, CAV 2009). So proofs need no rule for cuts.

use super::Arithmetic;
use super::bounds::Side;
use super::delta::Delta;
use super::lattice::{Lattice, Split};
use crate::number::Rational;
use crate::smt::{Linear, Num};

/// How many variables of a row are tried for a patch.
const PATCH_ATTEMPTS: usize = 8;

impl Arithmetic {
    /// A form such that the search should assume it to be at most zero, which excludes the current values.
    /// None if all integers are whole. `round` counts the branches so far, and varies the strategy.
    pub fn branch(&mut self, round: usize) -> Option<Linear> {
        let fractional = self.patch();
        if fractional.is_empty() {
            return None;
        }
        let mut random = fastrand::Rng::with_seed(round as u64);
        let num = fractional[random.usize(..fractional.len())];
        if round % 32 == 3 {
            self.simplex.expose_equations(&self.forms, &self.bounds);
        }
        let form = self.form_to_split(num, round).unwrap_or_else(|| num.into());
        let floor = self.simplex.sum(&form.terms).floor();
        // Towards zero, since on an unbounded problem the other way may lead on for ever.
        let down = floor.is_negative() == (random.u8(..8) == 0);
        let excess = form.add_constant(&-floor);
        Some(if down { excess } else { (-&excess).add_constant(&Rational::ONE) })
    }

    fn form_to_split(&mut self, num: Num, round: usize) -> Option<Linear> {
        let is_fixed = |num| self.bounds.is_fixed(num);
        let is_tight = |num| {
            [false, true]
                .iter()
                .any(|&negated| self.simplex.is_blocked(Side::new(num, negated), &self.forms, &self.bounds))
        };
        let split = |frozen: &dyn Fn(Num) -> bool| Lattice::around(num, &self.simplex, &self.forms, frozen).split();
        let form = match (split(&is_fixed), round % 4) {
            (Some(Split::Constant(form)), _) => Some(form),
            (_, 0) => None,
            (split, 1 | 2) => split.map(Split::form),
            _ => split(&is_tight).map(Split::form),
        };
        self.simplex.tableau.ticks += 500;
        form.filter(|form| form.terms.iter().all(|term| term.1.bits() <= 2 * self.coefficient_bits + 8))
    }

    /// Makes integers whole where one nonbasic variable can do it, and returns the others.
    fn patch(&mut self) -> Vec<Num> {
        let mut fractional: Vec<_> = std::iter::from_fn(|| self.simplex.fractional.pop()).collect();
        for &num in &fractional {
            for (mover, change) in self.patches(num) {
                if self.simplex.try_shift(mover, &change, &self.forms, &self.bounds) {
                    break;
                }
            }
        }
        fractional.retain(|&num| !self.simplex.value(num, &self.forms).is_integer());
        for &num in &fractional {
            self.simplex.fractional.insert(num);
        }
        fractional
    }

    /// Changes to nonbasic variables, each of which would make `num` or that variable whole.
    fn patches(&self, num: Num) -> Vec<(Num, Delta)> {
        let value = self.simplex.value(num, &self.forms);
        if value.is_integer() {
            return Vec::new();
        }
        let to_neighbours = |value: &Delta| [0, 1].map(|up| value.distance_to(&(value.floor() + up.into())));
        if !self.simplex.tableau.is_basic(num) {
            return to_neighbours(&value).map(|change| (num, change)).to_vec();
        }
        let movable = self.simplex.tableau.row(num).iter().filter(|entry| !self.bounds.is_fixed(entry.num));
        let changes = movable.filter_map(|entry| {
            let own = self.simplex.value(entry.num, &self.forms);
            let changes = if !self.is_integer(entry.num) {
                to_neighbours(&value).map(|change| change.divided(&entry.coefficient))
            } else if !own.is_integer() {
                to_neighbours(&own)
            } else {
                whole_steps(&value, &entry.coefficient)?.map(Delta::from)
            };
            Some(changes.map(|change| (entry.num, change)))
        });
        changes.take(PATCH_ATTEMPTS).flatten().collect()
    }
}

/// The positive and the negative integer nearest to zero for which `value + coefficient * step` is whole.
fn whole_steps(value: &Delta, coefficient: &Rational) -> Option<[Rational; 2]> {
    let modulus = coefficient.denominator();
    let target = -(&value.real * &modulus);
    if !target.is_integer() || !value.epsilon.is_zero() {
        return None;
    }
    // Euclid's algorithm, keeping `remainder = factor * numerator` modulo the modulus.
    let mut older = (modulus.clone(), Rational::ZERO);
    let mut newer = (coefficient.numerator().rem_euclid(&modulus), Rational::ONE);
    while !newer.0.is_zero() {
        let quotient = older.0.div_euclid(&newer.0);
        let next = (&older.0 - &(&quotient * &newer.0), &older.1 - &(&quotient * &newer.1));
        older = std::mem::replace(&mut newer, next);
    }
    let step = (older.1 * target).rem_euclid(&modulus);
    let mut steps = [&step - &modulus, step];
    steps.sort_by_key(Rational::abs);
    Some(steps)
}
