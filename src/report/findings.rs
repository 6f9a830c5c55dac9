//! What is known about a file, as plain data. The manifest stores it, and every output format shows it.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::trace::Trace;
use super::{Failure, Message, Status};

/// In the order in which they become the verdict of a whole file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Falsified,
    Vacuous,
    #[default]
    Unknown,
    Valid,
}

impl Verdict {
    /// In the order in which they are counted up.
    pub const ALL: [Self; 4] = [Self::Valid, Self::Falsified, Self::Vacuous, Self::Unknown];

    pub fn name(self) -> &'static str {
        match self {
            Self::Falsified => "falsified",
            Self::Vacuous => "vacuous",
            Self::Unknown => "unknown",
            Self::Valid => "valid",
        }
    }

    pub fn status(self) -> Status {
        match self {
            Self::Falsified => Status::Falsified,
            Self::Vacuous | Self::Unknown => Status::Undecided,
            Self::Valid => Status::Success,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Place {
    /// From the folder of the file that the user named.
    pub file: String,
    pub line: usize,
    pub column: usize,
}

impl Place {
    /// With its file named from where the user's own is called `source`, so that editors and terminals find it.
    pub fn seen_with(&self, source: &Path) -> Self {
        Self { file: source.with_file_name(&self.file).display().to_string(), ..*self }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}

/// The first lines of some equations and assumptions, by file.
pub type Lines = BTreeMap<String, BTreeSet<usize>>;

/// A property or an assumption, as the source has it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Clause {
    pub name: String,
    /// The calls that lead to its instance; empty in the main node.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub instance: String,
    pub place: Place,
    pub text: String,
}

impl Clause {
    /// The name, told apart from that of the same clause in other instances.
    pub fn title(&self) -> String {
        let name = self.name.replace(char::is_control, " ");
        if self.instance.is_empty() { name } else { format!("{name} (in {})", self.instance) }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Property {
    #[serde(flatten)]
    pub clause: Clause,
    /// From `check reachable`: a trace makes it valid, and a proof falsifies it.
    pub reachability: bool,
    pub verdict: Verdict,
    /// Its name in Statement.v.
    pub claim: String,
    /// Its name in Proof.v.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub theorem: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub engine: Option<String>,
    /// The index of the proof that decides it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub proof: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub k: Option<usize>,
    /// The callees whose contracts did not suffice, so that their bodies were used.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub weak_contracts: Vec<String>,
    /// Why it is unknown.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// If it is unknown: no trace of this many steps or fewer decides it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub depth: Option<usize>,
    /// Where `trace` is saved: from the certificate's folder in a manifest, and from the current folder in a report.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trace_file: Option<PathBuf>,
    /// The run that decides it.
    #[serde(skip)]
    pub trace: Option<Trace>,
    /// What suffices to prove it, if that was worked out.
    #[serde(skip)]
    pub needs: Option<Lines>,
    /// The variables that it speaks of, but that have no bearing on it.
    #[serde(skip)]
    pub ignores: Vec<String>,
    /// The steps on which induction fails at the given `k`.
    #[serde(skip)]
    pub broken_step: Option<Trace>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Assumption {
    #[serde(flatten)]
    pub clause: Clause,
    pub kind: String,
    /// Whether it depends on state or outputs, and so can hide a fault by ending the run.
    pub restricts_state: bool,
}

impl Assumption {
    /// The kind of those that come from the range of an input.
    pub const INPUT_TYPE: &str = "input type";
}

/// One induction: its properties and lemmas together are `k`-inductive, given the proofs before it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Proof {
    pub k: usize,
    /// The callee that it is about, if it proves one on its own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub callee: Option<String>,
    pub lemmas: Vec<String>,
    /// What its refutations read.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub needs: Lines,
}

/// A run that satisfies the assumptions, without which `valid` would say nothing.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Witness {
    pub steps: usize,
    /// Whether the assumptions end every run after at most this many steps.
    pub is_longest: bool,
    pub theorem: Option<String>,
    pub trace_file: Option<PathBuf>,
    #[serde(skip)]
    pub trace: Option<Trace>,
}

/// The findings on one main node, which has a certificate to itself.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Node {
    pub name: String,
    /// Of its Rocq files, inside the file's certificate folder; empty if it is the only main node.
    pub folder: String,
    pub properties: Vec<Property>,
    pub assumptions: Vec<Assumption>,
    pub proofs: Vec<Proof>,
    /// The callees that were proved on their own, and stand in other proofs as their contracts.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub proved_contracts: Vec<String>,
    pub witness: Option<Witness>,
    pub dropped_hints: Vec<String>,
}

impl Node {
    /// The name of one of its files, from the certificate's folder.
    pub fn file(&self, name: &str) -> String {
        if self.folder.is_empty() { name.into() } else { format!("{}/{name}", self.folder) }
    }

    pub fn has_theorem(&self) -> bool {
        self.properties.iter().any(|property| property.theorem.is_some())
    }
}

/// A property of the file that was left out.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Unchecked {
    pub name: String,
    pub node: String,
    pub place: Place,
    pub reason: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Findings {
    /// How the file was read: which arithmetic, and which property if it names none.
    pub notes: Vec<String>,
    pub unchecked: Vec<Unchecked>,
    pub nodes: Vec<Node>,
}

impl Findings {
    pub fn properties(&self) -> impl Iterator<Item = (&Node, &Property)> {
        self.nodes.iter().flat_map(|node| node.properties.iter().map(move |property| (node, property)))
    }

    pub fn trace_files(&self) -> impl Iterator<Item = &Path> {
        let witnesses = self.nodes.iter().filter_map(|node| node.witness.as_ref()?.trace_file.as_deref());
        self.properties().filter_map(|(_, property)| property.trace_file.as_deref()).chain(witnesses)
    }

    pub fn count(&self, verdict: Verdict) -> usize {
        self.properties().filter(|(_, property)| property.verdict == verdict).count()
    }

    pub fn verdict(&self) -> Verdict {
        self.properties().map(|(_, property)| property.verdict).min().unwrap_or_default()
    }
}

/// Everything that one run on one file gave.
#[derive(Clone, Debug, Default)]
pub struct FileReport {
    pub path: PathBuf,
    pub findings: Findings,
    pub warnings: Vec<Message>,
    pub failure: Option<Failure>,
    /// The folder that keeps the certificate.
    pub certificate: Option<PathBuf>,
    /// Whether the certificate was there already.
    pub up_to_date: bool,
    /// The version of Rocq that accepted the certificate.
    pub checked_by: Option<String>,
    /// Whether the user stopped Rocq before it had answered.
    pub check_interrupted: bool,
    pub time: Duration,
    /// The part of `time` that Rocq took.
    pub check_time: Duration,
}

impl FileReport {
    pub fn status(&self) -> Status {
        match &self.failure {
            Some(failure) => failure.status,
            None if self.check_interrupted => self.findings.verdict().status().min(Status::Undecided),
            None => self.findings.verdict().status(),
        }
    }

    /// Whether it left a certificate that Rocq has not seen.
    pub fn awaits_check(&self) -> bool {
        self.certificate.is_some() && self.checked_by.is_none() && self.findings.nodes.iter().any(Node::has_theorem)
    }

    pub fn is_certified(&self, property: &Property) -> bool {
        self.checked_by.is_some() && property.theorem.is_some()
    }
}
