//! The steps that derive a clause from the circuit alone, written as `coq/Checker/` reads them.

use std::mem;

use super::circuit::{Circuit, Form, Gate, Item, Key, Literal};
use crate::number::Rational;

/// The first number of a step, as in `Replay.step`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rule {
    Propagation = 1,
    UnitFarkas,
    Farkas,
    Substitution,
    Tseitin,
    FloorBounds,
    ProductSign,
    Congruence,
    Division,
    NewAtom,
    NewApplication,
    Arbitrary,
    Equation,
    NamedEquation,
    Assumption,
    Bounds,
    Fact,
    Hypothesis,
    Denial,
    ProductShift,
}

impl From<Rule> for Item {
    fn from(rule: Rule) -> Self {
        Self::Number(rule as u64)
    }
}

#[derive(Clone, Debug)]
pub struct Derivation {
    pub clause: Vec<Literal>,
    /// The rule and its arguments. It looks up the definition of each gate among them.
    pub arguments: Vec<Item>,
    /// The atoms that it defines for its conclusion.
    pub atoms: Vec<Item>,
}

/// One branch of a `Select` gate, positive for the first, and the multiple of `gate - branch` to add.
pub type Branch = (Literal, Rational);

fn weighted(parts: &[(Literal, Rational)]) -> impl Iterator<Item = Item> {
    let pairs = parts.iter().flat_map(|(literal, weight)| [Item::Literal(*literal), Item::Rational(weight.clone())]);
    [parts.len().into()].into_iter().chain(pairs)
}

pub fn farkas(parts: &[(Literal, Rational)]) -> Derivation {
    let clause: Vec<Literal> = parts.iter().map(|part| part.0).collect();
    let arguments = if parts.iter().all(|part| part.1 == parts[0].1) {
        [Rule::UnitFarkas.into(), parts.len().into()]
            .into_iter()
            .chain(clause.iter().copied().map(Item::Literal))
            .collect()
    } else {
        [Rule::Farkas.into()].into_iter().chain(weighted(parts)).collect()
    };
    Derivation { clause, arguments, atoms: Vec::new() }
}

/// The clause that `atom` is true, or a branch is not taken, or the sum of what they say holds. `None` if the sum
/// always holds.
pub fn substitution(circuit: &mut Circuit, atom: Option<Literal>, path: &[Branch]) -> Option<Derivation> {
    let (mut sum, strict) = atom.map_or((Form::default(), false), |atom| circuit.bound(!atom));
    let mut clause = Vec::from_iter(atom);
    for (branch, weight) in path {
        let Gate::Select(condition, forms) = &circuit[branch.key] else {
            unreachable!("only a selection has branches")
        };
        sum = sum.add_scaled(weight, &(&Form::variable(branch.key) - &forms[usize::from(!branch.positive)]));
        clause.extend(condition.map(|condition| if branch.positive { !condition } else { condition }));
    }
    let conclusion = circuit.atom(&sum, strict);
    if conclusion.as_fixed() == Some(true) {
        return None;
    }
    clause.extend(conclusion.as_literal());
    let premises = Vec::from_iter(atom.map(|atom| (atom, Rational::ONE)));
    let arguments = [Rule::Substitution.into()].into_iter().chain(weighted(&premises)).chain(weighted(path)).collect();
    Some(Derivation { clause, arguments, atoms: mem::take(&mut circuit.data) })
}

/// In the order of `Tseitin.gate_clauses`.
pub fn tseitin(key: Key, gate: &Gate) -> Vec<Vec<Literal>> {
    let out = Literal::from(key);
    match *gate {
        Gate::Conjunction(ref operands) => {
            let all = [out].into_iter().chain(operands.iter().map(|&operand| !operand)).collect();
            [all].into_iter().chain(operands.iter().map(|&operand| vec![!out, operand])).collect()
        }
        Gate::Choice([c, a, b]) => [(out, a, b), (!out, !a, !b)]
            .into_iter()
            .flat_map(|(out, a, b)| [vec![!out, !c, a], vec![!out, c, b], vec![!out, a, b]])
            .collect(),
        _ => Vec::new(),
    }
}

/// The step that defines an atom or a term which no premise in use defines.
pub fn declaration(key: Key, gate: &Gate) -> Vec<Item> {
    use crate::smt::Operator::{Floor, Function, Product, Quotient, Ratio, Remainder};
    let mut items = match *gate {
        Gate::Atom(_) => vec![Rule::NewAtom.into()],
        Gate::Term(sort, operator, ref arguments) => {
            let operator = match operator {
                Function(index) => vec![Item::Number(5), sort.into(), Item::Number(u64::from(index) + 1)],
                _ => Vec::from_iter(
                    [Floor, Product, Quotient, Remainder, Ratio].iter().position(|&o| o == operator).map(Item::from),
                ),
            };
            [vec![Rule::NewApplication.into()], operator, vec![arguments.len().into()]].concat()
        }
        _ => unreachable!("every other gate comes from a premise"),
    };
    for form in gate.forms() {
        items.push(form.terms.len().into());
        items.extend(form.terms.iter().flat_map(|(key, weight)| [Item::Key(*key), Item::Rational(weight.clone())]));
        items.push(Item::Rational(form.constant.clone()));
    }
    items.push(Item::Key(key));
    items
}
