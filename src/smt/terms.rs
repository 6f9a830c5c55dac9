//! Defined terms. Each is a fresh variable, tied to its arguments by schemas, most of them added only when
//! a model breaks them (incremental linearization; Cimatti et al., TOCL 2018).

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use super::log::Justification;
use super::sat::Trail;
use super::{DivisionFact, Inequality, Linear, Lit, Num, Operator, Schema, Solver, Term};
use crate::number::Rational;

/// One query linearizes products this many times, around numbers of at most this size.
const MOST_ROUNDS: usize = 100;
const MOST_BITS: usize = 1024;
/// Points with a longer denominator are moved to this grid now and then, since each round squares them.
const GRID_BITS: usize = 16;
/// A product is linked to those defined this close to it, if their factors differ by no more than this in all.
const NEIGHBOURS: usize = 32;
const LONGEST_SHIFT: i64 = 32;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Refinement {
    Exact,
    Refined,
    Exhausted,
}

#[derive(Clone)]
struct Definition {
    num: Num,
    term: Term,
    linearizations: usize,
}

#[derive(Clone, Default)]
pub(super) struct Terms {
    /// Sorted by variable.
    definitions: Vec<Definition>,
    known: FxHashMap<Term, Num>,
    /// For some products, two bounds that fix one factor, which makes the product exact. They are decided first.
    wishes: Vec<(Num, Lit)>,
    next_wish: usize,
    rounds: usize,
}

impl Terms {
    pub fn begin_query(&mut self) {
        self.wishes.clear();
        self.rounds = 0;
    }

    pub fn rewind_wishes(&mut self) {
        self.next_wish = 0;
    }

    pub fn next_wish(&mut self, trail: &Trail) -> Option<Lit> {
        while let Some(&(_, wish)) = self.wishes.get(self.next_wish) {
            self.next_wish += 1;
            if trail.is_open(wish) {
                return Some(wish);
            }
        }
        None
    }

    pub fn iter(&self) -> impl Iterator<Item = (Num, &Term)> {
        self.definitions.iter().map(|definition| (definition.num, &definition.term))
    }
}

impl Solver {
    pub fn term(&self, num: Num) -> Option<&Term> {
        let definitions = &self.terms.definitions;
        definitions.binary_search_by_key(&num, |definition| definition.num).ok().map(|at| &definitions[at].term)
    }

    pub fn floor(&mut self, argument: &Linear) -> Num {
        let (term, new) = self.define(Operator::Floor, &[argument], true);
        if new {
            self.add_schema(Schema::FloorBelow { term });
            self.add_schema(Schema::FloorAbove { term });
        }
        term
    }

    pub fn product(&mut self, left: &Linear, right: &Linear) -> Num {
        let is_whole = |factor: &Linear| {
            factor.constant.is_integer() && factor.terms.iter().all(|term| self.is_int(term.0) && term.1.is_integer())
        };
        self.define(Operator::Product, &[left, right], is_whole(left) && is_whole(right)).0
    }

    /// Euclidean division of integers. For a zero divisor it is an unknown function of the dividend.
    pub fn quotient(&mut self, dividend: &Linear, divisor: &Linear) -> Num {
        self.divide(dividend, divisor).0
    }

    /// What [`Self::quotient`] leaves. For a zero divisor it is another unknown function of the dividend.
    pub fn remainder(&mut self, dividend: &Linear, divisor: &Linear) -> Num {
        self.divide(dividend, divisor).1
    }

    /// Division of reals. For a zero divisor it is a third unknown function of the dividend.
    pub fn ratio(&mut self, dividend: &Linear, divisor: &Linear) -> Num {
        let (ratio, new) = self.define(Operator::Ratio, &[dividend, divisor], false);
        if new {
            self.add_division(ratio, None, divisor, &[DivisionFact::AtMost, DivisionFact::AtLeast]);
        }
        ratio
    }

    /// An uninterpreted function. All its applications have the same sort and number of arguments.
    pub fn apply(&mut self, function: u32, is_int: bool, arguments: &[Linear]) -> Num {
        self.define(Operator::Function(function), &Vec::from_iter(arguments), is_int).0
    }

    fn divide(&mut self, dividend: &Linear, divisor: &Linear) -> (Num, Num) {
        use DivisionFact::{AtLeast, AtMost, RemainderNonNegative, RemainderSmall};
        let (quotient, new) = self.define(Operator::Quotient, &[dividend, divisor], true);
        let (remainder, _) = self.define(Operator::Remainder, &[dividend, divisor], true);
        if new {
            self.add_division(
                quotient,
                Some(remainder),
                divisor,
                &[AtMost, AtLeast, RemainderNonNegative, RemainderSmall],
            );
        }
        (quotient, remainder)
    }

    fn add_division(&mut self, result: Num, remainder: Option<Num>, divisor: &Linear, facts: &[DivisionFact]) {
        let product = self.product(divisor, &result.into());
        for &fact in facts {
            for negate in [false, true] {
                self.add_schema(Schema::Division { result, product, remainder, negate, fact });
            }
        }
    }

    /// The term's variable, and whether it is new.
    fn define(&mut self, operator: Operator, arguments: &[&Linear], integer: bool) -> (Num, bool) {
        let term = Term { operator, arguments: arguments.iter().copied().cloned().collect() };
        if let Some(&num) = self.terms.known.get(&term) {
            return (num, false);
        }
        let num = self.arithmetic.new_number(integer);
        self.terms.known.insert(term.clone(), num);
        self.terms.definitions.push(Definition { num, term, linearizations: 0 });
        (num, true)
    }

    fn disjuncts(&self, schema: &Schema) -> Vec<Inequality> {
        schema.disjuncts(|num| self.term(num).expect("a schema is about defined terms"))
    }

    fn is_broken(&self, schema: &Schema) -> bool {
        self.disjuncts(schema).iter().all(|disjunct| {
            let value = self.evaluate(&disjunct.linear);
            value.is_positive() || value.is_zero() && disjunct.strict
        })
    }

    fn add_schema(&mut self, schema: Schema) {
        let mut clause = Vec::new();
        for disjunct in self.disjuncts(&schema) {
            let lit =
                if disjunct.strict { self.below_zero(&disjunct.linear) } else { self.at_most_zero(&disjunct.linear) };
            clause.push(lit);
        }
        self.add_justified(&clause, Justification::Schema(Box::new(schema)));
    }

    /// Compares each term's value in the model with what its arguments demand, and adds schemas where they differ.
    pub(super) fn refine_terms(&mut self) -> Refinement {
        let (mut congruences, mut inexact) = (Vec::new(), Vec::new());
        let mut seen = FxHashMap::default();
        for (at, Definition { num, term, .. }) in self.terms.definitions.iter().enumerate() {
            if term.operator == Operator::Floor {
                continue;
            }
            self.search.ticks += 20;
            let mut point: Vec<_> = term.arguments.iter().map(|argument| self.evaluate(argument)).collect();
            let mut swapped = false;
            if term.operator == Operator::Product {
                if self.number(*num) != &point[0] * &point[1] {
                    inexact.push((at, [point[0].clone(), point[1].clone()]));
                }
                swapped = point[0] > point[1];
                point.sort();
            }
            match seen.entry((term.operator, point)) {
                Entry::Vacant(entry) => drop(entry.insert((*num, swapped))),
                Entry::Occupied(entry) if self.number(entry.get().0) == self.number(*num) => {}
                Entry::Occupied(entry) => congruences.push((entry.get().0, *num, entry.get().1 != swapped)),
            }
        }
        if congruences.is_empty() && inexact.is_empty() {
            return Refinement::Exact;
        }
        self.terms.rounds += usize::from(!inexact.is_empty());
        if self.terms.rounds > MOST_ROUNDS || inexact.iter().flat_map(|(_, point)| point).any(|x| x.bits() > MOST_BITS)
        {
            return Refinement::Exhausted;
        }
        let envelopes: Vec<_> = inexact.iter().flat_map(|(at, point)| self.broken_envelopes(*at, point)).collect();
        let shifts: Vec<_> = inexact.iter().flat_map(|(at, point)| self.broken_shift(*at, point)).flatten().collect();
        for schema in envelopes.into_iter().chain(shifts) {
            self.add_schema(schema);
        }
        for (left, right, swapped) in congruences {
            self.add_schema(Schema::Congruence { left, right, swapped });
            self.add_schema(Schema::Congruence { left: right, right: left, swapped });
        }
        for (at, point) in inexact {
            self.linearize(at, point);
        }
        self.order.rewind();
        Refinement::Refined
    }

    /// The signs around the origin and around the corners of the factors' bounds (McCormick's envelopes) that the
    /// model breaks. Tangents at the model's own point only approach these.
    fn broken_envelopes(&self, at: usize, values: &[Rational; 2]) -> Vec<Schema> {
        let Definition { num, term, .. } = &self.terms.definitions[at];
        let [firsts, seconds] =
            [0, 1].map(|i| [vec![Rational::ZERO], self.arithmetic.extremes(&term.arguments[i])].concat());
        let corners = firsts.iter().flat_map(|first| seconds.iter().map(|second| [first.clone(), second.clone()]));
        let schemas = corners.filter_map(|point| {
            let negate = [0, 1].map(|i| values[i] < point[i]);
            let sign = |strict| Schema::Sign { term: *num, point: point.clone(), negate, strict };
            [false, true].map(sign).into_iter().find(|schema| self.is_broken(schema))
        });
        schemas.collect()
    }

    /// Both directions of a broken link to the product whose factors are nearest in the model. It is the same
    /// product a step earlier, as a rule, when the factors are counters.
    fn broken_shift(&self, at: usize, values: &[Rational; 2]) -> Option<[Schema; 2]> {
        let definitions = &self.terms.definitions;
        let left = definitions[at].num;
        let others = definitions.iter().skip(at.saturating_sub(NEIGHBOURS)).take(2 * NEIGHBOURS);
        let links = others.filter(|other| other.term.operator == Operator::Product).filter_map(|other| {
            let offsets = [0, 1].map(|i| &values[i] - &self.evaluate(&other.term.arguments[i]));
            let distance =
                (offsets[0].abs() + offsets[1].abs()).to_i64().filter(|d| (1..=LONGEST_SHIFT).contains(d))?;
            let back = Schema::Shift { left: other.num, right: left, offsets: offsets.each_ref().map(|value| -value) };
            let pair = [Schema::Shift { left, right: other.num, offsets }, back];
            pair.iter().any(|schema| self.is_broken(schema)).then_some((distance, pair))
        });
        links.min_by_key(|link| link.0).map(|link| link.1)
    }

    /// Adds the tangent plane of a product at `point`, and wishes one factor to stay there.
    fn linearize(&mut self, at: usize, mut point: [Rational; 2]) {
        let definition = &mut self.terms.definitions[at];
        let (term, round) = (definition.num, definition.linearizations);
        definition.linearizations += 1;
        let fixed = round % 2;
        let factor = definition.term.arguments[fixed].clone();
        if round == 0 {
            self.add_signs(term, &Default::default());
        }
        for value in point.iter_mut().filter(|value| round % 3 == 2 && value.denominator().bits() > GRID_BITS) {
            let grid = Rational::from(1 << GRID_BITS);
            *value = (&*value * &grid).round() / grid;
        }
        self.add_signs(term, &point);
        let offset = factor.add_constant(&-&point[fixed]);
        let wishes = [self.at_most_zero(&offset), self.at_most_zero(&-&offset)];
        self.terms.wishes.retain(|wish| wish.0 != term);
        self.terms.wishes.extend(wishes.map(|wish| (term, wish)));
    }

    fn add_signs(&mut self, term: Num, point: &[Rational; 2]) {
        for negate in [[false, false], [false, true], [true, false], [true, true]] {
            self.add_schema(Schema::Sign { term, point: point.clone(), negate, strict: false });
        }
    }
}
