//! What is read within one step, seen through equations and calls.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::state::Elaborator;
use crate::core::{Call, Expr, Node, NodeId, Program, VarId};

#[derive(Clone, Copy)]
enum Definition<'p> {
    Equation(&'p Expr),
    /// A call's result at that position.
    Result(&'p Call, usize),
}

struct Graph<'p> {
    definitions: FxHashMap<VarId, Definition<'p>>,
    /// Where a search stops.
    ends: FxHashSet<VarId>,
}

struct Search<'p> {
    program: &'p Program,
    /// For each output of a node, the positions of the inputs that it reads.
    summaries: FxHashMap<NodeId, Vec<Vec<usize>>>,
}

impl<'p> Graph<'p> {
    fn new(node: &'p Node, ends: &[VarId]) -> Self {
        let equations = node.equations.iter().map(|equation| (equation.var, Definition::Equation(&equation.expr)));
        let results =
            |call: &'p Call| call.results.iter().enumerate().map(move |(at, &var)| (var, Definition::Result(call, at)));
        let definitions = equations.chain(node.calls.iter().flat_map(results)).collect();
        Self { definitions, ends: ends.iter().copied().collect() }
    }
}

fn variables_in(expr: &Expr, found: &mut Vec<VarId>) {
    expr.walk(&mut |part| found.extend(if let &Expr::Var(var) = part { Some(var) } else { None }));
}

impl<'p> Search<'p> {
    /// Adds the variables that the definition of `var` reads.
    fn add_reads(&mut self, graph: &Graph<'p>, var: VarId, reads: &mut Vec<VarId>) {
        match graph.definitions.get(&var) {
            Some(Definition::Equation(expr)) => variables_in(expr, reads),
            Some(&Definition::Result(call, position)) => {
                let arguments = self.summary(call.node)[position].iter().map(|&at| &call.arguments[at]);
                arguments.chain(&call.clock).chain(&call.restart).for_each(|expr| variables_in(expr, reads));
            }
            None => {}
        }
    }

    /// The ends that `start` reads, but for those reached through what is `seen` already.
    fn ends_read(&mut self, graph: &Graph<'p>, start: &Expr, seen: &mut FxHashSet<VarId>) -> BTreeSet<VarId> {
        let (mut found, mut waiting) = (BTreeSet::new(), Vec::new());
        variables_in(start, &mut waiting);
        while let Some(var) = waiting.pop() {
            if graph.ends.contains(&var) {
                found.insert(var);
            } else if seen.insert(var) {
                self.add_reads(graph, var, &mut waiting);
            }
        }
        found
    }

    /// Variables of `node` that every cycle passes through: those that a depth-first search comes back to.
    fn cycle_heads(&mut self, node: &'p Node) -> BTreeSet<VarId> {
        let graph = Graph::new(node, &[]);
        let (mut heads, mut is_open) = (BTreeSet::new(), FxHashMap::default());
        let mut path = vec![(None, (0..node.vars.len() as u32).rev().map(VarId).collect::<Vec<_>>())];
        while let Some((owner, unread)) = path.last_mut() {
            let Some(var) = unread.pop() else {
                is_open.extend(owner.map(|owner| (owner, false)));
                path.pop();
                continue;
            };
            match is_open.get(&var) {
                Some(true) => _ = heads.insert(var),
                Some(false) => {}
                None => {
                    let mut reads = Vec::new();
                    self.add_reads(&graph, var, &mut reads);
                    is_open.insert(var, true);
                    path.push((Some(var), reads));
                }
            }
        }
        heads
    }

    fn summary(&mut self, id: NodeId) -> &[Vec<usize>] {
        if !self.summaries.contains_key(&id) {
            let node = &self.program.nodes[id.0 as usize];
            let graph = Graph::new(node, &node.inputs);
            let inputs_read = |&output: &VarId| {
                let read = self.ends_read(&graph, &Expr::Var(output), &mut FxHashSet::default());
                // An imported node may read any.
                (0..node.inputs.len()).filter(|&at| node.imported || read.contains(&node.inputs[at])).collect()
            };
            let summary = node.outputs.iter().map(inputs_read).collect();
            self.summaries.insert(id, summary);
        }
        &self.summaries[&id]
    }
}

impl Elaborator<'_> {
    /// For each expression, an output of the current node that it reads. Each way to one is reported once.
    pub fn outputs_read_at_once<'e>(&self, exprs: impl Iterator<Item = &'e Expr>) -> Vec<Option<VarId>> {
        let graph = std::cell::LazyCell::new(|| Graph::new(&self.node.core, &self.node.core.outputs));
        let mut search = Search { program: &self.program, summaries: FxHashMap::default() };
        let mut seen = FxHashSet::default();
        exprs.map(|expr| search.ends_read(&graph, expr, &mut seen).first().copied()).collect()
    }
}

/// For each node, variables without whose definitions it has no cycle.
pub fn cycle_heads(program: &Program) -> Vec<BTreeSet<VarId>> {
    let mut search = Search { program, summaries: FxHashMap::default() };
    program.nodes.iter().map(|node| search.cycle_heads(node)).collect()
}
