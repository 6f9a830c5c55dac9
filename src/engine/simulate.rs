//! Random runs, for deep counterexamples and for samples of reachable states.
//!
//! Each run draws its own habits: how often an input changes and which way it leans. Uniform choices would almost
//! never hold a button down for long (Groce et al., "Swarm testing", ISSTA 2012).

use fastrand::Rng;

use super::Engine;
use super::board::{Board, Progress, Task};
use super::scope::Scope;
use super::system::{Run, State, System};
use super::term::{Term, Valuation, truth};
use crate::core::{Sort, Type};
use crate::number::Rational;

/// Tries at one step to draw inputs that satisfy the assumptions.
const ATTEMPTS: usize = 12;

pub struct Walker<'s> {
    system: &'s System<'s>,
    /// Latches outside it stand still.
    pub scope: Scope<'s>,
    rng: Rng,
    /// The numbers that the program compares with.
    landmarks: Vec<Rational>,
    habits: Vec<Habit>,
    pub state: State,
    pub inputs: Vec<Rational>,
    pub valuation: Valuation,
    draws: u64,
}

struct Habit {
    change: f32,
    /// The chance of `true`.
    lean: f32,
}

impl<'s> Walker<'s> {
    pub fn new(system: &'s System<'s>) -> Self {
        let landmark = |id| match &system.terms[id] {
            Term::AtMost(form) => Some(-(&form.constant / &form.terms[0].1)),
            _ => None,
        };
        let mut landmarks: Vec<Rational> = system.terms.ids().filter_map(landmark).chain([Rational::ZERO]).collect();
        landmarks.sort();
        landmarks.dedup();
        let (state, inputs) = (system.initial_state(), system.default_inputs());
        let (scope, valuation) = (Scope::whole(system), Valuation::default());
        Self {
            system,
            scope,
            rng: Rng::with_seed(1),
            landmarks,
            habits: Vec::new(),
            state,
            inputs,
            valuation,
            draws: 0,
        }
    }

    pub fn ticks(&self) -> u64 {
        2 * self.valuation.computed + self.draws
    }

    /// Starts a run from `state`, with new habits.
    pub fn restart(&mut self, state: State) {
        const LEANS: [f32; 8] = [0.0, 0.03, 0.15, 0.5, 0.6, 0.85, 0.97, 1.0];
        let rng = &mut self.rng;
        let sparse = 1.0 / (self.system.inputs.len() as f32 + 1.0);
        let style = rng.u8(..4);
        let habit = |_| match style {
            0 => Habit { change: 1.0, lean: 0.5 },
            1 => Habit { change: 1.0, lean: sparse },
            2 => Habit { change: 1.0, lean: LEANS[rng.usize(..LEANS.len())] },
            _ => Habit { change: [0.0, 0.02, 0.2, 1.0][rng.usize(..4)], lean: LEANS[rng.usize(..LEANS.len())] },
        };
        self.habits = self.system.inputs.iter().map(habit).collect();
        self.state = state;
        self.inputs = (0..self.inputs.len()).map(|input| self.draw(input)).collect();
    }

    fn draw(&mut self, input: usize) -> Rational {
        let Type { sort, low, high, .. } = &self.system.stream(self.system.inputs[input].var).ty;
        if *sort == Sort::Bool {
            return truth(self.rng.f32() < self.habits[input].lean);
        }
        let landmark = &self.landmarks[self.rng.usize(..self.landmarks.len())];
        let value = match (self.rng.u8(..4), sort) {
            (0, _) => self.rng.i64(-2..=8).into(),
            (1, _) => landmark.clone(),
            (2, Sort::Real) => landmark * &(Rational::from(self.rng.i64(-16..=16)) / 16.into()),
            _ => landmark + &self.rng.i64(-1..=2).into(),
        };
        let value = if *sort == Sort::Int { value.floor() } else { value };
        match (low, high) {
            (Some(low), Some(high)) if *sort == Sort::Int && low <= high => {
                low + &(&value - low).rem_euclid(&(high - low + Rational::ONE))
            }
            _ => high.iter().cloned().fold(low.iter().cloned().fold(value, Rational::max), Rational::min),
        }
    }

    /// Draws inputs for the present state into `valuation`. Returns whether they satisfy the assumptions.
    pub fn choose(&mut self) -> bool {
        for attempt in 0..ATTEMPTS {
            // The last resort is to repeat the previous step, which did satisfy them.
            let mut inputs = self.inputs.clone();
            for (input, value) in inputs.iter_mut().enumerate().filter(|_| attempt + 1 < ATTEMPTS) {
                let change = if attempt == 0 { self.habits[input].change } else { 1.0 / attempt as f32 };
                if self.rng.f32() < change {
                    *value = self.draw(input);
                }
            }
            self.draws += (20 + 4 * inputs.len() + 2 * self.state.len()) as u64;
            self.system.assign(&mut self.valuation, &self.state, &inputs);
            if self.valuation.bit(&self.system.terms, self.system.assumed) {
                self.inputs = inputs;
                return true;
            }
        }
        false
    }

    /// Moves to the next state. Returns false once its numbers are too long to be worth following.
    pub fn advance(&mut self) -> bool {
        for (index, latch) in self.scope.latches() {
            self.state[index] = self.valuation.signal(&self.system.terms, &latch.next);
        }
        let digits: u64 = self.state.iter().filter(|value| value.to_i64().is_none()).map(size_in_bits).sum();
        self.draws += 8 * digits;
        digits < 256 * self.state.len().max(1) as u64
    }
}

fn size_in_bits(value: &Rational) -> u64 {
    use dashu_base::BitTest;
    let big = value.to_big();
    (big.numerator().bit_len() + big.denominator().bit_len()) as u64
}

pub struct Simulation<'s> {
    board: &'s Board<'s>,
    walker: Walker<'s>,
    run: Run,
    runs: u64,
    length: usize,
}

impl<'s> Simulation<'s> {
    pub fn new(board: &'s Board<'s>) -> Self {
        Self { board, walker: Walker::new(board.system), run: Run::default(), runs: 0, length: 0 }
    }

    /// Runs four times as long come a fifth as often.
    fn restart(&mut self) {
        const MOST_VALUES: usize = 1 << 21;
        self.runs += 1;
        let scale = (1..6).take_while(|&power| self.runs.is_multiple_of(5u64.pow(power))).count();
        self.length = (24 << (2 * scale)).min(MOST_VALUES / (self.board.system.inputs.len() + 1));
        self.run.steps.clear();
        self.walker.restart(self.board.system.initial_state());
    }
}

impl Task for Simulation<'_> {
    fn run(&mut self, ticks: u64) -> Progress {
        let (system, limit) = (self.board.system, self.ticks() + ticks);
        let mut open = self.board.open();
        while self.ticks() < limit && !self.board.is_stopped() {
            if self.run.steps.len() >= self.length || !self.walker.choose() {
                self.restart();
                continue;
            }
            self.run.steps.push(self.walker.inputs.clone());
            open.retain(|&claim| {
                self.walker.valuation.bit(&system.terms, system.claims[claim])
                    || !self.board.falsify(Engine::Simulation, claim, &self.run)
            });
            if !self.walker.advance() {
                self.restart();
            }
        }
        Progress::Paused
    }

    fn ticks(&self) -> u64 {
        self.walker.ticks()
    }
}
