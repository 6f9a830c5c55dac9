//! The part of a system that some claims depend on. An engine that keeps to it pays nothing for the rest.

use super::system::{Latch, Role, System};
use super::term::{Bit, Id, Terms};

pub struct Scope<'s> {
    system: &'s System<'s>,
    /// For each of the system's latches, whether it is inside.
    inside: Vec<bool>,
    is_whole: bool,
}

impl<'s> Scope<'s> {
    pub fn whole(system: &'s System<'s>) -> Self {
        Self { system, inside: vec![true; system.latches.len()], is_whole: true }
    }

    /// The latches that `claims` and the assumptions depend on, at any distance in time.
    pub fn of(system: &'s System<'s>, claims: impl IntoIterator<Item = Bit>) -> Self {
        let (mut seen, mut inside) = (vec![false; system.terms.count()], vec![false; system.latches.len()]);
        let mut pending: Vec<Id> = claims.into_iter().chain([system.assumed, system.started]).map(Bit::id).collect();
        while let Some(id) = pending.pop() {
            if !std::mem::replace(&mut seen[id.index()], true) {
                system.terms[id].for_each_operand(|operand| pending.push(operand));
                if let Some(&Role::Latch(index)) = system.roles.get(&id) {
                    inside[index] = true;
                    pending.extend(system.latches[index].next.operands());
                }
            }
        }
        Self { system, is_whole: !inside.contains(&false), inside }
    }

    /// Each with its place in a state.
    pub fn latches(&self) -> impl Iterator<Item = (usize, &'s Latch)> {
        self.system.latches.iter().enumerate().filter(|&(index, _)| self.inside[index])
    }

    /// Whether `fact` reads no latch outside.
    pub fn covers(&self, terms: &Terms, fact: Bit) -> bool {
        let is_outside = |id| matches!(self.system.roles.get(&id), Some(&Role::Latch(index)) if !self.inside[index]);
        self.is_whole || !terms.cone([fact.id()]).into_iter().any(is_outside)
    }
}
