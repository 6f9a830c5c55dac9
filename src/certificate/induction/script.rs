//! Writes a refutation as the numbers that `coq/Checker/Replay.v` replays.
//!
//! Rocq's time goes into reading digits, so the gates and clauses that are named most get the numbers of one digit.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::circuit::{Item, Key};
use super::encode::Input;
use super::refutation::{Refutation, Step};
use super::rules::{self, Derivation, Rule};
use super::trim::Use;
use super::window::Source;
use crate::certificate::digits::Digits;
use crate::core::Sort;

/// A hint below this counts back from the last clause.
const NEAR: usize = 64;
/// A derivation that is a hint this often goes among the first clauses, and any other just before its first use.
const FREQUENT: usize = 3;

struct Script<'a> {
    refutation: &'a Refutation,
    items: Vec<Item>,
    declared: Vec<bool>,
    /// For each step that has been written, the number of its clause.
    clause_numbers: Vec<Option<usize>>,
    /// The checker keeps these as an assignment, so they need no hint.
    is_unit: Vec<bool>,
    next_clause: usize,
}

/// `fact_number` gives the place of each fact in the list that the checker gets.
pub fn write(refutation: &Refutation, uses: &[Use], fact_number: impl Fn(usize) -> usize) -> Digits {
    let steps = &refutation.steps;
    let is_unit = |step: &Step| match step {
        Step::Propagation(clause, _) => clause.len() == 1,
        Step::Input(Input::Premise(index, position)) => refutation.premises[*index].clauses[*position].len() == 1,
        Step::Input(Input::Derived(derivation)) => derivation.clause.len() == 1,
        Step::Input(Input::Tseitin(..)) => false,
    };
    let mut script = Script {
        refutation,
        items: Vec::new(),
        declared: vec![false; refutation.circuit.keys().len()],
        clause_numbers: vec![None; steps.len()],
        is_unit: steps.iter().map(is_unit).collect(),
        next_clause: 1,
    };
    script.premises(uses, fact_number);
    script.first_clauses();
    for (index, step) in steps.iter().enumerate() {
        if matches!(step, Step::Propagation(..)) || index + 1 == steps.len() {
            script.step(index);
        }
    }
    script.digits(uses)
}

impl Script<'_> {
    fn premises(&mut self, uses: &[Use], fact_number: impl Fn(usize) -> usize) {
        let Refutation { circuit, premises, steps } = self.refutation;
        let mut first_clauses = Vec::new();
        for (premise, &used) in premises.iter().zip(uses) {
            first_clauses.push(self.next_clause);
            let (rule, index) = match premise.source {
                _ if used == Use::None => continue,
                Source::Arbitrary(var) => (Rule::Arbitrary, Some(var.0 as usize)),
                Source::Equation { var, .. } if used == Use::Arbitrary => (Rule::Arbitrary, Some(var.0 as usize)),
                Source::Equation { var, named: false } => (Rule::Equation, Some(var.0 as usize)),
                Source::Equation { var, named: true } => (Rule::NamedEquation, Some(var.0 as usize)),
                Source::Assumption(index) => (Rule::Assumption, Some(index)),
                Source::Bounds(var) => (Rule::Bounds, Some(var.0 as usize)),
                Source::Fact(index) => (Rule::Fact, Some(fact_number(index))),
                Source::Hypothesis(index) => (Rule::Hypothesis, Some(index)),
                Source::Denial => (Rule::Denial, None),
            };
            self.items.push(rule.into());
            self.items.extend(index.into_iter().flat_map(|index| [(index + 1).into(), premise.step.into()]));
            match premise.output {
                Some(out) if rule == Rule::Arbitrary => {
                    self.defining(&[circuit.sort(out.key).into(), Item::Key(out.key)])
                }
                _ => self.defining(&premise.data),
            }
            self.next_clause += premise.clauses.len();
        }
        for (index, step) in steps.iter().enumerate() {
            if let Step::Input(Input::Premise(premise, position)) = step {
                self.clause_numbers[index] = Some(first_clauses[*premise] + position);
            }
        }
    }

    /// The clauses of gates, those of one gate together, and the frequent derivations; the most used first.
    fn first_clauses(&mut self) {
        let steps = &self.refutation.steps;
        let mut counts = vec![0; steps.len()];
        let mut gates: BTreeMap<Key, Vec<(usize, usize)>> = BTreeMap::new();
        for (index, step) in steps.iter().enumerate() {
            match step {
                Step::Propagation(_, hints) => hints.iter().for_each(|&hint| counts[hint] += 1),
                Step::Input(Input::Tseitin(key, position)) => gates.entry(*key).or_default().push((*position, index)),
                Step::Input(_) => {}
            }
        }
        let is_frequent =
            |&index: &usize| counts[index] >= FREQUENT && matches!(steps[index], Step::Input(Input::Derived(_)));
        let derivations = (0..steps.len()).filter(is_frequent).map(|index| (None, vec![(0, index)]));
        let mut groups: Vec<_> =
            gates.into_iter().map(|(key, clauses)| (Some(key), clauses)).chain(derivations).collect();
        groups.sort_by_cached_key(|(_, group)| Reverse(group.iter().map(|c| counts[c.1]).sum::<usize>() / group.len()));
        for (gate, mut clauses) in groups {
            let Some(key) = gate else {
                self.step(clauses[0].1);
                continue;
            };
            clauses.sort_unstable();
            self.items.extend([Rule::Tseitin.into(), Item::Key(key), clauses.len().into()]);
            let mut passed = 0;
            for (position, index) in clauses {
                self.items.push((position - passed).into());
                passed = position + 1;
                self.number(index);
            }
        }
    }

    fn step(&mut self, index: usize) {
        match &self.refutation.steps[index] {
            _ if self.clause_numbers[index].is_some() => return,
            Step::Input(Input::Derived(derivation)) => self.derivation(derivation),
            Step::Input(_) => unreachable!("premises and gates are written first"),
            Step::Propagation(clause, hints) => {
                hints.iter().for_each(|&hint| self.step(hint));
                let (conflict, others) = hints.split_last().expect("a propagation ends in a conflict");
                let needed = others.iter().filter(|&&hint| !self.is_unit[hint]).chain([conflict]);
                let hints: Vec<Item> = needed.map(|&hint| self.hint(hint)).collect();
                self.items.extend([Rule::Propagation.into(), clause.len().into()]);
                self.items.extend(clause.iter().copied().map(Item::Literal));
                self.items.push(hints.len().into());
                self.items.extend(hints);
            }
        }
        self.number(index);
    }

    fn hint(&self, step: usize) -> Item {
        let number = self.clause_numbers[step].expect("a hint is written before its use");
        let distance = self.next_clause - 1 - number;
        if distance < NEAR { distance } else { number + NEAR - 1 }.into()
    }

    fn number(&mut self, step: usize) {
        self.clause_numbers[step] = Some(self.next_clause);
        self.next_clause += 1;
    }

    fn derivation(&mut self, derivation: &Derivation) {
        derivation.arguments.iter().filter_map(Item::key).for_each(|key| self.declare(key));
        self.items.extend_from_slice(&derivation.arguments);
        self.defining(&derivation.atoms);
    }

    fn declare(&mut self, key: Key) {
        if !self.declared[key.index()] {
            let gate = &self.refutation.circuit[key];
            gate.terms().for_each(|term| self.declare(term));
            self.defining(&rules::declaration(key, gate));
        }
    }

    fn defining(&mut self, items: &[Item]) {
        items.iter().filter_map(Item::key).for_each(|key| self.declared[key.index()] = true);
        self.items.extend_from_slice(items);
    }

    /// Integers get even numbers, and reals odd ones. A Boolean takes the next of either kind.
    fn gate_numbers(&self) -> Vec<u64> {
        let circuit = &self.refutation.circuit;
        let mut counts = vec![0_usize; circuit.keys().len()];
        self.items.iter().filter_map(Item::key).for_each(|key| counts[key.index()] += 1);
        let mut keys: Vec<Key> = circuit.keys().filter(|key| counts[key.index()] > 0).collect();
        keys.sort_by_key(|key| Reverse(counts[key.index()]));
        let (mut numbers, mut next) = (vec![0; counts.len()], [2, 1]);
        for key in keys {
            let sort = circuit.sort(key);
            let parity = usize::from(sort == Sort::Real || sort == Sort::Bool && next[1] < next[0]);
            numbers[key.index()] = next[parity];
            next[parity] += 2;
        }
        numbers
    }

    fn digits(&self, uses: &[Use]) -> Digits {
        let numbers = self.gate_numbers();
        // Where an arbitrary stream stands for the negation of a gate, the checker's variable is that negation.
        let mut negated = vec![false; numbers.len()];
        for (premise, _) in self.refutation.premises.iter().zip(uses).filter(|(_, used)| **used == Use::Arbitrary) {
            premise.output.inspect(|out| negated[out.key.index()] = !out.positive);
        }
        let mut digits = Digits::default();
        for item in &self.items {
            match item {
                Item::Number(number) => digits.natural(*number),
                Item::Rational(rational) => digits.rational(rational),
                Item::Key(key) => digits.natural(numbers[key.index()]),
                Item::Literal(literal) => {
                    let index = literal.key.index();
                    digits.natural(2 * numbers[index] + u64::from(literal.positive == negated[index]));
                }
            }
        }
        digits
    }
}
