//! The free choices of a run of the whole program, which determine the rest of it.

use std::collections::BTreeMap;

use super::{Cell, Instances, OracleTable, Slot, Type, Value};

/// A stream whose value the program leaves open.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Choice {
    /// An input of the main node, or a free variable of an instance.
    Var(Slot),
    /// What a `pre` gives. It is read only at steps where its instance is at its first.
    Pre(Cell),
}

impl Choice {
    pub fn ty<'p>(self, instances: &Instances<'p>) -> &'p Type {
        match self {
            Self::Var(slot) => &instances.var(slot).ty,
            Self::Pre(cell) => &instances.memory(cell).ty,
        }
    }
}

/// The choices of one step. One that is absent takes [`Type::default_value`].
pub type StepChoices = BTreeMap<Choice, Value>;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Choices {
    pub steps: Vec<StepChoices>,
    pub oracle: OracleTable,
}
