//! How large an array, a record or a tuple is, and how large it may be.

use super::state::{Outcome, fail_with_help};
use crate::source::Span;

pub const MAX_SCALARS: usize = 100_000;
/// The most arrays, records and tuples that may lie one inside another.
const MAX_DEPTH: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Size {
    pub scalars: usize,
    pub depth: usize,
}

impl Size {
    pub const SCALAR: Self = Self { scalars: 1, depth: 0 };

    /// That of an array of such elements.
    pub fn times(self, length: usize) -> Self {
        Self { scalars: self.scalars.saturating_mul(length), depth: self.depth + 1 }
    }

    /// An empty record counts as one scalar, since it takes room too.
    pub fn of_parts(parts: impl Iterator<Item = Self>) -> Self {
        let (scalars, depth) =
            parts.fold((0, 0), |(scalars, depth), part| (scalars + part.scalars, part.depth.max(depth)));
        Self { scalars: scalars.max(1), depth: depth + 1 }
    }

    pub fn check(self, span: Span) -> Outcome<()> {
        let message = if self.scalars > MAX_SCALARS {
            format!("this has more than {MAX_SCALARS} scalars")
        } else if self.depth > MAX_DEPTH {
            format!("this has arrays and records nested more than {MAX_DEPTH} levels deep")
        } else {
            return Ok(());
        };
        fail_with_help(span, message, "check a smaller instance of the design")
    }
}
