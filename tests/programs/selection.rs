//! Which nodes and properties are checked, and that the output names those that are not.

use crate::support::{Run, Sandbox};

fn prove(text: &str, options: &[&str]) -> Run {
    Sandbox::new().write("model.lus", text).lusproof(&[&["prove", "--no-check", "model.lus"], options].concat())
}

const TWO_NODES: &str = "node wrong(x: int) returns (); let check \"positive\" x > 0; tel\n\
                         node right(x: int) returns (); let check \"same\" x = x; tel\n";

#[test]
fn every_uncalled_node_is_a_main_node() {
    prove(TWO_NODES, &[]).exits(40).says("positive").says("same");
}

#[test]
fn a_choice_of_node_lists_what_it_leaves_out() {
    let marked = TWO_NODES.replace("x = x;", "x = x; --%MAIN");
    for (text, options) in [(TWO_NODES, &["--node", "right"][..]), (TWO_NODES, &["--dialect", "jkind"]), (&marked, &[])]
    {
        prove(text, options).exits(0).says("positive").says("not under the main node");
    }
}

#[test]
fn a_main_node_without_a_claim_is_named() {
    let idle = "node idle(x: int) returns (y: int); let y = x; --%MAIN; tel\n";
    prove(&format!("{TWO_NODES}{idle}"), &[]).exits(3).says("nothing to prove of `idle`").says("--node wrong");
    let marked = TWO_NODES.replace("x = x;", "x = x; --%MAIN");
    prove(&format!("{marked}{idle}"), &[]).exits(0).says("nothing to prove of `idle`");
}

#[test]
fn an_observer_is_a_property_or_is_listed() {
    let node = |output: &str, contract: &str| {
        format!("node top() returns (n: {output}; OK: bool); {contract} let n = 0; OK = false; tel")
    };
    prove(&node("int", ""), &[]).exits(40).says("the output `OK` of `top` is taken as one");
    for text in [node("subrange [0, 1] of int", ""), node("int", "con guarantee n = 0; noc")] {
        prove(&text, &[]).exits(0).says("OK").says("an output is a property only");
    }
}

#[test]
fn a_contract_that_nothing_imports_is_listed() {
    let text =
        "contract forgotten(x: int) returns (); let guarantee x > 0; tel node top() returns (); let check true; tel";
    prove(text, &[]).exits(0).says("contract forgotten").says("no node imports it");
}

#[test]
fn a_mistyped_annotation_is_listed() {
    for comment in ["-- %PROPERTY x > 0;", "---%PROPERTY x > 0;", "--@ ensures x > 0;", "(*@ behavior B {} *)"] {
        let text = format!("node top(x: int) returns (); let check true;\n{comment}\ntel");
        prove(&text, &[]).exits(0).says(comment).says("not an annotation");
    }
}

#[test]
fn a_choice_of_properties_keeps_what_their_meaning_rests_on() {
    let text = "node top(x: int; c: bool) returns (); let check \"even\" c => current(x when c) mod 2 >= 0; tel";
    prove(text, &["--property", "even"]).exits(40).says("dialects agree on");
    prove(text, &["--property", "even", "--dialect", "kind2"]).exits(0);
}

#[test]
fn a_file_is_included_once_by_whichever_path() {
    let sandbox = Sandbox::new();
    let folder = sandbox.path("").file_name().unwrap().to_string_lossy().into_owned();
    let text = format!("include \"k.inc\" include \"../{folder}/k.inc\" node top() returns (); let check K = 1; tel");
    sandbox.write("k.inc", "const K = 1;").write("model.lus", &text);
    sandbox.lusproof(&["prove", "--no-check", "model.lus"]).exits(0);
}

#[test]
fn json_shows_both_readings() {
    prove("node top(i: int) returns (); let check -i mod 2 = 1; tel", &["--json"]).exits(3).says("`-(i mod 2) = 1`");
}

#[test]
fn a_division_by_zero_is_no_overflow() {
    let text = "node top(x, y: uint8) returns (z: uint8); let z = x mod y; tel";
    prove(text, &["--runtime-errors", "--property", "no overflow in x mod y"]).exits(0);
}
