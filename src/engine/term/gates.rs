//! Builds Boolean terms, simplified where one look at their operands suffices.

use super::{Bit, Term, Terms};

impl Terms {
    pub fn and(&mut self, a: Bit, b: Bit) -> Bit {
        let (a, b) = (a.min(b), a.max(b));
        if a == Bit::FALSE || a == !b {
            Bit::FALSE
        } else if a == Bit::TRUE || a == b {
            b
        } else {
            match self[b.id()] {
                Term::And(x, y) if !b.is_negated() && (a == x || a == y) => b,
                Term::And(x, y) if a == !x || a == !y => {
                    if b.is_negated() {
                        a
                    } else {
                        Bit::FALSE
                    }
                }
                _ => self.intern(Term::And(a, b)).into(),
            }
        }
    }

    pub fn or(&mut self, a: Bit, b: Bit) -> Bit {
        !self.and(!a, !b)
    }

    pub fn all(&mut self, bits: impl IntoIterator<Item = Bit>) -> Bit {
        bits.into_iter().fold(Bit::TRUE, |all, bit| self.and(all, bit))
    }

    pub fn iff(&mut self, a: Bit, b: Bit) -> Bit {
        self.ite(a.min(b), a.max(b), !a.max(b))
    }

    pub fn ite(&mut self, condition: Bit, then: Bit, otherwise: Bit) -> Bit {
        if condition.is_negated() {
            return self.ite(!condition, otherwise, then);
        }
        let given = |bit: Bit, truth: bool| match self[bit.id()] {
            _ if bit.id() == condition.id() => Bit::from(truth).negate_if(bit.is_negated()),
            Term::Ite(inner, a, b) if inner == condition => (if truth { a } else { b }).negate_if(bit.is_negated()),
            _ => bit,
        };
        if condition == Bit::TRUE || then == otherwise {
            return then;
        }
        match (given(then, true), given(otherwise, false)) {
            (a, b) if a == b => a,
            (Bit::TRUE, b) => self.or(condition, b),
            (Bit::FALSE, b) => self.and(!condition, b),
            (a, Bit::TRUE) => self.or(!condition, a),
            (a, Bit::FALSE) => self.and(condition, a),
            (a, b) => {
                let negated = a.is_negated();
                Bit::from(self.intern(Term::Ite(condition, a.positive(), b.negate_if(negated)))).negate_if(negated)
            }
        }
    }

    /// The conjuncts of `bit`, none of them a conjunction.
    pub fn conjuncts(&self, bit: Bit) -> Vec<Bit> {
        let (mut seen, mut pending, mut conjuncts) = (rustc_hash::FxHashSet::default(), vec![bit], Vec::new());
        while let Some(bit) = pending.pop() {
            match self[bit.id()] {
                _ if bit == Bit::TRUE || !seen.insert(bit) => {}
                Term::And(a, b) if !bit.is_negated() => pending.extend([b, a]),
                _ => conjuncts.push(bit),
            }
        }
        conjuncts
    }
}
