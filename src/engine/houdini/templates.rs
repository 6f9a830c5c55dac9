//! Chooses the families to try, in rounds of growing cost, from the program's own latches, comparisons and constants.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use rustc_hash::FxHashMap;

use super::affine::Affine;
use super::bounds::{Bounds, Congruences, Template};
use super::family::Guarded;
use super::implications::Implications;
use crate::engine::scope::Scope;
use crate::engine::system::{Latch, System};
use crate::engine::term::{Bit, Form, Id, Lifter, Replace, Signal, Substitution, Term, Terms};
use crate::number::Rational;

const ROUNDS: usize = 3;
const MOST_LATCH_PREDICATES: usize = 1000;
const MOST_PREDICATES: usize = 400;
/// Sums and differences of two numbers are tried up to this many numbers.
const MOST_PAIRED: usize = 16;
const MOST_COUNTED: usize = 100;
const MOST_GROUPED: usize = 500;
/// The most bounds, over all guards, in the last round.
const MOST_GUARDED_BOUNDS: usize = 4000;

/// The rounds to try, cheapest first, each with the claims that it is about. In a model too large for relations
/// between all its numbers, the claims that depend on few get rounds of their own.
pub fn agenda(system: &System, claims: &[usize]) -> VecDeque<(Vec<usize>, usize)> {
    let latches = |claims: &[usize]| -> Vec<Id> {
        Scope::of(system, claims.iter().map(|&claim| system.claims[claim])).latches().map(|(_, it)| it.id).collect()
    };
    let is_small = |ids: &[Id]| ids.iter().filter(|&&id| !system.terms[id].is_boolean()).count() <= MOST_PAIRED;
    let (all, mut groups) = (latches(claims), BTreeMap::<Vec<Id>, Vec<usize>>::new());
    if !is_small(&all) {
        claims.iter().take(MOST_GROUPED).for_each(|&claim| groups.entry(latches(&[claim])).or_default().push(claim));
        groups.retain(|latches, _| is_small(latches));
    }
    groups.insert(all, claims.to_vec());
    let mut rounds: Vec<_> = groups.iter().flat_map(|group| (0..ROUNDS).map(move |round| (group, round))).collect();
    rounds.sort_by_key(|((latches, _), round)| latches.len() << (2 * round));
    rounds.into_iter().map(|((_, claims), round)| (claims.clone(), round)).collect()
}

pub struct Templates {
    numbers: Vec<Id>,
    flags: Vec<Bit>,
    /// The program's comparisons, as far as they can be said of latches.
    comparisons: Vec<Bit>,
    /// The states in which some claim can still fail. Observers like "so far" give these.
    regions: Vec<Bit>,
    /// For each form that the program compares, the constants.
    compared: BTreeMap<Form, BTreeSet<Rational>>,
    constants: BTreeSet<Rational>,
}

impl Templates {
    pub fn new(system: &System, scope: &Scope, terms: &mut Terms, claims: &[Bit]) -> Self {
        let latches: Vec<&Latch> = scope.latches().map(|(_, latch)| latch).collect();
        let (flags, numbers): (Vec<Id>, Vec<Id>) =
            latches.iter().map(|latch| latch.id).partition(|&id| terms[id].is_boolean());
        let flags = flags.into_iter().filter(|&id| id != system.started.id()).map(Bit::from).collect();
        let roots = latches.iter().flat_map(|latch| latch.next.operands());
        let cone = terms.cone(roots.chain(claims.iter().chain([&system.assumed]).map(|bit| bit.id())));
        let mut templates = Self {
            numbers,
            flags,
            comparisons: comparisons(system, terms, &cone),
            regions: regions(system, terms, claims),
            compared: BTreeMap::new(),
            constants: (-1..=1).map(Rational::from).collect(),
        };
        for &id in &cone {
            match &terms[id] {
                Term::AtMost(form) => templates.constants.extend([&form.constant / &form.terms[0].1]),
                Term::Choice(_, arms) => templates.constants.extend(arms.iter().filter_map(Form::as_constant).cloned()),
                _ => {}
            }
        }
        templates.constants.extend(templates.constants.clone().iter().map(|constant| -constant));
        for bit in templates.comparisons.iter().flat_map(|&bit| [bit, !bit]) {
            let Some(mut form) = terms.bound(bit).map(|bound| bound.form) else { continue };
            let limit = -std::mem::take(&mut form.constant);
            let beyond = terms.over_ints(&form).then(|| &limit + &Rational::ONE);
            templates.compared.entry(form).or_default().extend(beyond.into_iter().chain([limit]));
        }
        templates
    }

    fn with_thresholds(&self, forms: impl IntoIterator<Item = Form>) -> Vec<Template> {
        let common: std::sync::Arc<[Rational]> = self.constants.iter().cloned().collect();
        let template = |form: Form| {
            let own = self.compared.get(&form).map(|own| own.union(&self.constants).cloned().collect());
            Template { form, thresholds: own.unwrap_or_else(|| common.clone()) }
        };
        forms.into_iter().map(template).collect()
    }

    fn plain_bounds(&self) -> Vec<Template> {
        let variables = self.numbers.iter().map(|&id| Form::variable(id)).flat_map(|form| [-&form, form]);
        let relations = self.compared.keys().filter(|form| form.terms.len() > 1).take(100).cloned();
        self.with_thresholds(variables.chain(relations))
    }

    fn paired_bounds(&self, terms: &Terms) -> Vec<Template> {
        let mut forms = Vec::new();
        for (at, &first) in self.numbers.iter().enumerate().filter(|_| self.numbers.len() <= MOST_PAIRED) {
            for &second in self.numbers[..at].iter().filter(|&&second| terms.is_int(second) == terms.is_int(first)) {
                let [first, second] = [first, second].map(Form::variable);
                forms.extend([&first - &second, &second - &first]);
                forms.extend(
                    [&first + &second, -&(&first + &second)]
                        .into_iter()
                        .filter(|_| self.numbers.len() <= MOST_PAIRED / 2),
                );
            }
        }
        self.with_thresholds(forms)
    }

    /// With each flag as 0 or 1, equalities can say that one flag of several is set, or that flags spell a number.
    fn numbers_and_flags(&self, terms: &mut Terms) -> Vec<Id> {
        let count = |&flag| terms.choice(flag, Rational::ONE.into(), Form::default()).terms[0].0;
        self.flags.iter().map(count).chain(self.numbers.iter().copied()).collect()
    }

    /// The families of one round.
    pub fn round(&self, round: usize, terms: &mut Terms, started: Bit) -> Vec<Guarded> {
        let broad: Vec<Bit> = [started].into_iter().chain(self.regions.iter().copied()).collect();
        let predicates: Vec<Bit> = self.flags.iter().chain(&self.comparisons).copied().take(MOST_PREDICATES).collect();
        let mut families = Vec::new();
        match round {
            0 => {
                let flags = &self.flags[..self.flags.len().min(MOST_LATCH_PREDICATES)];
                families.push(Guarded::new(started, Implications::new(flags, true)));
                let integers = self.numbers.iter().copied().filter(|&id| terms.is_int(id));
                families.push(Guarded::new(started, Congruences::new(integers)));
                for guard in broad {
                    families.push(Guarded::new(guard, Affine::new(&self.numbers)));
                    families.push(Guarded::new(guard, Bounds::new(&self.plain_bounds())));
                }
            }
            1 => {
                for guard in broad {
                    families.push(Guarded::new(guard, Implications::new(&predicates, false)));
                    families.push(Guarded::new(guard, Affine::new(&self.numbers)));
                    families.push(Guarded::new(
                        guard,
                        Bounds::new(&[self.plain_bounds(), self.paired_bounds(terms)].concat()),
                    ));
                }
            }
            _ => {
                let bounds = [self.plain_bounds(), self.paired_bounds(terms)].concat();
                let base = if let [region] = self.regions[..] { region } else { started };
                families.push(Guarded::new(base, Implications::new(&predicates, false)));
                if self.flags.len() + self.numbers.len() <= MOST_COUNTED {
                    families.push(Guarded::new(base, Affine::new(&self.numbers_and_flags(terms))));
                }
                let cases = predicates.iter().flat_map(|&predicate| [predicate, !predicate]);
                for case in [Bit::TRUE].into_iter().chain(cases).take(MOST_GUARDED_BOUNDS / bounds.len().max(1)) {
                    let guard = terms.and(base, case);
                    families.push(Guarded::new(guard, Affine::new(&self.numbers)));
                    families.push(Guarded::new(guard, Bounds::new(&bounds)));
                }
            }
        }
        families
    }
}

/// The comparisons in `cone` that read latches alone, once lifted, or said of the latches that hold their operands.
fn comparisons(system: &System, terms: &mut Terms, cone: &[Id]) -> Vec<Bit> {
    let holders = system.latches.iter().filter_map(|latch| match &latch.next {
        Signal::Number(next) if next.terms.len() == 1 && *next == Form::variable(next.terms[0].0) => {
            Some((next.terms[0].0, latch.id))
        }
        _ => None,
    });
    let holders: FxHashMap<Id, Id> = holders.collect();
    let mut lifter = Lifter::new(3, 200 + system.terms.count());
    let (mut held, mut lifted) = (Vec::new(), Vec::new());
    for &id in cone {
        let Term::AtMost(form) = terms[id].clone() else { continue };
        if form.variables().all(|id| holders.contains_key(&id)) {
            held.push(terms.at_most(&form.compose(|id| Form::variable(holders[&id]))).id());
        }
        lifted.push(lifter.lift(terms, id.into()).id());
    }
    let is_of_latches =
        |id: &Id| matches!(&terms[*id], Term::AtMost(form) if form.variables().all(|id| system.is_latch(id)));
    terms.cone(held.into_iter().chain(lifted)).into_iter().filter(is_of_latches).map(Bit::from).collect()
}

/// For each claim, the conditions on latches that its violation needs and that, once lost, never come back.
fn regions(system: &System, terms: &mut Terms, claims: &[Bit]) -> Vec<Bit> {
    const MOST_REGIONS: usize = 3;
    let mut later = Replace::new(terms, system.after_first_step());
    let mut regions = Vec::new();
    for &claim in claims {
        let violation = later.bit((), !claim);
        let mut region = system.started;
        for conjunct in later.terms().conjuncts(violation) {
            let cone = later.terms().cone([conjunct.id()]);
            if cone.len() > 4 || cone.iter().any(|&id| system.is_input(id)) {
                continue;
            }
            let nexts = system.latches.iter().filter(|latch| cone.contains(&latch.id));
            let nexts: Vec<(Id, Signal)> = nexts.map(|latch| (latch.id, later.signal((), &latch.next))).collect();
            let next = Replace::new(later.terms(), nexts).bit((), conjunct);
            if later.terms().conjuncts(next).contains(&conjunct) {
                region = later.terms().and(region, conjunct);
            }
        }
        if region != system.started && !regions.contains(&region) && regions.len() < MOST_REGIONS {
            regions.push(region);
        }
    }
    regions
}
