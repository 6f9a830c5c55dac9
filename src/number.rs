//! Exact rationals: machine integers while they fit, big numbers beyond.

use std::cmp::Ordering;
use std::fmt;
use std::ops::{Add, AddAssign, Div, Mul, Neg, Sub, SubAssign};
use std::str::FromStr;

use dashu_base::Gcd;
use dashu_int::IBig;
use dashu_ratio::RBig;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Rational(Repr);

/// Always in lowest terms, and `Small` whenever it fits, so that equal values are equal structurally.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Repr {
    Small(i64, i64),
    Big(Box<RBig>),
}
use Repr::{Big, Small};

impl Rational {
    pub const ZERO: Self = Self(Small(0, 1));
    pub const ONE: Self = Self(Small(1, 1));

    fn reduced(numerator: i128, denominator: i128) -> Self {
        let divisor = numerator.unsigned_abs().gcd(denominator.unsigned_abs()) as i128 * denominator.signum();
        let (numerator, denominator) = (numerator / divisor, denominator / divisor);
        match (i64::try_from(numerator), i64::try_from(denominator)) {
            (Ok(n), Ok(d)) => Self(Small(n, d)),
            _ => Self(Big(Box::new(RBig::from_parts_signed(numerator.into(), denominator.into())))),
        }
    }

    pub fn to_big(&self) -> RBig {
        match &self.0 {
            Small(n, d) => RBig::from_parts_signed((*n).into(), (*d).into()),
            Big(big) => (**big).clone(),
        }
    }

    /// The value, if it is an integer that fits.
    pub fn to_i64(&self) -> Option<i64> {
        match self.0 {
            Small(n, 1) => Some(n),
            _ => None,
        }
    }

    pub fn is_zero(&self) -> bool {
        matches!(self.0, Small(0, _))
    }

    pub fn is_negative(&self) -> bool {
        match &self.0 {
            Small(n, _) => *n < 0,
            Big(big) => *big.numerator() < IBig::ZERO,
        }
    }

    pub fn is_positive(&self) -> bool {
        !self.is_zero() && !self.is_negative()
    }

    pub fn is_integer(&self) -> bool {
        match &self.0 {
            Small(_, d) => *d == 1,
            Big(big) => big.denominator().is_one(),
        }
    }

    pub fn numerator(&self) -> Self {
        match &self.0 {
            Small(n, _) => (*n).into(),
            Big(big) => RBig::from(big.numerator().clone()).into(),
        }
    }

    pub fn denominator(&self) -> Self {
        match &self.0 {
            Small(_, d) => (*d).into(),
            Big(big) => RBig::from(big.denominator().clone()).into(),
        }
    }

    pub fn abs(&self) -> Self {
        if self.is_negative() { -self } else { self.clone() }
    }

    pub fn floor(&self) -> Self {
        match &self.0 {
            Small(n, d) => n.div_euclid(*d).into(),
            Big(big) => RBig::from(big.floor()).into(),
        }
    }

    pub fn ceil(&self) -> Self {
        -(-self).floor()
    }

    /// The quotient that leaves a remainder in `0..|divisor|`.
    pub fn div_euclid(&self, divisor: &Self) -> Self {
        let ratio = self / divisor;
        if divisor.is_negative() { ratio.ceil() } else { ratio.floor() }
    }

    pub fn rem_euclid(&self, divisor: &Self) -> Self {
        self - &(divisor * &self.div_euclid(divisor))
    }

    /// The largest rational of which both are whole multiples; zero only if both are.
    pub fn gcd(&self, other: &Self) -> Self {
        let (mut a, mut b) = (self.abs(), other.abs());
        while !b.is_zero() {
            (a, b) = (b.clone(), a.rem_euclid(&b));
        }
        a
    }
}

impl Default for Rational {
    fn default() -> Self {
        Self::ZERO
    }
}

impl From<i64> for Rational {
    fn from(n: i64) -> Self {
        Self(Small(n, 1))
    }
}

impl From<RBig> for Rational {
    fn from(big: RBig) -> Self {
        match (i64::try_from(big.numerator()), i64::try_from(big.denominator())) {
            (Ok(n), Ok(d)) => Self(Small(n, d)),
            _ => Self(Big(Box::new(big))),
        }
    }
}

/// Reads `-3` or `1/3`.
impl FromStr for Rational {
    type Err = dashu_base::ParseError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (numerator, denominator) = text.split_once('/').unwrap_or((text, "1"));
        let (numerator, denominator) = (IBig::from_str(numerator)?, IBig::from_str(denominator)?);
        if denominator.is_zero() {
            return Err(dashu_base::ParseError::InvalidDigit);
        }
        Ok(RBig::from_parts_signed(numerator, denominator).into())
    }
}

impl fmt::Display for Rational {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Small(n, 1) => n.fmt(f),
            Small(n, d) => write!(f, "{n}/{d}"),
            Big(big) => big.fmt(f),
        }
    }
}

impl fmt::Debug for Rational {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Ord for Rational {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        match (&self.0, &other.0) {
            (&Small(a, b), &Small(c, d)) => (i128::from(a) * i128::from(d)).cmp(&(i128::from(c) * i128::from(b))),
            _ => self.to_big().cmp(&other.to_big()),
        }
    }
}

impl PartialOrd for Rational {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

macro_rules! operator {
    ($trait:ident, $method:ident, $whole:expr, $fraction:expr) => {
        impl $trait for &Rational {
            type Output = Rational;

            #[inline]
            fn $method(self, other: &Rational) -> Rational {
                #[inline(never)]
                fn general(left: &Rational, right: &Rational) -> Rational {
                    let (&Small(a, b), &Small(c, d)) = (&left.0, &right.0) else {
                        return left.to_big().$method(right.to_big()).into();
                    };
                    let fraction: fn(i128, i128, i128, i128) -> (i128, i128) = $fraction;
                    let (numerator, denominator) = fraction(a.into(), b.into(), c.into(), d.into());
                    assert!(denominator != 0, "division by zero");
                    Rational::reduced(numerator, denominator)
                }
                let whole: fn(i64, i64) -> Option<i64> = $whole;
                if let (&Small(a, 1), &Small(b, 1)) = (&self.0, &other.0)
                    && let Some(result) = whole(a, b)
                {
                    return result.into();
                }
                general(self, other)
            }
        }

        impl $trait for Rational {
            type Output = Rational;

            #[inline]
            fn $method(self, other: Rational) -> Rational {
                (&self).$method(&other)
            }
        }
    };
}

operator!(Add, add, i64::checked_add, |a, b, c, d| (a * d + c * b, b * d));
operator!(Sub, sub, i64::checked_sub, |a, b, c, d| (a * d - c * b, b * d));
operator!(Mul, mul, i64::checked_mul, |a, b, c, d| (a * c, b * d));
operator!(Div, div, |a, b| (a.checked_rem(b)? == 0).then(|| a / b), |a, b, c, d| (a * d, b * c));

impl AddAssign<&Rational> for Rational {
    #[inline]
    fn add_assign(&mut self, other: &Rational) {
        *self = &*self + other;
    }
}

impl SubAssign<&Rational> for Rational {
    #[inline]
    fn sub_assign(&mut self, other: &Rational) {
        *self = &*self - other;
    }
}

impl Neg for &Rational {
    type Output = Rational;

    fn neg(self) -> Rational {
        &Rational::ZERO - self
    }
}

impl Neg for Rational {
    type Output = Rational;

    fn neg(self) -> Rational {
        -&self
    }
}
