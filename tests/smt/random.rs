//! Seeded random problems. Refutations and models are checked anyway; z3 and cvc5 vouch for the test's own encoding.

use std::fs;
use std::process::Command;

use fastrand::Rng;
use lusproof::smt::Answer;

use crate::{script, seeds};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Logic {
    Integer,
    Real,
    Mixed,
    Nonlinear,
}

struct Generator {
    random: Rng,
    logic: Logic,
    variables: usize,
    largest: i64,
}

impl Generator {
    fn constant(&mut self, real: bool) -> String {
        let magnitude = format!("{}{}", self.random.i64(1..=self.largest), if real { ".5" } else { "" });
        if self.random.bool() { magnitude } else { format!("(- {magnitude})") }
    }

    fn number(&mut self, real: bool, depth: usize) -> String {
        let name = format!("{}{}", if real { "r" } else { "i" }, self.random.usize(..self.variables));
        let Some(depth) = depth.checked_sub(1) else { return name };
        let (a, b) = (self.number(real, depth), self.number(real, depth));
        match (self.random.u8(..12), self.logic, real) {
            (0, ..) => format!("(ite {} {a} {b})", self.formula(depth)),
            (1, _, false) => format!("({} {a} {})", ["div", "mod"][self.random.usize(..2)], self.random.u8(2..7)),
            (2, Logic::Mixed, true) => format!("(to_real {})", self.number(false, depth)),
            (2, Logic::Mixed, false) => format!("(to_int {})", self.number(true, depth)),
            (3, Logic::Mixed | Logic::Nonlinear, false) => format!("(f {a} {b})"),
            (2, Logic::Nonlinear, _) => format!("(* {name} {a})"),
            (4, Logic::Nonlinear, true) => format!("(/ {a} {name})"),
            (4, Logic::Nonlinear, false) => format!("({} {a} {name})", ["div", "mod"][self.random.usize(..2)]),
            (5 | 6, ..) => format!("(+ {a} {})", self.constant(real)),
            (7, ..) => format!("(- {a} {b})"),
            (8, ..) => name,
            _ => format!("(+ (* {} {a}) (* {} {b}))", self.constant(real), self.constant(real)),
        }
    }

    fn formula(&mut self, depth: usize) -> String {
        match self.random.usize(..if depth == 0 { 5 } else { 10 }) {
            0 => format!("b{}", self.random.usize(..self.variables)),
            1..5 => {
                let real = self.logic == Logic::Real || self.logic != Logic::Integer && self.random.bool();
                let relation = ["=", "<=", "<"][self.random.usize(..3)];
                format!("({relation} {} {})", self.number(real, 1 + depth.min(1)), self.number(real, depth.min(1)))
            }
            5 => format!("(not {})", self.formula(depth - 1)),
            choice => {
                let connective = ["and", "or", "or", "="][choice - 6];
                format!("({connective} {} {})", self.formula(depth - 1), self.formula(depth - 1))
            }
        }
    }
}

fn problem(logic: Logic, seed: u64) -> String {
    let mut random = Rng::with_seed(seed);
    let (variables, largest) = (random.usize(2..8), [1, 2, 3, 9][random.usize(..4)]);
    let mut generator = Generator { random, logic, variables, largest };
    let mut text = String::from("(declare-fun f (Int Int) Int)\n");
    for n in 0..variables {
        text += &format!("(declare-const b{n} Bool) (declare-const i{n} Int) (declare-const r{n} Real)\n");
    }
    for _ in 0..generator.random.usize(variables..4 * variables) {
        text += &format!("(assert {})\n", generator.formula(2));
    }
    text + "(check-sat)\n"
}

/// Solves problems of which at most `unknown_percent` may go undecided, and checks that both answers are common.
fn solve(logic: Logic, count: u64, unknown_percent: f64) -> (Vec<String>, Vec<Answer>) {
    let problems: Vec<_> = seeds(count).map(|seed| problem(logic, seed)).collect();
    let answers: Vec<_> = problems.iter().map(|problem| script::run(problem)).collect();
    let percent =
        |wanted| 100.0 * answers.iter().filter(|&&answer| answer == wanted).count() as f64 / answers.len() as f64;
    let [sat, unsat, unknown] = [Answer::Sat, Answer::Unsat, Answer::Unknown].map(percent);
    assert!(sat > 10.0 && unsat > 10.0 && unknown <= unknown_percent, "{sat} sat, {unsat} unsat, {unknown} unknown");
    (problems, answers)
}

fn compare(logic: Logic) {
    let (problems, answers) = solve(logic, 500, 0.0);
    let file = tempfile::Builder::new().suffix(".smt2").tempfile().unwrap();
    let scopes: String = problems.iter().take(60).map(|problem| format!("(push 1)\n{problem}(pop 1)\n")).collect();
    fs::write(&file, format!("(set-logic ALL)\n{scopes}")).unwrap();
    for (peer, options) in [("z3", &["-t:200"][..]), ("cvc5", &["--incremental", "--tlimit-per=200"])] {
        let output = Command::new(peer).args(options).arg(file.path()).output().expect("`make test` installs it");
        let output = String::from_utf8(output.stdout).unwrap();
        assert_eq!(output.lines().count(), 60, "{output}");
        for ((line, answer), problem) in output.lines().zip(&answers).zip(&problems) {
            let agrees = matches!((line, answer), ("sat", Answer::Sat) | ("unsat", Answer::Unsat));
            assert!(agrees || line == "unknown" || *answer == Answer::Unknown, "{peer} says {line}:\n{problem}");
        }
    }
}

#[test]
fn integers() {
    compare(Logic::Integer);
}

#[test]
fn reals() {
    compare(Logic::Real);
}

#[test]
fn integers_reals_and_functions() {
    compare(Logic::Mixed);
}

#[test]
fn products_and_divisions() {
    solve(Logic::Nonlinear, 200, 5.0);
}
