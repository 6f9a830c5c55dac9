//! One generated program, as a user would give it to the binary.

use std::collections::BTreeMap;

use lusproof::evidence::{Manifest, Method, Reading};
use lusproof::report::findings::{Node, Verdict};
use lusproof::syntax::Dialect;

use crate::support::{Run, Sandbox};
use crate::text::Style;
use crate::{Failures, generator, reading};

const SEARCH: [&str; 4] = ["--jobs", "1", "--timeout", "1"];

/// The verdicts of all instances of each property, sorted.
pub type Verdicts = BTreeMap<String, Vec<Verdict>>;

/// A program, with options that vary with its seed.
pub struct Case {
    pub seed: u64,
    text: String,
    reading: Reading,
    method: Method,
}

impl Case {
    pub fn new(seed: u64, style: Style) -> Self {
        let program = generator::program(seed);
        let int_width = seed.is_multiple_of(23).then_some(16);
        let reading = Reading { runtime_errors: seed.is_multiple_of(7), int_width, ..reading(&program) };
        let method = Method { compositional: seed.is_multiple_of(3), ..Method::default() };
        Self { seed, text: style.program(&program), reading, method }
    }

    pub fn folder(&self) -> String {
        format!("coq/certs/p{}", self.seed)
    }

    fn options(&self) -> Vec<String> {
        [self.reading.arguments(), self.method.arguments()].concat()
    }

    fn run(&self, sandbox: &Sandbox, command: &[&str], options: Vec<String>) -> Result<Run, String> {
        let file = format!("p{}.lus", self.seed);
        let arguments = command.iter().copied().chain([&*file]).chain(options.iter().map(String::as_str));
        let run = sandbox.write(&file, &self.text).lusproof(&arguments.collect::<Vec<_>>());
        if matches!(run.status, 0 | 30 | 40) { Ok(run) } else { Err(format!("{run:?}")) }
    }

    /// Writes its certificate into [`Self::folder`].
    pub fn certify(&self, sandbox: &Sandbox) -> Result<Node, String> {
        self.run(sandbox, &[&["gen", "--json"], &SEARCH[..]].concat(), self.options())?;
        let node = Manifest::read(&sandbox.path(&self.folder()))?.findings.nodes.remove(0);
        let is_backed = node.properties.iter().all(|it| it.theorem.is_some() || it.verdict == Verdict::Unknown);
        if is_backed { Ok(node) } else { Err("a verdict has no theorem".into()) }
    }

    pub fn decide(&self, sandbox: &Sandbox) -> Result<Verdicts, String> {
        let command = [&["prove", "--no-check", "--json", "--traces", "traces"], &SEARCH[..]].concat();
        let report = self.run(sandbox, &command, self.options())?.json();
        Ok(by_name(report["properties"].as_array().unwrap().iter().map(|property| {
            (property["name"].as_str().unwrap(), serde_json::from_value(property["verdict"].clone()).unwrap())
        })))
    }

    /// Horn clauses that are satisfiable if the properties of these names are invariant.
    pub fn export(&self, sandbox: &Sandbox, names: &[&str]) -> Result<String, String> {
        // Without a dialect, the obligations that dialects agree would join every question.
        let dialect = self.reading.dialect.or(Some(Dialect::Kind2));
        let properties = names.iter().map(|&name| name.into()).collect();
        let reading = Reading { properties, dialect, ..self.reading.clone() };
        Ok(self.run(sandbox, &["show", "--chc"], reading.arguments())?.stdout)
    }

    pub fn fail(&self, failures: &mut Failures, problem: &str) {
        failures.add(self.seed, &self.text, &format!("{}: {problem}", self.options().join(" ")));
    }
}

/// Leaves out obligations, whose names quote the text.
pub fn by_name<'a>(verdicts: impl Iterator<Item = (&'a str, Verdict)>) -> Verdicts {
    let mut named = Verdicts::new();
    for (name, verdict) in verdicts.filter(|(name, _)| !name.contains(' ')) {
        named.entry(name.into()).or_default().push(verdict);
    }
    named.values_mut().for_each(|instances| instances.sort());
    named
}
