//! Finds the premises that a refutation needs.
//!
//! Its steps name some premises, and read the definitions of some gates. Those premises read streams in turn. A stream
//! is left arbitrary, and its equation unread, as long as nothing depends on how its gate is defined.

use super::circuit::{Gate, Item, Key};
use super::encode::Input;
use super::refutation::{Refutation, Step};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Use {
    None,
    /// Its stream is declared, with nothing known of it.
    Arbitrary,
    Whole,
}

enum Need {
    Premise(usize),
    Stream(usize),
    /// The gate must be there, in any form.
    Operand(Key),
    /// Someone defines the gate, so it cannot also be an arbitrary stream.
    Claimed(Key),
    Definition(Key),
}

fn keys(items: &[Item]) -> impl Iterator<Item = Key> {
    items.iter().filter_map(Item::key)
}

/// For each premise, how much of it is needed.
pub fn uses(refutation: &Refutation) -> Vec<Use> {
    let Refutation { circuit, premises, steps } = refutation;
    let mut creators = vec![None; circuit.keys().len()];
    for (index, premise) in premises.iter().enumerate().rev() {
        keys(&premise.data).for_each(|key| creators[key.index()] = Some(index));
    }
    let owner =
        |key: Key| creators[key.index()].filter(|&index| premises[index].output.is_some_and(|out| out.key == key));

    let mut pending = Vec::new();
    for step in steps {
        match step {
            Step::Input(Input::Premise(index, _)) => pending.push(Need::Premise(*index)),
            Step::Input(Input::Tseitin(key, _)) => pending.push(Need::Definition(*key)),
            Step::Input(Input::Derived(derivation)) => {
                pending
                    .extend(keys(&derivation.arguments).chain(derivation.passed.iter().copied()).map(Need::Definition));
                pending.extend(keys(&derivation.atoms).map(Need::Claimed));
            }
            Step::Propagation(..) => {}
        }
    }

    let mut uses = vec![Use::None; premises.len()];
    let (mut claimed, mut defined) = (vec![false; creators.len()], vec![false; creators.len()]);
    while let Some(need) = pending.pop() {
        match need {
            Need::Premise(index) if uses[index] != Use::Whole => {
                uses[index] = Use::Whole;
                pending.extend(premises[index].reads.iter().copied().map(Need::Stream));
                pending.extend(keys(&premises[index].data).map(Need::Claimed));
            }
            Need::Stream(index) if uses[index] == Use::None => match premises[index].output {
                Some(out) if owner(out.key) == Some(index) && !claimed[out.key.index()] => uses[index] = Use::Arbitrary,
                _ => pending.push(Need::Premise(index)),
            },
            Need::Operand(key) => pending.push(owner(key).map_or(Need::Definition(key), Need::Stream)),
            Need::Claimed(key) => {
                claimed[key.index()] = true;
                pending.extend(owner(key).filter(|&index| uses[index] == Use::Arbitrary).map(Need::Premise));
            }
            Need::Definition(key) if !std::mem::replace(&mut defined[key.index()], true) => {
                pending.push(Need::Claimed(key));
                // An atom can be declared from its terms, for less than the premise that first had it.
                match creators[key.index()].filter(|_| !matches!(circuit[key], Gate::Atom(_))) {
                    Some(creator) => pending.push(Need::Premise(creator)),
                    None => pending.extend(circuit[key].terms().map(Need::Operand)),
                }
            }
            _ => {}
        }
    }
    uses
}
