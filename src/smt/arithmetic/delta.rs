//! Rationals extended with an infinitesimal, which turns strict bounds into weak ones.

use std::ops::Neg;

use crate::number::Rational;

/// `real + epsilon * δ`, for any small enough `δ > 0`.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Delta {
    pub real: Rational,
    pub epsilon: Rational,
}

impl Delta {
    #[inline]
    pub fn add_product(&mut self, factor: &Rational, other: &Self) {
        self.real.add_product(factor, &other.real);
        if !other.epsilon.is_zero() {
            self.epsilon.add_product(factor, &other.epsilon);
        }
    }

    pub fn divided(&self, divisor: &Rational) -> Self {
        Self { real: &self.real / divisor, epsilon: &self.epsilon / divisor }
    }

    #[inline]
    pub fn is_integer(&self) -> bool {
        self.real.is_integer() && self.epsilon.is_zero()
    }

    pub fn floor(&self) -> Rational {
        if self.epsilon.is_negative() { self.real.ceil() - Rational::ONE } else { self.real.floor() }
    }

    /// `target - self`.
    pub fn distance_to(&self, target: &Rational) -> Self {
        Self { real: target - &self.real, epsilon: -&self.epsilon }
    }
}

impl From<Rational> for Delta {
    fn from(real: Rational) -> Self {
        Self { real, epsilon: Rational::ZERO }
    }
}

impl Neg for Delta {
    type Output = Self;

    #[inline]
    fn neg(self) -> Self {
        Self { real: -&self.real, epsilon: -&self.epsilon }
    }
}
