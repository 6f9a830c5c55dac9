//! Names for the free choices that have none in the source.
//!
//! They hold no line numbers, so that a saved trace still replays after the fault is fixed.

use rustc_hash::FxHashMap;

use crate::core::{Choice, Expr, Instances, Node, NodeId, Oracle, Program, Sort};

pub struct Names<'i> {
    pub(super) instances: &'i Instances<'i>,
    memories: FxHashMap<NodeId, Vec<String>>,
}

impl<'i> Names<'i> {
    pub fn new(instances: &'i Instances<'i>) -> Self {
        Self { instances, memories: FxHashMap::default() }
    }

    pub fn choice(&mut self, choice: Choice) -> String {
        let instances = self.instances;
        match choice {
            Choice::Var(slot) => instances.slot_name(slot),
            Choice::Pre(cell) => {
                let (instance, memory) = instances.cell_owner(cell);
                let names = self.memories.entry(instances.node_id(instance));
                let names = names.or_insert_with(|| memory_names(instances.node(instance)));
                instances.qualify(instance, &names[memory.0 as usize])
            }
        }
    }

    pub fn oracle(&self, oracle: Oracle) -> String {
        let name = match oracle {
            Oracle::DivByZero => "div_by_zero",
            Oracle::ModByZero => "mod_by_zero",
            Oracle::RealDivByZero => "real_div_by_zero",
            Oracle::Function(id) => &self.instances.program().functions[id.0 as usize].name,
        };
        format!("{name}()")
    }
}

/// The sorts of an oracle's arguments and of its result.
pub(super) fn signature(program: &Program, oracle: Oracle) -> (&[Sort], Sort) {
    match oracle {
        Oracle::DivByZero | Oracle::ModByZero => (&[Sort::Int], Sort::Int),
        Oracle::RealDivByZero => (&[Sort::Real], Sort::Real),
        Oracle::Function(id) => {
            let function = &program.functions[id.0 as usize];
            (&function.arguments, function.result)
        }
    }
}

/// `pre(x)` for the `pre` of a variable, `pre@y` for another in the equation of `y`, and then `#2` for a repeat.
fn memory_names(node: &Node) -> Vec<String> {
    let mut readers = vec![None; node.memories.len()];
    for equation in &node.equations {
        equation.expr.walk(&mut |part| {
            if let Expr::Pre(memory) = part {
                readers[memory.0 as usize].get_or_insert(equation.var);
            }
        });
    }
    let mut counts: FxHashMap<String, usize> = FxHashMap::default();
    let names = node.memories.iter().zip(readers).map(|(memory, reader)| {
        let name = match (&memory.next, reader) {
            (Expr::Var(var), _) => format!("pre({})", node.vars[var.0 as usize].name),
            (_, Some(var)) => format!("pre@{}", node.vars[var.0 as usize].name),
            (_, None) => "pre".to_owned(),
        };
        match *counts.entry(name.clone()).and_modify(|count| *count += 1).or_insert(1) {
            1 => name,
            count => format!("{name}#{count}"),
        }
    });
    names.collect()
}
