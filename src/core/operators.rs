//! What the operators do to values.

use super::{Binary, Oracle, OracleTable, Sort, Type, Unary, Value};
use crate::number::Rational;

impl Value {
    /// Reads a number as a value of `sort`. Any number but zero is `true`.
    pub fn from_number(sort: Sort, number: Rational) -> Self {
        match sort {
            Sort::Bool => Self::Bool(!number.is_zero()),
            Sort::Int => Self::Int(number.floor()),
            Sort::Real => Self::Real(number),
        }
    }

    /// The value as a number, with 1 for `true` and 0 for `false`.
    #[inline]
    pub fn number(&self) -> &Rational {
        static TRUTH_VALUES: [Rational; 2] = [Rational::ZERO, Rational::ONE];
        match self {
            Self::Bool(truth) => &TRUTH_VALUES[usize::from(*truth)],
            Self::Int(number) | Self::Real(number) => number,
        }
    }

    #[inline]
    pub fn is_true(&self) -> bool {
        matches!(self, Self::Bool(true))
    }

    pub fn sort(&self) -> Sort {
        match self {
            Self::Bool(_) => Sort::Bool,
            Self::Int(_) => Sort::Int,
            Self::Real(_) => Sort::Real,
        }
    }

    #[inline]
    fn with_number(&self, number: Rational) -> Self {
        if matches!(self, Self::Real(_)) { Self::Real(number) } else { Self::Int(number) }
    }
}

impl Type {
    /// `false`, or the number nearest to zero within the bounds.
    pub fn default_value(&self) -> Value {
        let low = self.low.iter().find(|low| low.is_positive());
        let high = self.high.iter().find(|high| high.is_negative());
        Value::from_number(self.sort, low.or(high).cloned().unwrap_or_default())
    }

    pub fn contains(&self, value: &Value) -> bool {
        value.sort() == self.sort
            && self.low.iter().all(|low| low <= value.number())
            && self.high.iter().all(|high| value.number() <= high)
    }
}

impl Unary {
    #[inline]
    pub fn apply(self, operand: &Value) -> Value {
        match self {
            Self::Not => Value::Bool(!operand.is_true()),
            Self::Neg => operand.with_number(-operand.number()),
            Self::ToReal => Value::Real(operand.number().clone()),
            Self::Floor => Value::Int(operand.number().floor()),
        }
    }
}

impl Binary {
    /// The result, or for a division by zero the oracle that gives it as a function of `left`.
    #[inline]
    pub fn apply(self, left: &Value, right: &Value) -> Result<Value, Oracle> {
        let (a, b) = (left.number(), right.number());
        Ok(match self {
            Self::And => Value::Bool(left.is_true() && right.is_true()),
            Self::Or => Value::Bool(left.is_true() || right.is_true()),
            Self::Implies => Value::Bool(!left.is_true() || right.is_true()),
            Self::Eq => Value::Bool(a == b),
            Self::Ne | Self::Xor => Value::Bool(a != b),
            Self::Lt => Value::Bool(a < b),
            Self::Le => Value::Bool(a <= b),
            Self::Gt => Value::Bool(a > b),
            Self::Ge => Value::Bool(a >= b),
            Self::Add => left.with_number(a + b),
            Self::Sub => left.with_number(a - b),
            Self::Mul => left.with_number(a * b),
            Self::RealDiv if b.is_zero() => return Err(Oracle::RealDivByZero),
            Self::Div if b.is_zero() => return Err(Oracle::DivByZero),
            Self::Mod if b.is_zero() => return Err(Oracle::ModByZero),
            Self::RealDiv => Value::Real(a / b),
            Self::Div => Value::Int(a.div_euclid(b)),
            Self::Mod => Value::Int(a.rem_euclid(b)),
        })
    }

    /// Like [`Self::apply`], with a division by zero looked up in `table`.
    pub fn apply_with(self, left: &Value, right: &Value, table: &OracleTable) -> Value {
        self.apply(left, right).unwrap_or_else(|oracle| oracle.answer(vec![left.number().clone()], left.sort(), table))
    }
}

impl Oracle {
    /// What `table` gives for these arguments, as a value of the sort `result`.
    pub fn answer(self, arguments: Vec<Rational>, result: Sort, table: &OracleTable) -> Value {
        Value::from_number(result, table.get(&(self, arguments)).cloned().unwrap_or_default())
    }
}
