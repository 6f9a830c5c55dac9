//! The theorems are about what Statement.v says, and each kind of verdict is one.

use std::fmt::Write;

use lusproof::core::CALL_DEPTH_LIMIT;

use crate::support::Sandbox;
use crate::{certified, property};

#[test]
fn changing_a_constant_in_a_callee_makes_make_fail() {
    let sandbox = Sandbox::new();
    let source = "node limit(x: int) returns (y: int); let y = if x > 77 then 76 else x; tel
        node top(x: int) returns (ok: bool); let ok = limit(x) <= 80; tel";
    sandbox.write("p.lus", source).lusproof(&["gen", "p.lus"]).exits(0);
    sandbox.make("coq", &[]).exits(0);
    sandbox.edit("coq/certs/p/Statement.v", "THEN 76", "THEN 81");
    sandbox.make("coq", &[]).exits(2).says("validate normalization");
}

#[test]
fn each_verdict_of_a_file_has_its_theorem() {
    let source = "function imported f(x: real) returns (y: real);
        node count(by: int) returns (n: int); let n = (0 -> pre n) + by; tel
        node top(tick, again: bool; x: int; r: real) returns (n: int);
        let
          assert x >= 0;
          n = condact(tick, count(x), 0) + (restart count every again)(1);
          check \"positive\" n > 0;
          check \"small\" n < 4;
          check \"by zero\" x div 0 = 0;
          check \"a function\" f(r / 2.0) = f(0.5 * r);
          check \"any function\" f(r) = f(r + 1.0);
          check \"first pre\" pre x >= 0;
          check reachable \"reached\" n = 3 and not tick;
          check reachable \"out of reach\" x < 0;
        tel";
    let report = certified(source, &[], 40);
    for name in ["positive", "a function", "reached"] {
        assert_eq!(property(&report, name)["verdict"], "valid", "{name}");
    }
    for name in ["small", "by zero", "any function", "first pre", "out of reach"] {
        assert_eq!(property(&report, name)["verdict"], "falsified", "{name}");
    }
}

#[test]
fn assumptions_without_a_first_step_are_vacuous() {
    let source = "node top(x: int) returns (ok: bool); let assert x > 0; assert x < 0 -> true; ok = false; tel";
    assert_eq!(certified(source, &[], 30)["verdict"], "vacuous");
}

#[test]
fn a_violation_just_before_a_dead_end_counts() {
    let source = "node top() returns (n: int); let n = 0 fby (n + 1); assert n < 3; check \"p\" n < 2; tel";
    assert_eq!(property(&certified(source, &[], 40), "p")["trace"].as_array().unwrap().len(), 3);
}

#[test]
fn a_long_trace_is_certified() {
    let source = "node top() returns (n: int); let n = 0 fby (n + 1); check \"p\" n < 3000; tel";
    assert_eq!(property(&certified(source, &[], 40), "p")["trace"].as_array().unwrap().len(), 3001);
}

/// The fractions soon pass 64 bits, from where Rocq no longer keeps them in lowest terms.
#[test]
fn a_trace_through_filters_is_certified() {
    let source = "function imported f(x: real) returns (y: real);
        node top() returns (n: int; y, z: real);
        let
          n = 0 fby (n + 1);
          y = 0.0 -> 0.9 * pre y + 0.25 * pre z + 1.0;
          z = 0.0 -> if pre y > pre z then 0.5 * pre z - pre y / 3.0 else -pre z;
          check \"p\" n < 100 or (y + z) - z <> y or f(y + y) <> f(2.0 * y) or floor(y - y + 1.5) <> 1;
        tel";
    assert_eq!(property(&certified(source, &[], 40), "p")["trace"].as_array().unwrap().len(), 101);
}

#[test]
fn each_of_many_properties_gets_its_own_theorem() {
    let checks = String::from_iter((0..100).map(|bound| format!("check \"{bound}\" x < {bound};")));
    let report = certified(&format!("node top(x: subrange [0, 49] of int) returns (); let {checks} tel"), &[], 40);
    for bound in 0..100 {
        assert_eq!(property(&report, &bound.to_string())["verdict"], if bound < 50 { "falsified" } else { "valid" });
    }
}

#[test]
fn long_numbers_keep_their_values() {
    let (zeros, nines) = ("0".repeat(60), "9".repeat(60));
    let source = format!(
        "node top(x: subrange [-1{zeros}, 7] of int; r: real) returns (); let
          check \"integer\" x = -{nines} => (x - 1) mod 1000 = 0 and x div 1000000007 < 0;
          check \"bound\" x + {nines} >= 0;
          check \"real\" r = -0.{zeros}3 => r * 1{zeros}.0 = -0.3;
        tel"
    );
    let report = certified(&source, &[], 40);
    let verdicts = ["integer", "bound", "real"].map(|name| property(&report, name)["verdict"].as_str().unwrap());
    assert_eq!(verdicts, ["valid", "falsified", "valid"]);
}

#[test]
fn names_and_labels_stay_text() {
    let names =
        "fix, Type, forall_, Prop, match_, rev, d0, row, nlustre, valid, IF_, AND_, x, X, x', x'', x_2, _x, first";
    let labels = ["*)", "(*", "(*)", "it's", "a. Axiom b : False.", "{{x}}", "é", "è", "1", "s_1", "say \\\"no"];
    let mut source = format!("node Var({names}: int) returns (source_program: bool); let source_program = true;\n");
    for (number, label) in labels.iter().enumerate() {
        let relation = if number % 2 == 0 { "<>" } else { "=" };
        writeln!(source, "check \"{label}\" {} {relation} x' + x'' + {number};", names.replace(',', " +")).unwrap();
    }
    source += "check \"*) twice\" x = X => x' - x = x' - X; tel";
    assert_eq!(certified(&source, &[], 40)["properties"].as_array().unwrap().len(), labels.len() + 1);
}

#[test]
fn long_bodies_deep_terms_and_large_numbers_are_certified() {
    let (count, large) = (250, "9".repeat(200));
    let names = Vec::from_iter((0..=count).map(|index| format!("x{index}")));
    let mut source = format!("node top(x0: int) returns (sum: int); var {}: int; let\n", names[1..].join(", "));
    names.array_windows().for_each(|[before, name]| writeln!(source, "{name} = {before} + 1;").unwrap());
    writeln!(source, "sum = {};", names.join(" + ")).unwrap();
    writeln!(source, "check \"grows\" x0 > {large} => sum > {large}; check \"is bounded\" sum > -{large}; tel")
        .unwrap();
    let report = certified(&source, &[], 40);
    assert_eq!(property(&report, "grows")["verdict"], "valid");
    assert_eq!(property(&report, "is bounded")["verdict"], "falsified");
}

#[test]
fn reachability_keeps_to_its_bounds() {
    let goals = [("within 3", true), ("within 2", false), ("at 3", true), ("at 4", false), ("from 4", true)];
    let checks = String::from_iter(goals.map(|(bound, _)| format!("check reachable \"{bound}\" n = 3 {bound};")));
    let source =
        format!("node top() returns (n: int); let n = 0 -> (if pre n = 4 then 0 else pre n + 1); {checks} tel");
    let report = certified(&source, &[], 40);
    for (bound, is_reached) in goals {
        assert_eq!(property(&report, bound)["verdict"], if is_reached { "valid" } else { "falsified" }, "{bound}");
    }
    assert_eq!(property(&report, "from 4")["trace"].as_array().unwrap().len(), 9);
}

#[test]
fn calls_nest_up_to_the_limit_and_no_deeper() {
    let mut source = String::from("node n0(x: int) returns (y: int); let y = x; check y > 0; tel\n");
    for level in 1..=CALL_DEPTH_LIMIT + 1 {
        writeln!(source, "node n{level}(x: int) returns (y: int); let y = n{}(x); tel", level - 1).unwrap();
    }
    certified(&source, &["--node", &format!("n{CALL_DEPTH_LIMIT}")], 40);
    let refusal = Sandbox::new().write("p.lus", source).lusproof(&["prove", "p.lus"]).exits(3);
    refusal.says("nested more than 256 deep").says("p.lus:258:");
}
