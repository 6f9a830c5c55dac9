//! The language, through programs sorted into folders by verdict: a new test is a new file.
//!
//! A first line `-- options: ...` gives a program its options. A message of `refused/` is a snapshot.

#[path = "../support/mod.rs"]
mod support;

mod limits;
mod selection;

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::Command;

use lusproof::evidence::files;
use serde_json::Value;
use support::{BINARY, ROOT, Run, Sandbox, cache};

struct Program {
    path: String,
    options: Vec<String>,
}

fn options_of(text: &str) -> Vec<String> {
    let line = text.lines().next().and_then(|line| line.strip_prefix("-- options:"));
    line.unwrap_or_default().split_whitespace().map(String::from).collect()
}

fn programs(folder: &str) -> Vec<Program> {
    let root = Path::new(ROOT).join("tests/programs");
    let names = files::names_in(&root.join(folder)).into_iter().filter(|name| name.ends_with(".lus"));
    let program = |path: String| Program { options: options_of(&fs::read_to_string(root.join(&path)).unwrap()), path };
    let programs: Vec<_> = names.map(|name| program(format!("{folder}/{name}"))).collect();
    assert!(!programs.is_empty());
    programs
}

fn lusproof() -> Command {
    let mut command = Command::new(BINARY);
    command.current_dir(Path::new(ROOT).join("tests/programs"));
    command.env("LUSPROOF_CACHE", cache()).env_remove("CLICOLOR_FORCE");
    command
}

/// Every property of every program in the folder has its name as verdict, and Rocq agrees.
fn certify(verdict: &str) {
    let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
    programs(verdict).into_iter().for_each(|program| groups.entry(program.options).or_default().push(program.path));
    let mut wrong = Vec::new();
    for (options, paths) in groups {
        let run = Run::of(lusproof().args(["prove", "--json"]).args(options).args(&paths));
        assert_eq!(run.stdout.lines().count(), paths.len(), "{run:?}");
        for line in run.stdout.lines() {
            let answer: Value = serde_json::from_str(line).unwrap();
            let is_right = |property: &Value| property["verdict"] == verdict && property["certified"] == true;
            if answer["verdict"] != verdict || !answer["properties"].as_array().unwrap().iter().all(is_right) {
                wrong.push(line.to_owned());
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn valid() {
    certify("valid");
}

#[test]
fn falsified() {
    certify("falsified");
}

#[test]
fn vacuous() {
    certify("vacuous");
}

#[test]
fn refused() {
    for Program { path, options } in programs("refused") {
        let run = Run::of(lusproof().args(["prove", "--no-check", &path]).args(options)).exits(3);
        insta::assert_snapshot!(Path::new(&path).file_stem().unwrap().to_str(), run.stderr);
    }
}

#[test]
fn printed_core_reads_back_as_itself() {
    let sandbox = Sandbox::new();
    for Program { path, options } in programs("valid").into_iter().chain(programs("falsified")) {
        let core = Run::of(lusproof().args(["show", "--core", &path]).args(options)).exits(0).stdout;
        assert_eq!(sandbox.write("core.lus", &core).lusproof(&["show", "--core", "core.lus"]).exits(0).stdout, core);
    }
}

/// Each example states its construct's expansion as a property.
#[test]
fn the_examples_of_the_reference_are_valid() {
    let (sandbox, page) = (Sandbox::new(), fs::read_to_string(Path::new(ROOT).join("docs/language.md")).unwrap());
    let examples: Vec<_> = page.split("```lustre\n").skip(1).filter_map(|block| block.split("```").next()).collect();
    assert!(!examples.is_empty());
    for example in examples {
        let mut command = sandbox.write("example.lus", example).command(BINARY);
        let run = Run::of(command.args(["prove", "--no-check", "example.lus"]).args(options_of(example)));
        assert_eq!(run.status, 0, "{example}{}{}", run.stdout, run.stderr);
    }
}
