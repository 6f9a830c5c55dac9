//! The solver's two kinds of variable.

use std::fmt;
use std::ops::Not;

/// A Boolean variable or its negation. The variable may stand for an arithmetic atom.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Lit(pub(super) u32);

impl Lit {
    pub const TRUE: Self = Self(0);
    pub const FALSE: Self = Self(1);

    /// The positive literal of the variable with this number.
    pub fn of_variable(variable: usize) -> Self {
        Self(2 * variable as u32)
    }

    /// Dense: twice [`Self::variable`], plus one if negative.
    pub fn index(self) -> usize {
        self.0 as usize
    }

    /// Dense, in order of creation. Variable 0 is [`Self::TRUE`].
    pub fn variable(self) -> usize {
        self.0 as usize >> 1
    }

    pub fn is_negative(self) -> bool {
        self.0 & 1 == 1
    }

    pub fn positive(self) -> Self {
        Self(self.0 & !1)
    }

    pub fn negate_if(self, condition: bool) -> Self {
        Self(self.0 ^ u32::from(condition))
    }
}

impl Not for Lit {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0 ^ 1)
    }
}

impl From<bool> for Lit {
    fn from(value: bool) -> Self {
        Self::FALSE.negate_if(value)
    }
}

impl fmt::Debug for Lit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}b{}", if self.is_negative() { "!" } else { "" }, self.variable())
    }
}

/// An integer or real variable, or a defined [`Term`](super::Term).
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Num(pub(super) u32);

impl Num {
    /// Grows in order of creation, with gaps.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl fmt::Debug for Num {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "n{}", self.0)
    }
}
