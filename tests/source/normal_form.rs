//! What the normalizer makes, as `show --nlustre` prints it.

use lusproof::core::{Binary, Instances, Sort, Value};
use lusproof::{elaborate, nlustre};

use crate::support::Sandbox;
use crate::{certified, property};

const SOURCE: &str = "const STEP = 2;
    node count(by: int) returns (n: int); let n = (0 -> pre n) + by; tel
    node top(tick, again: bool; x: subrange [0, 3] of int; unread: real) returns (a, b: int; idle: real);
    let
      a = condact(tick, count(x), 0);
      b = (restart count every again)(STEP * 3);
      idle = unread / 3.0;
      assert tick or again;
      check \"natural\" a >= 0;
      check \"small\" a + b < 20;
    tel";

fn shown() -> String {
    Sandbox::new().write("p.lus", SOURCE).lusproof(&["show", "p.lus", "--nlustre"]).exits(0).stdout
}

#[test]
fn calls_are_inlined_constants_folded_and_the_rest_sliced() {
    insta::assert_snapshot!(shown());
}

#[test]
fn it_reads_back_as_lustre_with_the_same_verdicts() {
    let [before, after] = [SOURCE, &shown()].map(|source| certified(source, &[], 40));
    for name in ["natural", "small"] {
        let outcome = |report| {
            let property = property(report, name);
            (&property["verdict"], property["trace"].as_array().map(Vec::len))
        };
        assert_eq!(outcome(&before), outcome(&after));
    }
}

#[test]
fn without_a_property_every_output_stays_one() {
    let sandbox = Sandbox::new();
    sandbox.write("p.lus", "node top(x: int) returns (a, b, c, d: int); let a = x; b = 7; c = x + 1; d = x + 1; tel");
    sandbox.write("flat.lus", sandbox.lusproof(&["show", "p.lus", "--nlustre"]).exits(0).stdout);
    sandbox
        .lusproof(&["refine", "p.lus", "flat.lus", "--spec", "top", "--impl", "top", "--no-check"])
        .exits(0)
        .says("4 valid");
}

#[test]
fn a_hint_may_name_a_constant() {
    let sandbox = Sandbox::new();
    let hint = ["--strengthen", "none", "--lemma", "n >= FLOOR"];
    sandbox.write("p.lus", "const FLOOR = 3; node top() returns (n: int); let n = 3 fby (n + 1); check n <> 0; tel");
    sandbox.lusproof(&[&["prove", "p.lus", "--no-check", "-k", "1"], &hint[..]].concat()).exits(0);
}

/// A test's thread has a small stack.
#[test]
fn a_chain_of_copies_through_calls_needs_no_stack() {
    let mut source = String::from("node n0(x: int) returns (y: int); let y = x; tel\n");
    for level in 1..=15 {
        source += &format!("node n{level}(x: int) returns (y: int); let y = n{0}(n{0}(x)); tel\n", level - 1);
    }
    source += "node top(x: int) returns (ok: bool); let ok = n15(x) > 0; tel";
    let program = elaborate::load_text(&source, &Default::default(), &mut Default::default()).unwrap().program;
    let node = nlustre::normalize(&Instances::new(&program, program.mains[0]).unwrap(), &Default::default());
    assert_eq!(Vec::from_iter(node.streams.iter().map(|stream| stream.name.as_str())), ["x", "ok"]);
}

const TWINS: &str = "node ring(x, seed: int) returns (y: int); var a, b: int;
    let a = 0 fby (y + x); b = 0 fby a; y = seed fby b; tel
    node top(tick, again: bool; x: int) returns ();
    let
      check \"plain\" ring(x, 0) = ring(x, 0);
      check \"clocked\" condact(tick, ring(x, 0), 0) = condact(tick, ring(x, 0), 0);
      check \"reset\" (restart ring every again)(x, 0) = (restart ring every again)(x, 0);
      check \"other seed\" true -> ring(x, 0) = ring(x, 1);
      check \"other clock\" tick and again => condact(tick, ring(x, 0), 0) = condact(again, ring(x, 0), 0);
      check \"first pre\" pre x = pre x;
    tel";

/// With k = 0 a proof knows nothing of the past, so only merging can make the two sides equal.
#[test]
fn twin_instances_are_merged_through_feedback_and_no_others() {
    let report = certified(TWINS, &["-k", "0"], 40);
    let verdict = |name| property(&report, name)["verdict"].as_str().unwrap();
    assert_eq!(["plain", "clocked", "reset"].map(verdict), ["valid"; 3]);
    assert_eq!(["other seed", "other clock", "first pre"].map(verdict), ["falsified"; 3]);
}

/// Random graphs of memories, each of which reads two others, beside plain rounds of splitting.
#[test]
fn merging_finds_the_coarsest_partition() {
    for seed in 0..500 {
        let rng = &mut fastrand::Rng::with_seed(seed);
        let count = rng.usize(2..40);
        let span = rng.usize(1..=count);
        let graph =
            Vec::from_iter((0..count).map(|at| (rng.u8(..8) == 0, [(); 2].map(|()| (at + rng.usize(..span)) % count))));
        let mut classes = Vec::from_iter(graph.iter().map(|&(initial, _)| usize::from(initial)));
        for _ in 0..count {
            let signature = |at: usize| (classes[at], graph[at].1.map(|read| classes[read]));
            classes =
                (0..count).map(|at| (0..count).find(|&other| signature(other) == signature(at)).unwrap()).collect();
        }

        let (mut node, var) = (nlustre::Node::default(), |at| nlustre::Expr::Var(nlustre::Var(at as u32)));
        for (at, &(initial, [left, right])) in graph.iter().enumerate() {
            let next = nlustre::Expr::Binary(Binary::Implies, var(left).into(), var(right).into());
            node.append("m", Sort::Bool.into(), nlustre::Equation::Fby(Value::Bool(initial), next));
            node.kept.push((String::new(), var(at)));
        }
        nlustre::merge_twins(&mut node);
        let first_twin = |(_, stream): &(_, _)| node.kept.iter().position(|(_, other)| other == stream).unwrap();
        assert_eq!(Vec::from_iter(node.kept.iter().map(first_twin)), classes, "seed {seed}");
    }
}
