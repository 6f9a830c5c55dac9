//! What the engines find, through the command line, with Rocq checking each answer.

#[path = "../support/mod.rs"]
mod support;

mod counterexamples;
mod hints;
mod invariants;
mod schedule;

use serde_json::Value;
use support::Sandbox;

/// Proves `text` on one thread, and returns the exit status and the JSON line.
fn prove(text: &str, options: &[&str]) -> (i32, Value) {
    let arguments = [&["prove", "model.lus", "--json", "--jobs", "1"], options].concat();
    let run = Sandbox::new().write("model.lus", text).lusproof(&arguments);
    (run.status, run.json())
}

/// The first property of `text`, which must have this verdict and a certificate.
#[track_caller]
fn certified(verdict: &str, text: &str, options: &[&str]) -> Value {
    let property = prove(text, options).1["properties"][0].take();
    assert_eq!((&property["verdict"], &property["certified"]), (&verdict.into(), &true.into()), "{property}");
    property
}

fn lemmas(property: &Value) -> Vec<&str> {
    property["lemmas"].as_array().into_iter().flatten().filter_map(Value::as_str).collect()
}

/// `ok` holds because `spare` is never negative, which no number of earlier `ok`s shows.
const RESERVE: &str = "
    node tally(tick: bool) returns (n: int); let n = (0 -> pre n) + (if tick then 1 else 0); tel
    node top(earn, draw: bool) returns (ok: bool); var spare, total: int;
    let
      spare = tally(earn);
      total = (0 -> pre total) + (if draw then spare else 0);
      ok = total >= 0;
    tel";
