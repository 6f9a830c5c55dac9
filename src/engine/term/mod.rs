//! The engines' form of expressions: a shared graph of gates over linear forms, simplified as it is built.

mod comparisons;
mod gates;
mod id;
mod lift;
mod numbers;
mod substitute;
mod valuation;

use std::ops::Index;

use rustc_hash::FxHashMap;

use crate::core::{Binary, FunctionId};
use crate::number::Rational;
use crate::smt::Linear;

pub use comparisons::Bound;
pub use id::{Bit, Id};
pub use lift::Lifter;
pub use substitute::{Replace, Substitution};
pub use valuation::{Valuation, truth};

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
