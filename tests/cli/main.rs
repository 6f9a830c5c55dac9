//! The commands as users run them: verdicts, the folder of evidence, its audit, and what happens when things break.

#[path = "../support/mod.rs"]
mod support;

mod audit;
mod faults;
mod folder;
mod manual;
mod report;
mod snapshots;
mod verdicts;

use support::Sandbox;

const VALID: &str = "node top(x: int) returns (y: int); let y = x + 1; check \"grows\" y > x; tel\n";

const FALSIFIED: &str = "node top(up: bool) returns (n: int);
let
  n = (0 -> pre n) + (if up then 1 else 0);
  check \"natural\" n >= 0;
  check \"small\" n < 3;
tel
";

const VACUOUS: &str = "node top(x: int) returns (y: int); let y = x; assert x > 0 and x < 0; check y = 7; tel\n";

const MISTYPED: &str = "node top(speed: int) returns (ok: bool);\nlet\n  ok = sped > 0;\ntel\n";

/// `easy` is valid. The generator has a full period, so `hard` is false, but only after more steps than any search takes.
const ENDLESS: &str = "node top(tick: bool) returns (x: int);
let
  x = 0 -> if tick then (6364136223846793005 * pre x + 1442695040888963407) mod 18446744073709551616 else pre x;
  check \"easy\" tick or not tick;
  check \"hard\" x <> 12345;
tel
";

/// A sandbox with `model.lus`.
fn model(text: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("model.lus", text);
    sandbox
}

/// A sandbox with `model.lus`, and its certificate in `coq/certs/model`.
fn generated(text: &str) -> Sandbox {
    let sandbox = model(text);
    sandbox.lusproof(&["gen", "model.lus"]).says("certificate in coq/certs/model");
    sandbox
}
