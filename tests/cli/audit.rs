//! `lusproof check` and `make audit`, on honest folders and on forged ones.

use std::fs;
use std::path::Path;

use lusproof::evidence::VERSION;
use lusproof::evidence::files::{self, Sums};

use crate::support::{ROOT, Run, Sandbox};
use crate::{FALSIFIED, VALID, generated};

const PROOF: &str = "coq/certs/model/Proof.v";
const MANIFEST: &str = "coq/certs/model/manifest.json";

/// Makes the recorded hashes fit the files, as a forger would.
fn reseal(sandbox: &Sandbox) {
    let folder = sandbox.path("coq/certs/model");
    let mut sums = Sums::read(&folder.join("SHA256SUMS")).unwrap();
    sums.iter_mut().for_each(|(name, hash)| *hash = files::sha256(&fs::read(folder.join(name)).unwrap()));
    fs::write(folder.join("SHA256SUMS"), sums.to_string()).unwrap();
}

#[track_caller]
fn refused(sandbox: &Sandbox, cause: &str) -> Run {
    sandbox.lusproof(&["check"]).exits(1).says(cause)
}

/// A certificate whose Proof.v has `forgery` in place of the theorem of `grows`.
fn forged(forgery: &str) -> Sandbox {
    let sandbox = generated(VALID);
    sandbox.edit(PROOF, "Theorem valid_grows ", &format!("{forgery}\nTheorem set_aside "));
    reseal(&sandbox);
    sandbox
}

#[test]
fn check_follows_the_verdicts_of_an_honest_folder() {
    let sandbox = generated(FALSIFIED);
    sandbox.make("coq", &["proofs"]).exits(0);
    let line = sandbox.lusproof(&["check", "--json"]).exits(40).json();
    assert_eq!([&line["properties"][0]["certified"], &line["properties"][1]["certified"]], [true, true]);
}

#[test]
fn the_audit_needs_no_lusproof_and_finds_no_axiom() {
    let sandbox = Sandbox::with_examples(&["obs.lus"]);
    sandbox.lusproof(&["gen", "obs.lus", "-k", "2"]).exits(0);
    let audit = || Run::of(sandbox.command("make").args(["-C", "coq", "audit"]));
    audit().exits(0).says("Closed under the global context").says("valid      obs: ok").says("The audit passed");

    sandbox.edit("coq/certs/obs/Statement.v", "Property", "Claim");
    audit().exits(2).says("Statement.v: FAILED");
}

#[test]
fn an_edited_or_lost_source_is_named() {
    let sandbox = generated(VALID);
    refused(sandbox.edit("model.lus", "x + 1", "x - 1"), "model.lus has changed");
    fs::remove_file(sandbox.path("model.lus")).unwrap();
    refused(&sandbox, "model.lus has gone").says("--archived");
}

#[test]
fn an_edited_statement_is_named() {
    let sandbox = generated(VALID);
    refused(sandbox.edit("coq/certs/model/Statement.v", "+ 1", "+ 2"), "Statement.v has been edited");
    reseal(&sandbox);
    refused(&sandbox, "Statement.v does not state what the source says");
}

#[test]
fn an_edited_library_is_named() {
    for file in ["Spec/Claims.v", "theorems.sh"] {
        let sandbox = generated(VALID);
        sandbox.write(&format!("coq/{file}"), "");
        refused(&sandbox, &format!("library file coq/{file} has been edited"));
        reseal(&sandbox);
        refused(&sandbox, &format!("{file} differs from the library of lusproof {VERSION}"));
    }
}

#[test]
fn an_edited_manifest_is_named() {
    let edits = [
        (r#""verdict": "falsified""#, r#""verdict": "valid""#, "manifest.json disagrees with verdicts.tsv"),
        (r#""text": "n < 3""#, r#""text": "n < 30""#, "manifest.json does not have the properties of the source"),
        (r#""int_width": null"#, r#""int_width": 8"#, "Statement.v does not state what the source says"),
        (r#""format": 1"#, r#""format": 99"#, "its format, 99"),
        (r#""copy": "source/"#, r#""copy": "../model/source/"#, "a file outside its folder"),
    ];
    for (old, new, cause) in edits {
        let sandbox = generated(FALSIFIED);
        refused(sandbox.edit(MANIFEST, old, new), "manifest.json has been edited");
        reseal(&sandbox);
        refused(&sandbox, cause);
    }
}

#[test]
fn a_claim_that_the_manifest_lacks_is_named() {
    let sandbox = generated(VALID);
    refused(sandbox.write("coq/certs/model/node_extra/Statement.v", ""), "the manifest does not list");
}

#[test]
fn an_axiom_is_named() {
    let sandbox = forged("Axiom trust_me : claim_grows.\nDefinition valid_grows := trust_me.");
    refused(&sandbox, "rests on an axiom").says("trust_me");
}

#[test]
fn an_admitted_proof_is_named() {
    refused(&forged("Theorem valid_grows : claim_grows.\nAdmitted."), "an admitted proof").says("valid_grows");
}

#[test]
fn a_weaker_theorem_under_the_right_name_is_named() {
    let sandbox = forged(
        "Module Statement. Definition claim_grows := True. End Statement.
                          Theorem valid_grows : Statement.claim_grows. Proof. exact I. Qed.",
    );
    refused(&sandbox, "does not prove its claim").says("valid_grows");
}

#[test]
fn a_proof_that_reaches_for_other_files_is_not_run() {
    let commands = [r#"Redirect "log" Check 0."#, "\nLoad \"./../Other.v\".", r#"(* "(*" *) Declare ML Module "own"."#];
    for command in commands {
        refused(&forged(command), "could make Rocq load or write other files").says("Proof.v:");
    }
}

#[test]
fn a_stale_object_is_named() {
    let sandbox = generated(FALSIFIED);
    sandbox.make("coq", &["proofs"]).exits(0);
    let object = fs::read(sandbox.path("coq/certs/model/Proof.vo")).unwrap();
    sandbox.write("model.lus", VALID).lusproof(&["gen", "model.lus"]).exits(0);
    refused(sandbox.write("coq/certs/model/Proof.vo", object), "Proof.vo is stale");

    fs::copy(sandbox.path("coq/Spec/Syntax.vo"), sandbox.path("coq/Spec/Claims.vo")).unwrap();
    refused(&sandbox, "Claims.vo is stale");
}

#[test]
fn a_missing_certificate_is_named() {
    let sandbox = generated(VALID);
    sandbox.write("other.lus", VALID).lusproof(&["gen", "other.lus"]).exits(0);
    fs::remove_file(sandbox.path(PROOF)).unwrap();
    refused(&sandbox, "Proof.v is missing");
    fs::remove_dir_all(sandbox.path("coq/certs/model")).unwrap();
    refused(&sandbox, "the certificate coq/certs/model of ../model.lus is missing");
}

#[test]
fn the_folder_of_every_release_still_passes() {
    let releases = fs::read_to_string(Path::new(ROOT).join("src/evidence/releases.txt")).unwrap();
    assert!(releases.contains(&format!("{VERSION} ")), "this release is not recorded: run `make freeze`");
    for (version, _) in releases.lines().filter_map(|line| line.split_once(' ')) {
        let sandbox = Sandbox::new();
        Run::of(sandbox.command("tar").arg("-xzf").arg(format!("{ROOT}/tests/frozen/{version}.tar.gz"))).exits(0);
        sandbox.lusproof(&["check", "--archived"]).exits(40).says("The audit passed");
        sandbox.lusproof(&["report"]).exits(0);
    }
}
