//! Gives the solver the clauses of a circuit, each tagged with the step by which the checker gets it.

use rustc_hash::FxHashMap;

use super::circuit::{Circuit, Form, Gate, Key, Literal, as_key};
use super::lifting::{Lifting, Split};
use super::rules::{self, Branch, Derivation};
use super::window::Premise;
use crate::core::Sort;
use crate::number::Rational;
use crate::smt::{Linear, Lit, Num, Operator, Solver};

/// Nested `if`s share one variable of the solver down to this depth. Each clause names its whole path.
const LONGEST_PATH: usize = 16;

#[derive(Clone, Debug)]
pub enum Input {
    /// A premise, and which of its clauses.
    Premise(usize, usize),
    /// A gate, and which of its clauses.
    Tseitin(Key, usize),
    Derived(Box<Derivation>),
}

pub struct Encoder {
    pub circuit: Circuit,
    pub solver: Solver,
    /// By tag.
    pub inputs: Vec<Input>,
    pub lits: FxHashMap<Key, Lit>,
    pub numbers: FxHashMap<Key, Num>,
    lifting: Lifting,
    /// How many forms read each gate of the goal.
    readers: Vec<u32>,
}

impl Encoder {
    pub fn new(circuit: Circuit, premises: &[Premise]) -> Self {
        let mut readers = vec![0; circuit.keys().len()];
        circuit.keys().flat_map(|key| circuit[key].terms()).for_each(|term| readers[term.index()] += 1);
        let mut encoder = Self {
            circuit,
            solver: Solver::with_proof(),
            inputs: Vec::new(),
            lits: FxHashMap::default(),
            numbers: FxHashMap::default(),
            lifting: Lifting::default(),
            readers,
        };
        for (index, premise) in premises.iter().enumerate() {
            for (position, clause) in premise.clauses.iter().enumerate() {
                encoder.add(clause, Input::Premise(index, position));
            }
        }
        encoder
    }

    fn add(&mut self, clause: &[Literal], input: Input) {
        let lits: Vec<Lit> = clause.iter().map(|&literal| self.lit(literal)).collect();
        self.add_lits(&lits, input);
    }

    fn add_lits(&mut self, lits: &[Lit], input: Input) {
        self.solver.add_tagged_clause(lits, self.inputs.len() as u32);
        self.inputs.push(input);
    }

    fn lit(&mut self, literal: Literal) -> Lit {
        if !self.lits.contains_key(&literal.key) {
            self.define(literal.key);
        }
        self.lits[&literal.key].negate_if(!literal.positive)
    }

    fn define(&mut self, key: Key) {
        if let Gate::Atom(_) = self.circuit[key] {
            if let Some(split) = self.lifting.split(&mut self.circuit, key) {
                return self.define_by_cases(key, &split);
            }
            let lit = self.arithmetic_lit(key.into());
            self.lits.insert(key, lit);
            return;
        }
        let clauses = rules::tseitin(key, &self.circuit[key]);
        self.new_bool_after(key, clauses.iter().flatten());
        for (position, clause) in clauses.iter().enumerate() {
            self.add(clause, Input::Tseitin(key, position));
        }
    }

    /// The solver decides variables in the order of their creation at first, so operands go before their gate.
    fn new_bool_after<'a>(&mut self, key: Key, operands: impl Iterator<Item = &'a Literal>) {
        for &operand in operands.filter(|operand| operand.key != key) {
            self.lit(operand);
        }
        self.lits.insert(key, self.solver.new_bool());
    }

    fn define_by_cases(&mut self, key: Key, split: &Split) {
        let mut derivations = Vec::new();
        for path in split {
            let reversed: Vec<Branch> = path.iter().map(|(branch, weight)| (*branch, -weight)).collect();
            derivations.extend(rules::substitution(&mut self.circuit, Some(!Literal::from(key)), path));
            derivations.extend(rules::substitution(&mut self.circuit, Some(key.into()), &reversed));
        }
        self.new_bool_after(key, derivations.iter().flat_map(|derivation| &derivation.clause));
        for derivation in derivations {
            self.add(&derivation.clause.clone(), Input::Derived(derivation.into()));
        }
    }

    /// An atom as the simplex sees it, whether or not it is also lifted.
    fn arithmetic_lit(&mut self, atom: Literal) -> Lit {
        let linear = self.linear(&self.circuit[atom.key].forms()[0].clone());
        self.solver.at_most_zero(&linear).negate_if(!atom.positive)
    }

    fn linear(&mut self, form: &Form) -> Linear {
        form.compose(|key| self.number(key).into())
    }

    fn number(&mut self, key: Key) -> Num {
        if let Some(&number) = self.numbers.get(&key) {
            return number;
        }
        let is_int = self.circuit.sort(key) == Sort::Int;
        if let Gate::Term(_, operator, arguments) = self.circuit[key].clone() {
            let arguments: Vec<Linear> = arguments.iter().map(|form| self.linear(form)).collect();
            let number = match operator {
                Operator::Floor => self.solver.floor(&arguments[0]),
                Operator::Product => self.solver.product(&arguments[0], &arguments[1]),
                Operator::Quotient => self.solver.quotient(&arguments[0], &arguments[1]),
                Operator::Remainder => self.solver.remainder(&arguments[0], &arguments[1]),
                Operator::Ratio => self.solver.ratio(&arguments[0], &arguments[1]),
                Operator::Function(function) => self.solver.apply(function, is_int, &arguments),
            };
            self.numbers.insert(key, number);
            return number;
        }
        let mut paths = Vec::new();
        self.gather_paths(key, &mut Vec::new(), &mut paths);
        let number = if is_int { self.solver.new_int() } else { self.solver.new_real() };
        self.numbers.insert(key, number);
        for path in &paths {
            for weight in [Rational::ONE, -Rational::ONE] {
                self.add_case(&Vec::from_iter(path.iter().map(|&branch| (branch, weight.clone()))));
            }
        }
        number
    }

    /// The ways through the selection `key` and through those that only it reads. Their ends get their variables.
    fn gather_paths(&mut self, key: Key, path: &mut Vec<Literal>, paths: &mut Vec<Vec<Literal>>) {
        let gate @ Gate::Select(condition, _) = self.circuit[key].clone() else { return };
        condition.map(|condition| self.lit(condition));
        for (form, positive) in gate.forms().iter().zip([true, false]) {
            path.push(Literal { key, positive });
            let is_private =
                |&inner: &Key| matches!(self.circuit[inner], Gate::Select(..)) && self.readers[inner.index()] == 1;
            match as_key(form).filter(is_private) {
                Some(inner) if path.len() < LONGEST_PATH && !self.numbers.contains_key(&inner) => {
                    self.gather_paths(inner, path, paths);
                }
                _ => {
                    self.linear(form);
                    paths.push(path.clone());
                }
            }
            path.pop();
        }
    }

    /// One side of the equality between a selection and the end of `path`.
    fn add_case(&mut self, path: &[Branch]) {
        let derivation = rules::substitution(&mut self.circuit, None, path).expect("a gate is not among its operands");
        let (&bound, conditions) = derivation.clause.split_last().expect("it has a conclusion");
        let mut lits: Vec<Lit> = conditions.iter().map(|&condition| self.lit(condition)).collect();
        lits.push(self.arithmetic_lit(bound));
        self.add_lits(&lits, Input::Derived(derivation.into()));
    }
}
