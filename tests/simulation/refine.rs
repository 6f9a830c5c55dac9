//! `lusproof refine`.

use crate::sandbox;

const NODES: &str = "
node sum_then_delay(a, b: int) returns (y: int); let y = 0 -> pre (0 -> pre (a + b)); tel
node delay_then_sum(a, b: int) returns (y: int); let y = (0 -> pre (0 -> pre a)) + (0 -> pre (0 -> pre b)); tel
node one_delay_short(a, b: int) returns (y: int); let y = (0 -> pre (0 -> pre a)) + (0 -> pre b); tel

node counter(tick: bool) returns (wraps: bool); var n: int;
let n = 0 -> pre (if not tick then n else if n = 3 then 0 else n + 1); wraps = tick and n = 3; tel
node gray(tick: bool) returns (wraps: bool); var hi, lo: bool;
let hi = false -> pre (if tick then lo else hi); lo = false -> pre (if tick then not hi else lo);
    wraps = tick and hi and not lo; tel
node gray_early(tick: bool) returns (wraps: bool); var hi, lo: bool;
let hi = false -> pre (if tick then lo else hi); lo = false -> pre (if tick then not hi else lo);
    wraps = tick and hi and lo; tel

node sample(c: bool; x: int) returns (k: bool; y: int when k); let k = c; y = x when k; tel
node resample(c: bool; x: int) returns (k: bool; y: int when k); let k = c; y = (if c then x else 0) when k; tel
node shifted(c: bool; x: int) returns (k: bool; y: int when k); let k = false -> pre c; y = x when k; tel
node unsampled(c: bool; x: int) returns (k: bool; y: int); let k = c; y = x; tel

node floor_at_zero(x: int) returns (y: int); let assert x >= 0; y = if x < 0 then 0 else x; tel
node trusting(x: int) returns (y: int); let assert x > -5; y = x; tel
node demanding(x: int) returns (y: int); let y = trusting(x - 5) + 5; tel
node narrow(x: subrange [0, 9] of int) returns (y: int); let y = x; tel
node in_reals(x: real) returns (y: int); let y = 0; tel
node swapped(b, a: int) returns (y: int); let y = 0; tel
";

/// The properties that are falsified, all others being valid.
fn differences(spec: &str, implementation: &str, options: &str) -> Vec<String> {
    let output = sandbox(NODES).run(&format!("refine a.lus --spec {spec} --impl {implementation} --json {options}"));
    let properties = output.properties();
    assert!(!properties.is_empty(), "{}", output.stdout);
    for property in &properties {
        assert_eq!(property["certified"], options.is_empty(), "{property}");
        assert!(property["verdict"] == "valid" || property["trace"].is_array(), "{property}");
    }
    let falsified = properties.iter().filter(|property| property["verdict"] == "falsified");
    falsified.map(|property| property["name"].as_str().unwrap().to_owned()).collect()
}

const NONE: [&str; 0] = [];

#[test]
fn a_retimed_node_refines_and_one_with_a_delay_missing_does_not() {
    assert_eq!(differences("sum_then_delay", "delay_then_sum", ""), NONE);
    assert_eq!(differences("sum_then_delay", "one_delay_short", ""), ["same y"]);
}

#[test]
fn a_re_encoded_node_refines_and_one_that_counts_one_short_does_not() {
    assert_eq!(differences("counter", "gray", ""), NONE);
    assert_eq!(differences("counter", "gray_early", ""), ["same wraps"]);
}

#[test]
fn outputs_must_be_present_at_the_same_steps_and_are_compared_only_there() {
    assert_eq!(differences("sample", "resample", ""), NONE);
    assert_eq!(differences("sample", "shifted", ""), ["same k", "same clock of y"]);
    assert_eq!(differences("sample", "unsampled", "--no-check"), ["same clock of y"]);
}

#[test]
fn the_specification_may_assume_but_the_implementation_must_prove() {
    assert_eq!(differences("floor_at_zero", "trusting", "--no-check"), NONE);
    assert_eq!(differences("floor_at_zero", "demanding", "--no-check"), ["x > -5"]);
    assert_eq!(differences("floor_at_zero", "narrow", "--no-check"), ["x in range"]);
    assert_eq!(differences("narrow", "floor_at_zero", "--no-check"), NONE);
}

#[test]
fn interfaces_that_differ_get_a_located_error() {
    let folder = sandbox(NODES);
    for (nodes, message) in [
        ("--spec trusting --impl in_reals", "this is real, and that is int"),
        ("--spec sum_then_delay --impl trusting", "no input to match `b`"),
        ("--spec sum_then_delay --impl swapped", "`b` stands where the specification has `a`"),
    ] {
        folder.run(&format!("refine a.lus {nodes}")).exits(3).says(message).says("--> a.lus:");
    }
}

#[test]
fn a_refinement_across_two_files_is_audited_against_both() {
    let version = |body| {
        format!("function imported f(a: int) returns (b: int); node top(x: int) returns (y: int); let y = {body}; tel")
    };
    let folder = sandbox(&version("f(x) + f(x)"));
    folder.write("b.lus", version("2 * f(x)"));
    folder.run("refine a.lus b.lus --spec top --impl top --out evidence").exits(0);
    folder.run("check evidence").exits(0);

    folder.write("b.lus", version("3 * f(x)"));
    assert_ne!(folder.run("check evidence").status, 0);
    let failure = folder
        .run("refine a.lus b.lus --spec top --impl top --no-check --out evidence")
        .exits(40)
        .says("lusproof sim ");
    folder.replay(&failure).exits(40).says("`same y` is false at step 0");
}

/// Stages in a row, of which the one in the middle is `middle`.
fn pipeline(middle: &str) -> String {
    let stage = |name, limited| {
        format!(
            "node {name}(x: int) returns (y: int); var sum: int;
             let sum = x - (0 -> pre y) + (0 -> pre (0 -> pre y)); y = {limited}; tel\n"
        )
    };
    let half = |inner| (0..4).fold(inner, |inner, _| format!("usual({inner})"));
    let output = half(format!("middle({})", half("x".to_owned())));
    let stages = stage("usual", "if sum > 90 then 90 else sum") + &stage("middle", middle);
    format!("{stages}node top(x: int) returns (y: int); let y = {output}; tel")
}

#[test]
fn one_rewritten_stage_among_many_is_accepted_unless_it_differs() {
    let folder = sandbox(&pipeline("if sum > 50 then 50 else sum"));
    folder
        .write("b.lus", pipeline("if sum < 50 then sum else 50"))
        .write("c.lus", pipeline("if sum < 52 then sum else 50"));
    assert_eq!(
        folder.run("refine a.lus b.lus --spec top --impl top --json").exits(0).property("same y")["certified"],
        true
    );
    folder.run("refine a.lus c.lus --spec top --impl top --no-check").exits(40);
}
