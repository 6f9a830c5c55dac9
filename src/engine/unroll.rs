//! Consecutive steps of a system in one solver. Each step's latches are the previous step's terms, so constants
//! propagate through time, and only what a query reads is ever built.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use rustc_hash::FxHashSet;

use super::encode::Encoder;
use super::system::{Role, Run, State, System, constant};
use super::term::{Bit, Id, Signal, Substitution, Terms, Valuation};
use crate::core::Value;
use crate::number::Rational;
use crate::smt::{Answer, Lit, Query};

/// What building and encoding one term costs, in the solver's ticks.
const TICKS_PER_TERM: u64 = 100;

/// Past this size an unrolling pays ticks for its memory, so that it grows slowly while other engines have work.
const RENT_FREE_TERMS: usize = 50_000;
const MOST_TERMS: usize = 1_500_000;

pub struct Unrolling<'s> {
    pub system: &'s System<'s>,
    pub terms: Terms,
    pub encoder: Encoder,
    /// The latches at step 0. Without it, step 0 is the system's own terms, in any state.
    start: Option<State>,
    images: Vec<Vec<Option<Signal>>>,
    /// The assumptions are asserted for this many steps.
    steps: usize,
    other_ticks: u64,
}

impl<'s> Unrolling<'s> {
    pub fn new(system: &'s System<'s>, start: Option<State>, stop: &Arc<AtomicBool>) -> Self {
        let encoder = Encoder::new(stop);
        Self { system, terms: system.terms.clone(), encoder, start, images: Vec::new(), steps: 0, other_ticks: 0 }
    }

    /// Replaces the solver by one that knows only the assumptions. Terms keep their meaning.
    pub fn forget(&mut self, stop: &Arc<AtomicBool>) {
        let spent = self.ticks() + TICKS_PER_TERM / 2 * self.encoder.size() as u64;
        self.encoder = Encoder::new(stop);
        self.other_ticks += spent.saturating_sub(self.ticks());
        (0..self.steps).for_each(|step| self.assert(step, self.system.assumed));
    }

    pub fn steps(&self) -> usize {
        self.steps
    }

    /// Adds a step, in which the assumptions hold.
    pub fn extend(&mut self) {
        self.assert(self.steps, self.system.assumed);
        self.steps += 1;
    }

    pub fn at(&mut self, step: usize, bit: Bit) -> Bit {
        if step == 0 && self.start.is_none() { bit } else { self.bit(step, bit) }
    }

    pub fn lit(&mut self, step: usize, bit: Bit) -> Lit {
        let bit = self.at(step, bit);
        self.encoder.lit(&self.terms, bit)
    }

    pub fn assert(&mut self, step: usize, bit: Bit) {
        self.assert_if(Lit::TRUE, step, bit);
    }

    pub fn assert_if(&mut self, condition: Lit, step: usize, bit: Bit) {
        let bit = self.at(step, bit);
        self.encoder.assert_if(&self.terms, condition, bit);
    }

    pub fn ticks(&self) -> u64 {
        let built = self.terms.count() - self.system.terms.count() + self.steps;
        let rent = (self.size().saturating_sub(RENT_FREE_TERMS) as u64).pow(2) / 16;
        self.encoder.solver.ticks() + TICKS_PER_TERM * built as u64 + self.other_ticks + rent
    }

    /// The memory that the steps take, in terms. One that the solver knows takes several times as much.
    fn size(&self) -> usize {
        let own = self.system.terms.count();
        (self.terms.count() + self.steps * own / 8 + 3 * self.encoder.size()).saturating_sub(16 * own)
    }

    /// Whether another step would take too much memory.
    pub fn is_full(&self) -> bool {
        self.size() > MOST_TERMS
    }

    /// Makes queries answer `Unknown` once `ticks` more have passed.
    pub fn allow(&mut self, ticks: u64) {
        let solver = &mut self.encoder.solver;
        solver.set_tick_limit(solver.ticks().saturating_add(ticks));
    }

    pub fn solve(&mut self, assumptions: &[Lit]) -> Answer {
        self.encoder.solver.solve(assumptions)
    }

    /// Solves with one of `any` true as well.
    pub fn solve_any(&mut self, assumptions: &[Lit], any: &[Lit]) -> Answer {
        match any {
            [only] => self.solve(&[assumptions, &[*only]].concat()),
            _ => self.encoder.solver.solve_with(Query { assumptions, clause: Some(any), greedy: true }),
        }
    }

    /// Refutes `violations` with the `allowed` switches on, and gives the indices of those that this takes.
    /// The ones that are `needed` anyway come first, so that the core prefers them.
    pub fn support(
        &mut self,
        switches: &[Lit],
        allowed: &[bool],
        needed: &[bool],
        violations: &[Lit],
    ) -> Option<Vec<usize>> {
        let mut order: Vec<usize> = (0..allowed.len()).filter(|&index| allowed[index]).collect();
        order.sort_by_key(|&index| !needed[index]);
        let on: Vec<Lit> = order.iter().map(|&index| switches[index]).collect();
        if self.solve_any(&on, violations) != Answer::Unsat {
            return None;
        }
        let core: FxHashSet<&Lit> = self.encoder.solver.core().iter().collect();
        order.retain(|&index| core.contains(&switches[index]));
        Some(order)
    }

    pub fn holds(&mut self, lit: Lit) -> bool {
        self.encoder.solver.value(lit)
    }

    /// Whether the last `Unknown` is final, rather than a pause.
    pub fn gave_up(&self) -> bool {
        self.encoder.solver.gave_up()
    }

    /// The inputs at `step` in the solver's model.
    pub fn inputs(&mut self, step: usize) -> Vec<Rational> {
        let system = self.system;
        let value = |input: &super::system::Input| {
            let id = match self.images.get(step).and_then(|images| images.get(input.id.index())) {
                Some(Some(image)) => Some(image.operands()[0]),
                _ => (step == 0 && self.start.is_none()).then_some(input.id),
            };
            let value = id.and_then(|id| self.encoder.model(id));
            value.unwrap_or_else(|| system.stream(input.var).ty.default_value().number().clone())
        };
        system.inputs.iter().map(value).collect()
    }

    /// The latches at step 0 in the solver's model.
    pub fn state(&mut self) -> State {
        let value = |latch: &super::system::Latch| {
            self.encoder.model(latch.id).unwrap_or_else(|| latch.initial.number().clone())
        };
        self.start.clone().unwrap_or_else(|| self.system.latches.iter().map(value).collect())
    }

    /// The first `steps` steps of the solver's model.
    pub fn run(&mut self, steps: usize) -> Run {
        Run { steps: (0..steps).map(|step| self.inputs(step)).collect(), oracle: self.encoder.oracle() }
    }

    /// Sets `valuation` to step 0 of the solver's model.
    pub fn read(&mut self, valuation: &mut Valuation) {
        valuation.oracle = self.encoder.oracle();
        let (state, inputs) = (self.state(), self.inputs(0));
        self.system.assign(valuation, &state, &inputs);
    }
}

impl Substitution for Unrolling<'_> {
    type Index = usize;

    fn terms(&mut self) -> &mut Terms {
        &mut self.terms
    }

    fn variable(&mut self, step: usize, variable: Id) -> Signal {
        let system = self.system;
        match (system.roles[&variable], step, &self.start) {
            (Role::Input(_), ..) => {
                let is_bool = self.terms[variable].is_boolean();
                let fresh =
                    if is_bool { self.terms.bool_var() } else { self.terms.number_var(self.terms.is_int(variable)) };
                Signal::of(&self.terms, fresh)
            }
            (Role::Latch(index), 0, Some(state)) => {
                constant(&Value::from_number(system.latches[index].initial.sort(), state[index].clone()))
            }
            (Role::Latch(index), 1, None) => system.latches[index].next.clone(),
            (Role::Latch(index), ..) => self.signal(step - 1, &system.latches[index].next),
        }
    }

    fn memo(&mut self, step: usize, id: Id) -> &mut Option<Signal> {
        self.other_ticks += 3;
        if step >= self.images.len() {
            self.images.resize_with(step + 1, Vec::new);
        }
        let images = &mut self.images[step];
        if id.index() >= images.len() {
            images.resize_with(id.index() + 1, || None);
        }
        &mut images[id.index()]
    }
}
