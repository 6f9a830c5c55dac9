//! Looks for a run that satisfies the assumptions, so that no claim is valid for want of runs.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use super::system::{Run, System};
use super::term::Valuation;
use super::unroll::Unrolling;
use crate::smt::Answer;

/// The length of a witness where there are assumptions.
const STEPS: usize = 10;

/// The effort for each step after the first.
const TICKS: u64 = 30_000_000;

pub enum Witness {
    /// `ends` if no run is longer.
    Found {
        run: Run,
        ends: bool,
    },
    Vacuous,
    Unknown,
}

pub fn find(system: &System, stop: &Arc<AtomicBool>) -> Witness {
    let wanted = if system.node.assumptions.is_empty() { 1 } else { STEPS };
    let mut run = Run { steps: vec![system.default_inputs()], ..Run::default() };
    let mut length = 0;
    let mut unrolling = None;
    loop {
        // Repeating the last inputs is free, and often enough.
        let mut repeated = run.clone();
        repeated.steps.resize(wanted, run.steps[run.steps.len() - 1].clone());
        let allowed = system.replay(&mut Valuation::default(), &repeated, |_| true);
        if allowed < length {
            return Witness::Unknown;
        }
        (run, length) = (repeated, allowed);
        run.steps.truncate(length);
        if length == wanted {
            return Witness::Found { run, ends: false };
        }
        let unrolling = unrolling.get_or_insert_with(|| Unrolling::new(system, Some(system.initial_state()), stop));
        while unrolling.steps() <= length {
            unrolling.extend();
        }
        if length > 0 {
            unrolling.allow(TICKS);
        }
        match (unrolling.solve(&[]), length) {
            (Answer::Sat, _) => (run, length) = (unrolling.run(length + 1), length + 1),
            (Answer::Unsat, 0) => return Witness::Vacuous,
            (Answer::Unknown, 0) => return Witness::Unknown,
            (answer, _) => return Witness::Found { run, ends: answer == Answer::Unsat },
        }
    }
}
