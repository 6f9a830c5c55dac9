//! The circuit that a proof is about, built by the same operations as in `coq/Checker/Gates.v`.
//!
//! Where the checker reads the number of a new gate, these operations write it down.

use std::ops::{Index, Not};

use rustc_hash::FxHashMap;

use crate::core::Sort;
use crate::nlustre::Var;
use crate::number::Rational;
use crate::smt::{Linear, Operator};

/// A gate. Operands come before the gates that read them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Key(pub u32);

impl Key {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

pub type Form = Linear<Key>;

/// The gate that `form` is, if it is no more than that.
pub fn as_key(form: &Form) -> Option<Key> {
    form.variables().next().filter(|&key| *form == Form::variable(key))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Literal {
    pub key: Key,
    pub positive: bool,
}

impl From<Key> for Literal {
    fn from(key: Key) -> Self {
        Self { key, positive: true }
    }
}

impl Not for Literal {
    type Output = Self;

    fn not(self) -> Self {
        Self { positive: !self.positive, ..self }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Gate {
    Stream(Sort, Var, usize),
    Conjunction(Vec<Literal>),
    Choice([Literal; 3]),
    /// `form <= 0`.
    Atom(Form),
    /// Without a condition, a name for the first form.
    Select(Option<Literal>, [Form; 2]),
    Term(Sort, Operator, Vec<Form>),
}

impl Gate {
    pub fn forms(&self) -> &[Form] {
        match self {
            Self::Atom(form) => std::slice::from_ref(form),
            Self::Select(condition, branches) => &branches[..1 + usize::from(condition.is_some())],
            Self::Term(_, _, arguments) => arguments,
            Self::Stream(..) | Self::Conjunction(_) | Self::Choice(_) => &[],
        }
    }

    /// The numeric gates that it reads.
    pub fn terms(&self) -> impl Iterator<Item = Key> {
        self.forms().iter().flat_map(Form::variables)
    }
}

/// One number of the proof data, before gates are given their final numbers.
#[derive(Clone, Debug)]
pub enum Item {
    Number(u64),
    Rational(Rational),
    Key(Key),
    Literal(Literal),
}

impl Item {
    pub fn key(&self) -> Option<Key> {
        match self {
            Self::Key(key) | Self::Literal(Literal { key, .. }) => Some(*key),
            Self::Number(_) | Self::Rational(_) => None,
        }
    }
}

impl From<usize> for Item {
    fn from(number: usize) -> Self {
        Self::Number(number as u64)
    }
}

impl From<bool> for Item {
    fn from(flag: bool) -> Self {
        Self::Number(flag.into())
    }
}

impl From<Sort> for Item {
    fn from(sort: Sort) -> Self {
        Self::Number(sort as u64)
    }
}

/// A conjunction or its negation, which gets no gate as long as it may grow. Without operands, a constant.
#[derive(Clone, Debug)]
pub struct Junction {
    positive: bool,
    /// The checker holds these in reverse.
    operands: Vec<Literal>,
}

impl From<bool> for Junction {
    fn from(positive: bool) -> Self {
        Self { positive, operands: Vec::new() }
    }
}

impl From<Literal> for Junction {
    fn from(literal: Literal) -> Self {
        Self { positive: true, operands: vec![literal] }
    }
}

impl Not for Junction {
    type Output = Self;

    fn not(self) -> Self {
        match self.as_literal() {
            Some(literal) => (!literal).into(),
            None => Self { positive: !self.positive, ..self },
        }
    }
}

impl Junction {
    pub fn as_fixed(&self) -> Option<bool> {
        self.operands.is_empty().then_some(self.positive)
    }

    pub fn as_literal(&self) -> Option<Literal> {
        (self.positive && self.operands.len() == 1).then(|| self.operands[0])
    }

    pub fn clauses(&self) -> Vec<Vec<Literal>> {
        let operands = self.operands.iter().rev();
        if self.positive { operands.map(|&l| vec![l]).collect() } else { vec![operands.map(|&l| !l).collect()] }
    }
}

#[derive(Default)]
pub struct Circuit {
    gates: Vec<Gate>,
    sorts: Vec<Sort>,
    keys: FxHashMap<Gate, Key>,
    /// What the checker must read to repeat the operations so far.
    pub data: Vec<Item>,
}

impl Index<Key> for Circuit {
    type Output = Gate;

    fn index(&self, key: Key) -> &Gate {
        &self.gates[key.index()]
    }
}

impl Circuit {
    pub fn keys(&self) -> impl ExactSizeIterator<Item = Key> + use<> {
        (0..self.gates.len() as u32).map(Key)
    }

    pub fn sort(&self, key: Key) -> Sort {
        self.sorts[key.index()]
    }

    fn has_integer_terms(&self, form: &Form) -> bool {
        form.variables().all(|key| self.sort(key) == Sort::Int)
    }

    fn is_integer(&self, form: &Form) -> bool {
        self.has_integer_terms(form) && form.constant.is_integer() && form.terms.iter().all(|term| term.1.is_integer())
    }

    fn common_sort(&self, forms: &[Form]) -> Sort {
        if forms.iter().all(|form| self.is_integer(form)) { Sort::Int } else { Sort::Real }
    }

    /// The key of `gate`, which is added unless it is there. Nothing is written down.
    pub fn intern(&mut self, gate: Gate) -> Key {
        if let Some(&key) = self.keys.get(&gate) {
            return key;
        }
        let key = Key(self.gates.len() as u32);
        self.sorts.push(match &gate {
            Gate::Stream(sort, ..) | Gate::Term(sort, ..) => *sort,
            Gate::Select(_, branches) => self.common_sort(branches),
            Gate::Conjunction(_) | Gate::Choice(_) | Gate::Atom(_) => Sort::Bool,
        });
        self.gates.push(gate.clone());
        self.keys.insert(gate, key);
        key
    }

    pub fn add(&mut self, gate: Gate) -> Key {
        let key = self.intern(gate);
        self.data.push(Item::Key(key));
        key
    }

    fn literal(&mut self, mut junction: Junction) -> Literal {
        junction.as_literal().unwrap_or_else(|| {
            junction.operands.reverse();
            Literal { key: self.add(Gate::Conjunction(junction.operands)), positive: junction.positive }
        })
    }

    /// A constant or a literal, fit to be used more than once.
    pub fn settled(&mut self, junction: Junction) -> Junction {
        if junction.as_fixed().is_some() { junction } else { self.literal(junction).into() }
    }

    fn conjuncts(&mut self, junction: Junction) -> Vec<Literal> {
        if junction.positive { junction.operands } else { vec![self.literal(junction)] }
    }

    pub fn and(&mut self, a: Junction, b: Junction) -> Junction {
        match (a.as_fixed(), b.as_fixed()) {
            (Some(true), _) | (None, Some(false)) => b,
            (Some(false), _) | (None, Some(true)) => a,
            (None, None) => {
                let mut operands = self.conjuncts(a);
                operands.extend(self.conjuncts(b));
                Junction { positive: true, operands }
            }
        }
    }

    pub fn or(&mut self, a: Junction, b: Junction) -> Junction {
        !self.and(!a, !b)
    }

    pub fn choose(&mut self, condition: Junction, a: Junction, b: Junction) -> Junction {
        match (condition.as_fixed(), a.as_fixed(), b.as_fixed()) {
            (Some(true), ..) => a,
            (Some(false), ..) => b,
            (_, Some(true), _) => self.or(condition, b),
            (_, Some(false), _) => self.and(!condition, b),
            (.., Some(true)) => self.or(!condition, a),
            (.., Some(false)) => self.and(condition, a),
            (None, None, None) => match [condition, a, b].map(|junction| self.literal(junction)) {
                [_, a, b] if a == b => a.into(),
                operands => Literal::from(self.add(Gate::Choice(operands))).into(),
            },
        }
    }

    pub fn select(&mut self, condition: Junction, a: Form, b: Form) -> Form {
        if a == b {
            return a;
        }
        let condition = self.literal(condition);
        Form::variable(self.add(Gate::Select(Some(condition), [a, b])))
    }

    /// The literal that means `form <= 0`, or `form < 0`, and the positive factor that brings `form` to its atom.
    /// Equivalent bounds get one atom. `form` is not constant.
    pub fn normalize(&mut self, form: &Form, strict: bool) -> (Literal, Rational) {
        let on_integers = self.has_integer_terms(form);
        let positive = if on_integers { form.terms[0].1.is_positive() } else { !strict };
        let content = if on_integers { form.content() } else { form.content().gcd(&form.constant) };
        let factor = Rational::ONE / content;
        let mut atom = form.scale(&if positive { factor.clone() } else { -&factor });
        if on_integers {
            let strict = strict == positive;
            atom.constant = if strict { atom.constant.floor() + Rational::ONE } else { atom.constant.ceil() };
        }
        (Literal { key: self.intern(Gate::Atom(atom)), positive }, factor)
    }

    pub fn atom(&mut self, form: &Form, strict: bool) -> Junction {
        if let Some(constant) = form.as_constant() {
            return (constant.is_negative() || constant.is_zero() && !strict).into();
        }
        let (literal, factor) = self.normalize(form, strict);
        self.data.extend([Item::Literal(literal), Item::Rational(factor)]);
        literal.into()
    }

    /// The gate for an operator whose result has a sort that its arguments decide.
    pub fn term(&self, operator: Operator, arguments: Vec<Form>) -> Gate {
        let sort = match operator {
            Operator::Product => self.common_sort(&arguments),
            Operator::Ratio => Sort::Real,
            _ => Sort::Int,
        };
        Gate::Term(sort, operator, arguments)
    }

    pub fn apply(&mut self, operator: Operator, arguments: Vec<Form>) -> Form {
        Form::variable(self.add(self.term(operator, arguments)))
    }

    pub fn product(&mut self, a: Form, b: Form) -> Form {
        match (a.as_constant(), b.as_constant()) {
            (Some(factor), _) => b.scale(factor),
            (_, Some(factor)) => a.scale(factor),
            (None, None) => self.apply(Operator::Product, vec![a, b]),
        }
    }

    pub fn floor(&mut self, form: Form) -> Form {
        match form.as_constant() {
            Some(constant) => Form::constant(constant.floor()),
            None if self.is_integer(&form) => form,
            None => self.apply(Operator::Floor, vec![form]),
        }
    }
}
