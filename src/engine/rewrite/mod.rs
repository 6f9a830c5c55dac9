//! Lemmas by equality saturation (Willsey et al., "egg", POPL 2021).
//!
//! A claim is pulled through the equations and back across `fby`, which gives what it demands of the latches one or
//! more steps earlier. Rewriting finds the smallest form of that demand. Its clauses, cut down to the literals that
//! read no input, are the candidates. Comparisons are leaves, so sums stay out of the rules. No rule is trusted.

mod clauses;

use std::collections::BTreeSet;
use std::sync::LazyLock;
use std::time::Duration;

use egg::{AstSize, EGraph, Extractor, Id as Class, RecExpr, Rewrite, Runner, define_language, rewrite};
use rustc_hash::FxHashMap;

use super::express::express;
use super::system::System;
use super::term::{Bit, Lifter, Replace, Substitution, Term, Terms};
use crate::nlustre::{Equation, Expr};
use clauses::clauses;

/// Claims are pulled back this many steps, one more each round.
pub const ROUNDS: usize = 3;
const MOST_TERMS: usize = 400;
const MOST_NODES: usize = 1500;
const MOST_CANDIDATES: usize = 1000;

define_language! {
    enum Formula {
        "true" = True,
        "false" = False,
        "not" = Not(Class),
        "and" = And([Class; 2]),
        "or" = Or([Class; 2]),
        "if" = If([Class; 3]),
        Leaf(usize),
    }
}

static RULES: LazyLock<Vec<Rewrite<Formula, ()>>> = LazyLock::new(|| {
    vec![
        rewrite!("double-negation"; "(not (not ?a))" => "?a"),
        rewrite!("not-true"; "(not true)" => "false"),
        rewrite!("not-false"; "(not false)" => "true"),
        rewrite!("and-commutes"; "(and ?a ?b)" => "(and ?b ?a)"),
        rewrite!("or-commutes"; "(or ?a ?b)" => "(or ?b ?a)"),
        rewrite!("and-true"; "(and ?a true)" => "?a"),
        rewrite!("and-false"; "(and ?a false)" => "false"),
        rewrite!("or-true"; "(or ?a true)" => "true"),
        rewrite!("or-false"; "(or ?a false)" => "?a"),
        rewrite!("and-same"; "(and ?a ?a)" => "?a"),
        rewrite!("or-same"; "(or ?a ?a)" => "?a"),
        rewrite!("contradiction"; "(and ?a (not ?a))" => "false"),
        rewrite!("excluded-middle"; "(or ?a (not ?a))" => "true"),
        rewrite!("and-absorbs"; "(and ?a (or ?a ?b))" => "?a"),
        rewrite!("or-absorbs"; "(or ?a (and ?a ?b))" => "?a"),
        rewrite!("and-resolves"; "(and (or ?a ?b) (or (not ?a) ?b))" => "?b"),
        rewrite!("or-resolves"; "(or (and ?a ?b) (and (not ?a) ?b))" => "?b"),
        rewrite!("or-factors"; "(and (or ?a ?b) (or ?a ?c))" => "(or ?a (and ?b ?c))"),
        rewrite!("and-factors"; "(or (and ?a ?b) (and ?a ?c))" => "(and ?a (or ?b ?c))"),
        rewrite!("if-same"; "(if ?c ?a ?a)" => "?a"),
        rewrite!("if-not"; "(if (not ?c) ?a ?b)" => "(if ?c ?b ?a)"),
        rewrite!("if-clauses"; "(if ?c ?a ?b)" => "(and (or (not ?c) ?a) (or ?c ?b))"),
        rewrite!("if-under-and"; "(and ?c (if ?c ?a ?b))" => "(and ?c ?a)"),
        rewrite!("if-under-or"; "(or ?c (if ?c ?a ?b))" => "(or ?c ?b)"),
        rewrite!("if-meets-if"; "(or (if ?c ?a ?b) (if ?c ?d ?e))" => "(if ?c (or ?a ?d) (or ?b ?e))"),
        rewrite!("if-joins-if"; "(and (if ?c ?a ?b) (if ?c ?d ?e))" => "(if ?c (and ?a ?d) (and ?b ?e))"),
    ]
});

/// The candidates of one round. Adds its work to `ticks`.
pub fn propose(system: &System, terms: &mut Terms, claims: &[Bit], round: usize, ticks: &mut u64) -> Vec<Bit> {
    let mut graph = Graph::default();
    let mut demands = Vec::new();
    for &claim in claims {
        let mut demand = after_first_step(system, terms, claim);
        for pulled in 0..=round {
            demands.extend(graph.add_if_small(terms, demand));
            if pulled < round {
                let nexts = system.latches.iter().map(|latch| (latch.id, latch.next.clone()));
                let earlier = Replace::new(terms, nexts).bit((), demand);
                demand = after_first_step(system, terms, earlier);
            }
        }
    }
    let (leaves, simplest) = graph.simplify(terms, &demands);
    *ticks += 500 * MOST_NODES.min(20 * leaves.len()) as u64;
    let reads_inputs = |&leaf: &Bit| terms.cone([leaf.id()]).into_iter().any(|id| system.is_input(id));
    // One sample of the first step settles the base case only if the oracle has no say in it.
    let is_settled = |&leaf: &Bit| system.started != Bit::TRUE || !terms.asks_oracle(leaf);
    let is_usable = |leaf: &Bit| !reads_inputs(leaf) && is_settled(leaf) && terms.cone([leaf.id()]).len() <= 12;
    let usable: Vec<Option<Bit>> = leaves.iter().map(|leaf| Some(*leaf).filter(is_usable)).collect();
    let mut candidates = BTreeSet::new();
    for formula in &simplest {
        for clause in clauses(formula, &usable, ticks) {
            // Shorter clauses are stronger, and so more likely to carry an induction.
            for (at, &a) in clause.iter().enumerate() {
                candidates.extend(clause[..at].iter().map(|&b| (2, vec![b, a])).chain([(1, vec![a])]));
            }
            candidates.insert((clause.len(), clause));
        }
    }
    let lemma = |(_, clause): (_, Vec<Bit>)| !terms.all(clause.into_iter().map(|bit| !bit).chain([system.started]));
    candidates.into_iter().take(MOST_CANDIDATES).map(lemma).collect()
}

/// Lemmas with the same conjunction as `lemmas`, fewer or smaller where the rules can make them so.
pub fn shrink(system: &System, lemmas: Vec<Expr>) -> Vec<Expr> {
    const MOST_LEMMAS: usize = 16;
    if !(2..=MOST_LEMMAS).contains(&lemmas.len()) {
        return lemmas;
    }
    let terms = &mut system.terms.clone();
    let (mut kept, mut bodies) = (Vec::new(), Vec::new());
    for lemma in &lemmas {
        let bit = system.translate(terms, lemma).bit();
        let mut cube = terms.conjuncts(!bit);
        let mut reads_latches_only = true;
        lemma.for_each_var(&mut |var| reads_latches_only &= matches!(system.stream(var).equation, Equation::Fby(..)));
        match cube.iter().position(|&literal| literal == system.started).filter(|_| reads_latches_only) {
            Some(at) => {
                cube.remove(at);
                bodies.push(!terms.all(cube));
            }
            None => kept.push(lemma.clone()),
        }
    }
    let (mut graph, before) = (Graph::default(), terms.all(bodies.iter().copied()));
    let Some(class) = graph.add_if_small(terms, before) else { return lemmas };
    let (leaves, simplest) = graph.simplify(terms, &[class]);
    let after = rebuild(terms, &simplest[0], &leaves);
    let parts = terms.conjuncts(after);
    if parts.len() >= bodies.len() {
        return lemmas;
    }
    for part in parts {
        let lemma = terms.or(!system.started, part);
        kept.push(express(system, terms, lemma));
    }
    kept
}

fn rebuild(terms: &mut Terms, formula: &RecExpr<Formula>, leaves: &[Bit]) -> Bit {
    let mut bits: Vec<Bit> = Vec::new();
    for node in formula {
        let operand = |class: &Class| bits[usize::from(*class)];
        bits.push(match node {
            Formula::True => Bit::TRUE,
            Formula::False => Bit::FALSE,
            Formula::Not(a) => !operand(a),
            Formula::And([a, b]) => terms.and(operand(a), operand(b)),
            Formula::Or([a, b]) => terms.or(operand(a), operand(b)),
            Formula::If([c, a, b]) => terms.ite(operand(c), operand(a), operand(b)),
            Formula::Leaf(leaf) => leaves[*leaf],
        });
    }
    bits[bits.len() - 1]
}

fn after_first_step(system: &System, terms: &mut Terms, bit: Bit) -> Bit {
    Replace::new(terms, system.after_first_step()).bit((), bit)
}

#[derive(Default)]
struct Graph {
    egraph: EGraph<Formula, ()>,
    classes: FxHashMap<Bit, Class>,
    leaves: Vec<Bit>,
}

impl Graph {
    fn add_if_small(&mut self, terms: &mut Terms, bit: Bit) -> Option<Class> {
        let fits = self.classes.len() < MOST_NODES && terms.cone([bit.id()]).len() <= MOST_TERMS;
        fits.then(|| self.add(terms, &mut Lifter::new(4, 60), bit))
    }

    /// Adds `bit` with its negations pushed down to the leaves, and its comparisons into their `if`s.
    fn add(&mut self, terms: &mut Terms, lifter: &mut Lifter, bit: Bit) -> Class {
        let bit = lifter.lift(terms, bit);
        if let Some(&class) = self.classes.get(&bit) {
            return class;
        }
        let negated = bit.is_negated();
        let node = match terms[bit.id()] {
            Term::True => {
                if negated {
                    Formula::False
                } else {
                    Formula::True
                }
            }
            Term::And(a, b) => {
                let operands = [a, b].map(|operand| self.add(terms, lifter, operand.negate_if(negated)));
                if negated { Formula::Or(operands) } else { Formula::And(operands) }
            }
            Term::Ite(c, a, b) => {
                Formula::If([c, a.negate_if(negated), b.negate_if(negated)].map(|bit| self.add(terms, lifter, bit)))
            }
            _ if negated => Formula::Not(self.add(terms, lifter, !bit)),
            _ => {
                self.leaves.push(bit);
                Formula::Leaf(self.leaves.len() - 1)
            }
        };
        let class = self.egraph.add(node);
        self.classes.insert(bit, class);
        class
    }

    /// The comparison rules: of two bounds on one form, the tighter is their conjunction and the looser their disjunction.
    fn relate_comparisons(&mut self, terms: &Terms) {
        let mut bounds: Vec<_> =
            self.classes.iter().filter_map(|(&bit, &class)| Some((terms.bound(bit)?, class))).collect();
        bounds.sort();
        for (at, (looser, loose)) in bounds.iter().enumerate() {
            for (_, tight) in
                bounds[at + 1..].iter().take_while(|(other, _)| other.form.terms == looser.form.terms).take(4)
            {
                let (both, either) =
                    (self.egraph.add(Formula::And([*loose, *tight])), self.egraph.add(Formula::Or([*loose, *tight])));
                self.egraph.union(both, *tight);
                self.egraph.union(either, *loose);
            }
        }
    }

    /// The leaves, and the smallest formula of each of `roots`. Nodes bound the work, so the result is repeatable.
    fn simplify(mut self, terms: &Terms, roots: &[Class]) -> (Vec<Bit>, Vec<RecExpr<Formula>>) {
        self.relate_comparisons(terms);
        let limit = self.egraph.total_size() + MOST_NODES;
        let runner = Runner::default().with_egraph(self.egraph).with_node_limit(limit).with_iter_limit(4);
        let runner = runner.with_time_limit(Duration::MAX).run(RULES.iter());
        let extractor = Extractor::new(&runner.egraph, AstSize);
        (self.leaves, roots.iter().map(|&root| extractor.find_best(root).1).collect())
    }
}
