//! Runs Kind 2 or JKind on a file, and reads the XML that it answers with.

use std::collections::BTreeMap;

use roxmltree::{Document, Node};

use crate::support::{Run, Sandbox};

/// A peer looks for counterexamples of up to this many steps.
pub const DEPTH: usize = 8;
/// Each peer stops itself after this many seconds: Kind 2's workers would outlive a kill.
const TIMEOUT: &str = "20";

/// The values of each stream, as they were printed.
pub type Trace = BTreeMap<String, Vec<String>>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Language {
    /// The subset that both peers read, as JKind spells it.
    JKind,
    /// The same programs, as Kind 2 spells them.
    Kind2,
    /// With machine integers, clocks, restarts, blocks and arrays defined by index.
    Kind2Extended,
}

#[derive(Debug)]
pub enum Answer {
    Valid,
    Falsified(Trace),
    Unknown,
}

impl Language {
    /// The name of its command, and of its dialect.
    pub fn peer(self) -> &'static str {
        if self == Self::JKind { "jkind" } else { "kind2" }
    }

    /// JKind is slow to start.
    pub fn programs_a_batch(self) -> usize {
        if self == Self::JKind { 5 } else { 1 }
    }

    /// The answer for each property by name, or what the peer printed if it gave none.
    pub fn ask_peer(self, sandbox: &Sandbox, file: &str) -> Result<BTreeMap<String, Answer>, String> {
        let options = match self {
            Self::JKind => format!("-xml_to_stdout -solver z3 -no_inv_gen -pdr_max 0 -n {DEPTH} -timeout {TIMEOUT}"),
            _ => format!("-xml --enable BMC --enable IND --unroll_max {DEPTH} --timeout {TIMEOUT}"),
        };
        let mut command = sandbox.command(self.peer());
        command.env("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC");
        let run = Run::of(command.args(options.split(' ')).arg(file));
        let printed = || format!("{}{}", run.stdout, run.stderr).replace('\n', " ");
        let document = Document::parse(&run.stdout).map_err(|_| printed())?;
        let answers: BTreeMap<_, _> =
            tagged(document.root(), &["Property"]).map(|node| (name(node), answer(node))).collect();
        if answers.is_empty() { Err(printed()) } else { Ok(answers) }
    }
}

fn tagged<'a>(node: Node<'a, 'a>, tags: &'static [&str]) -> impl Iterator<Item = Node<'a, 'a>> {
    node.descendants().filter(|node| tags.contains(&node.tag_name().name()))
}

fn name(node: Node) -> String {
    node.attribute("name").unwrap_or_default().into()
}

fn text(node: Node) -> String {
    node.text().unwrap_or_default().trim().into()
}

fn answer(property: Node) -> Answer {
    match tagged(property, &["Answer"]).next().map(text).as_deref() {
        Some("valid") => Answer::Valid,
        Some("falsifiable") => {
            let streams = tagged(property, &["Stream", "Signal"]);
            Answer::Falsified(streams.map(|node| (name(node), tagged(node, &["Value"]).map(text).collect())).collect())
        }
        _ => Answer::Unknown,
    }
}
