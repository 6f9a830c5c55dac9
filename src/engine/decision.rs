//! What the engines are asked, and what they answer.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use crate::core::{NodeId, Value};
use crate::nlustre::{Expr, Node, Trace};

/// Where lemmas may come from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Strengthen {
    None,
    Egg,
    #[default]
    All,
}

#[derive(Clone, Debug)]
pub struct Options {
    /// Every induction has exactly this depth.
    pub k: Option<usize>,
    pub strengthen: Strengthen,
    /// Candidate lemmas, used only once proved.
    pub hints: Vec<Expr>,
    pub timeout: Duration,
    pub jobs: usize,
    /// Set from outside to stop early and keep what is decided.
    pub interrupt: Arc<AtomicBool>,
    /// Whether the caller will use the inductions. If not, no time goes into shrinking them.
    pub minimize: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            k: None,
            strengthen: Strengthen::All,
            hints: Vec::new(),
            timeout: Duration::from_secs(60),
            jobs: 1,
            interrupt: Arc::default(),
            minimize: true,
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Decision {
    /// One for each of the node's properties.
    pub verdicts: Vec<Verdict>,
    /// Together these prove every valid property. For a vacuous node there is one, of the lemma `false`.
    pub inductions: Vec<Induction>,
    /// A run that shows the assumptions satisfiable. Present if some property is valid.
    pub witness: Option<Trace>,
    /// Whether the assumptions allow no run longer than the witness.
    pub runs_end: bool,
    /// Indices of the hints that were not proved.
    pub dropped_hints: Vec<usize>,
    /// Proofs about other flat nodes, each of which assumes those before it. A valid property that none of
    /// `inductions` lists is proved in a part whose root is the main node.
    pub parts: Vec<Part>,
    /// The properties that contracts did not prove and no run falsifies, each with the hidden nodes that it reads.
    pub weak_contracts: Vec<(usize, Vec<NodeId>)>,
}

/// A proof about a callee on its own, or about the main node with the contracts of its callees.
#[derive(Clone, Debug)]
pub struct Part {
    pub root: NodeId,
    pub node: Node,
    pub inductions: Vec<Induction>,
}

impl Part {
    /// The properties of its node that it proves, in order.
    pub fn proved(&self) -> impl Iterator<Item = usize> {
        self.inductions.iter().flat_map(|induction| &induction.properties).copied()
    }
}

/// The conjunction of `properties` and `lemmas` is `k`-inductive.
///
/// Each goal is a window of steps. In all of them the `Def` equations, the assumptions, the bounds of
/// free streams and the conjunctions of earlier inductions hold, and the `Fby` equations link them. The
/// conjunction is given at each step but the last, and must follow at the last. Base goal `i < k` spans
/// steps `0..=i`; the step goal spans `k + 1` steps and starts from any values of the `Fby` streams.
#[derive(Clone, Debug, Default)]
pub struct Induction {
    pub k: usize,
    pub properties: Vec<usize>,
    pub lemmas: Vec<Expr>,
}

#[derive(Clone, Debug)]
pub enum Verdict {
    /// Proved by the induction that lists this property.
    Valid { engine: Engine },
    /// False at the trace's last step.
    Falsified { engine: Engine, trace: Trace },
    /// The assumptions admit no first step.
    Vacuous,
    /// No counterexample has `depth` steps or fewer.
    Unknown { reason: Reason, depth: usize },
}

#[derive(Clone, Debug)]
pub enum Reason {
    Timeout,
    Interrupted,
    /// Induction fails at the given `k` on this window: for each step, a value for each stream.
    NotInductive(Vec<Vec<Value>>),
    /// The solver gave up on integer or non-linear arithmetic.
    Incomplete,
    /// It was proved, but no run was found that satisfies the assumptions.
    NoWitness,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Engine {
    Simulation,
    Bmc,
    KInduction,
    Egg,
    Houdini,
    Pdr,
}

impl Engine {
    pub fn name(self) -> &'static str {
        match self {
            Self::Simulation => "simulation",
            Self::Bmc => "bmc",
            Self::KInduction => "k-induction",
            Self::Egg => "egg",
            Self::Houdini => "houdini",
            Self::Pdr => "pdr",
        }
    }
}
