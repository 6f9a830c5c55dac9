//! Model-based projection (Komuravelli, Gurfinkel and Chaki, CAV 2014): from one step that satisfies some terms,
//! a conjunction over the latches alone, in every state of which some inputs satisfy them too.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::engine::system::System;
use crate::engine::term::{Bit, Bound, Form, Id, Operation, Term, Terms, Valuation};
use crate::number::Rational;

/// A `div` or `mod` by more than this is split into its cases, which suits wrap-around. Others stay in the result.
const LARGEST_KEPT_DIVISOR: i64 = 16;

/// The literals of the projection. Each of `roots` must be true in `model`.
pub fn project(system: &System, terms: &mut Terms, model: &mut Valuation, roots: &[Bit]) -> Vec<Bit> {
    let mut implicant = Implicant {
        system,
        terms,
        model,
        justified: FxHashSet::default(),
        resolved: FxHashMap::default(),
        literals: Vec::new(),
        bounds: Vec::new(),
        locals: Vec::new(),
    };
    roots.iter().for_each(|root| implicant.justify(root.id()));
    for local in std::mem::take(&mut implicant.locals) {
        implicant.eliminate(local);
    }
    let Implicant { terms, mut literals, bounds, .. } = implicant;
    literals.extend(bounds.iter().map(|bound| terms.holds(bound)));
    literals
}

/// The facts of the model that give the roots their values.
struct Implicant<'a> {
    system: &'a System<'a>,
    terms: &'a mut Terms,
    model: &'a mut Valuation,
    justified: FxHashSet<Id>,
    resolved: FxHashMap<Id, Form>,
    literals: Vec<Bit>,
    bounds: Vec<Bound>,
    /// The numbers in `bounds` that are to be eliminated.
    locals: Vec<Id>,
}

impl Implicant<'_> {
    fn justify(&mut self, id: Id) {
        if !self.justified.insert(id) {
            return;
        }
        let truth = self.model.bit(self.terms, id.into());
        match self.terms[id].clone() {
            Term::BoolVar if self.system.is_latch(id) => self.literals.push(Bit::from(id).negate_if(!truth)),
            Term::And(a, b) if truth => [a, b].iter().for_each(|operand| self.justify(operand.id())),
            Term::And(a, b) => {
                let false_ones = [a, b].into_iter().filter(|&operand| !self.model.bit(self.terms, operand));
                let is_free = |id: Id| self.justified.contains(&id) || !self.system.reads_latches(id);
                let cheapest = false_ones.min_by_key(|operand| !is_free(operand.id()));
                self.justify(cheapest.expect("a false conjunction has a false operand").id());
            }
            Term::Ite(condition, a, b) => {
                let arm = if self.decide(condition) { a } else { b };
                self.justify(arm.id());
            }
            Term::AtMost(form) => {
                let form = self.resolve(&form);
                self.require(if truth { Bound { form, strict: false } } else { Bound { form: -&form, strict: true } });
            }
            _ => {}
        }
    }

    fn decide(&mut self, condition: Bit) -> bool {
        self.justify(condition.id());
        self.model.bit(self.terms, condition)
    }

    fn require(&mut self, bound: Bound) {
        if !bound.form.terms.is_empty() {
            let bound = if self.terms.over_ints(&bound.form) { bound.over_ints() } else { bound };
            if !self.bounds.contains(&bound) {
                self.bounds.push(bound);
            }
        }
    }

    /// `form` with its choices made as in the model.
    fn resolve(&mut self, form: &Form) -> Form {
        form.compose(|id| {
            if let Some(form) = self.resolved.get(&id) {
                return form.clone();
            }
            let form = match self.terms[id].clone() {
                Term::Choice(condition, arms) => {
                    let arm = usize::from(!self.decide(condition));
                    self.resolve(&arms[arm])
                }
                Term::Sum(form) => self.resolve(&form),
                Term::Apply(operation, arguments) => self.resolve_application(id, operation, &arguments),
                _ => {
                    self.locals.extend(self.system.is_input(id).then_some(id));
                    Form::variable(id)
                }
            };
            self.resolved.insert(id, form.clone());
            form
        })
    }

    fn resolve_application(&mut self, id: Id, operation: Operation, arguments: &[Form]) -> Form {
        let mut arguments: Vec<Form> = arguments.iter().map(|form| self.resolve(form)).collect();
        if operation == Operation::Floor {
            let argument = &arguments[0];
            let is_plain = argument.variables().all(|id| self.system.is_latch(id));
            if !is_plain || argument.content().denominator() > LARGEST_KEPT_DIVISOR.into() {
                let excess = argument - &Form::variable(id);
                self.require(Bound { form: -&excess, strict: false });
                self.require(Bound { form: excess.add_constant(&(-1).into()), strict: true });
                self.locals.push(id);
                return Form::variable(id);
            }
        }
        for argument in &mut arguments {
            *argument = argument.compose(|id| {
                if self.system.is_latch(id) {
                    return Form::variable(id);
                }
                let value = self.model.value(self.terms, id).clone();
                let offset = Form::variable(id).add_constant(&-&value);
                self.require(Bound { form: -&offset, strict: false });
                self.require(Bound { form: offset, strict: false });
                value.into()
            });
        }
        self.terms.apply(operation, arguments)
    }

    /// Replaces `local` by its tightest bound in the model (Loos and Weispfenning), or failing that by its value.
    fn eliminate(&mut self, local: Id) {
        let bounds: Vec<Bound> = self.bounds.extract_if(.., |bound| bound.form.coefficient(local).is_some()).collect();
        let factor = |bound: &Bound| bound.form.coefficient(local).cloned().unwrap_or_default();
        let mut sides = [true, false]
            .map(|upper| bounds.iter().filter(|bound| factor(bound).is_positive() == upper).collect::<Vec<_>>());
        sides.sort_by_key(Vec::len);
        if sides[0].is_empty() {
            return;
        }
        let tightest = sides.map(|side| {
            side.into_iter().max_by_key(|bound| {
                let is_equality = bounds.iter().any(|other| other.form == -&bound.form);
                (self.model.form(self.terms, &bound.form) / factor(bound).abs(), bound.strict, is_equality)
            })
        });
        let is_exact = |bound: &&Bound| {
            !self.terms.is_int(local) || factor(bound).abs() == Rational::ONE && self.terms.over_ints(&bound.form)
        };
        let Some(chosen) = tightest.into_iter().flatten().find(is_exact) else {
            let value = self.model.value(self.terms, local).clone().into();
            for bound in &bounds {
                self.require(Bound { form: bound.form.substitute(local, &value), strict: bound.strict });
            }
            return;
        };
        for bound in bounds.iter().filter(|&bound| bound != chosen) {
            let ratio = factor(bound) / factor(chosen);
            let strict =
                if ratio.is_negative() { bound.strict || chosen.strict } else { bound.strict && !chosen.strict };
            self.require(Bound { form: bound.form.add_scaled(&-ratio, &chosen.form), strict });
        }
    }
}
