//! The interpreter and the analyses on Core, traces, and the commands `sim`, `refine` and `tests`.

mod analyses;
mod coverage;
mod examples;
mod refine;
mod sim;
#[path = "../support/mod.rs"]
mod support;
mod traces;

use lusproof::core::Program;
use lusproof::elaborate::{self, Options};
use lusproof::source::Sources;
use serde_json::Value;
use support::{Run, Sandbox};

fn elaborated(text: &str) -> (Program, Sources) {
    let mut sources = Sources::default();
    let options = Options { properties_optional: true, ..Options::default() };
    (elaborate::load_text(text, &options, &mut sources).unwrap().program, sources)
}

/// With `text` as the file `a.lus`.
fn sandbox(text: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("a.lus", text);
    sandbox
}

impl Sandbox {
    fn run(&self, arguments: &str) -> Run {
        self.lusproof(&arguments.split_whitespace().collect::<Vec<_>>())
    }

    fn simulate(&self, inputs: &str) -> Run {
        self.write("in.csv", inputs).run("sim a.lus --inputs in.csv --format csv")
    }

    fn type_in(&self, typed: &str) -> Run {
        let keyboard = std::fs::File::open(self.write("typed", typed).path("typed")).unwrap();
        Run::of(self.command(support::BINARY).args(["sim", "a.lus"]).stdin(keyboard))
    }

    /// Runs the first `sim` command that `failure` printed.
    fn replay(&self, failure: &Run) -> Run {
        self.run(failure.stdout.lines().find_map(|line| line.find("sim a.lus").map(|start| &line[start..])).unwrap())
    }
}

impl Run {
    fn properties(&self) -> Vec<Value> {
        self.json()["properties"].as_array().unwrap().clone()
    }

    fn property(&self, name: &str) -> Value {
        let found = self.properties().into_iter().find(|property| property["name"] == name);
        found.unwrap_or_else(|| panic!("no property {name} in {}", self.stdout))
    }
}
