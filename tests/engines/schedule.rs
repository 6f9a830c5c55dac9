use std::io::{BufRead, BufReader};
use std::process::Stdio;

use crate::support::{BINARY, Sandbox};
use crate::{RESERVE, prove};

#[test]
fn one_thread_gives_the_same_certificate_every_time() {
    let proof = || {
        let sandbox = Sandbox::new();
        sandbox.write("model.lus", RESERVE).lusproof(&["gen", "model.lus", "--jobs", "1"]).exits(0);
        sandbox.read("coq/certs/model/Proof.v")
    };
    assert_eq!(proof(), proof());
}

#[test]
fn hundreds_of_properties_get_their_own_verdicts() {
    let checks: String = (0..300).map(|limit| format!("check \"below_{limit}\" n <> {limit};\n")).collect();
    let text = format!(
        "node top(tick: bool) returns (n: int); let n = 0 -> if tick then (pre n + 2) mod 40 else pre n;\n{checks}tel"
    );
    let (status, answer) = prove(&text, &[]);
    assert_eq!(status, 40);
    for (limit, property) in answer["properties"].as_array().unwrap().iter().enumerate() {
        let verdict = if limit < 40 && limit % 2 == 0 { "falsified" } else { "valid" };
        assert_eq!((&property["verdict"], &property["certified"]), (&verdict.into(), &true.into()), "{limit}");
    }
}

#[test]
fn running_out_of_time_keeps_what_is_decided_and_gives_the_depth() {
    let text = "node top(tick: bool) returns (n: int);
        let n = 0 -> pre n + 1; check n < 1000000000000; check n >= 0; tel";
    let (status, answer) = prove(text, &["--timeout", "1"]);
    let [far, natural] = [0, 1].map(|index| &answer["properties"][index]);
    assert_eq!((status, &far["reason"], &natural["certified"]), (30, &"time ran out".into(), &true.into()));
    assert!(far["depth"].as_u64() > Some(0));
}

#[test]
fn a_hard_property_does_not_hold_up_the_easy_ones() {
    // Thirteen pigeons do not fit in twelve holes, which no short refutation by clauses shows.
    let holes = |pigeon| (0..12).map(|hole| format!("sits[{pigeon}][{hole}]")).collect::<Vec<_>>().join(" or ");
    let housed: Vec<_> = (0..13).map(|pigeon| format!("({})", holes(pigeon))).collect();
    let pairs = (0..13).flat_map(|a| (0..a).flat_map(move |b| (0..12).map(move |hole| (a, b, hole))));
    let shared: Vec<_> = pairs.map(|(a, b, hole)| format!("sits[{a}][{hole}] and sits[{b}][{hole}]")).collect();
    let text = format!(
        "node top(sits: bool^12^13; x: int) returns (); let
          check \"hard\" {} => {}; check x > 3 => x + x > 7; check x <> 5;
        tel",
        housed.join(" and "),
        shared.join(" or ")
    );
    let sandbox = Sandbox::new();
    let mut command = sandbox.write("model.lus", text).command(BINARY);
    let mut child = command.args(["prove", "model.lus", "--no-check"]).stdout(Stdio::piped()).spawn().unwrap();
    let lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    let first: Vec<_> = lines.filter(|line| line.contains("model.lus:2")).take(2).collect();
    child.kill().and_then(|()| child.wait()).unwrap();
    assert!(first.iter().any(|line| line.contains("valid") && line.contains("x > 3")), "{first:?}");
    assert!(first.iter().any(|line| line.contains("falsified") && line.contains("x <> 5")), "{first:?}");
}

#[test]
fn a_property_that_follows_from_the_others_gets_a_short_proof() {
    let sandbox = Sandbox::with_examples(&["pipeline.lus"]);
    sandbox.edit("pipeline.lus", "STAGES = 50", "STAGES = 16");
    sandbox.lusproof(&["gen", "pipeline.lus", "--jobs", "1", "--timeout", "600"]).exits(0);
    assert!(sandbox.read("coq/certs/pipeline/Proof.v").len() < 3_000_000);
}
