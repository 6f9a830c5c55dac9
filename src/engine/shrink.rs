//! Makes a counterexample easy to read: few steps, and values that are small and steady.

use super::system::{Run, System};
use super::term::{Bit, Valuation};
use crate::number::Rational;

/// The terms that may be computed for one counterexample.
const EFFORT: u64 = 400_000;

/// The simplified run, or nothing if `run` does not violate `claim`. None has fewer than `shortest` steps.
pub fn shrink(system: &System, claim: Bit, run: &Run, shortest: usize) -> Option<Run> {
    let mut shrinker = Shrinker { system, claim, valuation: Valuation::default(), best: Run::default(), copied: 0 };
    if !shrinker.adopt(run.clone()) {
        return None;
    }
    shrinker.drop_steps(shortest);
    for (input, default) in system.default_inputs().iter().enumerate() {
        shrinker.steady(input, default);
    }
    for (input, default) in system.default_inputs().iter().enumerate() {
        shrinker.simplify_each_step(input, default);
    }
    Some(shrinker.best)
}

struct Shrinker<'s> {
    system: &'s System<'s>,
    claim: Bit,
    valuation: Valuation,
    best: Run,
    copied: u64,
}

impl Shrinker<'_> {
    fn adopt(&mut self, mut run: Run) -> bool {
        self.copied += (run.steps.len() * (self.system.inputs.len() + 1)) as u64;
        let Some(length) = self.system.violation(&mut self.valuation, &run, self.claim) else { return false };
        run.steps.truncate(length);
        self.best = run;
        true
    }

    fn attempt(&mut self, edit: impl FnOnce(&mut Vec<Vec<Rational>>)) -> bool {
        if self.valuation.computed + self.copied > EFFORT {
            return false;
        }
        let mut run = self.best.clone();
        edit(&mut run.steps);
        run.steps != self.best.steps && self.adopt(run)
    }

    /// Removes ever smaller blocks of steps, with at most half of the effort.
    fn drop_steps(&mut self, shortest: usize) {
        let mut size = self.best.steps.len() / 2;
        while size > 0 && self.valuation.computed < EFFORT / 2 {
            let mut start = 0;
            while self.best.steps.len() >= (start + size + 1).max(shortest + size) {
                if !self.attempt(|steps| drop(steps.drain(start..start + size))) {
                    start += size;
                }
            }
            size /= 2;
        }
    }

    /// Tries one value for all steps.
    fn steady(&mut self, input: usize, default: &Rational) {
        let last = self.best.steps[self.best.steps.len() - 1][input].clone();
        for value in [default, &last] {
            if self.best.steps.iter().all(|step| step[input] == *value)
                || self.attempt(|steps| steps.iter_mut().for_each(|step| step[input] = value.clone()))
            {
                return;
            }
        }
    }

    /// Tries for each stretch of equal values the previous one, the default, and rounder values.
    fn simplify_each_step(&mut self, input: usize, default: &Rational) {
        let mut start = 0;
        while let Some(step) = self.best.steps.get(start) {
            let value = step[input].clone();
            let length = self.best.steps[start..].iter().take_while(|step| step[input] == value).count();
            let previous = start.checked_sub(1).map(|step| self.best.steps[step][input].clone());
            let rounder = [1, -1, 2, -2].map(Rational::from).into_iter().chain([(&value / &2.into()).floor()]);
            let rounder = rounder.filter(|small| small.abs() < value.abs() && !small.is_zero());
            let whole = [value.floor(), value.ceil()].into_iter().filter(|_| !value.is_integer());
            let mut simpler = previous.into_iter().chain([default.clone()]).chain(whole).chain(rounder);
            let changed = simpler.any(|simple| {
                self.attempt(|steps| {
                    steps[start..start + length].iter_mut().for_each(|step| step[input] = simple.clone())
                })
            });
            let is_smaller = |step: &Vec<Rational>| step[input].abs() < value.abs();
            if !changed || !self.best.steps.get(start).is_some_and(is_smaller) {
                start += length;
            }
        }
    }
}
