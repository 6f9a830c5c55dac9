//! What z3, cvc5 and smt2parser make of `show --smt2` and `show --chc`.

use smt2parser::CommandStream;
use smt2parser::concrete::SyntaxBuilder;

use crate::support::{Run, Sandbox};

const COUNTER: &str = "node counter(step: subrange [0, 2] of int) returns (n: int);
let
  n = 0 -> pre n + step;
  check \"small\" n <= 3;
tel";

struct Export {
    sandbox: Sandbox,
    text: String,
}

impl Export {
    /// Fails unless smt2parser reads it back.
    fn of(source: &str, options: &[&str]) -> Self {
        let sandbox = Sandbox::new();
        let text = sandbox.write("p.lus", source).lusproof(&[&["show", "p.lus"], options].concat()).exits(0).stdout;
        for command in CommandStream::new(text.as_bytes(), SyntaxBuilder, None) {
            command.unwrap_or_else(|error| panic!("{error} in:\n{text}"));
        }
        sandbox.write("p.smt2", &text);
        Self { sandbox, text }
    }

    #[track_caller]
    fn assert_answers(&self, solver: &str, options: &[&str], expected: &[&str]) {
        let run = Run::of(self.sandbox.command(solver).args(options).arg("p.smt2")).exits(0);
        assert_eq!(
            (Vec::from_iter(run.stdout.lines()), &*run.stderr),
            (expected.into(), ""),
            "{solver}: {}",
            self.text
        );
    }
}

/// Those of a plain induction of depth `k`.
#[track_caller]
fn assert_goals(source: &str, k: &str, expected: &[&str]) {
    let export = Export::of(source, &["--smt2", "-k", k, "--strengthen", "none"]);
    ["z3", "cvc5"].into_iter().for_each(|solver| export.assert_answers(solver, &[], expected));
}

#[track_caller]
fn assert_horn(source: &str, expected: &[&str]) {
    let export = Export::of(source, &["--chc"]);
    export.assert_answers("z3", &["-T:60"], expected);
    export.assert_answers("cvc5", &["--parse-only"], &[]);
}

#[test]
fn exports_are_readable() {
    insta::assert_snapshot!("goals", Export::of(COUNTER, &["--smt2", "-k", "1", "--strengthen", "none"]).text);
    insta::assert_snapshot!("horn", Export::of(COUNTER, &["--chc"]).text);
}

#[test]
fn a_counterexample_satisfies_the_base_goal_of_its_last_step() {
    assert_goals(COUNTER, "3", &["unsat", "unsat", "sat", "sat"]);
    assert_horn(COUNTER, &["unsat"]);
}

#[test]
fn lemmas_close_the_step_goal() {
    let source = "node pair(go: bool) returns (ok: bool); var a, b: int;
        let a = 0 -> if go then pre a + 1 else pre a; b = 0 -> pre b + a; ok = b <> -1; tel";
    assert_goals(source, "1", &["unsat", "sat"]);
    let export = Export::of(source, &["--smt2"]);
    let goals = export.text.matches("(check-sat)").count();
    assert!(goals > 1);
    ["z3", "cvc5"].into_iter().for_each(|solver| export.assert_answers(solver, &[], &vec!["unsat"; goals]));
    assert_horn(source, &["sat"]);
}

#[test]
fn operators_and_reserved_words_keep_their_meaning() {
    let source = "node distinct(ite, select: int; abs: real; store, invariant: bool) returns (ok: bool);
        let
          assert select > 0;
          ok = (ite div -3) * -3 + ite mod -3 = ite and (store xor not store) and (invariant => select <> -select)
            and real(floor(abs)) <= abs and abs / -2.5 = abs * -0.4;
        tel";
    assert_goals(source, "0", &["unsat"]);
    assert_horn(source, &["sat"]);
}

#[test]
fn unknown_functions_are_the_same_at_every_step() {
    let program = |property: &str| {
        format!(
            "function imported f(a: int; b: real) returns (c: int);
             node top(x: int) returns (y: int); let y = f(x, 0.5); check {property}; tel"
        )
    };
    assert_goals(&program("true -> (x = pre x => y = pre y)"), "2", &["unsat"; 3]);
    let falsified = program("true -> y = pre y");
    assert_goals(&falsified, "2", &["unsat", "sat", "sat"]);
    assert_horn(&falsified, &["unsat"]);
}

#[test]
fn division_by_zero_has_any_value() {
    assert_goals("node top(x, y: int) returns (ok: bool); let ok = y = 0 => x div y = 0; tel", "0", &["sat"]);
}

#[test]
fn each_main_node_is_a_problem_of_its_own() {
    let source = "node a(x: int) returns (y: int); let y = 0 fby x; check y = 0; --%MAIN;
        tel node b(x: bool) returns (y: bool); let y = true fby (y or x); check y; --%MAIN;
        tel";
    assert_goals(source, "1", &["unsat", "sat", "unsat", "unsat"]);
    assert_horn(source, &["unsat", "sat"]);
}
