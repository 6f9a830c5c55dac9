//! The last part of normalization: puts links and streams in causal order, and names the streams.

use super::ledger::Ledger;
use super::{Equation, Expr, Node, Origin, UniqueNames, Var};
use crate::core::{self, Cell, Instances, Slot};

pub(super) fn arrange(node: &mut Node, instances: &Instances, ledger: Ledger) {
    node.links = ledger.links_in_causal_order();
    name_streams(node, instances, ledger);
    renumber(node);
}

/// Of the variables that a stream stands for, the outermost one that the user wrote gives it its name.
fn name_streams(node: &mut Node, instances: &Instances, ledger: Ledger) {
    let rank = |slot: Slot| (instances.var(slot).generated, instances.slot_owner(slot).0);
    let mut namesakes: Vec<Origin> = node.streams.iter().map(|stream| stream.origin).collect();
    for link in &node.links {
        if let Origin::Variable(copy) = link.origin
            && let Some(Expr::Var(var)) = ledger.atom(link.origin)
            && let Origin::Variable(slot) = &mut namesakes[var.0 as usize]
            && rank(copy) < rank(*slot)
        {
            *slot = copy;
        }
    }
    let mut names = UniqueNames::with_capacity(node.streams.len());
    let (variables, others): (Vec<_>, Vec<_>) =
        node.streams.iter_mut().zip(namesakes).partition(|(_, origin)| matches!(origin, Origin::Variable(_)));
    for (stream, origin) in variables.into_iter().chain(others) {
        stream.name = names.claim(match origin {
            _ if stream.equation == Equation::FIRST && matches!(origin, Origin::Pending(_)) => "first".into(),
            Origin::Variable(slot) => instances.slot_name(slot),
            Origin::Initial(cell) => memory_name(instances, "initial", cell),
            Origin::Held(cell) => memory_name(instances, "pre", cell),
            Origin::Active(instance) => instances.qualify(instance, "is_active"),
            Origin::Reset(instance) => instances.qualify(instance, "is_reset"),
            Origin::Pending(instance) => instances.qualify(instance, "is_pending"),
            Origin::First(instance) => instances.qualify(instance, "is_first"),
            _ => unreachable!("the normalizer makes no stream for these"),
        });
    }
}

fn memory_name(instances: &Instances, prefix: &str, cell: Cell) -> String {
    let (instance, memory) = instances.cell_owner(cell);
    let suffix = match instances.memory(cell).next {
        core::Expr::Var(var) => super::identifier(&instances.var(instances.slot(instance, var)).name),
        _ => (memory.0 + 1).to_string(),
    };
    instances.qualify(instance, &format!("{prefix}_{suffix}"))
}

/// Free streams first, in the source's order, then memories, then definitions in the order of their links.
fn renumber(node: &mut Node) {
    let mut order: Vec<Var> = node.links.iter().filter_map(|link| link.stream).collect();
    order.sort_by_cached_key(|&var| match (&node.stream(var).equation, node.stream(var).origin) {
        (Equation::Free, Origin::Variable(slot)) => (0, slot.0),
        (Equation::Free, _) => (1, 0),
        (Equation::Fby(..), _) => (2, 0),
        (Equation::Def(_), _) => (3, 0),
    });
    let mut numbers = vec![None; node.streams.len()];
    let mut fresh = (0..).map(Var);
    order.into_iter().for_each(|var| _ = numbers[var.0 as usize].get_or_insert_with(|| fresh.next().expect("no end")));
    let numbers: Vec<Var> = numbers.into_iter().map(|number| number.expect("each stream has a link")).collect();
    let mut destinations = numbers.clone();
    for place in 0..destinations.len() {
        while let destination = destinations[place].0 as usize
            && destination != place
        {
            node.streams.swap(place, destination);
            destinations.swap(place, destination);
        }
    }
    rename(node, &numbers);
}

/// Gives each mention of a stream its new number.
pub(super) fn rename(node: &mut Node, numbers: &[Var]) {
    node.links.iter_mut().flat_map(|link| &mut link.stream).for_each(|var| *var = numbers[var.0 as usize]);
    let equations = node.streams.iter_mut().filter_map(|stream| match &mut stream.equation {
        Equation::Free => None,
        Equation::Def(expr) | Equation::Fby(_, expr) => Some(expr),
    });
    equations
        .chain(&mut node.assumptions)
        .chain(&mut node.expectations)
        .chain(node.properties.iter_mut().map(|property| &mut property.expr))
        .chain(node.kept.iter_mut().chain(&mut node.outputs).map(|(_, expr)| expr))
        .for_each(|expr| substitute(expr, &mut |var| numbers[var.0 as usize]));
}

pub(super) fn substitute(expr: &mut Expr, replace: &mut impl FnMut(Var) -> Var) {
    let below = |operand: &mut Expr| substitute(operand, replace);
    match expr {
        Expr::Const(_) => {}
        Expr::Var(var) => *var = replace(*var),
        Expr::Unary(_, operand) => substitute(operand, replace),
        Expr::Binary(_, left, right) => [&mut **left, right].into_iter().for_each(below),
        Expr::If(condition, then, otherwise) => [&mut **condition, then, otherwise].into_iter().for_each(below),
        Expr::Apply(_, arguments) => arguments.iter_mut().for_each(below),
    }
}
