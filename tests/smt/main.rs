//! Tests of the solver. Every model is evaluated and every refutation replayed.

mod incremental;
mod random;
mod replay;
mod script;

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::{env, fs};

use lusproof::smt::{Answer, Linear, Solver};

/// The seeds of a random test. `LUSPROOF_EFFORT=100` makes the run a hundred times longer.
fn seeds(count: u64) -> std::ops::Range<u64> {
    0..count * env::var("LUSPROOF_EFFORT").map_or(1, |factor| factor.parse().unwrap())
}

#[test]
fn problems_get_the_answer_of_their_folder() {
    for (folder, expected) in [("sat", Answer::Sat), ("unsat", Answer::Unsat)] {
        for file in fs::read_dir(Path::new("tests/smt/problems").join(folder)).unwrap() {
            let path = file.unwrap().path();
            assert_eq!(script::run(&fs::read_to_string(&path).unwrap()), expected, "{}", path.display());
        }
    }
}

#[test]
fn an_irrational_solution_is_unknown() {
    assert_eq!(script::run("(declare-const x Real) (assert (= (* x x) 2))"), Answer::Unknown);
}

#[test]
fn a_stopped_query_can_be_asked_again() {
    let (mut solver, stop) = (Solver::new(), Arc::new(AtomicBool::new(true)));
    solver.set_stop(stop.clone());
    let clause = [solver.new_bool(), solver.new_bool()];
    solver.add_clause(&clause);
    assert_eq!(solver.solve(&[]), Answer::Unknown);
    assert!(!solver.gave_up());
    stop.store(false, Ordering::Relaxed);
    assert_eq!(solver.solve(&[]), Answer::Sat);
}

#[test]
fn the_model_outlives_new_clauses_and_atoms() {
    let mut solver = Solver::new();
    let (x, flag) = (Linear::from(solver.new_real()), solver.new_bool());
    let positive = solver.below_zero(&-&x);
    assert_eq!(solver.solve(&[positive, flag]), Answer::Sat);
    let value = solver.evaluate(&x);
    solver.add_clause(&[!flag]);
    let at_most_value = solver.at_most_zero(&x.clone().add_constant(&-&value));
    assert!(value.is_positive() && solver.evaluate(&x) == value);
    assert!(solver.value(flag) && solver.value(positive) && solver.value(at_most_value));
}
