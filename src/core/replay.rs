//! Exact replay of a run from its free choices: what it violates, and which of the choices mattered.

use std::collections::BTreeMap;

use super::{
    Check, Choice, Choices, Chooser, Given, InstanceId, Instances, Interpreter, Oracle, Slot, Sort, StepChoices,
    Tracked, Type, Value,
};
use crate::number::Rational;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Violation {
    pub step: usize,
    pub check: Check,
}

#[derive(Clone, Debug, Default)]
pub struct Run {
    /// In order of steps.
    pub violations: Vec<Violation>,
    /// The main node's inputs, and each other choice that an output, a property or an assumption rests on.
    /// Defaults that were taken are spelled out.
    pub needed: Choices,
    /// For each entry of `needed.oracle`, the step that first asks for it.
    pub first_asked: BTreeMap<(Oracle, Vec<Rational>), usize>,
    /// Whether some choice lies outside its type.
    pub ill_typed: bool,
}

impl Run {
    /// Whether the choices fit their types and every assumption holds throughout.
    pub fn is_allowed(&self) -> bool {
        !self.ill_typed && self.violations.iter().all(|violation| matches!(violation.check, Check::Property(..)))
    }

    /// Whether this is a counterexample that ends where that property of `instance` is false.
    pub fn falsifies(&self, instance: InstanceId, property: usize) -> bool {
        let check = Check::Property(instance, property);
        let is_last = |violation: &Violation| violation.step + 1 == self.needed.steps.len();
        self.is_allowed() && self.violations.iter().any(|violation| violation.check == check && is_last(violation))
    }
}

pub fn replay(instances: &Instances, choices: &Choices) -> Run {
    let main = instances.main();
    let inputs: Vec<Slot> = main.inputs.iter().map(|&var| instances.slot(InstanceId::MAIN, var)).collect();
    let mut recorder = Recorder { choices, step: 0, causes: Vec::new(), run: Run::default() };
    let mut interpreter = Interpreter::new(instances);
    for step in 0..choices.steps.len() {
        recorder.step = step;
        recorder.run.needed.steps.push(StepChoices::new());
        interpreter.step(&mut recorder);
        let outputs = main.outputs.iter().map(|&var| instances.slot(InstanceId::MAIN, var));
        for slot in outputs.chain(inputs.iter().copied()) {
            recorder.need(interpreter.value(slot).origin);
        }
        for (check, holds) in interpreter.checks() {
            recorder.need(holds.origin);
            if !holds.value.is_true() {
                recorder.run.violations.push(Violation { step, check: *check });
            }
        }
    }
    recorder.run
}

/// A node of the graph of what values rest on.
#[derive(Default)]
enum Cause {
    Choice(usize, Choice, Value),
    Answer(usize, Oracle, Vec<Rational>, Rational),
    Both(u32, u32),
    /// Already copied to the run, with all below it.
    #[default]
    Needed,
}

struct Recorder<'c> {
    choices: &'c Choices,
    step: usize,
    causes: Vec<Cause>,
    run: Run,
}

impl Recorder<'_> {
    fn given(&self) -> Given<'_> {
        Given { step: &self.choices.steps[self.step], oracle: &self.choices.oracle }
    }

    fn record(&mut self, cause: Cause) -> u32 {
        self.causes.push(cause);
        self.causes.len() as u32 - 1
    }

    fn need(&mut self, origin: Option<u32>) {
        let mut pending = Vec::from_iter(origin);
        while let Some(index) = pending.pop() {
            match std::mem::take(&mut self.causes[index as usize]) {
                Cause::Choice(step, choice, value) => {
                    self.run.needed.steps[step].insert(choice, value);
                }
                Cause::Answer(step, oracle, arguments, answer) => {
                    let first = self.run.first_asked.entry((oracle, arguments.clone())).or_insert(step);
                    *first = step.min(*first);
                    self.run.needed.oracle.insert((oracle, arguments), answer);
                }
                Cause::Both(first, second) => pending.extend([first, second]),
                Cause::Needed => {}
            }
        }
    }
}

impl Chooser for Recorder<'_> {
    type Origin = u32;

    fn choose(&mut self, choice: Choice, ty: &Type) -> Tracked<u32> {
        let value = self.given().choose(choice, ty).value;
        self.run.ill_typed |= !ty.contains(&value);
        Tracked { origin: Some(self.record(Cause::Choice(self.step, choice, value.clone()))), value }
    }

    fn ask(&mut self, oracle: Oracle, arguments: Vec<Rational>, result: Sort) -> Tracked<u32> {
        let value = self.given().ask(oracle, arguments.clone(), result).value;
        let cause = Cause::Answer(self.step, oracle, arguments, value.number().clone());
        Tracked { origin: Some(self.record(cause)), value }
    }

    fn join(&mut self, first: u32, second: u32) -> u32 {
        let is_needed = |index: u32| matches!(self.causes[index as usize], Cause::Needed);
        if first == second || is_needed(second) {
            first
        } else if is_needed(first) {
            second
        } else {
            self.record(Cause::Both(first, second))
        }
    }
}
