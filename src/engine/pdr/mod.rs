//! Property-directed reachability for linear arithmetic (Bradley, VMCAI 2011; Een, Mishchenko and Brayton, FMCAD 2011).
//!
//! States that lead to a violation are traced backward until they reach the initial state or are blocked by a lemma.
//! When two frames coincide, their lemmas make the claim 1-inductive.

mod cube;
mod frames;
mod generalize;
mod guidance;
mod project;
mod search;

use std::collections::VecDeque;

use super::board::{Board, Progress, Task};
use search::Pdr;

/// How many claims have a search in memory at once.
const LIVE: usize = 12;
const FIRST_ALLOWANCE: u64 = 10_000_000;

/// One search for each open claim, taking turns.
pub struct Pdrs<'s> {
    board: &'s Board<'s>,
    live: VecDeque<(Pdr<'s>, u64)>,
    /// Claims that wait for a place, with the ticks after which they must give it up again.
    waiting: VecDeque<(usize, u64)>,
    ticks: u64,
}

impl<'s> Pdrs<'s> {
    /// Takes the open claims whose index leaves `share` when divided by `shares`.
    pub fn new(board: &'s Board<'s>, share: usize, shares: usize) -> Self {
        board.prove_initial_facts();
        let claims = board.open().into_iter().filter(|claim| claim % shares == share);
        let waiting = claims.map(|claim| (claim, FIRST_ALLOWANCE)).collect();
        Self { board, live: VecDeque::new(), waiting, ticks: 0 }
    }
}

impl Task for Pdrs<'_> {
    fn run(&mut self, ticks: u64) -> Progress {
        self.live.retain(|(pdr, _)| self.board.is_open(pdr.claim));
        self.waiting.retain(|&(claim, _)| self.board.is_open(claim));
        let newcomer = if self.live.len() < LIVE { self.waiting.pop_front() } else { None };
        let newcomer = newcomer.map(|(claim, allowance)| (Pdr::new(self.board, claim), allowance));
        let Some((mut pdr, allowance)) = newcomer.or_else(|| self.live.pop_front()) else { return Progress::Finished };
        let before = pdr.ticks();
        let progress = pdr.run(ticks);
        self.ticks += pdr.ticks() - before;
        match progress {
            Progress::Finished => {}
            _ if pdr.ticks() > allowance && !self.waiting.is_empty() => {
                self.waiting.push_back((pdr.claim, 4 * allowance))
            }
            _ => self.live.push_back((pdr, allowance)),
        }
        Progress::Paused
    }

    fn ticks(&self) -> u64 {
        self.ticks
    }
}
