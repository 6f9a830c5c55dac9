//! Keeps the nodes and functions that the main nodes need, and makes every name unique.

use rustc_hash::{FxHashMap, FxHashSet};

use super::term;
use crate::core::{Expr, FunctionId, Node, NodeId, Program};

/// For each node, whether it is a main node or under one.
pub fn needed_nodes(program: &Program) -> Vec<bool> {
    let mut needed = vec![false; program.nodes.len()];
    program.mains.iter().for_each(|main| needed[main.0 as usize] = true);
    for (index, node) in program.nodes.iter().enumerate().rev() {
        if needed[index] {
            node.calls.iter().for_each(|call| needed[call.node.0 as usize] = true);
        }
    }
    needed
}

/// Hands out names. One that is taken gets the next free suffix: `count`, `count_2`, `count_3`.
#[derive(Default)]
struct Names {
    taken: FxHashSet<String>,
    last_suffix: FxHashMap<String, usize>,
}

impl Names {
    /// Makes `names` unique. Each keeps its own if no earlier one has it.
    fn separate<'n>(names: impl Iterator<Item = &'n mut String>) {
        let mut this = Self::default();
        let clashing: Vec<_> = names.filter(|name| !this.taken.insert((*name).clone())).collect();
        for name in clashing {
            let suffix = this.last_suffix.entry(name.clone()).or_insert(1);
            *name = loop {
                *suffix += 1;
                let candidate = format!("{name}_{suffix}");
                if this.taken.insert(candidate.clone()) {
                    break candidate;
                }
            };
        }
    }
}

/// `m.place[2]` as `m_place_2`.
fn make_identifier(name: &mut String) {
    let is_separator = |character: char| !(character.is_ascii_alphanumeric() || "_~!'".contains(character));
    if name.contains(is_separator) {
        *name = name.trim_end_matches(']').replace(']', "").replace(is_separator, "_");
    }
}

pub fn link(mut program: Program, needed: &[bool]) -> Program {
    let positions: Vec<u32> =
        needed.iter().scan(0, |next, &it| Some(std::mem::replace(next, *next + u32::from(it)))).collect();
    let renumber = |node: &mut NodeId| *node = NodeId(positions[node.0 as usize]);
    program.nodes =
        program.nodes.into_iter().zip(needed).filter_map(|(node, &needed)| needed.then_some(node)).collect();
    program.mains.iter_mut().for_each(renumber);
    program.nodes.iter_mut().flat_map(|node| &mut node.calls).for_each(|call| renumber(&mut call.node));
    keep_used_functions(&mut program);

    program.functions.iter_mut().for_each(|function| make_identifier(&mut function.name));
    let is_main: FxHashSet<usize> = program.mains.iter().map(|main| main.0 as usize).collect();
    let (mains, others): (Vec<_>, Vec<_>) =
        program.nodes.iter_mut().enumerate().partition(|(at, _)| is_main.contains(at));
    let node_names = mains.into_iter().chain(others).map(|(_, node)| &mut node.name);
    Names::separate(node_names.chain(program.functions.iter_mut().map(|function| &mut function.name)));
    let node_names: Vec<String> = program.nodes.iter().map(|node| node.name.clone()).collect();
    for node in &mut program.nodes {
        node.calls.iter_mut().for_each(|call| call.name.clone_from(&node_names[call.node.0 as usize]));
        Names::separate(node.calls.iter_mut().map(|call| &mut call.name));
        let (mut generated, own): (Vec<_>, Vec<_>) = node.vars.iter_mut().partition(|var| var.generated);
        generated.iter_mut().for_each(|var| make_identifier(&mut var.name));
        Names::separate(own.into_iter().chain(generated).map(|var| &mut var.name));
    }
    program
}

fn keep_used_functions(program: &mut Program) {
    let mut used = vec![false; program.functions.len()];
    if used.is_empty() {
        return;
    }
    program.nodes.iter_mut().for_each(|node| each_function(node, &mut |function| used[function.0 as usize] = true));
    let kept: Vec<usize> = (0..used.len()).filter(|&index| used[index]).collect();
    program.functions = kept.iter().map(|&index| program.functions[index].clone()).collect();
    let mut renumber =
        |function: &mut FunctionId| function.0 = kept.partition_point(|&it| it < function.0 as usize) as u32;
    program.nodes.iter_mut().for_each(|node| each_function(node, &mut renumber));
}

fn each_function(node: &mut Node, visit: &mut impl FnMut(&mut FunctionId)) {
    let mut visit = |part: &mut Expr| {
        if let Expr::Apply(function, _) = part {
            visit(function)
        }
    };
    let calls =
        node.calls.iter_mut().flat_map(|it| it.arguments.iter_mut().chain(&mut it.clock).chain(&mut it.restart));
    calls
        .chain(node.presence.iter_mut().map(|(_, present)| present))
        .chain(node.memories.iter_mut().map(|memory| &mut memory.next))
        .chain(node.equations.iter_mut().map(|equation| &mut equation.expr))
        .chain(node.assumptions.iter_mut().map(|assumption| &mut assumption.expr))
        .chain(node.properties.iter_mut().map(|property| &mut property.expr))
        .for_each(|expr| term::walk_mut(expr, &mut visit));
}
