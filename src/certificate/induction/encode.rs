//! Gives the solver the clauses of a circuit, each tagged with the step by which the checker gets it.

use rustc_hash::{FxHashMap, FxHashSet};

use super::circuit::{Circuit, Form, Gate, Key, Literal, as_key};
use super::rules::{self, Derivation};
use super::window::Premise;
use crate::core::Sort;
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
            readers,
        };
        for (index, premise) in premises.iter().enumerate() {
            for (position, clause) in premise.clauses.iter().enumerate() {
                encoder.add(clause, Input::Premise(index, position));
            }
        }
        encoder
    }

    /// The ways to satisfy `denial`, which has one clause unless it leaves no choice. The last claim comes first.
    pub fn cases(&self, denial: &[Vec<Literal>]) -> Vec<Lit> {
        let [clause] = denial else { return Vec::new() };
        let (mut pending, mut seen, mut cases) = (clause.clone(), FxHashSet::default(), Vec::new());
        while let Some(literal) = pending.pop() {
            match &self.circuit[literal.key] {
                _ if !seen.insert(literal) => {}
                Gate::Conjunction(operands) if !literal.positive => pending.extend(operands.iter().map(|&l| !l)),
                _ => cases.push(self.lits[&literal.key].negate_if(!literal.positive)),
            }
        }
        cases.reverse();
        cases
    }

    fn add(&mut self, clause: &[Literal], input: Input) {
        let lits: Vec<Lit> = clause.iter().map(|&literal| self.lit(literal)).collect();
        self.solver.add_tagged_clause(&lits, self.inputs.len() as u32);
        self.inputs.push(input);
    }

    fn lit(&mut self, literal: Literal) -> Lit {
        if !self.lits.contains_key(&literal.key) {
            self.define(literal.key);
        }
        self.lits[&literal.key].negate_if(!literal.positive)
    }

    fn define(&mut self, key: Key) {
        if let Gate::Atom(form) = self.circuit[key].clone() {
            let linear = self.linear(&form);
            self.lits.insert(key, self.solver.at_most_zero(&linear));
            return;
        }
        let clauses = rules::tseitin(key, &self.circuit[key]);
        // The solver decides variables in the order of their creation at first, so operands go before their gate.
        for &operand in clauses.iter().flatten().filter(|operand| operand.key != key) {
            self.lit(operand);
        }
        self.lits.insert(key, self.solver.new_bool());
        for (position, clause) in clauses.iter().enumerate() {
            self.add(clause, Input::Tseitin(key, position));
        }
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
            for at_most in [true, false] {
                let derivation = rules::selection(&mut self.circuit, path, at_most);
                self.add(&derivation.clause.clone(), Input::Derived(derivation.into()));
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
}
