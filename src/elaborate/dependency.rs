//! Which of a node's inputs or outputs an expression reads within one step, seen through equations and calls.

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

impl<'p> Search<'p> {
    fn ends_read(&mut self, graph: &Graph<'p>, start: &Expr) -> BTreeSet<VarId> {
        let (mut found, mut seen, mut waiting) = (BTreeSet::new(), FxHashSet::default(), Vec::new());
        let mut visit = |expr: &Expr, waiting: &mut Vec<VarId>| {
            expr.walk(&mut |part| {
                waiting.extend(if let &Expr::Var(var) = part { seen.insert(var).then_some(var) } else { None })
            });
        };
        visit(start, &mut waiting);
        while let Some(var) = waiting.pop() {
            match graph.definitions.get(&var) {
                _ if graph.ends.contains(&var) => _ = found.insert(var),
                Some(Definition::Equation(expr)) => visit(expr, &mut waiting),
                Some(&Definition::Result(call, position)) => {
                    let arguments = self.summary(call.node)[position].iter().map(|&at| &call.arguments[at]);
                    arguments.chain(&call.restart).for_each(|argument| visit(argument, &mut waiting));
                }
                None => {}
            }
        }
        found
    }

    fn summary(&mut self, id: NodeId) -> &[Vec<usize>] {
        if !self.summaries.contains_key(&id) {
            let node = &self.program.nodes[id.0 as usize];
            let graph = Graph::new(node, &node.inputs);
            let inputs_read = |&output: &VarId| {
                let read = self.ends_read(&graph, &Expr::Var(output));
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
    /// For each expression, an output of the current node that it reads, if any.
    pub fn outputs_read_at_once<'e>(&self, exprs: impl Iterator<Item = &'e Expr>) -> Vec<Option<VarId>> {
        let graph = std::cell::LazyCell::new(|| Graph::new(&self.node.core, &self.node.core.outputs));
        let mut search = Search { program: &self.program, summaries: FxHashMap::default() };
        exprs.map(|expr| search.ends_read(&graph, expr).first().copied()).collect()
    }
}
