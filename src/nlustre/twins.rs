//! Merges streams that are defined alike from streams that are themselves alike, even through feedback.
//!
//! Two instances of a node on the same inputs become one, and so does all that a rewrite left as it was. This is
//! partition refinement (Alpern, Wegman and Zadeck, POPL 1988). It needs no lemma: the validator lets any number of
//! the source's memories stand on one stream, provided that each then has that stream's equation.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::arrange::{rename, substitute};
use super::{Equation, Expr, Node, Stream, Var, fold};
use crate::core::Binary;

pub fn merge_twins(node: &mut Node) {
    let mut numbers_of_classes = FxHashMap::default();
    let (classes, streams) = (Partition::coarsest(&node.streams), std::mem::take(&mut node.streams));
    let numbers = Vec::from_iter(classes.into_iter().zip(streams).map(|(class, stream)| {
        // The first of each class stays, so definitions still read only earlier streams.
        *numbers_of_classes.entry(class).or_insert_with(|| {
            node.streams.push(stream);
            Var(node.streams.len() as u32 - 1)
        })
    }));
    rename(node, &numbers);
}

/// Guesses that each stream under one of these two calls of the main node equals its namesake under the other.
pub fn namesakes(node: &Node, calls: [&str; 2]) -> Vec<Expr> {
    let under = |call| {
        node.vars().filter_map(move |var| {
            let Stream { name, ty, equation, .. } = node.stream(var);
            let name = name.strip_prefix(call)?.strip_prefix('.').filter(|_| *equation != Equation::Free)?;
            Some(((name, ty.sort), Expr::Var(var)))
        })
    };
    let mut others: FxHashMap<_, _> = under(calls[1]).collect();
    under(calls[0]).filter_map(|(key, own)| Some(fold::binary(Binary::Eq, own, others.remove(&key)?))).collect()
}

type Class = usize;

struct Partition {
    class: Vec<Class>,
    members: Vec<FxHashSet<usize>>,
    /// For each stream, those that its equation reads, from left to right.
    reads: Vec<SmallVec<usize, 4>>,
    readers: Vec<SmallVec<usize, 4>>,
}

impl Partition {
    /// The class of each stream.
    fn coarsest(streams: &[Stream]) -> Vec<Class> {
        let mut partition = Self::by_shape(streams);
        let mut doubtful = Vec::from_iter(0..streams.len());
        while !doubtful.is_empty() {
            doubtful.sort_unstable_by_key(|&stream| (partition.class[stream], stream));
            doubtful.dedup();
            let classes = doubtful.chunk_by(|&left, &right| partition.class[left] == partition.class[right]);
            let groups = Vec::from_iter(classes.flat_map(|doubtful| partition.leavers(doubtful)));
            doubtful = groups.iter().flatten().flat_map(|&stream| &partition.readers[stream]).copied().collect();
            groups.into_iter().for_each(|group| partition.split_off(group));
        }
        partition.class
    }

    /// Streams start out together if their equations differ only in the streams that they read.
    fn by_shape(streams: &[Stream]) -> Self {
        let lists = vec![SmallVec::new(); streams.len()];
        let mut partition = Self { class: Vec::new(), members: Vec::new(), reads: lists.clone(), readers: lists };
        let mut shapes = FxHashMap::default();
        for (index, stream) in streams.iter().enumerate() {
            let mut shape = stream.equation.clone();
            if let Equation::Def(expr) | Equation::Fby(_, expr) = &mut shape {
                substitute(expr, &mut |read| {
                    partition.reads[index].push(read.0 as usize);
                    partition.readers[read.0 as usize].push(index);
                    Var(0)
                });
            }
            let (identity, fresh) = ((shape == Equation::Free).then_some(index), shapes.len());
            let class = *shapes.entry((shape, identity)).or_insert(fresh);
            partition.members.resize_with(shapes.len(), FxHashSet::default);
            partition.members[class].insert(index);
            partition.class.push(class);
        }
        partition
    }

    /// The groups that must leave the class of `doubtful`, whose other members read what they read before.
    /// The largest group stays, so no stream moves more than a logarithmic number of times.
    fn leavers(&self, doubtful: &[usize]) -> Vec<Vec<usize>> {
        let members = &self.members[self.class[doubtful[0]]];
        match members.len() {
            1 => Vec::new(),
            size if size > 2 * doubtful.len() => self.grouped(doubtful),
            _ => {
                let mut groups = self.grouped(members);
                groups.sort_by_key(Vec::len);
                groups.pop();
                groups
            }
        }
    }

    fn grouped<'s>(&self, streams: impl IntoIterator<Item = &'s usize>) -> Vec<Vec<usize>> {
        let mut groups: FxHashMap<SmallVec<Class, 4>, Vec<usize>> = FxHashMap::default();
        for &stream in streams {
            groups.entry(self.reads[stream].iter().map(|&read| self.class[read]).collect()).or_default().push(stream);
        }
        groups.into_values().collect()
    }

    fn split_off(&mut self, group: Vec<usize>) {
        for stream in &group {
            self.members[self.class[*stream]].remove(stream);
            self.class[*stream] = self.members.len();
        }
        self.members.push(group.into_iter().collect());
    }
}
