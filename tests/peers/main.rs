//! Compares lusproof with Kind 2 and JKind on generated programs: `make peers`.
//!
//! No certificate shows that a text was read as its author meant. So each program is simulated on random inputs,
//! and the peer is made to find the run with those inputs: every value must agree, and so must every verdict.

mod batch;
mod expressions;
#[path = "../support/lustre.rs"]
mod lustre;
mod peer;
mod programs;
#[path = "../support/mod.rs"]
mod support;

use std::collections::BTreeMap;

use batch::{Batch, FILE, REPLAY, STEPS, number};
use lustre::Var;
use peer::{Answer, DEPTH, Language};

type Tally = BTreeMap<&'static str, usize>;

enum Problem {
    /// With what the peer printed.
    PeerFailed(String),
    Disagreement(String),
}
use Problem::{Disagreement, PeerFailed};

fn compare(batch: &mut Batch) -> Result<Vec<(&'static str, usize)>, Problem> {
    let ours = batch.prove().map_err(Disagreement)?;
    let theirs = batch.language.ask_peer(&batch.sandbox, FILE).map_err(PeerFailed)?;
    let mut counts = Vec::new();
    for property in ours.iter().filter(|property| property["name"] != REPLAY) {
        let (name, verdict) = (property["name"].as_str().unwrap(), property["verdict"].as_str().unwrap());
        let outcome = match (verdict, theirs.get(name).unwrap_or(&Answer::Unknown)) {
            ("valid", Answer::Valid) => "properties valid for both",
            ("falsified", Answer::Falsified(_)) => "properties falsified by both",
            ("unknown", _) => "properties that lusproof left open",
            (_, Answer::Unknown) => "properties that only the peer left open",
            (_, answer) => return Err(Disagreement(format!("{name} is {verdict}, but the peer says {answer:?}"))),
        };
        counts.push((outcome, 1));
    }
    let trace = match theirs.get(REPLAY) {
        Some(Answer::Falsified(trace)) => trace,
        Some(Answer::Valid) => return Err(Disagreement("for the peer, no run has the simulated inputs".into())),
        _ => return Err(PeerFailed("it did not find the simulated run".into())),
    };
    for Var { name, ty } in batch.outputs() {
        let [ours, theirs] = [&batch.simulation, trace].map(|trace| trace.get(&name).cloned().unwrap_or_default());
        if !ours.iter().map(|cell| number(ty, cell)).eq(theirs.iter().map(|cell| number(ty, cell))) {
            return Err(Disagreement(format!("{name} is {ours:?}, but the peer says {theirs:?}")));
        }
        counts.push(("values equal", ours.len()));
    }
    Ok(counts)
}

/// A batch with a problem is taken apart, and the program that has it is kept.
fn settle(seeds: &[u64], language: Language, tally: &mut Tally) {
    let mut batch = Batch::new(seeds, language);
    let counts = match (compare(&mut batch), seeds) {
        (Ok(counts), _) => [counts, vec![("programs that agree", seeds.len())]].concat(),
        (Err(problem), [seed]) => {
            let kept = format!("{}/{language:?}-{seed}.lus", env!("CARGO_TARGET_TMPDIR"));
            std::fs::copy(batch.sandbox.path(FILE), &kept).unwrap();
            let (outcome, detail) = match problem {
                PeerFailed(printed) => ("programs on which the peer failed", printed),
                Disagreement(detail) => ("programs that disagree", detail),
            };
            println!("{kept}: {detail:.2000}");
            vec![(outcome, 1)]
        }
        (Err(_), _) => return seeds.chunks(1).for_each(|seed| settle(seed, language, tally)),
    };
    counts.into_iter().for_each(|(outcome, count)| *tally.entry(outcome).or_default() += count);
}

fn agrees_with_its_peer(language: Language) {
    const { assert!(STEPS < DEPTH) };
    let (seeds, mut tally) = (lustre::seeds(0..600).collect::<Vec<_>>(), Tally::new());
    seeds.chunks(language.programs_a_batch()).for_each(|seeds| settle(seeds, language, &mut tally));
    println!("{language:?}: {tally:#?}");
    assert!(tally.contains_key("programs that agree") && !tally.contains_key("programs that disagree"));
}

#[test]
#[ignore = "needs jkind on the PATH: make peers"]
fn the_common_subset_agrees_with_jkind() {
    agrees_with_its_peer(Language::JKind);
}

#[test]
#[ignore = "needs kind2 on the PATH: make peers"]
fn the_common_subset_agrees_with_kind2() {
    agrees_with_its_peer(Language::Kind2);
}

#[test]
#[ignore = "needs kind2 on the PATH: make peers"]
fn clocks_blocks_and_machine_integers_agree_with_kind2() {
    agrees_with_its_peer(Language::Kind2Extended);
}

#[test]
fn the_engines_find_the_run_that_was_simulated() {
    for language in [Language::JKind, Language::Kind2, Language::Kind2Extended] {
        let properties = Batch::new(&[0, 1], language).prove().unwrap();
        let replay = properties.iter().find(|property| property["name"] == REPLAY).unwrap();
        assert_eq!(replay["trace"].as_array().map(Vec::len), Some(STEPS), "{language:?}");
    }
}
