//! A direct interpreter of the source language: automata, `switch`, `reset`, `last` and contracts by their own rules.
//!
//! A step has two passes. The first computes the variables in the order of the text. The second, when
//! all are known, moves the delays and takes the weak transitions.

use std::cell::RefCell;
use std::collections::BTreeSet;

use crate::ast::{Automaton, Block, Call, Claim, ClaimKind, DIGITS, Expr, Node, Transition, Value, scalars};
use crate::lustre::Type;
use crate::operators::{is_true, position};

/// A property or an assumption that is false, or a goal that is reached.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub enum Event {
    Named(String),
    NoDigit(usize),
}

pub type Events = RefCell<BTreeSet<Event>>;

struct Frame<'e> {
    types: Vec<Type>,
    values: Vec<Value>,
    last: Vec<Value>,
    /// False in a branch of an `if` block that runs but is not taken.
    is_taken: bool,
    events: &'e Events,
}

impl Frame<'_> {
    fn expect(&self, holds: bool, event: impl FnOnce() -> Event) -> bool {
        self.events.borrow_mut().extend((self.is_taken && !holds).then(event));
        holds
    }
}

impl Node {
    /// Returns all its variables.
    pub fn step(&mut self, inputs: Vec<Value>, events: &Events) -> Vec<Value> {
        let initial = || self.vars.iter().map(|var| Vec::from_iter(var.last.clone())).collect();
        let last: Vec<Value> = self.previous.take().unwrap_or_else(initial);
        // A variable that the running branch leaves undefined keeps its last value.
        let values = inputs.into_iter().chain(last[self.inputs..].iter().cloned()).collect();
        let mut frame =
            Frame { types: self.vars.iter().map(|var| var.ty).collect(), values, last, is_taken: true, events };
        self.body.iter_mut().for_each(|block| block.compute(&mut frame));
        self.body.iter_mut().for_each(|block| block.advance(&frame));
        self.check_contract(&frame);
        self.previous = Some(frame.values.clone());
        frame.values
    }

    /// A callee owes nothing once its caller has let it down. No run does that to the main node.
    fn check_contract(&mut self, frame: &Frame) {
        let (contract, mut is_kept) = (&mut self.contract, true);
        for var in (0..self.vars.len()).filter(|&var| self.vars[var].is_digit) {
            let fits = frame.values[var][0].to_i64().is_some_and(|number| DIGITS.contains(&number));
            is_kept &= frame.expect(fits, || Event::NoDigit(var)) || var >= self.inputs;
        }
        contract.assumptions.iter_mut().for_each(|assumption| is_kept &= assumption.check(true, frame));
        contract.is_broken |= !is_kept && !self.is_main;
        let (is_owed, mut some_mode) = (!contract.is_broken, contract.has_behaviors || contract.cases.is_empty());
        contract.guarantees.iter_mut().for_each(|guarantee| _ = guarantee.check(is_owed, frame));
        for (required, ensured) in &mut contract.cases {
            let applies = is_true(&required.run(frame));
            some_mode |= applies;
            ensured.check(is_owed && applies, frame);
        }
        frame.expect(some_mode || !is_owed, || Event::Named("one mode is active".into()));
    }

    fn restart(&mut self) {
        (self.previous, self.contract.is_broken) = (None, false);
        self.body.iter_mut().for_each(Block::restart);
        self.contract
            .assumptions
            .iter_mut()
            .chain(&mut self.contract.guarantees)
            .for_each(|claim| claim.expr.restart());
        for (required, ensured) in &mut self.contract.cases {
            required.restart();
            ensured.expr.restart();
        }
    }
}

impl Claim {
    fn check(&mut self, binds: bool, frame: &Frame) -> bool {
        let value = is_true(&self.expr.run(frame));
        self.judge(value, binds, frame)
    }

    fn judge(&mut self, value: bool, binds: bool, frame: &Frame) -> bool {
        let holds = match &self.kind {
            ClaimKind::Reachable(steps) => !(value && steps.iter().all(|steps| steps.contains(&self.steps))),
            _ => value,
        };
        self.steps += 1;
        frame.expect(holds || !binds, || Event::Named(self.name.clone()))
    }
}

impl Block {
    fn compute(&mut self, frame: &mut Frame) {
        let running = match self {
            Self::Equation(vars, expr, _) => {
                let mut value = expr.compute(frame).into_iter();
                for var in vars.clone().filter(|_| frame.is_taken) {
                    frame.values[var] = value.by_ref().take(scalars(frame.types[var]).len()).collect();
                }
                return;
            }
            Self::Claim(claim) => {
                let value = is_true(&claim.expr.compute(frame));
                claim.judge(value, true, frame);
                return;
            }
            Self::Reset(body, condition) => {
                if is_true(&condition.compute(frame)) {
                    body.iter_mut().for_each(Block::restart);
                }
                body
            }
            Self::Switch { subject, branches, taken, .. } => {
                *taken = position(&subject.compute(frame));
                &mut branches[*taken]
            }
            Self::If { conditions, branches } => {
                let truths: Vec<Value> = conditions.iter_mut().map(|condition| condition.compute(frame)).collect();
                let taken = truths.iter().position(|truth| is_true(truth)).unwrap_or(truths.len());
                branches[taken].iter_mut().for_each(|block| block.compute(frame));
                // The others read the variables as the taken one defines them.
                let others = branches.iter_mut().enumerate().filter(|(index, _)| *index != taken);
                return others.for_each(|(_, branch)| branch.iter_mut().for_each(|block| block.compute_untaken(frame)));
            }
            Self::Frame { vars, initial, body, held } => {
                let first: Vec<Value> = initial.iter_mut().map(|expr| expr.compute(frame)).collect();
                frame.values[vars.clone()].clone_from_slice(held.as_ref().unwrap_or(&first));
                body
            }
            Self::Automaton(automaton) => automaton.enter(frame),
        };
        running.iter_mut().for_each(|block| block.compute(frame));
    }

    fn compute_untaken(&mut self, frame: &mut Frame) {
        let was_taken = std::mem::replace(&mut frame.is_taken, false);
        self.compute(frame);
        frame.is_taken = was_taken;
    }

    /// Its expressions, and the blocks in it: all of them, or those that run at this step.
    fn parts(&mut self, all: bool) -> (Vec<&mut Expr>, Vec<&mut Block>) {
        fn among<T>(items: &mut [T], index: usize, all: bool) -> &mut [T] {
            if all { items } else { &mut items[index..=index] }
        }
        match self {
            Self::Equation(_, expr, _) | Self::Claim(Claim { expr, .. }) => (vec![expr], vec![]),
            Self::Reset(body, condition) => (vec![condition], body.iter_mut().collect()),
            Self::Switch { subject, branches, taken, .. } => {
                (vec![subject], among(branches, *taken, all).iter_mut().flatten().collect())
            }
            Self::If { conditions, branches } => {
                (conditions.iter_mut().collect(), branches.iter_mut().flatten().collect())
            }
            Self::Frame { initial, body, .. } => (initial.iter_mut().collect(), body.iter_mut().collect()),
            Self::Automaton(Automaton { states, next, .. }) => {
                let running = among(states, next.unwrap_or_default().0, all);
                (vec![], running.iter_mut().flat_map(|state| &mut state.body).collect())
            }
        }
    }

    fn advance(&mut self, frame: &Frame) {
        let (expressions, blocks) = self.parts(false);
        expressions.into_iter().for_each(|expr| expr.advance(frame));
        blocks.into_iter().for_each(|block| block.advance(frame));
        match self {
            Self::Frame { vars, held, .. } => *held = Some(frame.values[vars.clone()].into()),
            Self::Automaton(automaton) => {
                if !automaton.strong {
                    automaton.take_transition(frame);
                }
                automaton.states[automaton.tested].transitions.iter_mut().for_each(|it| it.condition.advance(frame));
            }
            _ => {}
        }
    }

    fn restart(&mut self) {
        let (expressions, blocks) = self.parts(true);
        expressions.into_iter().for_each(Expr::restart);
        blocks.into_iter().for_each(Block::restart);
        match self {
            Self::Frame { held, .. } => *held = None,
            Self::Automaton(Automaton { states, next, .. }) => {
                *next = None;
                states.iter_mut().flat_map(|state| &mut state.transitions).for_each(|it| it.condition.restart());
            }
            _ => {}
        }
    }
}

impl Automaton {
    /// Gives the body of the state that runs at this step.
    fn enter(&mut self, frame: &Frame) -> &mut Vec<Block> {
        let starts_at_end = self.starts_at_end.as_mut().is_some_and(|condition| is_true(&condition.compute(frame)));
        self.next.get_or_insert((if starts_at_end { self.states.len() - 1 } else { 0 }, false));
        if self.strong {
            self.take_transition(frame);
        }
        let (state, restarts) = self.next.unwrap();
        if restarts {
            self.states[state].body.iter_mut().for_each(Block::restart);
        }
        &mut self.states[state].body
    }

    /// The conditions of a state start afresh the first time that they are tested after a `then`.
    fn take_transition(&mut self, frame: &Frame) {
        let (state, restarts) = self.next.unwrap();
        (self.tested, self.next) = (state, Some((state, false)));
        for Transition { condition, target, restarts: then } in self.states[state].transitions.iter_mut().rev() {
            if restarts {
                condition.restart();
            }
            if is_true(&condition.compute(frame)) {
                self.next = Some((*target, *then));
            }
        }
    }
}

impl Expr {
    /// The value of an expression without state.
    pub fn value_in(&self, values: &[Value]) -> Value {
        let events = &Events::default();
        self.clone().compute(&Frame {
            types: Vec::new(),
            values: values.into(),
            last: Vec::new(),
            is_taken: true,
            events,
        })
    }

    /// Both passes, for an expression whose variables are all known.
    fn run(&mut self, frame: &Frame) -> Value {
        let value = self.compute(frame);
        self.advance(frame);
        value
    }

    /// What always runs in the same pass as this expression.
    fn operands(&mut self) -> Vec<&mut Expr> {
        match self {
            Self::Var(_) | Self::Last(_) => vec![],
            Self::Apply(_, operands) => operands.iter_mut().collect(),
            Self::Arrow { first, later, .. } => vec![first, later],
            Self::Delay { first, .. } => vec![first],
            Self::Hold { clock, value, default, .. } => vec![clock, value, default],
            Self::Lazy { condition, .. } => vec![condition],
            Self::Call(call) => {
                let activation = call.activation.iter_mut().flat_map(|(clock, default, _)| [clock, default]);
                call.arguments.iter_mut().chain(&mut call.restart).chain(activation).collect()
            }
        }
    }

    fn compute(&mut self, frame: &Frame) -> Value {
        let mut operands: Vec<Value> = self.operands().into_iter().map(|operand| operand.compute(frame)).collect();
        match self {
            Self::Var(var) => frame.values[*var].clone(),
            Self::Last(var) => frame.last[*var].clone(),
            Self::Apply(operator, _) => (operator.meaning)(&operands.concat()),
            Self::Arrow { started, .. } => operands.remove(usize::from(std::mem::replace(started, true))),
            Self::Delay { held, .. } => held.clone().unwrap_or(operands.remove(0)),
            Self::Hold { held, .. } => hold(held, is_true(&operands[0]).then(|| operands[1].clone()), &operands[2]),
            Self::Lazy { branches, taken, .. } => {
                *taken = position(&operands[0]);
                branches[*taken].compute(frame)
            }
            Self::Call(call) => call.compute(operands, frame),
        }
    }

    fn advance(&mut self, frame: &Frame) {
        self.operands().into_iter().for_each(|operand| operand.advance(frame));
        match self {
            Self::Delay { next, clock, held, .. } => {
                let next = next.run(frame);
                *held = is_true(&clock.compute(frame)).then_some(next).or(held.take());
            }
            Self::Lazy { branches, taken, .. } => branches[*taken].advance(frame),
            _ => {}
        }
    }

    fn restart(&mut self) {
        self.operands().into_iter().for_each(Expr::restart);
        match self {
            Self::Var(_) | Self::Last(_) | Self::Apply(..) => {}
            Self::Arrow { started, .. } => *started = false,
            Self::Delay { next, held, .. } => {
                *held = None;
                next.restart();
            }
            Self::Hold { held, .. } => *held = None,
            Self::Lazy { branches, .. } => branches.iter_mut().for_each(Expr::restart),
            Self::Call(call) => {
                call.held = None;
                call.callee.restart();
            }
        }
    }
}

impl Call {
    fn compute(&mut self, mut arguments: Vec<Value>, frame: &Frame) -> Value {
        let mut controls = arguments.split_off(self.arguments.len());
        let restarts = self.restart.is_some() && is_true(&controls.remove(0));
        let is_active = controls.first().is_none_or(|clock| is_true(clock));
        if restarts && is_active {
            self.callee.restart();
        }
        let result = is_active.then(|| self.callee.step(arguments, frame.events)[self.callee.first_output..].concat());
        match self.activation {
            Some((_, _, true)) => hold(&mut self.held, result, &controls[1]),
            _ => result.unwrap_or_else(|| controls.remove(1)),
        }
    }
}

fn hold(held: &mut Option<Value>, new: Option<Value>, default: &Value) -> Value {
    let value = new.or(held.take()).unwrap_or(default.clone());
    held.insert(value).clone()
}
