//! Terms beyond linear arithmetic, and the facts that the solver may use about them.

use super::{Linear, Num};
use crate::number::Rational;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Operator {
    Floor,
    Product,
    /// Euclidean. For a zero divisor this and the next two are unknown functions of the dividend.
    Quotient,
    Remainder,
    Ratio,
    Function(u32),
}

/// An operator applied to forms over earlier variables, exactly as the caller gave them.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Term {
    pub operator: Operator,
    pub arguments: Vec<Linear>,
}

/// `linear <= 0`, or `linear < 0` if strict.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Inequality {
    pub linear: Linear,
    pub strict: bool,
}

impl Inequality {
    fn negated(self) -> Self {
        Self { linear: -&self.linear, strict: !self.strict }
    }
}

/// A valid disjunction of inequalities. Below, `±e` is `-e` if the flag that governs it is set.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Schema {
    /// For `term = floor(a)`: `term <= a`.
    FloorBelow { term: Num },
    /// For `term = floor(a)`: `a < term + 1`.
    FloorAbove { term: Num },
    /// For `term = a * b`, with `u = ±(a - point[0])` and `v = ±(b - point[1])`: if `u >= 0` and `v >= 0`
    /// then `u * v >= 0`, or the same with `>` throughout.
    Sign { term: Num, point: [Rational; 2], negate: [bool; 2], strict: bool },
    /// For `left = a * b` and `right = c * d`, with `offsets = [p, q]`: if `a = c + p` and `b = d + q` then
    /// `left <= right + q * c + p * d + p * q`.
    Shift { left: Num, right: Num, offsets: [Rational; 2] },
    /// For two terms with one operator: if their arguments are equal then `left <= right`. For products,
    /// `swapped` pairs the first factor of each with the second of the other.
    Congruence { left: Num, right: Num, swapped: bool },
    /// For `result = a div b` or `a / b`, `product = b * result`, and `remainder = a mod b` (absent, and
    /// read as zero, for a ratio): if `±b > 0` then the fact holds.
    Division { result: Num, product: Num, remainder: Option<Num>, negate: bool, fact: DivisionFact },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum DivisionFact {
    /// `product + remainder <= a`
    AtMost,
    /// `product + remainder >= a`
    AtLeast,
    /// `remainder >= 0`
    RemainderNonNegative,
    /// `remainder < ±b`
    RemainderSmall,
}

/// `(a + p) * (b + q)`, for `product = a * b`.
fn shifted_product(product: Num, factors: &[Linear], [p, q]: &[Rational; 2]) -> Linear {
    Linear::from(product).add_scaled(q, &factors[0]).add_scaled(p, &factors[1]).add_constant(&(p * q))
}

/// That some of `these` differs from its counterpart in `those`, or else `conclusion <= 0`.
fn unless_equal(these: &[Linear], those: Vec<&Linear>, conclusion: Linear) -> Vec<Inequality> {
    let differences = these.iter().zip(those).flat_map(|(a, b)| [a - b, b - a]);
    let premises = differences.map(|linear| Inequality { linear, strict: true });
    premises.chain([Inequality { linear: conclusion, strict: false }]).collect()
}

impl Schema {
    /// The negated premises in order, then the conclusion.
    pub fn disjuncts<'a>(&self, definition: impl Fn(Num) -> &'a Term) -> Vec<Inequality> {
        let at_most_zero = |linear| Inequality { linear, strict: false };
        let below_zero = |linear| Inequality { linear, strict: true };
        let signed = |linear: Linear, negate: bool| if negate { -&linear } else { linear };
        let arguments = |term: &Num| &definition(*term).arguments;
        match self {
            Self::FloorBelow { term } => vec![at_most_zero(&Linear::from(*term) - &arguments(term)[0])],
            Self::FloorAbove { term } => {
                vec![below_zero(&arguments(term)[0] - &Linear::from(*term).add_constant(&Rational::ONE))]
            }
            Self::Sign { term, point, negate, strict } => {
                let factors = arguments(term);
                let shifted = |i: usize| signed(factors[i].clone().add_constant(&-&point[i]), negate[i]);
                let expanded = shifted_product(*term, factors, &point.each_ref().map(|value| -value));
                let positive = |linear: Linear| Inequality { linear: -&linear, strict: *strict };
                let conclusion = positive(signed(expanded, negate[0] != negate[1]));
                vec![positive(shifted(0)).negated(), positive(shifted(1)).negated(), conclusion]
            }
            Self::Shift { left, right, offsets } => {
                let others = arguments(right);
                let shifted = [0, 1].map(|i| others[i].clone().add_constant(&offsets[i]));
                let conclusion = &Linear::from(*left) - &shifted_product(*right, others, offsets);
                unless_equal(arguments(left), shifted.iter().collect(), conclusion)
            }
            Self::Congruence { left, right, swapped } => {
                let mut others: Vec<_> = arguments(right).iter().collect();
                if *swapped {
                    others.reverse();
                }
                unless_equal(arguments(left), others, &Linear::from(*left) - &Linear::from(*right))
            }
            Self::Division { result, product, remainder, negate, fact } => {
                let divisor = signed(arguments(result)[1].clone(), *negate);
                let remainder = remainder.map(Linear::from).unwrap_or_default();
                let excess = &(&Linear::from(*product) + &remainder) - &arguments(result)[0];
                let conclusion = match fact {
                    DivisionFact::AtMost => at_most_zero(excess),
                    DivisionFact::AtLeast => at_most_zero(-&excess),
                    DivisionFact::RemainderNonNegative => at_most_zero(-&remainder),
                    DivisionFact::RemainderSmall => below_zero(&remainder - &divisor),
                };
                vec![at_most_zero(divisor), conclusion]
            }
        }
    }
}
