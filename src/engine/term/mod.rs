//! The engines' form of expressions: a shared graph of gates over linear forms, simplified as it is built.

mod lift;
mod substitute;
mod valuation;

use std::ops::{Index, Not};

use rustc_hash::FxHashMap;

use crate::core::{Binary, FunctionId};
use crate::number::Rational;
use crate::smt::Linear;

pub use lift::Lifter;
pub use substitute::{Replace, Substitution};
pub use valuation::{Valuation, truth};

/// Longer sums get a name, so that building a sum of `n` terms takes time linear in `n`.
const LONGEST_FORM: usize = 32;

/// A term. Its operands have smaller identifiers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Id(u32);

impl Id {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A Boolean term or its negation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Bit(u32);

impl Bit {
    pub const TRUE: Self = Self(0);
    pub const FALSE: Self = Self(1);

    pub fn id(self) -> Id {
        Id(self.0 >> 1)
    }

    pub fn is_negated(self) -> bool {
        self.0 & 1 == 1
    }

    pub fn negate_if(self, condition: bool) -> Self {
        Self(self.0 ^ u32::from(condition))
    }

    pub fn positive(self) -> Self {
        Self(self.0 & !1)
    }
}

impl Not for Bit {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0 ^ 1)
    }
}

impl From<Id> for Bit {
    fn from(id: Id) -> Self {
        Self(id.0 << 1)
    }
}

impl From<bool> for Bit {
    fn from(truth: bool) -> Self {
        Self::FALSE.negate_if(truth)
    }
}

pub type Form = Linear<Id>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Term {
    True,
    BoolVar,
    And(Bit, Bit),
    Ite(Bit, Bit, Bit),
    /// `form <= 0`, with coprime integer coefficients.
    AtMost(Form),
    NumberVar,
    /// A numeric `if`.
    Choice(Bit, Box<[Form; 2]>),
    Sum(Form),
    Apply(Operation, Vec<Form>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operation {
    Floor,
    /// A product of two terms, or a division by a term or by zero.
    Nonlinear(Binary),
    Function {
        id: FunctionId,
        is_int: bool,
    },
}

impl Operation {
    fn asks_oracle(self) -> bool {
        !matches!(self, Self::Floor | Self::Nonlinear(Binary::Mul))
    }
}

#[derive(Clone, Debug, Default)]
pub struct Interval {
    pub low: Option<Rational>,
    pub high: Option<Rational>,
}

#[derive(Clone)]
struct Entry {
    term: Term,
    is_int: bool,
    uses: u32,
    range: Option<Box<Interval>>,
}

#[derive(Clone)]
pub struct Terms {
    entries: Vec<Entry>,
    known: FxHashMap<Term, Id>,
    has_oracle: bool,
}

impl Default for Terms {
    fn default() -> Self {
        let entries = vec![Entry { term: Term::True, is_int: false, uses: 0, range: None }];
        Self { entries, known: FxHashMap::default(), has_oracle: false }
    }
}

impl Index<Id> for Terms {
    type Output = Term;

    fn index(&self, id: Id) -> &Term {
        &self.entries[id.index()].term
    }
}

impl Term {
    pub fn is_boolean(&self) -> bool {
        matches!(self, Self::True | Self::BoolVar | Self::And(..) | Self::Ite(..) | Self::AtMost(_))
    }

    pub fn for_each_operand(&self, mut visit: impl FnMut(Id)) {
        match self {
            Self::True | Self::BoolVar | Self::NumberVar => {}
            Self::And(a, b) => [a, b].into_iter().for_each(|bit| visit(bit.id())),
            Self::Ite(c, a, b) => [c, a, b].into_iter().for_each(|bit| visit(bit.id())),
            Self::AtMost(form) | Self::Sum(form) => form.variables().for_each(visit),
            Self::Choice(condition, arms) => {
                visit(condition.id());
                arms.iter().flat_map(Form::variables).for_each(visit);
            }
            Self::Apply(_, arguments) => arguments.iter().flat_map(Form::variables).for_each(visit),
        }
    }
}

impl Terms {
    pub fn count(&self) -> usize {
        self.entries.len()
    }

    pub fn ids(&self) -> impl Iterator<Item = Id> + use<> {
        (0..self.entries.len() as u32).map(Id)
    }

    pub fn is_int(&self, id: Id) -> bool {
        self.entries[id.index()].is_int
    }

    pub fn over_ints(&self, form: &Form) -> bool {
        form.variables().all(|id| self.is_int(id))
    }

    fn is_integral(&self, form: &Form) -> bool {
        self.over_ints(form) && form.constant.is_integer() && form.terms.iter().all(|term| term.1.is_integer())
    }

    pub fn is_shared(&self, id: Id) -> bool {
        self.entries[id.index()].uses > 1
    }

    fn push(&mut self, term: Term, is_int: bool, range: Interval) -> Id {
        term.for_each_operand(|operand| self.entries[operand.index()].uses += 1);
        let range = (range.low.is_some() || range.high.is_some()).then(|| Box::new(range));
        self.entries.push(Entry { term, is_int, uses: 0, range });
        Id(self.entries.len() as u32 - 1)
    }

    fn intern(&mut self, term: Term) -> Id {
        if let Some(&id) = self.known.get(&term) {
            return id;
        }
        let (is_int, range) = match &term {
            Term::Choice(_, arms) => {
                let [a, b] = [self.range(&arms[0]), self.range(&arms[1])];
                let low = a.low.zip(b.low).map(|(a, b)| a.min(b));
                let high = a.high.zip(b.high).map(|(a, b)| a.max(b));
                (arms.iter().all(|arm| self.is_integral(arm)), Interval { low, high })
            }
            Term::Sum(form) => (self.is_integral(form), self.range(form)),
            Term::Apply(Operation::Floor, arguments) => {
                let Interval { low, high } = self.range(&arguments[0]);
                (true, Interval { low: low.map(|low| low.floor()), high: high.map(|high| high.floor()) })
            }
            Term::Apply(Operation::Nonlinear(operator), arguments) => {
                let is_int = *operator != Binary::RealDiv && arguments.iter().all(|form| self.is_integral(form));
                (is_int, Interval::default())
            }
            Term::Apply(Operation::Function { is_int, .. }, _) => (*is_int, Interval::default()),
            _ => (false, Interval::default()),
        };
        let id = self.push(term.clone(), is_int, range);
        self.known.insert(term, id);
        id
    }

    /// Bounds that follow from the shape of the terms alone.
    pub fn range(&self, form: &Form) -> Interval {
        let (mut low, mut high) = (Some(form.constant.clone()), Some(form.constant.clone()));
        for (id, factor) in &form.terms {
            let Some(range) = &self.entries[id.index()].range else { return Interval::default() };
            let (least, most) =
                if factor.is_positive() { (&range.low, &range.high) } else { (&range.high, &range.low) };
            low = low.zip(least.as_ref()).map(|(sum, bound)| sum + factor * bound);
            high = high.zip(most.as_ref()).map(|(sum, bound)| sum + factor * bound);
        }
        Interval { low, high }
    }

    pub fn bool_var(&mut self) -> Id {
        self.push(Term::BoolVar, false, Interval::default())
    }

    pub fn number_var(&mut self, is_int: bool) -> Id {
        self.push(Term::NumberVar, is_int, Interval::default())
    }

    pub fn and(&mut self, a: Bit, b: Bit) -> Bit {
        let (a, b) = (a.min(b), a.max(b));
        if a == Bit::FALSE || a == !b {
            Bit::FALSE
        } else if a == Bit::TRUE || a == b {
            b
        } else {
            match self[b.id()] {
                Term::And(x, y) if !b.is_negated() && (a == x || a == y) => b,
                Term::And(x, y) if a == !x || a == !y => {
                    if b.is_negated() {
                        a
                    } else {
                        Bit::FALSE
                    }
                }
                _ => self.intern(Term::And(a, b)).into(),
            }
        }
    }

    pub fn or(&mut self, a: Bit, b: Bit) -> Bit {
        !self.and(!a, !b)
    }

    pub fn all(&mut self, bits: impl IntoIterator<Item = Bit>) -> Bit {
        bits.into_iter().fold(Bit::TRUE, |all, bit| self.and(all, bit))
    }

    pub fn iff(&mut self, a: Bit, b: Bit) -> Bit {
        self.ite(a.min(b), a.max(b), !a.max(b))
    }

    pub fn ite(&mut self, condition: Bit, then: Bit, otherwise: Bit) -> Bit {
        if condition.is_negated() {
            return self.ite(!condition, otherwise, then);
        }
        let given = |bit: Bit, truth: bool| match self[bit.id()] {
            _ if bit.id() == condition.id() => Bit::from(truth).negate_if(bit.is_negated()),
            Term::Ite(inner, a, b) if inner == condition => (if truth { a } else { b }).negate_if(bit.is_negated()),
            _ => bit,
        };
        if condition == Bit::TRUE || then == otherwise {
            return then;
        }
        match (given(then, true), given(otherwise, false)) {
            (a, b) if a == b => a,
            (Bit::TRUE, b) => self.or(condition, b),
            (Bit::FALSE, b) => self.and(!condition, b),
            (a, Bit::TRUE) => self.or(!condition, a),
            (a, Bit::FALSE) => self.and(condition, a),
            (a, b) => {
                let negated = a.is_negated();
                Bit::from(self.intern(Term::Ite(condition, a.positive(), b.negate_if(negated)))).negate_if(negated)
            }
        }
    }

    /// `form <= 0`.
    pub fn at_most(&mut self, form: &Form) -> Bit {
        let Interval { low, high } = self.range(form);
        if high.is_some_and(|high| !high.is_positive()) {
            return Bit::TRUE;
        }
        if low.is_some_and(|low| low.is_positive()) {
            return Bit::FALSE;
        }
        let mut form = form.scale(&(Rational::ONE / form.content()));
        if !self.over_ints(&form) {
            return self.intern(Term::AtMost(form)).into();
        }
        form.constant = form.constant.ceil();
        if form.terms[0].1.is_positive() {
            self.intern(Term::AtMost(form)).into()
        } else {
            !Bit::from(self.intern(Term::AtMost((-&form).add_constant(&Rational::ONE))))
        }
    }

    /// `form < 0`.
    pub fn below(&mut self, form: &Form) -> Bit {
        !self.at_most(&-form)
    }

    pub fn is_zero(&mut self, form: &Form) -> Bit {
        let (at_most, at_least) = (self.at_most(form), self.at_most(&-form));
        self.and(at_most, at_least)
    }

    /// What `bit` says, if it is a comparison.
    pub fn bound(&self, bit: Bit) -> Option<Bound> {
        let Term::AtMost(form) = &self[bit.id()] else { return None };
        Some(match (bit.is_negated(), self.over_ints(form)) {
            (false, _) => Bound { form: form.clone(), strict: false },
            (true, true) => Bound { form: (-form).add_constant(&Rational::ONE), strict: false },
            (true, false) => Bound { form: -form, strict: true },
        })
    }

    pub fn holds(&mut self, bound: &Bound) -> Bit {
        if bound.strict { self.below(&bound.form) } else { self.at_most(&bound.form) }
    }

    pub fn choice(&mut self, condition: Bit, then: Form, otherwise: Form) -> Form {
        if condition.is_negated() {
            return self.choice(!condition, otherwise, then);
        }
        if condition == Bit::TRUE {
            return then;
        }
        let arms = [self.given(&then, condition, true), self.given(&otherwise, condition, false)];
        if arms[0] == arms[1] {
            return arms[0].clone();
        }
        Form::variable(self.intern(Term::Choice(condition, Box::new(arms))))
    }

    /// `form`, with those of its choices made that test `condition`.
    fn given(&self, form: &Form, condition: Bit, truth: bool) -> Form {
        form.compose(|id| match &self[id] {
            Term::Choice(tested, arms) if *tested == condition => arms[usize::from(!truth)].clone(),
            _ => Form::variable(id),
        })
    }

    /// `form`, or a name for it if it is long.
    pub fn short(&mut self, form: Form) -> Form {
        if form.terms.len() > LONGEST_FORM { Form::variable(self.intern(Term::Sum(form))) } else { form }
    }

    /// Applies `operation`, in linear form where its arguments allow.
    pub fn apply(&mut self, operation: Operation, mut arguments: Vec<Form>) -> Form {
        match (operation, &arguments[..]) {
            (Operation::Floor, [form]) => {
                if self.is_integral(form) {
                    return form.clone();
                }
                if let Interval { low: Some(low), high: Some(high) } = self.range(form)
                    && low.floor() == high.floor()
                {
                    return low.floor().into();
                }
            }
            (Operation::Nonlinear(Binary::Mul), [a, b]) => match (a.as_constant(), b.as_constant()) {
                (Some(factor), _) => return b.scale(factor),
                (_, Some(factor)) => return a.scale(factor),
                _ => arguments.sort(),
            },
            (Operation::Nonlinear(operator), [a, b]) => {
                if let Some(divisor) = b.as_constant().filter(|divisor| !divisor.is_zero()) {
                    return self.divide(operator, a, divisor);
                }
            }
            _ => {}
        }
        self.has_oracle |= operation.asks_oracle();
        Form::variable(self.intern(Term::Apply(operation, arguments)))
    }

    fn divide(&mut self, operator: Binary, dividend: &Form, divisor: &Rational) -> Form {
        if operator == Binary::RealDiv {
            return dividend.scale(&(&Rational::ONE / divisor));
        }
        let size = divisor.abs();
        let multiples = self.apply(Operation::Floor, vec![dividend.scale(&(&Rational::ONE / &size))]);
        match operator {
            Binary::Div => multiples.scale(&(divisor / &size)),
            _ => dividend.add_scaled(&-size, &multiples),
        }
    }

    /// The terms under `roots`, themselves included, operands first.
    pub fn cone(&self, roots: impl IntoIterator<Item = Id>) -> Vec<Id> {
        let mut seen = rustc_hash::FxHashSet::default();
        let mut pending: Vec<Id> = roots.into_iter().collect();
        while let Some(id) = pending.pop() {
            if seen.insert(id) {
                self[id].for_each_operand(|operand| pending.push(operand));
            }
        }
        let mut cone: Vec<Id> = seen.into_iter().collect();
        cone.sort_unstable();
        cone
    }

    /// Whether the values of its variables may leave `bit` open.
    pub fn asks_oracle(&self, bit: Bit) -> bool {
        let is_open = |id| matches!(self[id], Term::Apply(operation, _) if operation.asks_oracle());
        self.has_oracle && self.cone([bit.id()]).into_iter().any(is_open)
    }

    /// The conjuncts of `bit`, none of them a conjunction.
    pub fn conjuncts(&self, bit: Bit) -> Vec<Bit> {
        let (mut seen, mut pending, mut conjuncts) = (rustc_hash::FxHashSet::default(), vec![bit], Vec::new());
        while let Some(bit) = pending.pop() {
            match self[bit.id()] {
                _ if bit == Bit::TRUE || !seen.insert(bit) => {}
                Term::And(a, b) if !bit.is_negated() => pending.extend([b, a]),
                _ => conjuncts.push(bit),
            }
        }
        conjuncts
    }
}

/// `form <= 0`, or `form < 0` if `strict`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Bound {
    pub form: Form,
    pub strict: bool,
}

impl Bound {
    /// The same bound on integers, with coprime coefficients, and not strict.
    pub fn over_ints(&self) -> Self {
        let mut form = self.form.scale(&(Rational::ONE / self.form.content()));
        form.constant = if self.strict { form.constant.floor() + Rational::ONE } else { form.constant.ceil() };
        Self { form, strict: false }
    }

    /// The bound that follows from adding `factor` times `other`, for a positive `factor`.
    pub fn plus(&self, factor: &Rational, other: &Self) -> Self {
        Self { form: self.form.add_scaled(factor, &other.form), strict: self.strict || other.strict }
    }
}

/// What a term of either kind stands for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Signal {
    Bool(Bit),
    Number(Form),
}

impl Signal {
    pub fn of(terms: &Terms, id: Id) -> Self {
        if terms[id].is_boolean() { Self::Bool(id.into()) } else { Self::Number(Form::variable(id)) }
    }

    pub fn bit(&self) -> Bit {
        match self {
            Self::Bool(bit) => *bit,
            Self::Number(_) => unreachable!("a number where a Boolean belongs"),
        }
    }

    pub fn form(self) -> Form {
        match self {
            Self::Number(form) => form,
            Self::Bool(_) => unreachable!("a Boolean where a number belongs"),
        }
    }

    pub fn operands(&self) -> Vec<Id> {
        match self {
            Self::Bool(bit) => vec![bit.id()],
            Self::Number(form) => form.variables().collect(),
        }
    }
}
