//! `--compositional`: callees are proved once, and Rocq composes their theorems.

use serde_json::{Value, json};

use crate::support::Sandbox;
use crate::{certified, property};

const SUM: &str = "node sum(x: int) returns (total: int);
    (*@contract assume \"natural\" x >= 0; guarantee \"no less\" total >= x; *)
    let total = (0 -> pre total) + x; tel\n";

fn composed(source: &str, status: i32) -> Value {
    certified(source, &["--compositional"], status)
}

fn weak_contracts(report: &Value) -> Vec<&Value> {
    report["properties"].as_array().unwrap().iter().filter_map(|property| property.get("weak_contracts")).collect()
}

#[test]
fn the_fifty_queues_are_proved_once() {
    let report = composed(include_str!("../../examples/pipeline.lus"), 0);
    assert_eq!(report["nodes"][0]["proved_contracts"], json!(["queue"]));
    assert_eq!(weak_contracts(&report), [] as [&Value; 0]);
}

#[test]
fn a_callee_vouches_for_its_own_calls_under_any_clock_and_reset() {
    let rest = "node twice(x: int) returns (y: int);
        (*@contract assume x > 0; guarantee y > 0; *)
        let y = sum(sum(x - 1) + 1); tel
        node top(tick, again: bool; x: int) returns (ok: bool);
        let
          assert tick => x > 0;
          ok = condact(tick, twice(x), 1) > 0 and (restart twice every again)(3) > 0;
          check ok;
        tel";
    let report = composed(&format!("{SUM}{rest}"), 0);
    assert_eq!(report["nodes"][0]["proved_contracts"], json!(["sum", "twice"]));
    assert_eq!(weak_contracts(&report), [] as [&Value; 0]);
}

#[test]
fn the_weak_contract_is_named_and_its_body_used() {
    let rest = "node double(x: int) returns (y: int); (*@contract guarantee x >= 0 => y >= 0; *) let y = 2 * x; tel
        node top(x: int) returns (y: int);
        let
          assert x >= 0;
          y = sum(double(x));
          check \"by contracts\" y >= 0;
          check \"by a body\" y >= x;
          check \"false\" y <= 2 * x;
        tel";
    let report = composed(&format!("{SUM}{rest}"), 40);
    assert_eq!(property(&report, "by a body")["verdict"], "valid");
    assert_eq!(property(&report, "by a body")["weak_contracts"], json!(["double"]));
    assert_eq!(property(&report, "false")["trace"].as_array().unwrap().len(), 2);
    assert_eq!(weak_contracts(&report).len(), 1);
}

#[test]
fn a_guarantee_is_void_once_its_assumption_is_broken() {
    let top = "node top(x: int) returns (y: int); let y = sum(x); check \"relies on it\" y >= x; tel";
    let report = composed(&format!("{SUM}{top}"), 40);
    assert_eq!(property(&report, "relies on it")["verdict"], "falsified");
}

#[test]
fn a_false_guarantee_is_not_assumed() {
    let source = "node bad(x: int) returns (y: int); (*@contract guarantee y >= x; guarantee y > x; *) let y = x; tel
        node top(x: int) returns (y: int); let y = bad(x); check \"relies on it\" y <> x; tel";
    assert_eq!(property(&composed(source, 40), "relies on it")["verdict"], "falsified");
}

#[test]
fn contracts_that_justify_each_other_prove_nothing() {
    let contract = "(x: int) returns (y: int); (*@contract assume x > 0; guarantee y > 0; *)";
    let top = "node top() returns (a, b: int); let a = ping(b); b = pong(a); check \"positive\" a > 0; tel";
    let imported = format!("node imported ping{contract} node imported pong{contract} {top}");
    assert_eq!(property(&composed(&imported, 40), "positive")["verdict"], "falsified");

    // Each of these bodies meets its contract, and so only the cycle stands between them and a proof.
    let sandbox = Sandbox::new();
    sandbox.write("p.lus", format!("node ping{contract} let y = x; tel node pong{contract} let y = x; tel {top}"));
    sandbox.lusproof(&["prove", "p.lus", "--compositional"]).exits(3).says("depends on itself");

    // An assumption that is never met makes any guarantee true of the node alone.
    let contract = "(x: int) returns (y: int); (*@contract assume x > 0; guarantee x > 0 and y = 0; *) let y = 0; tel";
    let void = format!("node ping{contract} node pong{contract} {top}");
    assert_eq!(property(&composed(&void, 40), "positive")["verdict"], "falsified");
}

#[test]
fn no_contract_is_left_as_an_assumption() {
    let sandbox = Sandbox::new();
    let top = "node top() returns (ok: bool); let ok = sum(1) > 0; check ok; tel";
    sandbox.write("p.lus", format!("{SUM}{top}")).lusproof(&["gen", "p.lus", "--compositional"]).exits(0);
    let proof = sandbox.read("coq/certs/p/Proof.v");
    sandbox.write("coq/certs/p/Proof.v", proof + "Print Assumptions valid_ok.\n");
    sandbox.coqc("coq/certs/p/Proof.v").exits(0).says("Closed under the global context");
    sandbox.edit("coq/certs/p/Proof.v", "(guarantees_after Part_1.normalization)", "[]");
    sandbox.coqc("coq/certs/p/Proof.v").exits(1).says("validate normalization");
}

#[test]
fn an_imported_contract_is_the_only_one_listed_as_assumed() {
    let rest = "node imported sensor() returns (x: int); (*@contract guarantee \"calibrated\" x >= 0; *)
        node top() returns (y: int); let y = sum(sensor()); check y >= 0; tel";
    let assumptions = &composed(&format!("{SUM}{rest}"), 0)["nodes"][0]["assumptions"];
    assert_eq!(Vec::from_iter(assumptions.as_array().unwrap().iter().map(|it| &it["name"])), ["calibrated"]);
}

#[test]
fn contradictory_assumptions_are_vacuous() {
    let top = "node top(x: int) returns (y: int); (*@contract assume x > 0; assume x < 0; guarantee y < 0; *)
        let y = sum(x); tel";
    assert_eq!(composed(&format!("{SUM}{top}"), 30)["verdict"], "vacuous");
}
