//! Solves a goal, and restates the solver's proof in terms of the circuit.

use std::collections::VecDeque;
use std::mem;
use std::sync::atomic::Ordering;
use std::time::Instant;

use rustc_hash::FxHashMap;

use super::circuit::{Circuit, Form, Gate, Item, Key, Literal};
use super::encode::{Encoder, Input};
use super::rules::{self, Derivation, Rule};
use super::window::{self, Goal, Premise};
use super::{Failure, Request};
use crate::core::Sort;
use crate::number::Rational;
use crate::smt::{self, Answer, Linear, Lit, Num, Proof, Schema};

/// How long the solver runs between two looks at the clock: some milliseconds.
const TICKS_PER_SLICE: u64 = 1_000_000;
const FIRST_SLICES: u64 = 4;

pub enum Step {
    Input(Input),
    /// A clause, and the earlier steps that are its hints.
    Propagation(Vec<Literal>, Vec<usize>),
}

pub struct Refutation {
    pub circuit: Circuit,
    pub premises: Vec<Premise>,
    /// The last one gives the empty clause.
    pub steps: Vec<Step>,
}

pub fn refute(goal: &Goal, request: &Request) -> Result<Refutation, Failure> {
    let (circuit, premises) = window::unroll(goal);
    let mut encoder = Encoder::new(circuit, &premises);
    let denial = premises.last().expect("a goal ends with its denial");
    let cases = encoder.cases(&denial.clauses);
    solve(&mut encoder.solver, cases, request)?;
    let proof = encoder.solver.proof();
    let mut restater = Restater::new(encoder.circuit, &encoder.lits, &encoder.numbers, &proof);
    let steps = proof.steps.iter().map(|step| restater.step(step, &encoder.inputs)).collect();
    Ok(Refutation { circuit: restater.circuit, premises, steps })
}

/// Proofs come out shorter when the solver finishes with one claim before it turns to the next. A hard one waits for
/// the others, because it may follow from them at once.
fn solve(solver: &mut smt::Solver, cases: Vec<Lit>, request: &Request) -> Result<(), Failure> {
    solver.set_stop(request.stop.clone());
    let mut pending: VecDeque<(Lit, u64)> = cases.into_iter().map(|case| (case, FIRST_SLICES)).collect();
    while let Some((case, slices)) = pending.pop_front() {
        match refutes(solver, &[case], slices, request) {
            Ok(true) | Err(Failure::Incomplete) => {}
            Ok(false) => pending.push_back((case, 2 * slices)),
            Err(failure) => return Err(failure),
        }
    }
    refutes(solver, &[], u64::MAX, request).map(drop)
}

/// Whether so many `slices` suffice.
fn refutes(solver: &mut smt::Solver, assumptions: &[Lit], slices: u64, request: &Request) -> Result<bool, Failure> {
    for _ in 0..slices {
        solver.set_tick_limit(solver.ticks() + TICKS_PER_SLICE);
        match solver.solve(assumptions) {
            Answer::Unsat => return Ok(true),
            Answer::Sat => return Err(Failure::False),
            Answer::Unknown if solver.gave_up() => return Err(Failure::Incomplete),
            Answer::Unknown if request.stop.load(Ordering::Relaxed) => return Err(Failure::Interrupted),
            Answer::Unknown if request.deadline.is_some_and(|end| Instant::now() >= end) => {
                return Err(Failure::Timeout);
            }
            Answer::Unknown => {}
        }
    }
    Ok(false)
}

struct Restater<'a> {
    circuit: Circuit,
    proof: &'a Proof,
    keys: FxHashMap<Num, Key>,
    /// For each positive literal of the solver, ours and, for an atom, the ratio of our form to the solver's.
    literals: FxHashMap<Lit, (Literal, Rational)>,
}

impl<'a> Restater<'a> {
    fn new(circuit: Circuit, lits: &FxHashMap<Key, Lit>, numbers: &FxHashMap<Key, Num>, proof: &'a Proof) -> Self {
        let keys = numbers.iter().map(|(&key, &number)| (number, key)).collect();
        let literal = |(&key, lit): (&Key, &Lit)| {
            (lit.positive(), (Literal { key, positive: !lit.is_negative() }, Rational::ONE))
        };
        let mut restater = Self { circuit, proof, keys, literals: lits.iter().map(literal).collect() };
        for (&number, term) in &proof.terms {
            if !restater.keys.contains_key(&number) {
                let arguments = term.arguments.iter().map(|argument| restater.form(argument)).collect();
                let sort = if proof.integers.contains(&number) { Sort::Int } else { Sort::Real };
                restater.keys.insert(number, restater.circuit.intern(Gate::Term(sort, term.operator, arguments)));
            }
        }
        for (&lit, linear) in &proof.atoms {
            let form = restater.form(linear);
            restater.literals.insert(lit, restater.circuit.normalize(&form, false));
        }
        restater
    }

    fn form(&self, linear: &Linear) -> Form {
        linear.compose(|number| Form::variable(self.keys[&number]))
    }

    fn literal(&self, lit: Lit) -> Literal {
        let literal = self.literals[&lit.positive()].0;
        if lit.is_negative() { !literal } else { literal }
    }

    fn step(&mut self, step: &smt::Step, inputs: &[Input]) -> Step {
        let derived = |derivation: Derivation| Step::Input(Input::Derived(derivation.into()));
        match &step.rule {
            smt::Rule::Input(tag) => Step::Input(inputs[*tag as usize].clone()),
            smt::Rule::Propagation(hints) => {
                let clause = step.clause.iter().filter(|&&lit| lit != Lit::FALSE).map(|&lit| self.literal(lit));
                Step::Propagation(clause.collect(), hints.clone())
            }
            smt::Rule::Farkas(weights) => {
                let part =
                    |(&lit, weight): (&Lit, &Rational)| (self.literal(lit), weight / &self.literals[&lit.positive()].1);
                derived(rules::farkas(&Vec::from_iter(step.clause.iter().zip(weights).map(part))))
            }
            smt::Rule::Schema(schema) => derived(self.schema(schema)),
        }
    }

    fn schema(&mut self, schema: &Schema) -> Derivation {
        let key = |number: &Num| Item::Key(self.keys[number]);
        let arguments = match schema {
            Schema::FloorBelow { term } => vec![Rule::FloorBounds.into(), key(term), false.into()],
            Schema::FloorAbove { term } => vec![Rule::FloorBounds.into(), key(term), true.into()],
            Schema::Sign { term, point, negate, strict } => {
                let [p, q] = point.clone().map(Item::Rational);
                vec![Rule::ProductSign.into(), key(term), p, q, negate[0].into(), negate[1].into(), (*strict).into()]
            }
            Schema::Shift { left, right, offsets } => {
                let [p, q] = offsets.clone().map(Item::Rational);
                vec![Rule::ProductShift.into(), key(left), key(right), p, q]
            }
            Schema::Congruence { left, right, swapped } => {
                vec![Rule::Congruence.into(), key(left), key(right), (*swapped).into()]
            }
            Schema::Division { result, product, remainder, negate, fact } => {
                let head =
                    [Rule::Division.into(), key(result), key(product), (*negate).into(), Item::Number(*fact as u64)];
                head.into_iter().chain(remainder.as_ref().map(key)).collect()
            }
        };
        let mut clause = Vec::new();
        for disjunct in schema.disjuncts(|number| &self.proof.terms[&number]) {
            let form = self.form(&disjunct.linear);
            clause.extend(self.circuit.atom(&form, disjunct.strict).as_literal());
        }
        Derivation { clause, arguments, passed: Vec::new(), atoms: mem::take(&mut self.circuit.data) }
    }
}
