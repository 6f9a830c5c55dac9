//! Grows a blocked cube, so that its lemma says more than the one state that prompted it.

use super::cube::Cube;
use super::frames::{Entry, Frames};
use crate::engine::term::{Bit, Bound};
use crate::number::Rational;

/// How many sums of bounds are tried for one lemma.
const MOST_SUMS: usize = 12;

#[derive(Default)]
pub struct Generalizer {
    /// For each shape, how much recent lemmas have used it.
    activity: Vec<f32>,
}

impl Generalizer {
    /// A cube around `cube`, which is blocked at `level`, and the highest level where it is blocked.
    pub fn generalize(&mut self, frames: &mut Frames, cube: Cube, level: usize) -> (Cube, usize) {
        let cube = self.drop_literals(frames, cube, level);
        let (cube, level) = raise(frames, cube, level);
        let cube = combine_bounds(frames, cube, level);
        let cube = widen_bounds(frames, cube, level);
        let (cube, level) = raise(frames, cube, level);
        self.activity.iter_mut().for_each(|activity| *activity *= 0.99);
        for literal in &cube.0 {
            self.activity.resize(self.activity.len().max(literal.shape + 1), 0.0);
            self.activity[literal.shape] += 1.0;
        }
        (cube, level)
    }

    /// Least active first: those are the ones that rarely matter (Bradley, VMCAI 2011).
    fn drop_literals(&self, frames: &mut Frames, mut cube: Cube, level: usize) -> Cube {
        let mut order = cube.0.clone();
        let activity = |shape: usize| self.activity.get(shape).copied().unwrap_or_default();
        order.sort_by(|a, b| activity(a.shape).total_cmp(&activity(b.shape)));
        for literal in order {
            let started = frames.unrolling.system.started;
            if literal.bit != started && cube.0.contains(&literal) {
                let candidate = frames.cube(cube.without(literal.bit).bits().chain([started]));
                cube = blocked(frames, &candidate, level).unwrap_or(cube);
            }
        }
        cube
    }
}

/// The part of `cube` that is blocked at `level`, if it is.
fn blocked(frames: &mut Frames, cube: &Cube, level: usize) -> Option<Cube> {
    if frames.contains_initial(cube) {
        return None;
    }
    match frames.entry(cube, level) {
        Entry::Blocked(core) => Some(core),
        Entry::Open | Entry::Unknown => None,
    }
}

fn raise(frames: &mut Frames, mut cube: Cube, mut level: usize) -> (Cube, usize) {
    while level < frames.top()
        && let Some(core) = blocked(frames, &cube, level + 1)
    {
        (cube, level) = (core, level + 1);
    }
    (cube, level)
}

fn bounds(frames: &mut Frames, cube: &Cube) -> Vec<(Bit, Bound)> {
    cube.bits().filter_map(|bit| Some((bit, frames.terms().bound(bit)?))).collect()
}

/// Replaces two bounds by their sum where that is blocked too. This gives the relations between variables that a
/// Farkas interpolant would, without a proof to read it from.
fn combine_bounds(frames: &mut Frames, mut cube: Cube, level: usize) -> Cube {
    let mut attempts = MOST_SUMS;
    'improved: loop {
        let bounds = bounds(frames, &cube);
        for (at, (first_bit, first)) in bounds.iter().enumerate() {
            for (second_bit, second) in &bounds[..at] {
                let cancelling = first.form.terms.iter().filter_map(|(id, factor)| {
                    Some(-(factor / second.form.coefficient(*id)?)).filter(Rational::is_positive)
                });
                let sum = first.plus(&cancelling.min().unwrap_or(Rational::ONE), second);
                if sum.form.terms.is_empty() {
                    continue;
                }
                if attempts == 0 {
                    return cube;
                }
                attempts -= 1;
                let sum = frames.terms().holds(&sum);
                let started = frames.unrolling.system.started;
                let others = cube.bits().filter(|bit| bit != first_bit && bit != second_bit);
                let candidate = frames.cube(others.chain([sum, started]));
                if let Some(core) = blocked(frames, &candidate, level) {
                    cube = core;
                    continue 'improved;
                }
            }
        }
        return cube;
    }
}

/// Moves each integer bound outward in doubling strides while the cube stays blocked.
fn widen_bounds(frames: &mut Frames, mut cube: Cube, level: usize) -> Cube {
    for (mut bit, mut bound) in bounds(frames, &cube) {
        let (mut stride, mut growing) = (1i64, true);
        while (1..1 << 20).contains(&stride)
            && cube.bits().any(|own| own == bit)
            && frames.terms().over_ints(&bound.form)
        {
            let wider = Bound { form: bound.form.clone().add_constant(&(-stride).into()), strict: false };
            let (wider_bit, started) = (frames.terms().holds(&wider), frames.unrolling.system.started);
            let candidate = frames.cube(cube.without(bit).bits().chain([wider_bit, started]));
            match blocked(frames, &candidate, level) {
                Some(core) => (cube, bit, bound) = (core, wider_bit, wider),
                None => growing = false,
            }
            stride = if growing { 2 * stride } else { stride / 2 };
        }
    }
    cube
}
