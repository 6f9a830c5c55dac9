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
    Selection,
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
    /// Further gates whose definitions it reads.
    pub passed: Vec<Key>,
    /// The atoms that it defines for its conclusion.
    pub atoms: Vec<Item>,
}

pub fn farkas(parts: &[(Literal, Rational)]) -> Derivation {
    let clause: Vec<Literal> = parts.iter().map(|part| part.0).collect();
    let arguments = if parts.iter().all(|part| part.1 == parts[0].1) {
        [Rule::UnitFarkas.into(), parts.len().into()]
            .into_iter()
            .chain(clause.iter().copied().map(Item::Literal))
            .collect()
    } else {
        let pairs =
            parts.iter().flat_map(|(literal, weight)| [Item::Literal(*literal), Item::Rational(weight.clone())]);
        [Rule::Farkas.into(), parts.len().into()].into_iter().chain(pairs).collect()
    };
    Derivation { clause, arguments, passed: Vec::new(), atoms: Vec::new() }
}

/// That a selection is at most, or at least, the branch at the end of `path`, if the conditions lead there.
/// The path starts at that selection, and is positive where it takes a first branch.
pub fn selection(circuit: &mut Circuit, path: &[Literal], at_most: bool) -> Derivation {
    let root = Form::variable(path[0].key);
    let (mut clause, mut end) = (Vec::new(), &root);
    for turn in path {
        let Gate::Select(condition, branches) = &circuit[turn.key] else { unreachable!("a path is of selections") };
        clause.extend(condition.map(|condition| if turn.positive { !condition } else { condition }));
        end = &branches[usize::from(!turn.positive)];
    }
    let excess = if at_most { &root - end } else { end - &root };
    clause.extend(circuit.atom(&excess, false).as_literal());
    let turns = path.iter().rev().fold(1, |later, turn| 2 * later + u64::from(turn.positive));
    Derivation {
        clause,
        arguments: vec![Rule::Selection.into(), Item::Key(path[0].key), Item::Number(2 * turns + u64::from(at_most))],
        passed: path[1..].iter().map(|turn| turn.key).collect(),
        atoms: mem::take(&mut circuit.data),
    }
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
