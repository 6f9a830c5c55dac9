//! What users' files and sizes do to the whole path, Rocq included.

mod limits;
mod ordinary;
#[path = "../support/mod.rs"]
mod support;

use std::process::Command;

use support::{Run, Sandbox, binary};

/// `ok` is valid.
const COUNTER: &str = "\
node top(go: bool) returns (ok: bool);
var n: int;
let
  n = 0 -> if go and pre n < 5 then pre n + 1 else pre n;
  ok = n <= 5;
  --%PROPERTY ok;
tel
";

impl Sandbox {
    /// Runs lusproof from a shell that has first run `setup`.
    fn after(&self, setup: &str, arguments: &[&str]) -> Command {
        let mut command = self.command("sh");
        command.args(["-c", &format!("{setup}\nexec \"$@\""), "sh", &binary()]).args(arguments);
        command
    }
}

impl Run {
    /// The verdict of each property in the first line of `--json`, all of which Rocq must have accepted.
    #[track_caller]
    fn certified_verdicts(&self) -> Vec<String> {
        let properties = self.json()["properties"].as_array().unwrap().clone();
        assert!(!properties.is_empty() && properties.iter().all(|property| property["certified"] == true), "{self:?}");
        properties.iter().map(|property| property["verdict"].as_str().unwrap().into()).collect()
    }
}
