//! Merges streams that are defined alike from streams that are themselves alike, even through feedback.
//!
//! Two instances of a node on the same inputs become one, and so does all that a rewrite left as it was. This is
//! partition refinement (Alpern, Wegman and Zadeck, POPL 1988). It needs no lemma: the validator lets any number of
//! the source's memories stand on one stream, provided that each then has that stream's equation.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::arrange::{rename, substitute};
use super::{Equation, Expr, Node, Stream, Var, fold};
use crate::core::Binary;

pub fn merge_twins(node: &mut Node) {
    let partition = Partition::coarsest(&mut node.streams);
    if partition.blocks.len() == node.streams.len() {
        return;
    }
    let mut kept = vec![None; partition.blocks.len()];
    let streams = std::mem::take(&mut node.streams);
    let numbers = Vec::from_iter(partition.class.into_iter().zip(streams).map(|(class, stream)| {
        // The first of each class stays, so definitions still read only earlier streams.
        *kept[class].get_or_insert_with(|| {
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

/// For each stream, a list of streams.
struct Graph {
    starts: Vec<usize>,
    targets: Vec<usize>,
}

impl Graph {
    fn of(&self, stream: usize) -> &[usize] {
        &self.targets[self.starts[stream]..self.starts[stream + 1]]
    }

    fn reversed(&self) -> Self {
        let mut starts = vec![0; self.starts.len()];
        self.targets.iter().for_each(|&target| starts[target] += 1);
        (1..starts.len()).for_each(|stream| starts[stream] += starts[stream - 1]);
        let mut targets = vec![0; self.targets.len()];
        for source in 0..starts.len() - 1 {
            for &target in self.of(source) {
                starts[target] -= 1;
                targets[starts[target]] = source;
            }
        }
        Self { starts, targets }
    }
}

struct Partition {
    class: Vec<Class>,
    /// The members of each class stand together in `order`. `place` is its inverse.
    blocks: Vec<Range<usize>>,
    order: Vec<usize>,
    place: Vec<usize>,
    /// What each equation reads, from left to right.
    reads: Graph,
}

impl Partition {
    /// Leaves `streams` as they were.
    fn coarsest(streams: &mut [Stream]) -> Self {
        let mut partition = Self::by_shape(streams);
        let readers = partition.reads.reversed();
        let mut doubtful = partition.order.clone();
        while !doubtful.is_empty() {
            let classes = doubtful.chunk_by(|&left, &right| partition.class[left] == partition.class[right]);
            let groups = Vec::from_iter(classes.flat_map(|doubtful| partition.leavers(doubtful)));
            groups.iter().for_each(|group| partition.split_off(group));
            doubtful = groups.iter().flatten().flat_map(|&stream| readers.of(stream)).copied().collect();
            doubtful.retain(|&stream| partition.blocks[partition.class[stream]].len() > 1);
            doubtful.sort_unstable_by_key(|&stream| partition.place[stream]);
            doubtful.dedup();
        }
        partition
    }

    /// Streams start out together if their equations differ only in the streams that they read.
    /// Those are blanked out for a moment, which is quicker than to copy every equation.
    fn by_shape(streams: &mut [Stream]) -> Self {
        let mut reads = Graph { starts: vec![0], targets: Vec::new() };
        for stream in &mut *streams {
            replace_reads(stream, &mut |read| {
                reads.targets.push(read.0 as usize);
                Var(0)
            });
            reads.starts.push(reads.targets.len());
        }
        let mut shapes = FxHashMap::default();
        let class = Vec::from_iter(streams.iter().enumerate().map(|(index, Stream { equation, .. })| {
            let (identity, fresh) = ((*equation == Equation::Free).then_some(index), shapes.len());
            *shapes.entry((equation, identity)).or_insert(fresh)
        }));
        let mut blanked = reads.targets.iter().map(|&read| Var(read as u32));
        for stream in &mut *streams {
            replace_reads(stream, &mut |_| blanked.next().expect("each read was noted"));
        }

        let mut order = Vec::from_iter(0..streams.len());
        order.sort_by_key(|&stream| class[stream]);
        let (mut place, mut blocks) = (vec![0; order.len()], Vec::new());
        order.iter().enumerate().for_each(|(at, &stream)| place[stream] = at);
        for members in order.chunk_by(|&left, &right| class[left] == class[right]) {
            blocks.push(place[members[0]]..place[members[0]] + members.len());
        }
        Self { class, blocks, order, place, reads }
    }

    /// The groups that must leave the class of `doubtful`, whose other members read what they read before.
    /// The largest group stays, so no stream moves more than a logarithmic number of times.
    fn leavers(&self, doubtful: &[usize]) -> Vec<Vec<usize>> {
        let members = &self.order[self.blocks[self.class[doubtful[0]]].clone()];
        if members.len() > 2 * doubtful.len() {
            return self.grouped(doubtful);
        }
        let mut groups = self.grouped(members);
        groups.sort_by_key(Vec::len);
        groups.pop();
        groups
    }

    fn grouped(&self, streams: &[usize]) -> Vec<Vec<usize>> {
        let classes_read = |stream| self.reads.of(stream).iter().map(|&read| self.class[read]);
        let mut streams = streams.to_vec();
        streams.sort_unstable_by(|&left, &right| classes_read(left).cmp(classes_read(right)));
        streams.chunk_by(|&left, &right| classes_read(left).eq(classes_read(right))).map(Vec::from).collect()
    }

    /// Moves the group to the end of its block, where it becomes a block of its own.
    fn split_off(&mut self, group: &[usize]) {
        let (old, new) = (self.class[group[0]], self.blocks.len());
        let end = self.blocks[old].end;
        for (&stream, last) in group.iter().zip((0..end).rev()) {
            let other = self.order[last];
            self.order.swap(self.place[stream], last);
            self.place.swap(stream, other);
            self.class[stream] = new;
        }
        self.blocks[old].end -= group.len();
        self.blocks.push(end - group.len()..end);
    }
}

fn replace_reads(stream: &mut Stream, replace: &mut impl FnMut(Var) -> Var) {
    if let Equation::Def(expr) | Equation::Fby(_, expr) = &mut stream.equation {
        substitute(expr, replace);
    }
}
