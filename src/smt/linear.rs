//! Linear forms in a normal form, so that equal forms are equal structurally.

use std::cmp::Ordering;
use std::ops::{Add, Neg, Sub};

use super::Num;
use crate::number::Rational;

/// A sum of multiples of variables, plus a constant.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Linear<V = Num> {
    /// Sorted by variable, without repeats or zero coefficients.
    pub terms: Vec<(V, Rational)>,
    pub constant: Rational,
}

impl<V> Default for Linear<V> {
    fn default() -> Self {
        Self::constant(Rational::ZERO)
    }
}

impl<V> Linear<V> {
    pub fn constant(constant: Rational) -> Self {
        Self { terms: Vec::new(), constant }
    }

    pub fn variable(variable: V) -> Self {
        Self { terms: vec![(variable, Rational::ONE)], constant: Rational::ZERO }
    }

    pub fn as_constant(&self) -> Option<&Rational> {
        self.terms.is_empty().then_some(&self.constant)
    }

    pub fn add_constant(mut self, constant: &Rational) -> Self {
        self.constant += constant;
        self
    }

    /// The largest rational of which all coefficients are whole multiples. The constant does not count.
    pub fn content(&self) -> Rational {
        self.terms.iter().fold(Rational::ZERO, |divisor, (_, coefficient)| divisor.gcd(coefficient))
    }
}

impl<V: Copy + Ord> Linear<V> {
    /// Sums `terms`, which may come in any order and repeat variables.
    pub fn new(terms: impl IntoIterator<Item = (V, Rational)>, constant: Rational) -> Self {
        let mut terms: Vec<_> = terms.into_iter().collect();
        terms.sort_by_key(|term| term.0);
        terms.dedup_by(|later, kept| {
            let repeated = later.0 == kept.0;
            if repeated {
                kept.1 += &later.1;
            }
            repeated
        });
        terms.retain(|term| !term.1.is_zero());
        Self { terms, constant }
    }

    pub fn variables(&self) -> impl Iterator<Item = V> + '_ {
        self.terms.iter().map(|term| term.0)
    }

    pub fn coefficient(&self, variable: V) -> Option<&Rational> {
        self.terms.binary_search_by_key(&variable, |term| term.0).ok().map(|at| &self.terms[at].1)
    }

    pub fn scale(&self, factor: &Rational) -> Self {
        if factor.is_zero() {
            return Self::default();
        }
        let terms = self.terms.iter().map(|(variable, coefficient)| (*variable, coefficient * factor)).collect();
        Self { terms, constant: &self.constant * factor }
    }

    /// `self + factor * other`.
    pub fn add_scaled(&self, factor: &Rational, other: &Self) -> Self {
        let mut terms = Vec::with_capacity(self.terms.len() + other.terms.len());
        let mut left = self.terms.iter().peekable();
        for (variable, coefficient) in &other.terms {
            let mut sum = factor * coefficient;
            while let Some(term) = left.next_if(|term| term.0 <= *variable) {
                match term.0.cmp(variable) {
                    Ordering::Equal => sum += &term.1,
                    _ => terms.push(term.clone()),
                }
            }
            if !sum.is_zero() {
                terms.push((*variable, sum));
            }
        }
        terms.extend(left.cloned());
        Self { terms, constant: &self.constant + &(factor * &other.constant) }
    }

    /// Replaces one variable by a form.
    pub fn substitute(&self, variable: V, by: &Self) -> Self {
        match self.coefficient(variable) {
            Some(coefficient) => self.add_scaled(coefficient, &(by - &Self::variable(variable))),
            None => self.clone(),
        }
    }

    /// Replaces every variable by a form, possibly over other variables.
    pub fn compose<W: Copy + Ord>(&self, mut form: impl FnMut(V) -> Linear<W>) -> Linear<W> {
        let (mut terms, mut constant) = (Vec::new(), self.constant.clone());
        for (variable, factor) in &self.terms {
            let form = form(*variable);
            constant += &(factor * &form.constant);
            terms.extend(form.terms.iter().map(|(variable, coefficient)| (*variable, factor * coefficient)));
        }
        Linear::new(terms, constant)
    }

    pub fn evaluate(&self, mut value: impl FnMut(V) -> Rational) -> Rational {
        self.terms.iter().fold(self.constant.clone(), |sum, (variable, factor)| sum + factor * &value(*variable))
    }

    /// The positive multiple whose coefficients and constant are integers without a common divisor.
    pub fn primitive(&self) -> Self {
        let divisor = self.content().gcd(&self.constant);
        if divisor.is_zero() { self.clone() } else { self.scale(&(Rational::ONE / divisor)) }
    }
}

impl From<Num> for Linear {
    fn from(num: Num) -> Self {
        Self::variable(num)
    }
}

impl<V> From<Rational> for Linear<V> {
    fn from(constant: Rational) -> Self {
        Self::constant(constant)
    }
}

impl<V: Copy + Ord> Add for &Linear<V> {
    type Output = Linear<V>;

    fn add(self, other: Self) -> Linear<V> {
        self.add_scaled(&Rational::ONE, other)
    }
}

impl<V: Copy + Ord> Sub for &Linear<V> {
    type Output = Linear<V>;

    fn sub(self, other: Self) -> Linear<V> {
        self.add_scaled(&Rational::from(-1), other)
    }
}

impl<V: Copy + Ord> Neg for &Linear<V> {
    type Output = Linear<V>;

    fn neg(self) -> Linear<V> {
        self.scale(&Rational::from(-1))
    }
}
