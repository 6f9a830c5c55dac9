//! Exact rationals: machine integers while they fit, big numbers beyond.

use std::cmp::Ordering;
use std::fmt;
use std::num::NonZeroI64;
use std::ops::{Add, AddAssign, Div, Mul, Neg, Sub, SubAssign};
use std::str::FromStr;

use dashu_base::{BitTest, Gcd};
use dashu_int::IBig;
use dashu_ratio::RBig;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Rational(Repr);

/// Always in lowest terms, and `Small` whenever it fits, so that equal values are equal structurally.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Repr {
    /// The denominator is positive. That it cannot be zero keeps the whole type at two words.
    Small(i64, NonZeroI64),
    Big(Box<RBig>),
}
use Repr::{Big, Small};

const UNIT: NonZeroI64 = NonZeroI64::new(1).unwrap();

impl Rational {
    pub const ZERO: Self = Self(Small(0, UNIT));
    pub const ONE: Self = Self(Small(1, UNIT));

    /// For parts that have no common divisor, with a positive denominator.
    #[inline]
    fn coprime(numerator: i128, denominator: i128) -> Self {
        match (i64::try_from(numerator), i64::try_from(denominator)) {
            (Ok(n), Ok(d)) => Self::small(n, d),
            _ => Self(Big(Box::new(RBig::from_parts_signed(numerator.into(), denominator.into())))),
        }
    }

    fn small(numerator: i64, denominator: i64) -> Self {
        Self(Small(numerator, NonZeroI64::new(denominator).expect("a denominator is not zero")))
    }

    /// `self += left * right`.
    #[inline]
    pub fn add_product(&mut self, left: &Self, right: &Self) {
        #[inline(never)]
        fn general(sum: &mut Rational, left: &Rational, right: &Rational) {
            *sum += &(left * right);
        }
        if let (Small(sum, UNIT), &Small(a, UNIT), &Small(b, UNIT)) = (&mut self.0, &left.0, &right.0)
            && let Some(result) = a.checked_mul(b).and_then(|product| product.checked_add(*sum))
        {
            *sum = result;
        } else {
            general(self, left, right);
        }
    }

    /// The length in bits of the numerator or the denominator, whichever is longer.
    #[inline]
    pub fn bits(&self) -> usize {
        match &self.0 {
            Small(n, d) => (n.unsigned_abs() | d.get().unsigned_abs()).bit_len(),
            Big(big) => big.numerator().bit_len().max(big.denominator().bit_len()),
        }
    }

    pub fn to_big(&self) -> RBig {
        match &self.0 {
            Small(n, d) => RBig::from_parts_signed((*n).into(), d.get().into()),
            Big(big) => (**big).clone(),
        }
    }

    /// The value, if it is an integer that fits.
    pub fn to_i64(&self) -> Option<i64> {
        match self.0 {
            Small(n, UNIT) => Some(n),
            _ => None,
        }
    }

    #[inline]
    pub fn is_zero(&self) -> bool {
        matches!(self.0, Small(0, _))
    }

    #[inline]
    pub fn is_negative(&self) -> bool {
        match &self.0 {
            Small(n, _) => *n < 0,
            Big(big) => *big.numerator() < IBig::ZERO,
        }
    }

    #[inline]
    pub fn is_positive(&self) -> bool {
        !self.is_zero() && !self.is_negative()
    }

    #[inline]
    pub fn is_integer(&self) -> bool {
        match &self.0 {
            Small(_, d) => *d == UNIT,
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
            Small(_, d) => d.get().into(),
            Big(big) => RBig::from(big.denominator().clone()).into(),
        }
    }

    pub fn abs(&self) -> Self {
        if self.is_negative() { -self } else { self.clone() }
    }

    pub fn floor(&self) -> Self {
        match &self.0 {
            Small(n, UNIT) => (*n).into(),
            Small(n, d) => n.div_euclid(d.get()).into(),
            Big(big) => RBig::from(big.floor()).into(),
        }
    }

    pub fn ceil(&self) -> Self {
        -(-self).floor()
    }

    /// The nearest integer; halves go up.
    pub fn round(&self) -> Self {
        (self + &Self::small(1, 2)).floor()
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
        if let (Some(a @ 1..), Some(b)) = (a.to_i64(), b.to_i64()) {
            return (a.unsigned_abs().gcd(b.unsigned_abs()) as i64).into();
        }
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
    #[inline]
    fn from(n: i64) -> Self {
        Self(Small(n, UNIT))
    }
}

impl From<RBig> for Rational {
    fn from(big: RBig) -> Self {
        match (i64::try_from(big.numerator()), i64::try_from(big.denominator())) {
            (Ok(n), Ok(d)) => Self::small(n, d),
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
            Small(n, UNIT) => n.fmt(f),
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
        #[cold]
        fn general(left: &Rational, right: &Rational) -> Ordering {
            left.to_big().cmp(&right.to_big())
        }
        match (&self.0, &other.0) {
            (&Small(a, b), &Small(c, d)) if b == d => a.cmp(&c),
            (&Small(a, b), &Small(c, d)) => {
                (i128::from(a) * i128::from(d.get())).cmp(&(i128::from(c) * i128::from(b.get())))
            }
            _ => general(self, other),
        }
    }
}

impl PartialOrd for Rational {
    #[inline]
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
                    // The least `i64` has no opposite.
                    let (&Small(a, b), &Small(c @ -0x7fff_ffff_ffff_ffff.., d)) = (&left.0, &right.0) else {
                        return left.to_big().$method(right.to_big()).into();
                    };
                    let fraction: fn(i64, i64, i64, i64) -> (i128, i128) = $fraction;
                    let (numerator, denominator) = fraction(a, b.get(), c, d.get());
                    Rational::coprime(numerator, denominator)
                }
                let whole: fn(i64, i64) -> Option<i64> = $whole;
                if let (&Small(a, UNIT), &Small(b, UNIT)) = (&self.0, &other.0)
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

#[inline]
fn exact_quotient(dividend: i64, divisor: i64) -> Option<i64> {
    match divisor {
        1 | -1 => dividend.checked_mul(divisor),
        _ => (dividend.checked_rem(divisor)? == 0).then(|| dividend / divisor),
    }
}

/// Both numbers without their common divisor, and that divisor. `positive` is usually a denominator, and often 1.
#[inline]
fn cancel(any: i64, positive: i64) -> (i64, i64, i64) {
    if positive == 1 || any.unsigned_abs() == 1 {
        return (any, positive, 1);
    }
    match (any.unsigned_abs() % positive as u64).gcd(positive as u64) as i64 {
        1 => (any, positive, 1),
        divisor => (any / divisor, positive / divisor, divisor),
    }
}

// The next three keep lowest terms with the smallest gcds possible (Knuth, TAOCP 4.5.1).

#[inline]
fn sum(a: i64, b: i64, c: i64, d: i64) -> (i128, i128) {
    let (b, own, shared) = if b == d { (1, 1, b) } else { cancel(b, d) };
    let numerator = i128::from(a) * i128::from(own) + i128::from(c) * i128::from(b);
    let (numerator, shared) = match i64::try_from(numerator) {
        Ok(numerator) => {
            let (numerator, shared, _) = cancel(numerator, shared);
            (numerator.into(), shared)
        }
        Err(_) => {
            let (_, shared, divisor) = cancel((numerator % i128::from(shared)) as i64, shared);
            (numerator / i128::from(divisor), shared)
        }
    };
    (numerator, i128::from(b) * i128::from(own * shared))
}

#[inline]
fn product(a: i64, b: i64, c: i64, d: i64) -> (i128, i128) {
    let ((a, d, _), (c, b, _)) = (cancel(a, d), cancel(c, b));
    (i128::from(a) * i128::from(c), i128::from(b) * i128::from(d))
}

#[inline]
fn quotient(a: i64, b: i64, c: i64, d: i64) -> (i128, i128) {
    assert!(c != 0, "division by zero");
    product(a, b, d * c.signum(), c.abs())
}

operator!(Add, add, i64::checked_add, sum);
operator!(Sub, sub, i64::checked_sub, |a, b, c, d| sum(a, b, -c, d));
operator!(Mul, mul, i64::checked_mul, product);
operator!(Div, div, exact_quotient, quotient);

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

    #[inline]
    fn neg(self) -> Rational {
        match self.0 {
            Small(n, d) if n != i64::MIN => Rational(Small(-n, d)),
            _ => &Rational::ZERO - self,
        }
    }
}

impl Neg for Rational {
    type Output = Rational;

    fn neg(self) -> Rational {
        -&self
    }
}
