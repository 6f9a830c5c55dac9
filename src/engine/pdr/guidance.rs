//! Global guidance (Vediramana Krishnan et al., CAV 2020). Lemmas that differ only in their constants are often the
//! first members of an endless family. Two of them suggest a line, and the union along that line is one cube.

use super::cube::Cube;
use super::frames::Frames;
use crate::engine::term::Bound;
use crate::number::Rational;

/// How far back in the log relatives are sought.
const MEMORY: usize = 300;

/// A cube that contains `cube`, its latest relative, and their continuation.
pub fn extrapolate(frames: &mut Frames, cube: &Cube) -> Option<Cube> {
    let is_relative = |other: &&Cube| other.has_shape_of(cube) && !other.implies(cube) && !cube.implies(other);
    let relative = frames.log.iter().rev().take(MEMORY).map(|entry| &entry.0).find(is_relative)?.clone();
    let (mut kept, mut tightening, mut loosening) = (vec![frames.unrolling.system.started], Vec::new(), Vec::new());
    for (literal, earlier) in cube.0.iter().zip(&relative.0) {
        let drift = &literal.strength.0 - &earlier.strength.0;
        match frames.terms().bound(literal.bit).filter(|_| !drift.is_zero()) {
            Some(bound) if drift.is_positive() => tightening.push((bound, drift)),
            Some(bound) => loosening.push((bound, drift)),
            None => kept.push(literal.bit),
        }
    }
    // Each bound reads `form + t * drift <= 0`. Fourier-Motzkin eliminates `t`.
    for (first, first_drift) in &tightening {
        for (second, second_drift) in &loosening {
            kept.push(frames.terms().holds(&first.plus(&-(first_drift / second_drift), second)));
        }
    }
    // The family may start at the relative: `t >= -1`.
    for (bound, drift) in tightening {
        let form = bound.form.add_constant(&(&Rational::ZERO - &drift));
        kept.push(frames.terms().holds(&Bound { form, strict: bound.strict }));
    }
    let guess = frames.cube(kept);
    (!frames.contains_initial(&guess)).then_some(guess)
}
