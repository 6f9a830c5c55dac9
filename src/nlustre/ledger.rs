//! What the normalizer has settled so far: the atom of each stream of the source, and the links that justify them.

use std::ops::Range;

use super::{Expr, Link, Origin, Var};
use crate::core::Instances;

pub(super) struct Ledger {
    first_cell: usize,
    first_instance: usize,
    atoms: Vec<Option<Expr>>,
    /// Each link, with the range of `reads` that it reads within a step.
    links: Vec<(Link, Range<u32>)>,
    reads: Vec<u32>,
}

impl Ledger {
    pub fn new(instances: &Instances) -> Self {
        let first_cell = instances.slots().len();
        let first_instance = first_cell + 2 * instances.cells().len();
        let atoms = vec![None; first_instance + 4 * instances.ids().len()];
        Self { first_cell, first_instance, atoms, links: Vec::new(), reads: Vec::new() }
    }

    /// Only what an expression can read has a place.
    fn place(&self, origin: Origin) -> Option<usize> {
        Some(match origin {
            Origin::Variable(slot) => slot.0 as usize,
            Origin::Initial(cell) => self.first_cell + 2 * cell.0 as usize,
            Origin::Held(cell) => self.first_cell + 2 * cell.0 as usize + 1,
            Origin::Active(instance) => self.first_instance + 4 * instance.0 as usize,
            Origin::Reset(instance) => self.first_instance + 4 * instance.0 as usize + 1,
            Origin::Pending(instance) => self.first_instance + 4 * instance.0 as usize + 2,
            Origin::First(instance) => self.first_instance + 4 * instance.0 as usize + 3,
            Origin::Assumption(..) | Origin::Guarantee(..) | Origin::Auxiliary => return None,
        })
    }

    pub fn atom(&self, origin: Origin) -> Option<&Expr> {
        self.atoms[self.place(origin)?].as_ref()
    }

    pub fn settle(&mut self, origin: Origin, atom: Expr) {
        let place = self.place(origin).expect("an expression reads it");
        self.atoms[place] = Some(atom);
    }

    pub fn link(&mut self, origin: Origin, stream: Option<Var>, reads: &[Origin]) {
        let start = self.reads.len() as u32;
        for &read in reads {
            self.reads.extend(self.place(read).map(|place| place as u32));
        }
        self.links.push((Link { origin, stream }, start..self.reads.len() as u32));
    }

    /// Each link after those that it reads. Nothing reads an assumption, so those keep their order.
    pub fn links_in_causal_order(&self) -> Vec<Link> {
        let mut by_place = vec![0u32; self.atoms.len()];
        for ((link, _), index) in self.links.iter().zip(0..) {
            self.place(link.origin).into_iter().for_each(|place| by_place[place] = index);
        }
        let mut is_seen = vec![false; self.links.len()];
        let (mut ordered, mut path) = (Vec::with_capacity(self.links.len()), Vec::new());
        for root in 0..self.links.len() {
            let mut next = Some(root);
            loop {
                let unseen = next.filter(|&index| !std::mem::replace(&mut is_seen[index], true));
                path.extend(unseen.map(|index| self.links[index].clone()));
                let Some((link, reads)) = path.last_mut() else { break };
                next = reads.next().map(|read| by_place[self.reads[read as usize] as usize] as usize);
                if next.is_none() {
                    ordered.push(*link);
                    path.pop();
                }
            }
        }
        ordered
    }
}
