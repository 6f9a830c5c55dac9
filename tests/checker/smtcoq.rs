//! `--backend smtcoq`, with a stand-in for `verit` everywhere and with the real one where it is installed.

use std::io::Write;

use crate::PROOF;
use crate::support::{BINARY, Run, Sandbox};

const COUNTER: &str = "node top(up: subrange [0, 3] of int) returns (n: int);
let
  n = 0 -> pre (if n > 8 then n mod 4 else n + up);
  check n >= 0;
  check n div (-2) + (if n > 2 * 3 then 1 else 0) <= 0;
tel";

fn has_smtcoq() -> bool {
    let found = crate::support::rocq().require_smtcoq().is_ok();
    if !found {
        // Past the harness, which hides what a passing test prints.
        writeln!(std::io::stderr(), "skipped: SMTCoq or veriT is not installed").unwrap();
    }
    found
}

#[test]
fn the_whole_certificate_compiles_with_a_stand_in() {
    let sandbox = Sandbox::new();
    sandbox.write("path/SMTCoq/SMTCoq.v", include_str!("StandIn.v")).write("p.lus", COUNTER);
    let rocq = |folder: &str, arguments: &[&str]| {
        let mut command = sandbox.command("sh");
        command.arg(crate::support::rocq().compiled.join("rocq.sh")).arg("compile").args(arguments);
        Run::of(command.current_dir(sandbox.path(folder)).env("COQPATH", sandbox.path("path"))).exits(0);
    };
    rocq("path/SMTCoq", &["SMTCoq.v"]);
    sandbox.lusproof(&["gen", "p.lus", "-k", "1", "--backend", "smtcoq"]).exits(0);
    assert!(sandbox.read("coq/certs/p/Proof.v").contains("(0 <=? n''1)"), "goals use the source's names");
    rocq("coq/certs/p", &["Proof.v"]);
}

#[test]
fn both_back_ends_prove_the_same_statement() {
    let sandbox = Sandbox::with_examples(&["obs.lus"]);
    for backend in ["builtin", "smtcoq"] {
        sandbox.lusproof(&["gen", "obs.lus", "-k", "2", "--backend", backend, "--out", backend]).exits(0);
    }
    for file in ["Statement.v", "NLustre.v", "Denotation.v"] {
        assert_eq!(
            sandbox.read(&format!("builtin/certs/obs/{file}")),
            sandbox.read(&format!("smtcoq/certs/obs/{file}"))
        );
    }
}

#[test]
fn what_verit_cannot_do_is_refused() {
    let cases = [
        ("real", "x > 0.0 => x + y > y", "SMTCoq has no reals, such as `x`"),
        ("int", "x * y = y * x", "no product of two variables"),
        ("int", "y > 0 => x mod y < y", "divides only by constants"),
        ("int", "x > 4611686018427387904 => x > 0", "only constants below 2^62"),
    ];
    for (sort, property, reason) in cases {
        let sandbox = Sandbox::new();
        sandbox.write("p.lus", format!("node top(x, y: {sort}) returns (ok: bool); let ok = {property}; tel"));
        Run::of(sandbox.command(BINARY).args(["gen", "p.lus", "--backend", "smtcoq"])).exits(3).says(reason);
    }
}

#[test]
fn verit_closes_the_goals_and_adds_only_the_listed_axioms() {
    if has_smtcoq() {
        let sandbox = Sandbox::with_examples(&["obs.lus"]);
        sandbox
            .write("p.lus", include_str!("integers.lus"))
            .lusproof(&["prove", "p.lus", "--backend", "smtcoq"])
            .exits(0);
        sandbox.lusproof(&["gen", "obs.lus", "-k", "2", "--backend", "smtcoq"]).exits(0);
        sandbox.make("coq", &["audit"]).exits(0).says("proof_irrelevance");
    }
}

#[test]
fn a_goal_can_be_taken_over_by_hand() {
    let sandbox = Sandbox::new();
    sandbox.write("p.lus", "node top(a: bool) returns (ok: bool); let ok = a or not a; tel");
    sandbox.lusproof(&["gen", "p.lus", "-k", "0", "--backend", "smtcoq"]).exits(0);
    sandbox.edit(PROOF, "From SMTCoq Require SMTCoq.", "").edit(PROOF, "Import SMTCoq.SMTCoq ", "Import ");
    sandbox.edit(PROOF, "verit. Qed.", "now destruct ok''0, a''0. Qed.");
    sandbox.make("coq", &[]).exits(0).says("is not as lusproof wrote it");
}

#[test]
fn without_smtcoq_the_built_in_certificates_beside_it_are_still_checked() {
    let sandbox = Sandbox::with_examples(&["obs.lus"]);
    sandbox.write("p.lus", COUNTER).lusproof(&["gen", "p.lus", "--backend", "smtcoq"]).exits(0);
    sandbox.lusproof(&["gen", "obs.lus"]).exits(0);
    if crate::support::rocq().require_smtcoq().is_err() {
        sandbox.make("coq", &[]).exits(2).says("docs/smtcoq.md");
        sandbox.lusproof(&["prove", "p.lus", "--backend", "smtcoq"]).exits(4).says("docs/smtcoq.md");
    } else {
        sandbox.make("coq", &[]).exits(0);
    }
    assert!(sandbox.path("coq/certs/obs/Proof.vo").exists());
}
