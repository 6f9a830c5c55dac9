//! The exact values of numerals.

use dashu_int::UBig;
use dashu_ratio::RBig;

use crate::number::Rational;

/// The most digits in a numeral, and the largest exponent.
pub const MAX_DIGITS: usize = 10_000;

/// The value of an integer or real token. `None` if it is beyond [`MAX_DIGITS`].
pub fn value(text: &str) -> Option<Rational> {
    if let Ok(small) = text.parse::<i64>() {
        return Some(small.into());
    }
    let hexadecimal = text.strip_prefix("0x").or_else(|| text.strip_prefix("0X"));
    let (text, radix, marks, base) = match hexadecimal {
        Some(rest) => (rest, 16, ['p', 'P'], 2_u8),
        None => (text, 10, ['e', 'E'], 10),
    };
    let (mantissa, exponent) = text.split_once(marks).unwrap_or((text, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let exponent: isize = exponent.parse().ok()?;
    if mantissa.len() > MAX_DIGITS || exponent.unsigned_abs() > MAX_DIGITS {
        return None;
    }
    let digits = RBig::from(UBig::from_str_radix(&[whole, fraction].concat(), radix).ok()?);
    let mantissa = digits / RBig::from(UBig::from(radix).pow(fraction.len()));
    let scale = RBig::from(UBig::from(base).pow(exponent.unsigned_abs()));
    Some(if exponent < 0 { mantissa / scale } else { mantissa * scale }.into())
}

/// The value that C, and so Vélus, gives to an integer with a leading zero.
pub fn octal_value(text: &str) -> Option<Rational> {
    let digits = text.strip_prefix('0').filter(|digits| !digits.is_empty())?;
    Some(RBig::from(UBig::from_str_radix(digits, 8).ok()?).into())
}
