//! The free choices of a run of the whole program, which determine the rest of it.

use std::collections::BTreeMap;

use super::{Cell, Chooser, Instances, Oracle, OracleTable, Slot, Sort, Tracked, Type, Value};
use crate::number::Rational;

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

/// Runs one step on the choices given. A value that rests on an absent one has that as its origin.
pub struct Given<'c> {
    pub step: &'c StepChoices,
    pub oracle: &'c OracleTable,
}

/// A free choice that a run read and nobody made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Absent {
    Choice(Choice),
    Answer(Oracle),
}

impl Chooser for Given<'_> {
    type Origin = Absent;

    fn choose(&mut self, choice: Choice, ty: &Type) -> Tracked<Absent> {
        match self.step.get(&choice) {
            Some(value) => Tracked::certain(value.clone()),
            None => Tracked { value: ty.default_value(), origin: Some(Absent::Choice(choice)) },
        }
    }

    fn ask(&mut self, oracle: Oracle, arguments: Vec<Rational>, result: Sort) -> Tracked<Absent> {
        let answer = self.oracle.get(&(oracle, arguments));
        let value = Value::from_number(result, answer.cloned().unwrap_or_default());
        Tracked { value, origin: answer.is_none().then_some(Absent::Answer(oracle)) }
    }

    fn join(&mut self, first: Absent, _: Absent) -> Absent {
        first
    }
}
