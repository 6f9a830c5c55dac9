//! The tree of node instances under a main node, with a dense numbering of their streams.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::{Call, CallId, Equation, Expr, Memory, MemoryId, Node, NodeId, Program, Task, Var, VarId, schedule};
use crate::source::Diagnostic;

/// The most instances, variables and operators that a main node may have once its calls are inlined.
pub const INLINED_SIZE_LIMIT: u64 = 10_000_000;

/// The longest chain of calls. Each instance is named by its whole chain, so cost grows with the square of this.
pub const CALL_DEPTH_LIMIT: usize = 256;

/// Callers come before their callees.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct InstanceId(pub u32);

impl InstanceId {
    pub const MAIN: Self = Self(0);
}

/// One variable of one instance. The main node's `VarId(i)` is `Slot(i)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Slot(pub u32);

/// One memory of one instance.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Cell(pub u32);

/// Where a slot takes its value from.
#[derive(Clone, Copy, Debug)]
pub enum Definition<'p> {
    /// An input of the main node, or a free variable of any instance.
    Free,
    /// An equation of the slot's own instance.
    Equation(&'p Equation),
    /// An input of a callee: the expression is read in `caller`.
    Argument { caller: InstanceId, expr: &'p Expr },
    /// A result of a call: the callee's output.
    Result(Slot),
}

#[derive(Clone, Debug)]
struct Instance {
    node: NodeId,
    site: Option<(InstanceId, CallId)>,
    first_slot: u32,
    first_cell: u32,
    first_callee: u32,
}

/// A main node with its calls unfolded, known to be causal.
#[derive(Clone, Debug)]
pub struct Instances<'p> {
    program: &'p Program,
    instances: Vec<Instance>,
    slots: Vec<(InstanceId, Definition<'p>)>,
    cells: Vec<InstanceId>,
    schedule: Vec<Task>,
}

impl<'p> Instances<'p> {
    /// Fails if `main` is too large once inlined, or if a variable depends on itself within one step.
    pub fn new(program: &'p Program, main: NodeId) -> Result<Self, Diagnostic> {
        check_call_depth(program, main)?;
        check_inlined_size(program, main)?;
        let mut tree = Self { program, instances: vec![], slots: vec![], cells: vec![], schedule: vec![] };
        tree.add(main, None);
        let mut next = InstanceId::MAIN;
        while (next.0 as usize) < tree.instances.len() {
            tree.unfold_calls(next);
            next.0 += 1;
        }
        tree.schedule = schedule::order(&tree)?;
        Ok(tree)
    }

    fn add(&mut self, node: NodeId, site: Option<(InstanceId, CallId)>) -> InstanceId {
        let id = InstanceId(self.instances.len() as u32);
        let (first_slot, first_cell) = (self.slots.len() as u32, self.cells.len() as u32);
        self.instances.push(Instance { node, site, first_slot, first_cell, first_callee: 0 });
        let node = self.node(id);
        self.slots.extend(node.vars.iter().map(|_| (id, Definition::Free)));
        self.cells.extend(node.memories.iter().map(|_| id));
        for equation in &node.equations {
            self.define(id, equation.var, Definition::Equation(equation));
        }
        id
    }

    fn unfold_calls(&mut self, caller: InstanceId) {
        self.instances[caller.0 as usize].first_callee = self.instances.len() as u32;
        for (index, call) in self.node(caller).calls.iter().enumerate() {
            let callee = self.add(call.node, Some((caller, CallId(index as u32))));
            let node = self.node(callee);
            for (&input, expr) in node.inputs.iter().zip(&call.arguments) {
                self.define(callee, input, Definition::Argument { caller, expr });
            }
            for (&result, &output) in call.results.iter().zip(&node.outputs) {
                self.define(caller, result, Definition::Result(self.slot(callee, output)));
            }
        }
    }

    fn define(&mut self, instance: InstanceId, var: VarId, definition: Definition<'p>) {
        let slot = self.slot(instance, var);
        self.slots[slot.0 as usize].1 = definition;
    }

    pub fn program(&self) -> &'p Program {
        self.program
    }

    pub fn main(&self) -> &'p Node {
        self.node(InstanceId::MAIN)
    }

    /// Every task once, each after those that it reads within the step.
    pub fn schedule(&self) -> &[Task] {
        &self.schedule
    }

    pub fn ids(&self) -> impl ExactSizeIterator<Item = InstanceId> + DoubleEndedIterator + use<> {
        range(self.instances.len()).map(InstanceId)
    }

    pub fn slots(&self) -> impl ExactSizeIterator<Item = Slot> + use<> {
        range(self.slots.len()).map(Slot)
    }

    pub fn cells(&self) -> impl ExactSizeIterator<Item = Cell> + use<> {
        range(self.cells.len()).map(Cell)
    }

    pub fn node_id(&self, instance: InstanceId) -> NodeId {
        self.instances[instance.0 as usize].node
    }

    pub fn node(&self, instance: InstanceId) -> &'p Node {
        &self.program.nodes[self.node_id(instance).0 as usize]
    }

    /// The caller and its call that make this instance. The main node has none.
    pub fn site(&self, instance: InstanceId) -> Option<(InstanceId, CallId)> {
        self.instances[instance.0 as usize].site
    }

    /// Like [`Self::site`], with the call looked up.
    pub fn call(&self, instance: InstanceId) -> Option<(InstanceId, &'p Call)> {
        self.site(instance).map(|(caller, call)| (caller, &self.node(caller).calls[call.0 as usize]))
    }

    pub fn callee(&self, caller: InstanceId, call: CallId) -> InstanceId {
        InstanceId(self.instances[caller.0 as usize].first_callee + call.0)
    }

    /// The calls that lead from the main node to `instance`, outermost first.
    pub fn path(&self, instance: InstanceId) -> Vec<CallId> {
        let sites = std::iter::successors(self.site(instance), |&(caller, _)| self.site(caller));
        let mut path: Vec<_> = sites.map(|(_, call)| call).collect();
        path.reverse();
        path
    }

    /// `name` behind the names of the calls that lead to `instance`: `outer.inner.name`.
    pub fn qualify(&self, instance: InstanceId, name: &str) -> String {
        let calls = std::iter::successors(self.call(instance), |&(caller, _)| self.call(caller));
        let mut parts: Vec<&str> = [name].into_iter().chain(calls.map(|(_, call)| call.name.as_str())).collect();
        parts.reverse();
        parts.join(".")
    }

    pub fn slot(&self, instance: InstanceId, var: VarId) -> Slot {
        Slot(self.instances[instance.0 as usize].first_slot + var.0)
    }

    pub fn slot_owner(&self, slot: Slot) -> (InstanceId, VarId) {
        let instance = self.slots[slot.0 as usize].0;
        (instance, VarId(slot.0 - self.instances[instance.0 as usize].first_slot))
    }

    pub fn var(&self, slot: Slot) -> &'p Var {
        let (instance, var) = self.slot_owner(slot);
        &self.node(instance).vars[var.0 as usize]
    }

    pub fn slot_name(&self, slot: Slot) -> String {
        self.qualify(self.slot_owner(slot).0, &self.var(slot).name)
    }

    pub fn definition(&self, slot: Slot) -> Definition<'p> {
        self.slots[slot.0 as usize].1
    }

    pub fn cell(&self, instance: InstanceId, memory: MemoryId) -> Cell {
        Cell(self.instances[instance.0 as usize].first_cell + memory.0)
    }

    pub fn cell_owner(&self, cell: Cell) -> (InstanceId, MemoryId) {
        let instance = self.cells[cell.0 as usize];
        (instance, MemoryId(cell.0 - self.instances[instance.0 as usize].first_cell))
    }

    pub fn memory(&self, cell: Cell) -> &'p Memory {
        let (instance, memory) = self.cell_owner(cell);
        &self.node(instance).memories[memory.0 as usize]
    }
}

fn range(length: usize) -> Range<u32> {
    0..length as u32
}

/// A number for `main` and for each node under it, which `of` works out from those of the node's callees.
fn measure<T>(program: &Program, main: NodeId, of: impl Fn(&Node, &BTreeMap<NodeId, T>) -> T) -> BTreeMap<NodeId, T> {
    let (mut under_main, mut waiting) = (BTreeSet::new(), vec![main]);
    while let Some(id) = waiting.pop() {
        if under_main.insert(id) {
            waiting.extend(program.nodes[id.0 as usize].calls.iter().map(|call| call.node));
        }
    }
    let mut numbers = BTreeMap::new();
    for id in under_main {
        numbers.insert(id, of(&program.nodes[id.0 as usize], &numbers));
    }
    numbers
}

fn check_call_depth(program: &Program, main: NodeId) -> Result<(), Diagnostic> {
    let depths = measure::<usize>(program, main, |node, depths| {
        node.calls.iter().map(|call| depths[&call.node] + 1).max().unwrap_or(0)
    });
    let mut calls = program.nodes[main.0 as usize].calls.iter();
    calls.find(|call| depths[&call.node] >= CALL_DEPTH_LIMIT).map_or(Ok(()), |call| {
        let message = format!("calls are nested more than {CALL_DEPTH_LIMIT} deep below this one");
        Err(Diagnostic::new(call.span, message).help("check a node further down with `--node`, or merge some levels"))
    })
}

/// Counts node by node, so that a program that would unfold exponentially is refused at once.
fn check_inlined_size(program: &Program, main: NodeId) -> Result<(), Diagnostic> {
    let sizes = measure(program, main, |node, sizes| {
        node.calls.iter().map(|call| sizes[&call.node]).fold(own_size(node), u64::saturating_add)
    });
    if sizes[&main] <= INLINED_SIZE_LIMIT {
        return Ok(());
    }
    let node = &program.nodes[main.0 as usize];
    let largest = node.calls.iter().max_by_key(|call| sizes[&call.node]);
    let message = format!("`{}` has over {INLINED_SIZE_LIMIT} variables and operators once inlined", node.name);
    let error = match largest {
        Some(call) => Diagnostic::new(call.span, message).label("this is its largest call"),
        None => Diagnostic::new(node.span, message),
    };
    Err(error.help("check a smaller node with `--node`, or replace a callee by an imported node with a contract"))
}

fn own_size(node: &Node) -> u64 {
    let calls = node.calls.iter().flat_map(|call| call.arguments.iter().chain(&call.clock).chain(&call.restart));
    let expressions = calls
        .chain(node.equations.iter().map(|equation| &equation.expr))
        .chain(node.memories.iter().map(|memory| &memory.next))
        .chain(node.assumptions.iter().map(|assumption| &assumption.expr))
        .chain(node.properties.iter().map(|property| &property.expr));
    let mut size = 1 + node.vars.len() as u64;
    expressions.for_each(|expr| expr.walk(&mut |_| size += 1));
    size
}

impl Node {
    /// When `var` is present, if it is on a slower clock than this node.
    pub fn presence_of(&self, var: VarId) -> Option<&Expr> {
        self.presence.get(&var)
    }
}

impl Expr {
    /// Visits this expression and all below it, left to right. It does not look into memories.
    pub fn walk<'e>(&'e self, visit: &mut impl FnMut(&'e Expr)) {
        visit(self);
        match self {
            Self::Const(_) | Self::Var(_) | Self::Pre(_) => {}
            Self::Unary(_, operand) => operand.walk(visit),
            Self::Arrow(left, right) | Self::Binary(_, left, right) => {
                left.walk(visit);
                right.walk(visit);
            }
            Self::If(condition, then, otherwise) => {
                [condition, then, otherwise].into_iter().for_each(|operand| operand.walk(visit));
            }
            Self::Apply(_, arguments) => arguments.iter().for_each(|argument| argument.walk(visit)),
        }
    }
}
