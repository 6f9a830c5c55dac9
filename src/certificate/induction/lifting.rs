//! Decides which comparisons are pushed into the `if`s that they compare, as the engines do it.
//!
//! `(if c then a else b) <= 0` is then a Boolean choice between `a <= 0` and `b <= 0`, and needs no simplex.

use rustc_hash::{FxHashMap, FxHashSet};

use super::circuit::{Circuit, Form, Gate, Key, Literal};
use super::rules::Branch;

/// The most terms that a lifted comparison may have.
const WIDTH: usize = 3;
/// The most comparisons into which one may be lifted.
const BUDGET: usize = 2000;

/// For each value of one condition, the branches whose substitution gives the comparison in that case.
pub type Split = [Vec<Branch>; 2];

#[derive(Default)]
pub struct Lifting {
    splits: FxHashMap<Key, Option<Split>>,
    /// Sets of terms whose comparisons ran out of budget.
    too_large: FxHashSet<Vec<Key>>,
}

impl Lifting {
    pub fn split(&mut self, circuit: &mut Circuit, atom: Key) -> Option<Split> {
        if self.plan(circuit, atom, &mut { BUDGET }).is_none() {
            self.too_large.insert(circuit[atom].terms().collect());
            self.splits.insert(atom, None);
        }
        self.splits[&atom].clone()
    }

    /// Fails if `fuel` runs out.
    fn plan(&mut self, circuit: &mut Circuit, atom: Key, fuel: &mut usize) -> Option<()> {
        if self.splits.contains_key(&atom) {
            return Some(());
        }
        let cases = self.cases(circuit, &circuit[atom].forms()[0]);
        for (form, _) in cases.iter().flatten().filter(|case| case.0.as_constant().is_none()) {
            *fuel = fuel.checked_sub(1)?;
            let inner = circuit.normalize(form, false).0.key;
            self.plan(circuit, inner, fuel)?;
        }
        self.splits.insert(atom, cases.map(|cases| cases.map(|case| case.1)));
        Some(())
    }

    /// `form` for both values of the condition of its latest selection, unless it grows.
    fn cases(&self, circuit: &Circuit, form: &Form) -> Option<[(Form, Vec<Branch>); 2]> {
        if form.terms.len() > WIDTH || self.too_large.contains(&Vec::from_iter(form.variables())) {
            return None;
        }
        let condition = form.terms.iter().rev().find_map(|term| match circuit[term.0] {
            Gate::Select(condition, _) => condition,
            _ => None,
        })?;
        let cases = [condition, !condition].map(|condition| given(circuit, form, condition));
        let is_plain = |case: &Form| {
            case.terms.len() <= form.terms.len()
                && case.terms.iter().all(|term| form.terms.iter().any(|old| old.1.abs() == term.1.abs()))
        };
        cases.iter().all(|case| is_plain(&case.0)).then_some(cases)
    }
}

/// `form` with each selection that `fact` decides replaced by its branch.
fn given(circuit: &Circuit, form: &Form, fact: Literal) -> (Form, Vec<Branch>) {
    let (mut result, mut path) = (form.clone(), Vec::new());
    for (key, coefficient) in &form.terms {
        if let Gate::Select(Some(condition), branches) = &circuit[*key]
            && condition.key == fact.key
        {
            let first = *condition == fact;
            result = result.add_scaled(coefficient, &(&branches[usize::from(!first)] - &Form::variable(*key)));
            path.push((Literal { key: *key, positive: first }, -coefficient));
        }
    }
    (result, path)
}
