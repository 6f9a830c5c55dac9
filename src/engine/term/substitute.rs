//! Rebuilds terms with their variables replaced.

use super::{Bit, Form, Id, Signal, Term, Terms};

/// A memoized map from terms to their images. Implementors say where variables go.
pub trait Substitution {
    /// Which of several substitutions is meant, such as the step of an unrolling.
    type Index: Copy;

    fn terms(&mut self) -> &mut Terms;
    fn variable(&mut self, index: Self::Index, variable: Id) -> Signal;
    fn memo(&mut self, index: Self::Index, id: Id) -> &mut Option<Signal>;

    fn bit(&mut self, index: Self::Index, bit: Bit) -> Bit {
        self.term(index, bit.id()).bit().negate_if(bit.is_negated())
    }

    fn form(&mut self, index: Self::Index, form: &Form) -> Form {
        let form = form.compose(|id| self.term(index, id).form());
        self.terms().short(form)
    }

    fn signal(&mut self, index: Self::Index, signal: &Signal) -> Signal {
        match signal {
            Signal::Bool(bit) => Signal::Bool(self.bit(index, *bit)),
            Signal::Number(form) => Signal::Number(self.form(index, form)),
        }
    }

    fn term(&mut self, index: Self::Index, id: Id) -> Signal {
        if let Some(image) = self.memo(index, id) {
            return image.clone();
        }
        let image = match self.terms()[id].clone() {
            Term::True => Signal::Bool(Bit::TRUE),
            Term::BoolVar | Term::NumberVar => self.variable(index, id),
            Term::And(a, b) => Signal::Bool(match self.bit(index, a) {
                Bit::FALSE => Bit::FALSE,
                a => {
                    let b = self.bit(index, b);
                    self.terms().and(a, b)
                }
            }),
            Term::Ite(condition, a, b) => Signal::Bool(match self.bit(index, condition) {
                Bit::TRUE => self.bit(index, a),
                Bit::FALSE => self.bit(index, b),
                condition => {
                    let (a, b) = (self.bit(index, a), self.bit(index, b));
                    self.terms().ite(condition, a, b)
                }
            }),
            Term::AtMost(form) => {
                let form = self.form(index, &form);
                Signal::Bool(self.terms().at_most(&form))
            }
            Term::Choice(condition, arms) => Signal::Number(match self.bit(index, condition) {
                Bit::TRUE => self.form(index, &arms[0]),
                Bit::FALSE => self.form(index, &arms[1]),
                condition => {
                    let [a, b] = arms.each_ref().map(|arm| self.form(index, arm));
                    self.terms().choice(condition, a, b)
                }
            }),
            Term::Sum(form) => Signal::Number(self.form(index, &form)),
            Term::Apply(operation, arguments) => {
                let arguments = arguments.iter().map(|form| self.form(index, form)).collect();
                Signal::Number(self.terms().apply(operation, arguments))
            }
        };
        *self.memo(index, id) = Some(image.clone());
        image
    }
}

/// Replaces the variables that it was given, and keeps the others.
pub struct Replace<'t> {
    terms: &'t mut Terms,
    images: rustc_hash::FxHashMap<Id, Option<Signal>>,
}

impl<'t> Replace<'t> {
    pub fn new(terms: &'t mut Terms, images: impl IntoIterator<Item = (Id, Signal)>) -> Self {
        Self { terms, images: images.into_iter().map(|(id, image)| (id, Some(image))).collect() }
    }
}

impl Substitution for Replace<'_> {
    type Index = ();

    fn terms(&mut self) -> &mut Terms {
        self.terms
    }

    fn variable(&mut self, (): (), variable: Id) -> Signal {
        Signal::of(self.terms, variable)
    }

    fn memo(&mut self, (): (), id: Id) -> &mut Option<Signal> {
        self.images.entry(id).or_default()
    }
}
