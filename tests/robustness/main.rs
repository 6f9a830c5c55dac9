//! What users' files and sizes do to the whole path, Rocq included.

mod limits;
mod ordinary;
#[path = "../support/mod.rs"]
mod support;

use support::Run;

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

impl Run {
    /// The verdict of each property in the first line of `--json`, all of which Rocq must have accepted.
    #[track_caller]
    fn certified_verdicts(&self) -> Vec<String> {
        let properties = self.json()["properties"].as_array().unwrap().clone();
        assert!(!properties.is_empty() && properties.iter().all(|property| property["certified"] == true), "{self:?}");
        properties.iter().map(|property| property["verdict"].as_str().unwrap().into()).collect()
    }
}
