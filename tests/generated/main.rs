//! Seeded random programs, checked against a direct interpreter, against z3, and by Rocq.
//!
//! `SEEDS=FROM..TO` runs other programs, or more of them. `make soak` sets it.

mod ast;
mod case;
mod claims;
mod expressions;
mod generator;
#[path = "../support/lustre.rs"]
mod lustre;
mod operators;
mod reference;
#[path = "../support/mod.rs"]
mod support;
mod text;
mod values;
mod verdicts;

use lusproof::evidence::Reading;

/// Where no dialect says how to round, obligations of this name ask that it make no difference.
const DIALECTS_AGREE: &str = "dialects agree on";

fn reading(program: &ast::Program) -> Reading {
    Reading { dialect: program.dialect.map(|name| name.parse().unwrap()), ..Reading::default() }
}

/// Lets a long run go on past a program that fails, whose text it keeps.
#[derive(Default)]
struct Failures(Vec<u64>);

impl Failures {
    fn add(&mut self, seed: u64, text: &str, problem: &str) {
        let kept = format!("{}/p{seed}.lus", env!("CARGO_TARGET_TMPDIR"));
        std::fs::write(&kept, text).unwrap();
        println!("{kept}: {problem}");
        self.0.push(seed);
    }

    #[track_caller]
    fn assert_none(self) {
        assert!(self.0.is_empty(), "these seeds fail: {:?}", self.0);
    }
}
