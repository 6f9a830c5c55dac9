//! The generated files and the messages, as people read them. `make freeze` records them anew.

use insta::assert_snapshot;
use lusproof::evidence::{Library, VERSION};

use crate::support::Sandbox;
use crate::{FALSIFIED, MISTYPED, model};

#[test]
fn certificate() {
    let sandbox = Sandbox::with_examples(&["obs.lus"]);
    sandbox.lusproof(&["gen", "obs.lus", "-k", "2", "--jobs", "1"]).exits(0);
    for name in ["Statement.v", "NLustre.v", "Denotation.v", "Proof.v", "verdicts.tsv", "manifest.json"] {
        let text = sandbox.read(&format!("coq/certs/obs/{name}"));
        let text = text.replace(&Library::own().digest(), "[digest]").replace(VERSION, "[version]");
        let without_data: Vec<&str> = text.lines().filter(|line| !line.starts_with("(row")).collect();
        assert_snapshot!(name, without_data.join("\n"));
    }
}

#[test]
fn counterexample() {
    let run = model(FALSIFIED).lusproof(&["gen", "model.lus", "--property", "small", "--jobs", "1"]).exits(40);
    let (untimed, _) = run.stdout.split_once("; not yet checked").unwrap();
    assert_snapshot!(untimed);
}

#[test]
fn error() {
    assert_snapshot!(model(MISTYPED).lusproof(&["gen", "model.lus"]).exits(3).stderr);
}

#[test]
fn help() {
    let sandbox = Sandbox::new();
    assert_snapshot!(sandbox.lusproof(&["-h"]).exits(0).stdout + &sandbox.lusproof(&["prove", "-h"]).exits(0).stdout);
}
