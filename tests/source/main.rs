//! The source side of certificates: the semantics, the statement, the validator, runs and composition.

mod composition;
mod faults;
mod generator;
mod normal_form;
mod random;
mod statement;
#[path = "../support/mod.rs"]
mod support;

use serde_json::Value;
use support::Sandbox;

/// The report on `source`, once Rocq has accepted a theorem for each of its properties.
#[track_caller]
fn certified(source: &str, options: &[&str], status: i32) -> Value {
    let sandbox = Sandbox::new();
    sandbox.write("p.lus", source);
    let report = sandbox.lusproof(&[&["prove", "p.lus", "--json"], options].concat()).exits(status).json();
    assert!(report["properties"].as_array().unwrap().iter().all(|property| property["certified"] == true), "{report}");
    report
}

#[track_caller]
fn property<'r>(report: &'r Value, name: &str) -> &'r Value {
    let found = report["properties"].as_array().unwrap().iter().find(|property| property["name"] == name);
    found.unwrap_or_else(|| panic!("no `{name}` in {report}"))
}
