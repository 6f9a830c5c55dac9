//! Bounded model checking: is a claim false at step 0, then at step 1, and so on (Biere et al., TACAS 1999).

use super::Engine;
use super::board::{Board, Progress, Task};
use super::patience::Patience;
use super::unroll::Unrolling;
use crate::smt::{Answer, Lit};

/// How long a counterexample from another engine waits for a shorter one, at least.
pub const SHORTENING_TICKS: u64 = 4_000_000;

pub struct Bmc<'s> {
    board: &'s Board<'s>,
    unrolling: Unrolling<'s>,
    /// The claims still to be decided at the last step, in groups that are asked together.
    groups: Vec<Vec<usize>>,
    patience: Patience,
    shortening: u64,
}

impl<'s> Bmc<'s> {
    pub fn new(board: &'s Board<'s>) -> Self {
        let unrolling = Unrolling::new(board.system, Some(board.system.initial_state()), &board.stop);
        Self { board, unrolling, groups: Vec::new(), patience: Patience::default(), shortening: 0 }
    }

    /// Settles some of `group` at the last step, and puts back the rest. Returns the group if ticks ran out.
    fn check(&mut self, mut group: Vec<usize>) -> Option<Vec<usize>> {
        let (board, step) = (self.board, self.unrolling.steps() - 1);
        let unsettled = board.unsettled();
        group.retain(|claim| unsettled.binary_search(claim).is_ok());
        let violations: Vec<Lit> =
            group.iter().map(|&claim| !self.unrolling.lit(step, board.system.claims[claim])).collect();
        match if group.is_empty() { Answer::Unsat } else { self.unrolling.solve_any(&[], &violations) } {
            Answer::Unsat => {
                violations.iter().for_each(|&violation| self.unrolling.encoder.solver.add_clause(&[!violation]));
                board.deepen(&group, step..step + 1);
            }
            Answer::Sat => {
                let run = self.unrolling.run(step + 1);
                let mut rest = Vec::new();
                for (claim, violation) in group.into_iter().zip(violations) {
                    if self.unrolling.holds(violation) {
                        board.falsify(Engine::Bmc, claim, &run);
                    } else {
                        rest.push(claim);
                    }
                }
                self.groups.push(rest);
            }
            Answer::Unknown if !self.unrolling.gave_up() => return Some(group),
            Answer::Unknown if group.len() > 1 => self.groups.extend(group.into_iter().map(|claim| vec![claim])),
            Answer::Unknown => {}
        }
        None
    }

    /// Puts back a group that ran out of ticks, now and then without its easy claims.
    fn postpone(&mut self, mut group: Vec<usize>) {
        if let Some(ticks) = self.patience.share(self.ticks(), group.len()) {
            group.retain(|&claim| {
                self.unrolling.allow(ticks);
                self.check(vec![claim]).is_some()
            });
        }
        self.groups.push(group);
    }
}

impl Task for Bmc<'_> {
    fn run(&mut self, ticks: u64) -> Progress {
        let (board, start) = (self.board, self.ticks());
        self.unrolling.allow(ticks);
        while self.ticks() < start + ticks && !board.is_stopped() {
            if let Some(group) = self.groups.pop() {
                if let Some(group) = self.check(group) {
                    self.postpone(group);
                    break;
                }
                continue;
            }
            let (steps, unsettled) = (self.unrolling.steps(), board.unsettled());
            if unsettled.is_empty() || self.unrolling.is_full() || steps > 0 && board.system.latches.is_empty() {
                board.findings().depth_is_final = true;
                board.release(|_, _| true);
                return Progress::Finished;
            }
            self.unrolling.extend();
            self.groups.push(unsettled);
        }
        self.shortening = if board.has_long_counterexample() { self.shortening + self.ticks() - start } else { 0 };
        if self.shortening > SHORTENING_TICKS + self.ticks() / 2 {
            board.release(|_, _| true);
        }
        Progress::Paused
    }

    fn ticks(&self) -> u64 {
        self.unrolling.ticks()
    }
}
