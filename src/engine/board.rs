//! What the engines share: the status of each claim, and everything proved so far.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, Once};

use super::express::express;
use super::shrink::shrink;
use super::system::{Run, System};
use super::term::{Bit, Terms};
use super::{Engine, Induction, Verdict};
use crate::core::Value;
use crate::nlustre::Expr;

/// An engine, run a slice at a time.
pub trait Task: Send {
    /// Works for about `ticks`.
    fn run(&mut self, ticks: u64) -> Progress;
    /// All the work done so far.
    fn ticks(&self) -> u64;
    /// By how much its share of the time is multiplied for now.
    fn promise(&self) -> u64 {
        1
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Progress {
    Paused,
    /// It can go on only once another engine has.
    Waiting,
    Finished,
}

#[derive(Clone, Default)]
pub struct Claim {
    pub verdict: Option<Verdict>,
    /// A counterexample that is held back while BMC looks for a shorter one.
    long: Option<(Engine, Run)>,
    /// No counterexample has this many steps or fewer.
    pub depth: usize,
    /// Where induction fails at the user's `k`.
    pub window: Option<Vec<Vec<Value>>>,
}

#[derive(Default)]
pub struct Findings {
    pub claims: Vec<Claim>,
    /// Each may rest on those before it. Their `properties` are claims, hints included.
    pub proofs: Vec<Arc<Induction>>,
    /// No claim's `depth` will grow any more.
    pub depth_is_final: bool,
}

pub struct Board<'s> {
    pub system: &'s System<'s>,
    pub stop: Arc<AtomicBool>,
    findings: Mutex<Findings>,
    initial_facts: Once,
    on_verdict: &'s (dyn Fn(usize, &Verdict) + Sync),
}

impl Claim {
    fn is_open(&self) -> bool {
        self.verdict.is_none() && self.long.is_none()
    }
}

fn is_shortest(claim: &Claim, run: &Run) -> bool {
    run.steps.len() <= claim.depth + 1
}

impl<'s> Board<'s> {
    pub fn new(
        system: &'s System<'s>,
        stop: Arc<AtomicBool>,
        on_verdict: &'s (dyn Fn(usize, &Verdict) + Sync),
    ) -> Self {
        let claims = vec![Claim::default(); system.claims.len()];
        Self {
            system,
            stop,
            findings: Mutex::new(Findings { claims, ..Findings::default() }),
            initial_facts: Once::new(),
            on_verdict,
        }
    }

    pub fn findings(&self) -> MutexGuard<'_, Findings> {
        self.findings.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
    }

    pub fn is_stopped(&self) -> bool {
        self.stop.load(Ordering::Relaxed)
    }

    fn claims_where(&self, test: impl Fn(&Claim) -> bool) -> Vec<usize> {
        self.findings().claims.iter().enumerate().filter(|(_, claim)| test(claim)).map(|(index, _)| index).collect()
    }

    pub fn open(&self) -> Vec<usize> {
        self.claims_where(Claim::is_open)
    }

    pub fn is_open(&self, claim: usize) -> bool {
        self.findings().claims[claim].is_open()
    }

    /// The open claims, and those with a counterexample that may not be the shortest.
    pub fn unsettled(&self) -> Vec<usize> {
        self.claims_where(|claim| claim.verdict.is_none())
    }

    pub fn has_long_counterexample(&self) -> bool {
        !self.claims_where(|claim| claim.long.is_some()).is_empty()
    }

    pub fn every_property_is_decided(&self) -> bool {
        !self.findings().claims[..self.system.node.properties.len()].iter().any(Claim::is_open)
    }

    fn stop_if_done(&self) {
        if self.every_property_is_decided() {
            self.stop.store(true, Ordering::Relaxed);
        }
    }

    fn settle(&self, findings: &mut Findings, claim: usize, verdict: Verdict) {
        if claim < self.system.node.properties.len() {
            (self.on_verdict)(claim, &verdict);
        }
        findings.claims[claim] = Claim { verdict: Some(verdict), ..Claim::default() };
    }

    /// Records that `claims` and `lemmas` together are `k`-inductive, given what was proved before.
    pub fn prove(&self, engine: Engine, k: usize, mut claims: Vec<usize>, lemmas: Vec<Expr>) {
        let mut findings = self.findings();
        claims.retain(|&claim| findings.claims[claim].verdict.is_none());
        for &claim in &claims {
            self.settle(&mut findings, claim, Verdict::Valid { engine });
        }
        if !claims.is_empty() || !lemmas.is_empty() {
            findings.proofs.push(Arc::new(Induction { k, properties: claims, lemmas }));
        }
        drop(findings);
        self.stop_if_done();
    }

    /// Records, once, that the latches have their initial values at the first step. A step goal starts anywhere,
    /// so without this it would meet first steps with any values.
    pub fn prove_initial_facts(&self) {
        self.initial_facts.call_once(|| {
            let mut terms = self.system.terms.clone();
            let facts = self.system.initial_facts(&mut terms);
            let lemmas = facts.into_iter().map(|fact| express(self.system, &terms, fact)).collect();
            self.prove(Engine::Houdini, 1, Vec::new(), lemmas);
        });
    }

    /// Records `run` as a counterexample to `claim`, if exact replay confirms it.
    pub fn falsify(&self, engine: Engine, claim: usize, run: &Run) -> bool {
        let depth = self.findings().claims[claim].depth;
        let Some(run) = shrink(self.system, self.system.claims[claim], run, depth + 1) else { return false };
        let mut findings = self.findings();
        let entry = &mut findings.claims[claim];
        if entry.verdict.is_none() && entry.long.as_ref().is_none_or(|(_, old)| run.steps.len() < old.steps.len()) {
            entry.long = Some((engine, run));
        }
        drop(findings);
        self.release(is_shortest);
        self.stop_if_done();
        true
    }

    /// Records that `claims` hold at these `steps` of every run.
    pub fn deepen(&self, claims: &[usize], steps: Range<usize>) {
        let mut findings = self.findings();
        for &claim in claims {
            let depth = &mut findings.claims[claim].depth;
            if steps.contains(depth) {
                *depth = steps.end;
            }
        }
        drop(findings);
        self.release(is_shortest);
    }

    /// Reports the counterexamples held back that pass `test`.
    pub fn release(&self, test: impl Fn(&Claim, &Run) -> bool) {
        let mut findings = self.findings();
        for index in 0..findings.claims.len() {
            let claim = &findings.claims[index];
            if let Some((engine, run)) = claim.long.as_ref().filter(|(_, run)| test(claim, run)) {
                let verdict = Verdict::Falsified { engine: *engine, trace: self.system.trace(run) };
                self.settle(&mut findings, index, verdict);
            }
        }
    }

    /// What has been proved since the first `seen` proofs, built in `terms`. Advances `seen`.
    pub fn new_facts(&self, seen: &mut usize, terms: &mut Terms) -> Vec<Bit> {
        let proofs = self.findings().proofs[*seen..].to_vec();
        *seen += proofs.len();
        let mut facts = Vec::new();
        for proof in proofs {
            facts.extend(proof.properties.iter().map(|&claim| self.system.claims[claim]));
            facts.extend(proof.lemmas.iter().map(|lemma| self.system.translate(terms, lemma).bit()));
        }
        facts
    }
}
