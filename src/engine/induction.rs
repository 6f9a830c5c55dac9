//! k-induction (Sheeran, Singh and Stålmarck, FMCAD 2000): for `k` = 0, 1, ..., the largest set of open claims
//! that hold after any `k` steps in which they all hold. BMC supplies the base cases.

use super::Engine;
use super::board::{Board, Progress, Task};
use super::patience::Patience;
use super::term::{Bit, Valuation};
use super::unroll::Unrolling;
use crate::core::Value;
use crate::smt::{Answer, Lit};

/// The effort for each claim, after the solver has given up on all together.
const TICKS_ALONE: u64 = 10_000_000;

pub struct KInduction<'s> {
    board: &'s Board<'s>,
    unrolling: Unrolling<'s>,
    largest_k: Option<usize>,
    /// Whether other engines may still prove lemmas.
    expects_lemmas: bool,
    facts: Vec<Bit>,
    proofs_seen: usize,
    /// Whether lemmas have come since the first query.
    missed_lemmas: bool,
    /// The claims that may still be inductive over the present window.
    candidates: Vec<usize>,
    /// The candidates to return to, once the easy ones among them have had their turn.
    postponed: Vec<usize>,
    patience: Patience,
    earlier_ticks: u64,
}

impl<'s> KInduction<'s> {
    pub fn new(board: &'s Board<'s>, largest_k: Option<usize>, expects_lemmas: bool) -> Self {
        Self {
            board,
            unrolling: Unrolling::new(board.system, None, &board.stop),
            largest_k,
            expects_lemmas,
            facts: Vec::new(),
            proofs_seen: 0,
            missed_lemmas: false,
            candidates: Vec::new(),
            postponed: Vec::new(),
            patience: Patience::default(),
            earlier_ticks: 0,
        }
    }

    /// New lemmas may make a small `k` enough, so it starts again from 0, though not in the middle of a small `k`.
    fn import_facts(&mut self) {
        let has_lemmas = self.board.findings().proofs[self.proofs_seen..].iter().any(|proof| !proof.lemmas.is_empty());
        self.missed_lemmas |= has_lemmas && self.unrolling.steps() > 0;
        let is_under_way = self.is_promising() || self.unrolling.steps() < 2 && self.largest_k != Some(0);
        if self.missed_lemmas && !is_under_way {
            *self = Self { earlier_ticks: self.ticks(), ..Self::new(self.board, self.largest_k, self.expects_lemmas) };
        }
        for fact in self.board.new_facts(&mut self.proofs_seen, &mut self.unrolling.terms) {
            (0..self.unrolling.steps()).for_each(|step| self.unrolling.assert(step, fact));
            self.facts.push(fact);
        }
    }

    /// Most inductive properties are so for `k` up to 2, however long that query takes.
    fn is_promising(&self) -> bool {
        self.unrolling.steps() <= 3 && !self.candidates.is_empty()
    }

    /// Widens the window by a step, unless there is a reason not to.
    fn widen(&mut self) -> Option<Progress> {
        let (k, open) = (self.unrolling.steps(), self.board.open());
        let is_last = self.largest_k.is_some_and(|largest| k > largest)
            || self.unrolling.is_full()
            || k > 0 && self.board.system.latches.is_empty();
        let findings = self.board.findings();
        self.candidates = open.into_iter().filter(|&claim| !is_last && findings.claims[claim].depth >= k).collect();
        if self.candidates.is_empty() {
            let may_go_on = if is_last { self.expects_lemmas } else { !findings.depth_is_final };
            return Some(if may_go_on { Progress::Waiting } else { Progress::Finished });
        }
        drop(findings);
        self.unrolling.extend();
        self.facts.iter().for_each(|&fact| self.unrolling.assert(k, fact));
        None
    }

    /// Proves the candidates or drops some. Returns false if it ran out of ticks.
    fn check(&mut self) -> bool {
        let (board, k) = (self.board, self.unrolling.steps() - 1);
        let claims: Vec<Bit> = self.candidates.iter().map(|&claim| board.system.claims[claim]).collect();
        let mut given = Vec::new();
        for step in 0..k {
            given.extend(claims.iter().map(|&claim| self.unrolling.lit(step, claim)));
        }
        let violations: Vec<Lit> = claims.iter().map(|&claim| !self.unrolling.lit(k, claim)).collect();
        match self.unrolling.solve_any(&given, &violations) {
            Answer::Unsat => board.prove(Engine::KInduction, k, std::mem::take(&mut self.candidates), Vec::new()),
            Answer::Sat => {
                let window = (self.largest_k == Some(k)).then(|| self.window());
                let mut violations = violations.into_iter();
                self.candidates.retain(|&claim| {
                    let is_violated = violations.next().is_some_and(|violation| self.unrolling.holds(violation));
                    if is_violated && window.is_some() {
                        board.findings().claims[claim].window.clone_from(&window);
                    }
                    !is_violated
                });
            }
            Answer::Unknown if self.unrolling.gave_up() && violations.len() == 1 => self.candidates.clear(),
            Answer::Unknown if self.unrolling.gave_up() => self.keep_easy(&given, &violations, TICKS_ALONE),
            Answer::Unknown => {
                let share = self.patience.share(self.unrolling.ticks(), violations.len());
                if let Some(ticks) = share.filter(|_| self.postponed.is_empty()) {
                    self.postponed.clone_from(&self.candidates);
                    self.keep_easy(&given, &violations, ticks);
                }
                return false;
            }
        }
        true
    }

    /// Keeps the candidates that the solver can prove one by one in so many `ticks` each, and fewer than before.
    fn keep_easy(&mut self, given: &[Lit], violations: &[Lit], ticks: u64) {
        let mut remaining = violations.iter();
        self.candidates.retain(|_| {
            self.unrolling.allow(ticks);
            remaining.next().is_some_and(|&violation| self.unrolling.solve_any(given, &[violation]) == Answer::Unsat)
        });
        if self.candidates.len() == violations.len() {
            self.candidates.pop();
        }
    }

    /// Every stream at every step of the solver's model.
    fn window(&mut self) -> Vec<Vec<Value>> {
        let system = self.board.system;
        let (mut state, run) = (self.unrolling.state(), self.unrolling.run(self.unrolling.steps()));
        let mut valuation = Valuation::default();
        valuation.oracle = run.oracle;
        let step = |inputs: &Vec<_>| {
            system.assign(&mut valuation, &state, inputs);
            state = system.successor(&mut valuation);
            let streams = system.node.streams.iter().zip(&system.streams);
            streams
                .map(|(stream, signal)| Value::from_number(stream.ty.sort, valuation.signal(&system.terms, signal)))
                .collect()
        };
        run.steps.iter().map(step).collect()
    }
}

impl Task for KInduction<'_> {
    fn run(&mut self, ticks: u64) -> Progress {
        let limit = self.ticks() + ticks;
        while self.ticks() < limit && !self.board.is_stopped() {
            self.import_facts();
            let open = self.board.open();
            self.candidates.retain(|claim| open.binary_search(claim).is_ok());
            self.postponed.retain(|claim| open.binary_search(claim).is_ok());
            if self.candidates.is_empty() {
                self.candidates = std::mem::take(&mut self.postponed);
            }
            if self.candidates.is_empty()
                && let Some(progress) = self.widen()
            {
                return progress;
            }
            self.unrolling.allow(limit.saturating_sub(self.ticks()).max(ticks / 2));
            if !self.check() {
                break;
            }
        }
        Progress::Paused
    }

    fn ticks(&self) -> u64 {
        self.earlier_ticks + self.unrolling.ticks()
    }

    fn promise(&self) -> u64 {
        if self.is_promising() { 5 } else { 1 }
    }
}
