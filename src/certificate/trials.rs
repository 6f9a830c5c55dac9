//! The runs that a certificate ships: counterexamples, and the witness that the assumptions can be met.
//!
//! Rocq recomputes each run of the whole program from its free choices, so a run serves as many claims as it can.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::digits::Digits;
use super::places::Places;
use crate::core::{Check, Choice, Choices, Instances, Oracle, Sort, Value, replay};
use crate::engine::{Decision, Verdict};
use crate::nlustre::{Node, Origin};

pub(super) enum Finding {
    /// The run has at least that many steps.
    Lasts(usize),
    /// An index into the node's properties, and a step where that one is false.
    Fails { property: usize, step: usize },
}

pub(super) struct Trial {
    pub choices: Choices,
    pub findings: Vec<Finding>,
}

pub(super) fn trials(instances: &Instances, node: &Node, decision: &Decision) -> Vec<Trial> {
    let falsified = decision.verdicts.iter().enumerate().filter_map(|(property, verdict)| match verdict {
        Verdict::Falsified { trace, .. } => Some((property, trace)),
        _ => None,
    });
    let mut falsified: Vec<_> = falsified.collect();
    falsified.sort_by_key(|(_, trace)| Reverse(trace.steps.len()));
    let check = |property: usize| Check::Property(node.properties[property].instance, node.properties[property].index);
    let mut open: FxHashMap<Check, usize> =
        falsified.iter().map(|&(property, _)| (check(property), property)).collect();
    let mut trials = Vec::new();
    for (property, trace) in falsified {
        if open.remove(&check(property)).is_none() {
            continue;
        }
        let choices = trace.choices(node);
        let mut findings = vec![Finding::Fails { property, step: trace.steps.len() - 1 }];
        if !open.is_empty() {
            for violation in replay(instances, &choices).violations {
                findings.extend(
                    open.remove(&violation.check).map(|property| Finding::Fails { property, step: violation.step }),
                );
            }
        }
        trials.push(Trial { choices, findings });
    }
    if let Some(witness) = &decision.witness {
        let lasts = Finding::Lasts(witness.steps.len());
        match trials.first_mut().filter(|longest| longest.choices.steps.len() >= witness.steps.len()) {
            Some(longest) => longest.findings.push(lasts),
            None => trials.push(Trial { choices: witness.choices(node), findings: vec![lasts] }),
        }
    }
    trials
}

/// What `Replay.replay` reads: the oracle's answers, then for each step the choices that change.
pub(super) fn encode(places: Places, choices: &Choices) -> Digits {
    let mut digits = Digits::default();
    digits.natural(choices.oracle.len() as u64);
    for ((oracle, arguments), answer) in &choices.oracle {
        let (question, sort) = match oracle {
            Oracle::DivByZero => (1, Sort::Int),
            Oracle::ModByZero => (2, Sort::Int),
            Oracle::RealDivByZero => (3, Sort::Real),
            Oracle::Function(id) => (u64::from(id.0) + 4, places.instances.program().functions[id.0 as usize].result),
        };
        [question, (sort == Sort::Real).into(), arguments.len() as u64].into_iter().for_each(|n| digits.natural(n));
        arguments.iter().rev().for_each(|argument| digits.rational(argument));
        digits.rational(Value::from_number(sort, answer.clone()).number());
    }
    digits.natural(choices.steps.len() as u64);
    let mut current: FxHashMap<Choice, &Value> = FxHashMap::default();
    for step in &choices.steps {
        let is_change = |&(&choice, value): &(&Choice, _)| match current.insert(choice, value) {
            Some(before) => before != value,
            None => choice.ty(places.instances).default_value() != *value,
        };
        let changes: Vec<_> = step.iter().filter(is_change).collect();
        digits.natural(changes.len() as u64);
        for (choice, value) in changes {
            let origin = match *choice {
                Choice::Var(slot) => Origin::Variable(slot),
                Choice::Pre(cell) => Origin::Initial(cell),
            };
            places.write(origin, &mut digits);
            digits.rational(value.number());
        }
    }
    digits
}
