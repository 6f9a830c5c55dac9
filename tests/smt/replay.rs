//! A checker for refutations that knows only what the documentation of [`Proof`] says.

use std::collections::HashSet;

use lusproof::number::Rational;
use lusproof::smt::{Inequality, Linear, Lit, Proof, Rule};

/// `inputs` holds the caller's clauses by tag.
pub fn check(proof: &Proof, inputs: &[Vec<Lit>]) {
    let mut unused = HashSet::new();
    for (index, step) in proof.steps.iter().enumerate() {
        unused.insert(index);
        match &step.rule {
            Rule::Input(tag) => assert_eq!(step.clause, inputs[*tag as usize]),
            Rule::Propagation(hints) => {
                let mut falsified: HashSet<_> = step.clause.iter().copied().chain([Lit::FALSE]).collect();
                for hint in hints {
                    unused.remove(hint);
                    let clause = &proof.steps[..index][*hint].clause;
                    let open: HashSet<_> = clause.iter().filter(|lit| !falsified.contains(lit)).collect();
                    assert_eq!(open.len(), usize::from(Some(hint) != hints.last()), "step {index}, hint {hint}");
                    falsified.extend(open.into_iter().map(|&lit| !lit));
                }
                assert!(!hints.is_empty());
            }
            Rule::Farkas(weights) => {
                assert_eq!(weights.len(), step.clause.len());
                assert!(weights.iter().all(Rational::is_integer));
                assert_contradictory(step.clause.iter().map(|&lit| meaning(proof, !lit)).zip(weights.iter().cloned()));
            }
            Rule::Schema(schema) => {
                let disjuncts = schema.disjuncts(|num| &proof.terms[&num]);
                assert_eq!(disjuncts.len(), step.clause.len());
                for (disjunct, &lit) in disjuncts.into_iter().zip(&step.clause) {
                    if lit == Lit::FALSE {
                        assert_contradictory([(disjunct, Rational::ONE)]);
                    } else {
                        assert_contradictory([disjunct, meaning(proof, !lit)].map(|side| {
                            let weight = Rational::ONE / side.linear.content();
                            (side, weight)
                        }));
                    }
                }
            }
        }
    }
    assert_eq!(Vec::from_iter(unused), [proof.steps.len() - 1], "the proof is trimmed");
    assert_eq!(proof.steps.last().unwrap().clause, []);
}

fn meaning(proof: &Proof, lit: Lit) -> Inequality {
    let linear = &proof.atoms[&lit.positive()];
    assert!(linear.constant.is_integer() && linear.terms.iter().all(|term| term.1.is_integer()));
    if !lit.is_negative() {
        Inequality { linear: linear.clone(), strict: false }
    } else if linear.variables().all(|num| proof.integers.contains(&num)) {
        Inequality { linear: (-linear).add_constant(&Rational::ONE), strict: false }
    } else {
        Inequality { linear: -linear, strict: true }
    }
}

fn assert_contradictory(weighted: impl IntoIterator<Item = (Inequality, Rational)>) {
    let (mut sum, mut strict) = (Linear::default(), false);
    for (inequality, weight) in weighted {
        assert!(weight.is_positive());
        sum = sum.add_scaled(&weight, &inequality.linear);
        strict |= inequality.strict;
    }
    let constant = sum.as_constant().expect("the variables cancel");
    assert!(constant.is_positive() || strict && constant.is_zero());
}
