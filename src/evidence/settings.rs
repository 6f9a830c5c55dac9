//! The options that shape a certificate, which its manifest records.

use clap::ValueEnum;
use clap::builder::PossibleValue;
use serde::{Deserialize, Serialize};

use crate::certificate::Backend;
use crate::elaborate;
use crate::engine::Strengthen;
use crate::syntax::Dialect;

/// What is claimed about the source.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Goal {
    /// Its own properties.
    #[default]
    Properties,
    /// That each mode, behavior and branch of the main node can be reached.
    Coverage,
    Refinement(Refinement),
}

/// That one node gives the outputs of another.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Refinement {
    pub spec: String,
    pub implementation: String,
    /// The file of the implementation if that is another one, from the folder of the specification's.
    pub other_file: Option<String>,
}

impl Goal {
    /// What the certificate of a source with this `stem` is called. Those of different goals stand side by side.
    pub fn name(&self, stem: &str) -> String {
        match self {
            Self::Properties => stem.into(),
            Self::Coverage => format!("{stem}_coverage"),
            Self::Refinement(sides) => format!("{stem}_{}_refines_{}", sides.implementation, sides.spec),
        }
    }
}

/// How a source is read. With the source, this determines Statement.v.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Reading {
    pub goal: Goal,
    pub node: Option<String>,
    /// Empty for all.
    pub properties: Vec<String>,
    pub dialect: Option<Dialect>,
    pub int_width: Option<u32>,
    pub runtime_errors: bool,
}

impl Reading {
    /// The options of the command line that give this reading.
    pub fn arguments(&self) -> Vec<String> {
        let sides = if let Goal::Refinement(sides) = &self.goal { Some(sides) } else { None };
        let named = [
            ("--spec", sides.map(|sides| sides.spec.clone())),
            ("--impl", sides.map(|sides| sides.implementation.clone())),
            ("--node", self.node.clone().filter(|_| sides.is_none())),
            ("--dialect", self.dialect.map(|dialect| dialect.to_string())),
            ("--int-width", self.int_width.map(|width| width.to_string())),
        ];
        let mut words =
            words(named.into_iter().chain(self.properties.iter().map(|name| ("--property", Some(name.clone())))));
        words.extend(self.runtime_errors.then(|| "--runtime-errors".into()));
        words
    }

    pub fn elaboration(&self) -> elaborate::Options {
        elaborate::Options {
            node: self.node.clone(),
            properties: self.properties.clone(),
            dialect: self.dialect,
            int_width: self.int_width,
            runtime_errors: self.runtime_errors,
            properties_optional: self.goal != Goal::Properties,
            no_default_property: self.goal != Goal::Properties,
            coverage_goals: self.goal == Goal::Coverage,
        }
    }
}

/// How the claims are proved. None of it can change what they mean.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Method {
    /// The depth of every induction; found if absent.
    pub k: Option<usize>,
    pub strengthen: Strengthen,
    pub backend: Backend,
    /// Whether callers first see only the contracts of their callees.
    pub compositional: bool,
    /// Candidate lemmas, as Lustre expressions.
    pub hints: Vec<String>,
}

impl Method {
    /// The options of the command line that give this method.
    pub fn arguments(&self) -> Vec<String> {
        let name = |value: Option<PossibleValue>| value.map(|value| value.get_name().to_owned());
        let named = [
            ("-k", self.k.map(|k| k.to_string())),
            ("--strengthen", name(self.strengthen.to_possible_value())),
            ("--backend", name(self.backend.to_possible_value())),
        ];
        let mut words = words(named.into_iter().chain(self.hints.iter().map(|hint| ("--lemma", Some(hint.clone())))));
        words.extend(self.compositional.then(|| "--compositional".into()));
        words
    }
}

fn words(options: impl Iterator<Item = (&'static str, Option<String>)>) -> Vec<String> {
    options.filter_map(|(option, value)| Some([option.to_owned(), value?])).flatten().collect()
}
