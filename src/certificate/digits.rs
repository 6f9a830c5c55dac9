//! Long lists of numbers, in the form that `coq/Data/Digits.v` reads.

use std::fmt::Write;

use dashu_int::UBig;

use crate::number::Rational;

/// A digit below this is a number by itself.
const SINGLE: u64 = 896;
/// How many digits are left to start a longer number.
const RADIX: u64 = 1024 - SINGLE;
const DIGITS_PER_ROW: usize = 32;
/// Rocq slows down on deep terms, so each chunk is a definition of its own.
const ROWS_PER_CHUNK: usize = 64;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Digits(pub Vec<u16>);

impl Digits {
    pub fn natural(&mut self, mut n: u64) {
        while n >= SINGLE {
            self.0.push((SINGLE + (n - SINGLE) % RADIX) as u16);
            n = (n - SINGLE) / RADIX;
        }
        self.0.push(n as u16);
    }

    /// A whole number of any size that is not negative.
    pub fn big_natural(&mut self, n: &Rational) {
        if let Some(small) = n.to_i64() {
            return self.natural(small.try_into().expect("not negative"));
        }
        let mut n = UBig::try_from(n.to_big().numerator().clone()).expect("not negative");
        while n >= UBig::from(SINGLE) {
            n -= SINGLE;
            self.0.push((SINGLE + &n % RADIX) as u16);
            n /= RADIX;
        }
        self.natural(n.try_into().expect("a single digit"));
    }

    /// One number for a whole value, and two for a fraction. `Digits.rational` reads it.
    pub fn rational(&mut self, q: &Rational) {
        let flags = i64::from(q.is_negative()) + 2 * i64::from(!q.is_integer());
        self.big_natural(&(q.numerator().abs() * 4.into() + flags.into()));
        if !q.is_integer() {
            self.big_natural(&q.denominator());
        }
    }

    /// Rocq terms of type `Digits.rows`, to be defined one by one and listed for `Digits.numbers`.
    pub fn chunks(&self) -> Vec<String> {
        self.0.chunks(DIGITS_PER_ROW * ROWS_PER_CHUNK).map(chunk).collect()
    }
}

fn chunk(digits: &[u16]) -> String {
    let mut text = String::new();
    let rows = digits.chunks(DIGITS_PER_ROW);
    let closing = ")".repeat(rows.len());
    for row in rows {
        text.push_str("\n(row");
        for digit in row.iter().chain(std::iter::repeat(&0)).take(DIGITS_PER_ROW) {
            write!(text, " d{digit}").expect("writing to a string");
        }
    }
    text + " no_row" + &closing
}
