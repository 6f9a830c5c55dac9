//! Records where each clause comes from, when a proof is wanted.

use rustc_hash::{FxHashMap, FxHashSet};

use super::conflict::Conflict;
use super::sat::Reason;
use super::{Lit, Schema, Solver};

#[derive(Clone)]
pub(super) enum Justification {
    Input(u32),
    Schema(Box<Schema>),
    /// Valid over the rationals. Coefficients are sought only if the proof needs it.
    Arithmetic,
    Propagation(Box<[u32]>),
}

#[derive(Clone, Default)]
pub(super) struct Log {
    pub steps: Vec<(Box<[Lit]>, Justification)>,
    lemmas: FxHashMap<Box<[Lit]>, u32>,
    /// The step of each literal that is true at level 0, but for [`Lit::TRUE`].
    units: FxHashMap<Lit, u32>,
}

impl Log {
    pub fn push(&mut self, clause: &[Lit], justification: Justification) -> u32 {
        self.steps.push((clause.into(), justification));
        self.steps.len() as u32 - 1
    }

    fn lemma(&mut self, mut clause: Vec<Lit>) -> u32 {
        clause.sort_unstable();
        self.lemmas.get(&clause[..]).copied().unwrap_or_else(|| {
            let step = self.push(&clause, Justification::Arithmetic);
            self.lemmas.insert(clause.into(), step);
            step
        })
    }
}

impl Solver {
    /// Gives a unit clause to each literal of level 0 that has none yet.
    pub(super) fn log_units(&mut self) {
        let Some(mut log) = self.log.take() else { return };
        for place in log.units.len() + 1..self.trail.length_at(0) {
            let lit = self.trail.literals[place];
            let reason = self.reason_step(lit, &mut log);
            let step = self.derive(&[lit], reason, &mut log);
            log.units.insert(lit, step);
        }
        self.log = Some(log);
    }

    /// The step for a clause that the analysis of `conflict` gave. Zero without a log.
    pub(super) fn log_learnt(&mut self, clause: &[Lit], conflict: Conflict) -> u32 {
        let Some(mut log) = self.log.take() else { return 0 };
        let falsified = match conflict {
            Conflict::Clause(clause) => self.clauses.step(clause),
            Conflict::Lemma => log.lemma(self.analysis.lemma.clone()),
            Conflict::Unit(step) => step,
        };
        let step = self.derive(clause, falsified, &mut log);
        self.log = Some(log);
        step
    }

    /// The step of the clause that made `lit` true.
    fn reason_step(&mut self, lit: Lit, log: &mut Log) -> u32 {
        match self.trail.reason(lit) {
            Reason::Unit(step) => step,
            Reason::Clause(clause) => self.clauses.step(clause),
            Reason::Bound(place) => {
                let mut clause = vec![lit];
                self.arithmetic.explain(place, &mut clause);
                log.lemma(clause)
            }
            Reason::Decision => unreachable!("a learnt clause covers every decision that it depends on"),
        }
    }

    /// Derives `clause` by walking the reasons back from the step `last` until its literals are met.
    fn derive(&mut self, clause: &[Lit], last: u32, log: &mut Log) -> u32 {
        let mut known: FxHashSet<_> = clause.iter().chain([&Lit::FALSE]).map(|lit| lit.variable()).collect();
        let (mut hints, mut path) = (Vec::new(), vec![(last, 0)]);
        while let Some((step, next)) = path.pop() {
            let Some(&lit) = log.steps[step as usize].0.get(next) else {
                hints.push(step);
                continue;
            };
            path.push((step, next + 1));
            if known.insert(lit.variable()) {
                match log.units.get(&!lit) {
                    Some(&unit) => hints.push(unit),
                    None => path.push((self.reason_step(!lit, log), 0)),
                }
            }
        }
        log.push(clause, Justification::Propagation(hints.into()))
    }
}
