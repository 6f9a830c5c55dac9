//! Values as text, in both directions.

use std::fmt::Write;

use dashu_int::IBig;
use dashu_ratio::RBig;

use super::{Reading, Signal};
use crate::core::{Sort, Type, Value};
use crate::number::Rational;

/// A real with more decimals than this is written as a fraction.
const MOST_DECIMALS: u32 = 15;
const LARGEST_EXPONENT: u32 = 1000;

pub(super) const NIL: &str = "nil";

impl Signal {
    /// `true`, `-3`, `0.25`, `1/3`, an enum's label, `nil`, or answers such as `(1 2)=3 (4 5)=6`.
    pub fn show(&self, reading: &Reading) -> String {
        let mut text = String::new();
        self.append(reading, &mut text);
        text
    }

    pub(super) fn append(&self, reading: &Reading, text: &mut String) {
        match reading {
            Reading::Value(value) => append_value(&self.ty, value, text),
            Reading::Nil => text.push_str(nil(&self.ty)),
            Reading::Blank => {}
            Reading::Answers(answers) => {
                for (index, (arguments, result)) in answers.iter().enumerate() {
                    if !arguments.is_empty() {
                        let arguments: Vec<String> = arguments.iter().map(Rational::to_string).collect();
                        text.extend([if index == 0 { "(" } else { " (" }, &arguments.join(" "), ")="]);
                    }
                    append_value(&self.ty, result, text);
                }
            }
        }
    }
}

/// The word for a value that is left open, which no constructor of `ty` can be mistaken for.
pub(super) fn nil(ty: &Type) -> &'static str {
    if ty.labels.as_ref().is_some_and(|labels| labels.iter().any(|label| label == NIL)) { "(nil)" } else { NIL }
}

pub(super) fn label<'t>(ty: &'t Type, value: &Value) -> Option<&'t str> {
    let labels = ty.labels.as_ref()?;
    labels.get(usize::try_from(value.number().to_i64()?).ok()?).map(String::as_str)
}

fn append_value(ty: &Type, value: &Value, text: &mut String) {
    match (value, label(ty, value)) {
        (Value::Bool(truth), _) => text.push_str(if *truth { "true" } else { "false" }),
        (_, Some(label)) => text.push_str(label),
        (Value::Int(number), _) => write!(text, "{number}").expect("writing to memory succeeds"),
        (Value::Real(number), _) => append_real(number, text),
    }
}

fn append_real(number: &Rational, text: &mut String) {
    let denominator = number.denominator().to_i64();
    let decimals = denominator.and_then(|by| (1..=MOST_DECIMALS).find(|&decimals| 10_i64.pow(decimals) % by == 0));
    let (Some(denominator), Some(decimals)) = (denominator, decimals) else {
        return text.push_str(&number.to_string());
    };
    let scaled = number.numerator().abs() * Rational::from(10_i64.pow(decimals) / denominator);
    let (sign, decimals) = (if number.is_negative() { "-" } else { "" }, decimals as usize);
    write!(text, "{sign}{scaled:00$}", decimals + 1).expect("writing to memory succeeds");
    text.insert(text.len() - decimals, '.');
}

/// Why a text is no value of a type, and what to write instead.
#[derive(Debug)]
pub struct Misread {
    pub problem: String,
    pub help: String,
}

fn misread<T>(problem: impl Into<String>, help: impl Into<String>) -> Result<T, Misread> {
    Err(Misread { problem: problem.into(), help: help.into() })
}

/// `decimal_comma` says that the text comes from a file with semicolons, where `1,5` is the usual form.
pub(super) fn parse_value(text: &str, ty: &Type, decimal_comma: bool) -> Result<Value, Misread> {
    let value = match (&ty.labels, ty.sort) {
        (Some(labels), _) => parse_label(text, labels)?,
        (_, Sort::Bool) => parse_truth(text)?,
        (_, Sort::Int) => Value::Int(parse_integer(text)?),
        (_, Sort::Real) => Value::Real(parse_real(text, decimal_comma)?),
    };
    if ty.contains(&value) {
        return Ok(value);
    }
    let bound = |bound: &Option<Rational>| bound.as_ref().map_or("*".to_owned(), Rational::to_string);
    misread("is out of range", format!("its type allows [{}, {}]", bound(&ty.low), bound(&ty.high)))
}

fn parse_label(text: &str, labels: &[String]) -> Result<Value, Misread> {
    let alike: Vec<usize> = (0..labels.len()).filter(|&index| labels[index].eq_ignore_ascii_case(text)).collect();
    match (labels.iter().position(|label| label == text), &alike[..]) {
        (Some(index), _) | (None, &[index]) => Ok(Value::Int((index as i64).into())),
        _ => misread("is not one of its constructors", format!("write one of: {}", labels.join(", "))),
    }
}

fn parse_truth(text: &str) -> Result<Value, Misread> {
    let is_among = |words: [&str; 4]| words.iter().any(|word| word.eq_ignore_ascii_case(text));
    match (is_among(["true", "t", "1", "yes"]), is_among(["false", "f", "0", "no"])) {
        (false, false) => misread("is not a Boolean", "write true or false, or 1 or 0"),
        (truth, _) => Ok(Value::Bool(truth)),
    }
}

fn parse_integer(text: &str) -> Result<Rational, Misread> {
    if let Ok(small) = text.parse::<i64>() {
        return Ok(small.into());
    }
    let is_plain = !text.contains(['e', 'E', '/']) && !has_one_group(text, '.') && !has_one_group(text, ',');
    match parse_number(text) {
        Some(number) if is_plain && number.is_integer() => Ok(number),
        _ => misread("is not an integer", "write all its digits, with no exponent and nothing between thousands"),
    }
}

fn parse_real(text: &str, decimal_comma: bool) -> Result<Rational, Misread> {
    if has_one_group(text, if decimal_comma { '.' } else { ',' }) {
        return misread("could have decimals or thousands", "add a fourth decimal, or drop the separator");
    }
    parse_number(text).map_or_else(
        || misread("is not a number", "write it as 1234.5, 1.5e-3 or 1/3, with nothing between thousands"),
        Ok,
    )
}

/// Whether `separator` stands where it would in `12,345`.
fn has_one_group(text: &str, separator: char) -> bool {
    text.trim_start_matches(['+', '-', '−']).split_once(separator).is_some_and(|(head, tail)| {
        (1..=3).contains(&head.len()) && !head.starts_with('0') && tail.len() == 3 && is_digits(tail)
    })
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// A fraction, which may stand in parentheses, or a decimal with a point or a comma and an optional exponent.
pub(super) fn parse_number(text: &str) -> Option<Rational> {
    let text = text
        .strip_prefix('(')
        .and_then(|text| text.strip_suffix(')'))
        .filter(|text| text.contains('/'))
        .unwrap_or(text);
    let magnitude = match text.strip_prefix(['-', '−']) {
        Some(magnitude) => return parse_magnitude(magnitude).map(|number| -number),
        None => text.strip_prefix('+').unwrap_or(text),
    };
    parse_magnitude(magnitude)
}

fn parse_magnitude(text: &str) -> Option<Rational> {
    if let Some((numerator, denominator)) = text.split_once('/') {
        return text.parse().ok().filter(|_| is_digits(numerator) && is_digits(denominator));
    }
    let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let exponent: i64 =
        exponent.parse().ok().filter(|exponent: &i64| exponent.unsigned_abs() <= LARGEST_EXPONENT.into())?;
    let (whole, fraction) = mantissa.split_once(['.', ',']).unwrap_or((mantissa, ""));
    let digits = Some([whole, fraction].concat()).filter(|digits| is_digits(digits))?;
    let digits: Rational = digits.parse::<i64>().map(Rational::from).or_else(|_| digits.parse()).ok()?;
    let shift = exponent - fraction.len() as i64;
    let scale = power_of_ten(shift.unsigned_abs() as u32);
    Some(if shift < 0 { digits / scale } else { digits * scale })
}

fn power_of_ten(exponent: u32) -> Rational {
    10_i64
        .checked_pow(exponent)
        .map_or_else(|| RBig::from(IBig::from(10).pow(exponent as usize)).into(), Rational::from)
}
