//! What `gen` does to a folder, and what `make` says of it.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use lusproof::evidence::files;

use crate::support::{Run, Sandbox};
use crate::{FALSIFIED, MISTYPED, VACUOUS, VALID, generated, model};

fn contents(sandbox: &Sandbox, folder: &str) -> BTreeMap<PathBuf, Vec<u8>> {
    let folder = sandbox.path(folder);
    files::list(&folder).into_iter().map(|name| (name.clone(), fs::read(folder.join(name)).unwrap())).collect()
}

#[test]
fn make_succeeds_only_if_all_is_valid() {
    let sandbox = generated(VALID);
    sandbox.make("coq", &[]).exits(0).says("valid      model: grows");
    assert!(sandbox.read("coq/certs/model/checked.txt").contains("version"));

    sandbox.write("falsified.lus", FALSIFIED).write("vacuous.lus", VACUOUS);
    sandbox.lusproof(&["gen", "falsified.lus", "vacuous.lus"]).exits(40);
    sandbox.make("coq", &[]).exits(2).says("falsified  falsified: small").says("vacuous    vacuous: y = 7");
    sandbox.make("coq", &["proofs"]).exits(0);

    fs::remove_dir_all(sandbox.path("coq/certs")).unwrap();
    sandbox.make("coq", &[]).exits(2).says("there is no certificate");
}

#[test]
fn make_does_not_believe_an_edited_verdict() {
    let sandbox = generated(FALSIFIED);
    sandbox.edit("coq/certs/model/verdicts.tsv", "\tfalsified\t", "\tvalid\t");
    sandbox.make("coq", &[]).exits(2).says("does not prove its claim").says("unchecked  model: small");
}

#[test]
fn a_certificate_that_is_copied_over_a_checked_one_is_checked_again() {
    let sandbox = generated(VALID);
    sandbox.edit("model.lus", "x + 1", "x + 2").lusproof(&["gen", "model.lus", "--out", "later"]).exits(0);
    sandbox.make("coq", &[]).exits(0).says("model.lus has changed");
    assert!(!sandbox.make("coq", &[]).exits(0).stdout.contains("ROCQ"));

    Run::of(sandbox.command("cp").args(["-Rp", "later/certs", "coq"])).exits(0);
    sandbox.lusproof(&["report"]).exits(0);
    assert!(sandbox.read("coq/report.html").contains("Rocq has not yet checked"));
    assert_eq!(sandbox.make("coq", &[]).exits(0).says("ROCQ certs/model/Proof.v").stderr, "");
}

#[test]
fn each_main_node_has_its_theorems() {
    let sandbox = generated(&format!("{VALID}{}", FALSIFIED.replace("top", "counter")));
    sandbox.make("coq", &[]).exits(2).says("valid      model/node_top: grows").says("2 of 3 valid");
    sandbox.lusproof(&["prove", "model.lus", "--jobs", "2"]).exits(40).says("2 valid, 1 falsified; certified by");
    sandbox.lusproof(&["report"]).exits(0);
}

#[test]
fn what_is_up_to_date_is_skipped() {
    let sandbox = model("include \"limits.inc\"\nnode top(x: int) returns (ok: bool); let ok = x < LOW => x < 9; tel");
    sandbox.write("limits.inc", "const LOW = 3;");
    let skips = |options: &[&str]| {
        sandbox.lusproof(&[&["gen", "model.lus", "--json"], options].concat()).json()["up_to_date"] == true
    };
    assert_eq!([skips(&[]), skips(&[]), skips(&["-k", "2"]), skips(&["-k", "2"])], [false, true, false, true]);
    sandbox.write("limits.inc", "const LOW = 30;");
    assert_eq!([skips(&["-k", "2"]), skips(&["-k", "2"])], [false, true]);

    sandbox.write("model.lus", "node top() returns (ok: bool); var n: int; let n = 0 -> pre n + 2; ok = n <> 5; tel");
    let left_unknown = ["-k", "1", "--strengthen", "none"];
    assert_eq!([skips(&left_unknown), skips(&left_unknown)], [false, false]);
}

#[test]
fn the_last_invariant_is_tried_first() {
    let text = "node top(up: bool) returns (ok: bool); var n: int;
                let n = 0 -> pre n + (if up then 4 else 0); ok = n <> 5; tel";
    let sandbox = generated(text);
    // No engine proposes this lemma, so it can only come back from the manifest.
    let mut manifest: serde_json::Value = serde_json::from_str(&sandbox.read("coq/certs/model/manifest.json")).unwrap();
    manifest["nodes"][0]["proofs"][0]["lemmas"] = serde_json::json!(["(n + 1234) mod 2 = 0"]);
    sandbox.write("coq/certs/model/manifest.json", manifest.to_string()).edit("model.lus", "5", "7 7");
    sandbox.lusproof(&["gen", "model.lus"]).exits(3);
    sandbox.edit("model.lus", "7 7", "7");
    sandbox.lusproof(&["gen", "model.lus", "--jobs", "1"]).exits(0).says("1234");
}

#[test]
fn equal_inputs_give_equal_folders() {
    let [first, second] = [(); 2].map(|()| {
        let sandbox = Sandbox::with_examples(&["crossing.lus", "tank.lus"]);
        sandbox.lusproof(&["gen", sandbox.path("").to_str().unwrap(), "--jobs", "1"]).exits(40);
        contents(&sandbox, "coq")
    });
    assert!(first == second);
}

#[test]
fn a_source_that_now_fails_loses_its_certificate() {
    let sandbox = generated(VALID);
    sandbox.write("other.lus", VALID).lusproof(&["gen", "other.lus"]).exits(0);
    sandbox.write("model.lus", MISTYPED).lusproof(&["gen", "model.lus"]).exits(3);
    assert!(!sandbox.path("coq/certs/model").exists());
    sandbox.make("coq", &[]).exits(2).says("the certificate of ../model.lus is missing");
}

#[test]
fn a_project_of_the_user_is_left_alone() {
    for name in ["Makefile", "_CoqProject", "Main.v", "dune", "Spec/Syntax.v"] {
        let sandbox = model(VALID);
        sandbox.write(&format!("coq/{name}"), "mine");
        sandbox.lusproof(&["gen", "model.lus"]).exits(2).says(name).says("--out");
        assert_eq!(contents(&sandbox, "coq"), BTreeMap::from([(name.into(), b"mine".into())]));
    }
}

#[test]
fn files_of_the_user_outlive_a_certificate() {
    let sandbox = generated(VALID);
    sandbox.write("coq/certs/model/notes.txt", "mine").write("coq/certs/model/Proof.v", "my proof");
    sandbox.lusproof(&["gen", "model.lus"]).exits(0).says("kept as coq/certs/model/Proof.v.edited-1");
    assert_eq!(sandbox.read("coq/certs/model/notes.txt"), "mine");
    assert_eq!(sandbox.read("coq/certs/model/Proof.v.edited-1"), "my proof");

    sandbox.write("coq/report.html", "my page").lusproof(&["report"]).exits(2);
    sandbox.write("coq/Spec/Syntax.v", "my syntax").lusproof(&["gen", "model.lus"]).exits(2).says("has been edited");
    assert_eq!([sandbox.read("coq/report.html"), sandbox.read("coq/Spec/Syntax.v")], ["my page", "my syntax"]);
}

#[test]
fn the_library_of_another_release_is_replaced() {
    let sandbox = generated(VALID);
    let (file, old) = ("coq/Spec/Syntax.v", "(* An earlier release. *)");
    let current = sandbox.read(file);
    for record in ["coq/.lusproof", "coq/certs/model/SHA256SUMS"] {
        sandbox.edit(record, &files::sha256(current.as_bytes()), &files::sha256(old.as_bytes()));
    }
    sandbox.write(file, old).write("other.lus", VALID);
    sandbox.lusproof(&["gen", "other.lus"]).exits(0).says("other certificates");
    assert_eq!(sandbox.read(file), current);
    sandbox.lusproof(&["check"]).exits(1).says("certs/model is of another release");
}

#[test]
fn shards_of_oddly_named_files_merge_by_copying() {
    let sandbox = Sandbox::new();
    for name in ["a/model.lus", "b/Model.lus", "2nd try $x.v1.lus"] {
        sandbox.write(&format!("suite/{name}"), VALID);
    }
    for shard in ["1", "2"] {
        sandbox.lusproof(&["gen", "suite", "--shard", &format!("{shard}/2"), "--out", shard]).exits(0);
        Run::of(sandbox.command("cp").args(["-R", &format!("{shard}/."), "all of it"])).exits(0);
    }
    sandbox.make("all of it", &[]).exits(0).says("3 of 3 valid");
    sandbox.lusproof(&["gen", "suite", "--out", "all of it", "-q"]).exits(0).says("up to date");
    assert_eq!(files::names_in(&sandbox.path("all of it/certs")).len(), 3);
}
