//! From a node to its decision: a witness run, the search, and the proofs cut down to what is needed.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::thread;
use std::time::{Duration, Instant};

use super::board::{Board, Claim};
use super::schedule::search;
use super::system::System;
use super::witness::{self, Witness};
use super::{Decision, Induction, Options, Reason, Strengthen, Verdict, minimize, rewrite};
use crate::core::Value;
use crate::nlustre::{Expr, Node};

/// Decides the properties of `node`. `on_verdict` hears of each valid or falsified one as soon as it is known.
pub fn decide(node: &Node, options: &Options, on_verdict: &(dyn Fn(usize, &Verdict) + Sync)) -> Decision {
    let start = Instant::now();
    let stop = Arc::new(AtomicBool::new(false));
    let time_is_up = || start.elapsed() >= options.timeout || options.interrupt.load(Ordering::Relaxed);
    thread::scope(|scope| {
        let (_running, done) = channel::<()>();
        let alarm = stop.clone();
        scope.spawn(move || {
            while done.recv_timeout(Duration::from_millis(10)) == Err(RecvTimeoutError::Timeout) {
                alarm.fetch_or(time_is_up(), Ordering::Relaxed);
            }
        });
        let system = System::new(node, &options.hints);
        let (witness, runs_end) = match witness::find(&system, &stop) {
            Witness::Found { run, ends } => (Some(system.trace(&run)), ends),
            Witness::Vacuous => return vacuous(node, options),
            Witness::Unknown => (None, false),
        };
        let announce = |property: usize, verdict: &Verdict| {
            if witness.is_some() || !matches!(verdict, Verdict::Valid { .. }) {
                on_verdict(property, verdict);
            }
        };
        let board = Board::new(&system, stop.clone(), &announce);
        search(&board, options, &time_is_up);
        let reason = match options.interrupt.load(Ordering::Relaxed) {
            true => Reason::Interrupted,
            false if time_is_up() => Reason::Timeout,
            false => Reason::Incomplete,
        };
        Decision { witness: witness.clone(), runs_end, ..conclude(&board, options, &reason, witness.is_some()) }
    })
}

fn vacuous(node: &Node, options: &Options) -> Decision {
    let lemmas = vec![Expr::Const(Value::Bool(false))];
    let induction = Induction { k: options.k.unwrap_or(1).max(1), properties: Vec::new(), lemmas };
    Decision {
        verdicts: vec![Verdict::Vacuous; node.properties.len()],
        inductions: vec![induction],
        ..Decision::default()
    }
}

fn conclude(board: &Board, options: &Options, reason: &Reason, has_witness: bool) -> Decision {
    let findings = std::mem::take(&mut *board.findings());
    let (properties, hints) = findings.claims.split_at(board.system.node.properties.len());
    let verdict = |claim: &Claim| match (claim.verdict.clone(), claim.window.clone()) {
        (Some(Verdict::Valid { .. }), _) if !has_witness => Verdict::Unknown { reason: Reason::NoWitness, depth: 0 },
        (Some(verdict), _) => verdict,
        (None, window) => {
            Verdict::Unknown { reason: window.map_or(reason.clone(), Reason::NotInductive), depth: claim.depth }
        }
    };
    let proofs = if has_witness { &findings.proofs[..] } else { &[] };
    let mut inductions = minimize::assemble(board.system, proofs, options);
    for induction in &mut inductions {
        // What is inductive at some depth is inductive at any greater one.
        induction.k = options.k.unwrap_or(induction.k);
        if options.minimize && options.strengthen != Strengthen::None {
            induction.lemmas = rewrite::shrink(board.system, std::mem::take(&mut induction.lemmas));
        }
    }
    let dropped_hints = (0..hints.len()).filter(|&hint| !matches!(hints[hint].verdict, Some(Verdict::Valid { .. })));
    let verdicts = properties.iter().map(verdict).collect();
    Decision { verdicts, inductions, dropped_hints: dropped_hints.collect(), ..Decision::default() }
}
