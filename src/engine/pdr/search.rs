//! The main loop of PDR for one claim: its obligations, lowest level first.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::cube::Cube;
use super::frames::{Entry, Frames};
use super::generalize::Generalizer;
use super::guidance::extrapolate;
use crate::engine::Engine;
use crate::engine::board::{Board, Progress, Task};
use crate::engine::express::express;
use crate::smt::Answer;

/// How many obligations a guess may raise before it is given up.
const PATIENCE: u32 = 3;

/// States that must be shown unreachable.
struct Obligation {
    cube: Cube,
    /// The obligation that each of these states has a step into.
    successor: Option<usize>,
    /// The guess that this serves. Its failure is no counterexample.
    guess: Option<usize>,
}

pub struct Pdr<'s> {
    board: &'s Board<'s>,
    pub claim: usize,
    frames: Frames<'s>,
    generalizer: Generalizer,
    obligations: Vec<Obligation>,
    /// Levels and obligations; at one level the newest comes first.
    queue: BinaryHeap<(Reverse<usize>, usize)>,
    /// For each guess, how many more obligations it may raise.
    patience: Vec<u32>,
    /// The ticks that one round of the main loop may take. It doubles whenever that was too little.
    round_ticks: u64,
}

impl<'s> Pdr<'s> {
    pub fn new(board: &'s Board<'s>, claim: usize) -> Self {
        Self {
            board,
            claim,
            frames: Frames::new(board, board.system.claims[claim]),
            generalizer: Generalizer::default(),
            obligations: Vec::new(),
            queue: BinaryHeap::new(),
            patience: Vec::new(),
            round_ticks: 5_000_000,
        }
    }

    fn round(&mut self) -> Progress {
        self.frames.refresh();
        self.frames.unrolling.allow(self.round_ticks);
        if let Some((Reverse(level), obligation)) = self.queue.pop() {
            return self.discharge(obligation, level);
        }
        self.obligations.clear();
        self.patience.clear();
        match self.frames.find_violation() {
            Answer::Sat => {
                let cube = self.frames.predecessor(None);
                self.raise(Obligation { cube, successor: None, guess: None }, self.frames.top())
            }
            Answer::Unsat => self.advance(),
            Answer::Unknown => self.undecided(),
        }
    }

    fn undecided(&mut self) -> Progress {
        self.round_ticks = self.round_ticks.saturating_mul(2);
        if self.frames.unrolling.gave_up() { Progress::Finished } else { Progress::Paused }
    }

    /// Opens a new top frame and pushes lemmas toward it.
    fn advance(&mut self) -> Progress {
        self.board.deepen(&[self.claim], 0..self.frames.top() + 1);
        self.frames.add_level();
        for level in 1..self.frames.top() {
            self.frames.unrolling.allow(self.round_ticks.saturating_mul(10));
            if self.frames.push(level) {
                let lemmas = self.frames.lemmas_above(level);
                let lemmas = lemmas.into_iter().map(|lemma| express(self.board.system, self.frames.terms(), lemma));
                self.board.prove(Engine::Pdr, 1, vec![self.claim], lemmas.collect());
                return Progress::Finished;
            }
        }
        Progress::Paused
    }

    fn raise(&mut self, obligation: Obligation, level: usize) -> Progress {
        let is_reached = self.frames.contains_initial(&obligation.cube);
        match obligation.guess {
            Some(guess) if is_reached => self.patience[guess] = 0,
            None if is_reached => {
                let successors = std::iter::successors(obligation.successor, |&at| self.obligations[at].successor);
                let path: Vec<Cube> = successors.map(|at| self.obligations[at].cube.clone()).collect();
                self.frames.unrolling.allow(u64::MAX);
                if let Some(run) = self.frames.follow(&path) {
                    self.board.falsify(Engine::Pdr, self.claim, &run);
                }
                return Progress::Finished;
            }
            // Only the oracle's freedom can make frame 0 yield a cube without the initial state.
            _ if level == 0 => return Progress::Finished,
            _ => {
                self.queue.push((Reverse(level), self.obligations.len()));
                self.obligations.push(obligation);
            }
        }
        Progress::Paused
    }

    fn discharge(&mut self, obligation: usize, level: usize) -> Progress {
        let Obligation { cube, guess, .. } = &self.obligations[obligation];
        let (cube, guess) = (cube.clone(), *guess);
        if guess.is_some_and(|guess| self.patience[guess] == 0) {
            return Progress::Paused;
        }
        let blocked_at = match self.frames.excluded_at(&cube, level) {
            Some(level) => level,
            None => match self.frames.entry(&cube, level) {
                Entry::Blocked(core) => self.learn(core, level),
                Entry::Unknown => {
                    self.queue.push((Reverse(level), obligation));
                    return self.undecided();
                }
                Entry::Open => {
                    guess.into_iter().for_each(|guess| self.patience[guess] -= 1);
                    self.queue.push((Reverse(level), obligation));
                    let cube = self.frames.predecessor(Some(&cube));
                    return self.raise(Obligation { cube, successor: Some(obligation), guess }, level - 1);
                }
            },
        };
        // Pursuing it further finds counterexamples longer than the number of frames.
        if blocked_at < self.frames.top() {
            self.queue.push((Reverse(blocked_at + 1), obligation));
        }
        Progress::Paused
    }

    /// Adds a lemma that excludes `cube`, and returns its level.
    fn learn(&mut self, cube: Cube, level: usize) -> usize {
        let (cube, level) = self.generalizer.generalize(&mut self.frames, cube, level);
        if let Some(cube) = extrapolate(&mut self.frames, &cube) {
            self.patience.push(PATIENCE);
            self.raise(Obligation { cube, successor: None, guess: Some(self.patience.len() - 1) }, level);
        }
        self.frames.add(cube, level);
        level
    }
}

impl Task for Pdr<'_> {
    fn run(&mut self, ticks: u64) -> Progress {
        let limit = self.ticks() + ticks;
        while self.ticks() < limit && !self.board.is_stopped() {
            if self.round() == Progress::Finished {
                return Progress::Finished;
            }
        }
        Progress::Paused
    }

    fn ticks(&self) -> u64 {
        self.frames.ticks() + 50 * self.frames.log.len() as u64
    }
}
