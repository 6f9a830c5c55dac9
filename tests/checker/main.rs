//! The proofs in certificates, against the real Rocq.

mod exports;
mod mutation;
mod rejection;
mod smtcoq;
#[path = "../support/mod.rs"]
mod support;

use std::fmt::Write;

use support::Sandbox;

const PROOF: &str = "coq/certs/p/Proof.v";

/// Those of the proof data in `text`.
fn digits(text: &str) -> Vec<u16> {
    text.split_whitespace().filter_map(|word| word.strip_prefix('d')?.parse().ok()).collect()
}

/// Certifies `source`, whose properties must all be valid.
fn certify(source: &str, options: &[&str]) {
    let sandbox = Sandbox::new();
    sandbox.write("p.lus", source);
    let result = sandbox.lusproof(&[&["prove", "p.lus", "--json"], options].concat()).exits(0).json();
    assert!(result["properties"].as_array().unwrap().iter().all(|property| property["certified"] == true), "{result}");
}

#[test]
fn each_rule_passes_and_fails_as_its_table_says() {
    Sandbox::new().write("Rules.v", include_str!("Rules.v")).coqc("Rules.v").exits(0);
}

#[test]
fn every_operator_is_certified() {
    certify(include_str!("operators.lus"), &[]);
}

#[test]
fn every_depth_is_certified() {
    let stateless = "node top(x: int) returns (ok: bool); let ok = x > 0 => 2 * x >= 2; tel";
    for k in ["0", "1", "7"] {
        certify(stateless, &["-k", k, "--strengthen", "none"]);
    }
    let rotation = "node top() returns (ok: bool); var a, b, c: int;
        let a = 1 fby b; b = 2 fby c; c = 3 fby a; ok = a > 0; tel";
    certify(rotation, &["-k", "3", "--strengthen", "none"]);
}

#[test]
fn long_sums_and_deep_choices_are_certified() {
    let inputs = Vec::from_iter((0..100).map(|i| format!("x{i}")));
    let mut source = format!("node top({}: subrange [0, 9] of int) returns (sum, mode: int); let\n", inputs.join(", "));
    writeln!(source, "sum = {};", inputs.join(" + ")).unwrap();
    writeln!(source, "mode = {} 0;", String::from_iter((0..60).map(|i| format!("if x{i} > 5 then x{i} + sum else "))))
        .unwrap();
    source.push_str("check sum <= 900; check mode >= 0; tel");
    certify(&source, &[]);
}
