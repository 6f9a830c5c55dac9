//! Cuts the proofs down to the lemmas that the properties need (Ivrii, Gurfinkel and Belov, FMCAD 2014).

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use super::system::System;
use super::term::Bit;
use super::unroll::Unrolling;
use super::{Induction, Options};
use crate::nlustre::Expr;
use crate::smt::Lit;

/// The effort for finding what one proof needs, and for trying to do without each of its lemmas.
const CLOSING_TICKS: u64 = 300_000_000;
const DROPPING_TICKS: u64 = 3_000_000;
/// How many facts one query proves.
const BATCH: usize = 16;

/// A claim or a lemma, and the proof that established it.
struct Fact<'p> {
    proof: usize,
    statement: Statement<'p>,
    is_needed: bool,
}

enum Statement<'p> {
    Property(usize),
    Lemma(&'p Expr),
}

/// The inductions that prove the same properties as `proofs`, with hints turned into lemmas.
pub fn assemble(system: &System, proofs: &[Arc<Induction>], options: &Options) -> Vec<Induction> {
    let properties = system.node.properties.len();
    let mut facts = Vec::new();
    for (index, proof) in proofs.iter().enumerate() {
        let claims = proof.properties.iter().map(|&claim| match claim.checked_sub(properties) {
            Some(hint) => Statement::Lemma(&options.hints[hint]),
            None => Statement::Property(claim),
        });
        for statement in claims.chain(proof.lemmas.iter().map(Statement::Lemma)) {
            let is_needed = !options.minimize || matches!(statement, Statement::Property(_));
            facts.push(Fact { proof: index, statement, is_needed });
        }
    }
    for (index, proof) in proofs.iter().enumerate().rev() {
        let usable = facts.partition_point(|fact| fact.proof <= index);
        let facts = &mut facts[..usable];
        if facts.iter().any(|fact| !fact.is_needed) && facts.iter().any(|fact| fact.is_needed && fact.proof == index) {
            let needed = Support::new(system, facts, index, proof.k, &options.interrupt).smallest();
            facts
                .iter_mut()
                .enumerate()
                .for_each(|(at, fact)| fact.is_needed |= needed.as_ref().is_none_or(|set| set[at]));
        }
    }
    let mut inductions: Vec<Induction> = Vec::new();
    for fact in facts.iter().filter(|fact| fact.is_needed) {
        // Shallow inductions are cheaper to check as one.
        let k = proofs[fact.proof].k;
        if !inductions.last().is_some_and(|last| last.k == k || last.k.max(k) <= 1) {
            inductions.push(Induction::default());
        }
        let induction = inductions.last_mut().expect("there is an induction by now");
        induction.k = induction.k.max(k);
        match fact.statement {
            Statement::Property(property) => induction.properties.push(property),
            Statement::Lemma(lemma) => induction.lemmas.push(lemma.clone()),
        }
    }
    inductions
}

/// The step goal of one proof, with a switch for each fact that it may use.
struct Support<'s> {
    unrolling: Unrolling<'s>,
    k: usize,
    bits: Vec<Bit>,
    switches: Vec<Lit>,
    /// Whether the fact belongs to this proof, and so must be proved if it is used.
    is_own: Vec<bool>,
    required: Vec<bool>,
}

impl<'s> Support<'s> {
    fn new(system: &'s System<'s>, facts: &[Fact], proof: usize, k: usize, stop: &Arc<AtomicBool>) -> Self {
        let mut unrolling = Unrolling::new(system, None, stop);
        (0..=k).for_each(|_| unrolling.extend());
        let (mut bits, mut switches) = (Vec::new(), Vec::new());
        for fact in facts {
            let bit = match fact.statement {
                Statement::Property(property) => system.claims[property],
                Statement::Lemma(lemma) => system.translate(&mut unrolling.terms, lemma).bit(),
            };
            let switch = unrolling.encoder.solver.new_bool();
            let steps = if fact.proof == proof { k } else { k + 1 };
            (0..steps).for_each(|step| unrolling.assert_if(switch, step, bit));
            bits.push(bit);
            switches.push(switch);
        }
        let is_own = facts.iter().map(|fact| fact.proof == proof).collect();
        Self { unrolling, k, bits, switches, is_own, required: facts.iter().map(|fact| fact.is_needed).collect() }
    }

    /// A set of facts that contains the required ones and is inductive, small if time allows.
    fn smallest(mut self) -> Option<Vec<bool>> {
        self.unrolling.allow(CLOSING_TICKS);
        let mut needed = self.close(&vec![true; self.bits.len()])?;
        self.unrolling.allow(DROPPING_TICKS + self.unrolling.ticks() / 2);
        let limit = 3 * self.unrolling.ticks() / 2 + DROPPING_TICKS;
        for fact in (0..needed.len()).rev() {
            if needed[fact] && !self.required[fact] && self.unrolling.ticks() < limit {
                let mut allowed = needed.clone();
                allowed[fact] = false;
                needed = self.close(&allowed).unwrap_or(needed);
            }
        }
        Some(needed)
    }

    /// The required facts, those of `allowed` that their proofs use, and so on.
    fn close(&mut self, allowed: &[bool]) -> Option<Vec<bool>> {
        let mut needed = self.required.clone();
        let mut goals: Vec<usize> = (0..needed.len()).filter(|&fact| needed[fact] && self.is_own[fact]).collect();
        while !goals.is_empty() {
            let batch = goals.split_off(goals.len().saturating_sub(BATCH));
            let violations: Vec<Lit> = batch.iter().map(|&goal| !self.unrolling.lit(self.k, self.bits[goal])).collect();
            for fact in self.unrolling.support(&self.switches, allowed, &needed, &violations)? {
                if !std::mem::replace(&mut needed[fact], true) && self.is_own[fact] {
                    goals.push(fact);
                }
            }
        }
        Some(needed)
    }
}
