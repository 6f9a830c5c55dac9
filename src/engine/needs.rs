//! Finds, for each proved property, few equations and assumptions that suffice to prove it: an inductive validity
//! core (Ghassabani, Gacek and Whalen, FSE 2016).
//!
//! Each equation, assumption and claim gets a switch. A stream whose equation is off may take any value.

use std::mem;
use std::sync::Arc;

use super::system::System;
use super::term::Bit;
use super::unroll::Unrolling;
use crate::core::{Sort, Value};
use crate::nlustre::{Equation, Expr, Node, Origin, Stream, Var, fold};
use crate::smt::Lit;

/// The effort for all properties of a node together: a few seconds.
const TICKS: u64 = 600_000_000;

#[derive(Clone, Debug)]
pub struct Needed {
    /// Of those that define a variable of the source.
    pub streams: Vec<Var>,
    pub assumptions: Vec<usize>,
}

/// What each of `properties` needs, where time suffices to tell. With `lemmas` they must be `k`-inductive.
pub fn needed(node: &Node, k: usize, properties: &[usize], lemmas: &[Expr]) -> Vec<Option<Needed>> {
    let claims = properties.iter().map(|&index| &node.properties[index].expr).chain(lemmas);
    let Relaxed { node: relaxed, equations, conditions } = Relaxed::new(node, claims);
    let system = System::new(&relaxed, &conditions);
    let first_claim = equations.len() + node.assumptions.len();
    let mut search = Search::new(&system, k, first_claim);
    let each = (0..properties.len()).map(|done| {
        let share = TICKS.saturating_sub(search.ticks()) / (properties.len() - done) as u64;
        let needed = search.smallest(first_claim + done, share)?;
        let assumptions = (0..node.assumptions.len()).filter(|index| needed[equations.len() + index]).collect();
        let streams = equations.iter().zip(needed).filter(|(_, is_needed)| *is_needed).map(|(&var, _)| var);
        Some(Needed { streams: streams.collect(), assumptions })
    });
    each.collect()
}

/// A node without assumptions, in which inputs turn the equations on.
struct Relaxed {
    node: Node,
    equations: Vec<Var>,
    /// That each equation is on, that each assumption is, and that each claim holds while those are met.
    conditions: Vec<Expr>,
}

impl Relaxed {
    fn new<'e>(original: &Node, claims: impl Iterator<Item = &'e Expr>) -> Self {
        let mut node =
            Node { streams: original.streams.clone(), functions: original.functions.clone(), ..Node::default() };
        let add = |node: &mut Node, sort: Sort, equation| {
            node.streams.push(Stream { name: String::new(), ty: sort.into(), equation, origin: Origin::Auxiliary });
            Expr::Var(Var(node.streams.len() as u32 - 1))
        };
        let (mut equations, mut conditions) = (Vec::new(), Vec::new());
        for var in original.vars() {
            if let Stream { origin: Origin::Variable(_), equation: Equation::Def(expr), ty, .. } = original.stream(var)
            {
                let [on, any] = [Sort::Bool, ty.sort].map(|sort| add(&mut node, sort, Equation::Free));
                node.streams[var.0 as usize].equation = Equation::Def(fold::choose(on.clone(), expr.clone(), any));
                equations.push(var);
                conditions.push(on);
            }
        }
        // The claims are conditional, or a base case would assume the steps after it.
        let memory = node.streams.len();
        let mut met = add(&mut node, Sort::Bool, Equation::Free);
        for assumption in &original.assumptions {
            let on = add(&mut node, Sort::Bool, Equation::Free);
            let also = fold::and(met, fold::guard(on.clone(), assumption.clone()));
            met = add(&mut node, Sort::Bool, Equation::Def(also));
            conditions.push(on);
        }
        node.streams[memory].equation = Equation::Fby(Value::Bool(true), met.clone());
        conditions.extend(claims.map(|claim| fold::guard(met.clone(), claim.clone())));
        Self { node, equations, conditions }
    }
}

/// The base cases or the inductive step, with a switch for each condition.
struct Goal<'s> {
    unrolling: Unrolling<'s>,
    switches: Vec<Lit>,
    /// Where the claims must hold.
    steps: std::ops::Range<usize>,
}

struct Search<'s> {
    goals: [Goal<'s>; 2],
    conditions: &'s [Bit],
    first_claim: usize,
}

impl<'s> Search<'s> {
    fn new(system: &'s System<'s>, k: usize, first_claim: usize) -> Self {
        let goals = [(Some(system.initial_state()), 0..k), (None, k..k + 1)].map(|(start, steps)| {
            let mut unrolling = Unrolling::new(system, start, &Arc::default());
            (0..steps.end).for_each(|_| unrolling.extend());
            let switches = system.claims.iter().enumerate().map(|(index, &condition)| {
                let switch = unrolling.encoder.solver.new_bool();
                let given = if index < first_claim { steps.end } else { steps.start };
                (0..given).for_each(|step| unrolling.assert_if(switch, step, condition));
                switch
            });
            Goal { switches: switches.collect(), unrolling, steps }
        });
        Self { goals, conditions: &system.claims, first_claim }
    }

    fn ticks(&self) -> u64 {
        self.goals.iter().map(|goal| goal.unrolling.ticks()).sum()
    }

    /// Conditions that prove `claim`: none to spare, if `ticks` suffice to try without each.
    fn smallest(&mut self, claim: usize, ticks: u64) -> Option<Vec<bool>> {
        let end = self.ticks() + ticks;
        self.goals.iter_mut().for_each(|goal| goal.unrolling.allow(ticks));
        let mut needed = self.close(claim, &vec![true; self.conditions.len()])?;
        // Claims go first, since each brings equations with it.
        for spare in (0..needed.len()).rev().filter(|&index| index != claim) {
            if self.ticks() < end && mem::take(&mut needed[spare]) {
                match self.close(claim, &needed) {
                    Some(fewer) => needed = fewer,
                    None => needed[spare] = true,
                }
            }
        }
        Some(needed)
    }

    /// `claim`, those of `allowed` that its proof uses, those that the proofs of these use, and so on.
    fn close(&mut self, claim: usize, allowed: &[bool]) -> Option<Vec<bool>> {
        let mut needed = vec![false; allowed.len()];
        needed[claim] = true;
        let mut unproved = vec![claim];
        while !unproved.is_empty() {
            let claims = mem::take(&mut unproved);
            for Goal { unrolling, switches, steps } in self.goals.iter_mut().filter(|goal| !goal.steps.is_empty()) {
                let cases = steps.clone().flat_map(|step| claims.iter().map(move |&claim| (step, claim)));
                let violations = Vec::from_iter(cases.map(|(step, at)| !unrolling.lit(step, self.conditions[at])));
                for index in unrolling.support(switches, allowed, &needed, &violations)? {
                    if !mem::replace(&mut needed[index], true) && index >= self.first_claim {
                        unproved.push(index);
                    }
                }
            }
        }
        Some(needed)
    }
}
