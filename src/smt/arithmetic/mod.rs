//! The theory of linear arithmetic: what atoms mean, and whether the assigned ones can hold together.

mod bounds;
mod delta;
mod forms;
mod integers;
mod intervals;
mod lattice;
mod set;
mod simplex;
mod tableau;

use rustc_hash::FxHashMap;

use self::bounds::{Bounds, Cause, Constraint, Side};
use self::forms::Forms;
use self::intervals::Intervals;
pub use self::simplex::Check;
use self::simplex::Simplex;
use super::sat::{Reason, Trail};
use super::{Linear, Lit, Num};
use crate::number::Rational;

#[derive(Clone)]
struct Atom {
    /// Of the positive literal, then the negative one.
    constraints: [Constraint; 2],
    watched: bool,
}

#[derive(Clone, Default)]
pub struct Arithmetic {
    forms: Forms,
    bounds: Bounds,
    simplex: Simplex,
    intervals: Intervals,
    /// By Boolean variable.
    atoms: Vec<Option<Box<Atom>>>,
    literals: FxHashMap<Constraint, Lit>,
    /// Newly watched atoms, which bounds in force may already decide.
    unvisited: Vec<Lit>,
    /// How much of the trail has been asserted.
    head: usize,
    /// The height of the stack of bounds where each decision level starts.
    heights: Vec<usize>,
    /// The size of the largest coefficient in the caller's atoms.
    coefficient_bits: usize,
    has_reals: bool,
    /// The value of the infinitesimal in the model.
    infinitesimal: Rational,
}

impl Arithmetic {
    pub fn ticks(&self) -> u64 {
        self.simplex.tableau.ticks + self.intervals.ticks
    }

    pub fn new_bool(&mut self) {
        self.atoms.push(None);
    }

    pub fn new_number(&mut self, integer: bool) -> Num {
        self.has_reals |= !integer;
        let num = self.forms.new_variable(integer);
        self.grow();
        num
    }

    fn grow(&mut self) {
        self.bounds.resize(self.forms.len());
        self.simplex.grow(&self.forms);
        self.intervals.grow(&self.forms);
    }

    pub fn is_integer(&self, num: Num) -> bool {
        self.forms.is_integer(num)
    }

    /// The literal for `linear <= 0`, which is not constant, or else what [`Self::define`] needs to make one.
    pub fn find_atom(&mut self, linear: &Linear) -> Result<Lit, NewAtom> {
        let constraint = self.forms.constraint(linear);
        // Between integers, the negation of a weak bound is a weak bound: one atom serves both.
        let negative = constraint.side.is_negated() && self.is_integer(constraint.side.num());
        let constraint = if negative { self.forms.negation(&constraint) } else { constraint };
        match self.literals.get(&constraint) {
            Some(lit) => Ok(lit.negate_if(negative)),
            None => Err(NewAtom { constraint, negative }),
        }
    }

    pub fn define(&mut self, fresh: Lit, NewAtom { constraint, negative }: NewAtom) -> Lit {
        self.grow();
        self.literals.insert(constraint.clone(), fresh);
        let negation = self.forms.negation(&constraint);
        self.atoms[fresh.variable()] = Some(Box::new(Atom { constraints: [constraint, negation], watched: false }));
        fresh.negate_if(negative)
    }

    pub fn note_coefficients(&mut self, linear: &Linear) {
        self.coefficient_bits = linear.terms.iter().map(|term| term.1.bits()).fold(self.coefficient_bits, usize::max);
    }

    pub fn is_atom(&self, lit: Lit) -> bool {
        self.atoms[lit.variable()].is_some()
    }

    fn constraint(&self, lit: Lit) -> Option<&Constraint> {
        self.atoms[lit.variable()].as_ref().map(|atom| &atom.constraints[lit.index() & 1])
    }

    /// The form that is at most zero when the variable of `lit` is true, with integer coefficients and constant.
    pub fn meaning(&self, lit: Lit) -> Option<Linear> {
        let Constraint { side, limit } = self.constraint(lit.positive())?;
        let form = self.forms.expand(side.num());
        let form = if side.is_negated() { -&form } else { form };
        Some(form.add_constant(&-&limit.value).scale(&limit.value.denominator()))
    }

    /// Has the atom of `lit`, if any, assigned whenever the bounds decide it. Only atoms in clauses need that.
    pub fn watch(&mut self, lit: Lit) {
        if let Some(atom) = &mut self.atoms[lit.variable()]
            && !std::mem::replace(&mut atom.watched, true)
        {
            self.intervals.watch(lit.positive(), &atom.constraints[0]);
            self.intervals.watch(!lit.positive(), &atom.constraints[1]);
            self.unvisited.push(lit);
        }
    }

    pub fn unwatch_all(&mut self) {
        self.intervals.unwatch_all();
        self.atoms.iter_mut().flatten().for_each(|atom| atom.watched = false);
    }

    pub fn open_level(&mut self) {
        self.heights.push(self.bounds.stack.len());
    }

    /// Follows the trail back to a lower level.
    pub fn backtrack(&mut self, trail: &Trail) {
        let height = self.heights[trail.level()];
        self.heights.truncate(trail.level());
        self.head = self.head.min(trail.literals.len());
        self.truncate(height);
    }

    fn truncate(&mut self, height: usize) {
        self.bounds.truncate(height);
        self.simplex.backtrack(height, &self.forms);
        self.intervals.backtrack(height);
    }

    /// Asserts the atoms on the trail and assigns some that follow. Returns false on a contradiction, whose
    /// clause it appends to `conflict`.
    pub fn propagate(&mut self, trail: &mut Trail, conflict: &mut Vec<Lit>) -> bool {
        let outcome = self.propagate_bounds(trail);
        outcome.map_err(|crossed| self.bounds.explain(crossed, conflict)).is_ok()
    }

    fn propagate_bounds(&mut self, trail: &mut Trail) -> Result<(), [u32; 2]> {
        let assigned = trail.literals.len();
        if trail.level() == 0 {
            for lit in std::mem::take(&mut self.unvisited).into_iter().flat_map(|lit| [lit, !lit]) {
                let Constraint { side, limit } = self.constraint(lit).expect("only atoms are watched");
                if trail.is_open(lit) && !self.bounds.improves(*side, limit) {
                    trail.assign(lit, Reason::Bound(self.bounds.tightest_place(*side)));
                }
            }
        }
        while let Some(&lit) = trail.literals.get(self.head) {
            self.head += 1;
            let Some(atom) = &self.atoms[lit.variable()] else { continue };
            let Constraint { side, limit } = &atom.constraints[lit.index() & 1];
            self.intervals.ticks += 1;
            if self.bounds.improves(*side, limit) {
                self.intervals.ticks += 3;
                self.bounds.push(*side, limit.clone(), Cause::Asserted(lit), &[])?;
                self.intervals.assign_implied(limit, &self.bounds, trail);
            }
        }
        // Clauses are cheaper than equations, so they see new literals first.
        if trail.literals.len() > assigned {
            return Ok(());
        }
        self.intervals.propagate(&self.forms, &mut self.bounds, trail)
    }

    /// Runs the simplex until `pause`, which is given [`Self::ticks`]. Appends a clause to `conflict` if infeasible.
    pub fn check(&mut self, conflict: &mut Vec<Lit>, pause: impl Fn(u64) -> bool) -> Check {
        let check = self.simplex.check(&self.forms, &self.bounds, |ticks| pause(ticks + self.intervals.ticks));
        if check == Check::Infeasible {
            self.bounds.explain(self.simplex.conflict.iter().map(|(place, _)| *place), conflict);
        }
        check
    }

    /// Appends the false literals of the clause by which [`Reason::Bound`] assigned a literal.
    pub fn explain(&mut self, place: u32, clause: &mut Vec<Lit>) {
        self.bounds.explain([place], clause);
    }

    /// Whether an atom holds for the values of the simplex. Deciding it that way costs no pivot.
    pub fn suggests(&self, lit: Lit) -> Option<bool> {
        let Constraint { side, limit } = self.constraint(lit)?;
        Some(limit.compare(&self.simplex.side_value(*side, &self.forms)).is_ge())
    }

    /// The least and the greatest value that the bounds on its variables leave to `linear`, where there is one.
    pub fn extremes(&self, linear: &Linear) -> Vec<Rational> {
        let extreme = |least: bool| {
            linear.terms.iter().try_fold(linear.constant.clone(), |sum, (num, coefficient)| {
                let side = Side::new(*num, coefficient.is_negative() != least);
                let term = coefficient * &self.bounds.tightest(side)?.limit.value;
                Some(if side.is_negated() { sum - term } else { sum + term })
            })
        };
        [true, false].into_iter().filter_map(extreme).collect()
    }

    /// Turns the feasible values of the simplex into rationals.
    pub fn settle_model(&mut self) {
        if self.has_reals {
            self.simplex.tableau.ticks += 2 * self.bounds.stack.len() as u64;
            self.infinitesimal = self.simplex.infinitesimal(&self.forms, &self.bounds);
        }
    }

    pub fn number(&self, num: Num) -> Rational {
        let mut value = self.simplex.value(num, &self.forms);
        value.real.add_product(&value.epsilon, &self.infinitesimal);
        value.real
    }

    /// Whether an atom holds in the settled model.
    pub fn holds(&self, lit: Lit) -> Option<bool> {
        let Constraint { side, limit } = self.constraint(lit.positive())?;
        let value = self.number(side.num());
        Some((if side.is_negated() { -value } else { value } <= limit.value) != lit.is_negative())
    }

    /// For a clause that is valid over the rationals, a part of it with Farkas coefficients. They are found
    /// afresh, so that the search need not track any. Discards all bounds.
    pub fn farkas(&mut self, clause: &[Lit]) -> Vec<(Lit, Rational)> {
        self.truncate(0);
        let crossed = clause.iter().try_for_each(|&lit| {
            let Constraint { side, limit } = self.constraint(!lit).expect("a lemma is made of atoms").clone();
            if self.bounds.improves(side, &limit) {
                self.bounds.push(side, limit, Cause::Asserted(!lit), &[])
            } else {
                Ok(())
            }
        });
        let weights = match crossed {
            Err(places) => places.map(|place| (place, Rational::ONE)).to_vec(),
            Ok(()) => {
                let check = self.simplex.check(&self.forms, &self.bounds, |_| false);
                assert_eq!(check, Check::Infeasible, "a lemma is valid");
                std::mem::take(&mut self.simplex.conflict)
            }
        };
        let weighted = weights.into_iter().map(|(place, weight)| {
            let bound = &self.bounds.stack[place as usize];
            let Cause::Asserted(lit) = bound.cause else { unreachable!("no bound was derived") };
            (!lit, weight / bound.limit.value.denominator())
        });
        Linear::new(weighted, Rational::ZERO).primitive().terms
    }
}

/// An atom that has no literal yet.
pub struct NewAtom {
    constraint: Constraint,
    negative: bool,
}
