//! Streams of the source as numbers, in the form that `coq/Source/Places.v` reads.

use super::digits::Digits;
use super::statement::Glossary;
use crate::core::{Cell, InstanceId, Instances};
use crate::nlustre::{Link, Origin, Property, premise};

#[derive(Clone, Copy)]
pub(super) struct Places<'p> {
    pub instances: &'p Instances<'p>,
    pub glossary: &'p Glossary,
}

impl Places<'_> {
    /// Two numbers: the instance, and the code of its part.
    pub fn write(self, origin: Origin, digits: &mut Digits) {
        let names = |instance| self.glossary.node(self.instances.node_id(instance));
        let memory = |cell: Cell, tag: u64| {
            let (instance, memory) = self.instances.cell_owner(cell);
            (instance, 8 * u64::from(names(instance).memories[memory.0 as usize].0) + tag)
        };
        let (instance, code) = match origin {
            Origin::Variable(slot) => {
                let (instance, var) = self.instances.slot_owner(slot);
                (instance, 2 * u64::from(names(instance).vars[var.0 as usize].0))
            }
            Origin::Initial(cell) => memory(cell, 1),
            Origin::Held(cell) => memory(cell, 5),
            Origin::Assumption(instance, index) => (instance, 16 * (index as u64 + 1) + 3),
            Origin::Guarantee(instance, place) => (instance, 16 * (place as u64 + 1) + 11),
            Origin::Active(instance) => (instance, 1),
            Origin::Reset(instance) => (instance, 3),
            Origin::Pending(instance) => (instance, 5),
            Origin::First(instance) => (instance, 7),
            Origin::Auxiliary => unreachable!("it has no place in the source"),
        };
        digits.natural(instance.0.into());
        digits.natural(code);
    }

    /// The path and the expression of a property, as two arguments.
    pub fn property(self, &Property { instance, index, .. }: &Property) -> String {
        let Self { instances, glossary } = self;
        format!("{} {}", glossary.path(instances, instance), glossary.property(instances, instance, index))
    }

    /// What the properties of the root are conditional on, as an argument.
    pub fn premise(self, as_callee: bool) -> String {
        match premise(self.instances.main()).filter(|_| as_callee) {
            Some(var) => format!("(Some {})", self.glossary.variable(self.instances.node_id(InstanceId::MAIN), var)),
            None => "None".into(),
        }
    }

    pub fn root(&self) -> &str {
        self.glossary.node_ident(self.instances.node_id(InstanceId::MAIN))
    }

    /// What `Validator.read_links` reads.
    pub fn links(self, links: &[Link]) -> Digits {
        let mut digits = Digits::default();
        for link in links {
            self.write(link.origin, &mut digits);
            digits.natural(link.stream.map_or(0, |var| u64::from(var.0) + 1));
        }
        digits
    }
}
