//! The Core node under construction.

use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::open::{Read, Rule};
use super::state::{Elaborator, Outcome};
use super::temporal::Delay;
use super::term;
use super::value::{Kind, Value};
use crate::core::{self, AssumptionKind, Expr, MemoryId, NodeId, Property, VarId};
use crate::source::{Diagnostic, Span};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Role {
    /// Its inputs' types and its contract's assumptions are assumed.
    Main,
    /// Its callers must prove them.
    #[default]
    Callee,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Status {
    Input,
    Undefined,
    Defined,
}

/// What we know of a variable beyond [`core::Var`].
#[derive(Clone)]
pub struct Slot<'a> {
    pub status: Status,
    /// How many branches enclose its declaration.
    pub depth: usize,
    /// The variable that stands for `last` of this one.
    pub last: Option<VarId>,
    /// What gives the elements, if it is an open array.
    pub rule: Option<Rc<Rule<'a>>>,
    /// The read of an open array that defines it.
    pub read: Option<usize>,
}

/// What one branch of a block gives to the variables declared outside it.
pub type Branch = BTreeMap<VarId, (Expr, Span)>;

#[derive(Default)]
pub struct Builder<'a> {
    pub role: Role,
    /// It was made for particular sizes, so a constant index may be one that the source computes.
    pub specialized: bool,
    pub core: core::Node,
    pub slots: Vec<Slot<'a>>,
    /// The branches being collected, the innermost last.
    pub branches: Vec<Branch>,
    pub delays: Vec<Delay>,
    /// Each variable whose `last` is read, with the error to give if nothing defines that.
    pub lasts: Vec<(VarId, Diagnostic)>,
    /// Properties that options add, which do not count as the source's own.
    pub added_properties: Vec<Property>,
    pub shared_memories: FxHashMap<(Expr, bool), MemoryId>,
    pub constants: FxHashMap<String, Value>,
    /// The quantifiers and comparisons for which one arbitrary instance is as good as all.
    pub universal: FxHashSet<Span>,
    /// Each `a mod b` that is only compared with zero.
    pub divisibility_tests: FxHashSet<Span>,
    pub reads: Vec<Read>,
    /// By array and index.
    pub read_positions: FxHashMap<(Expr, Expr), usize>,
    /// How many reads led to the one being resolved.
    pub read_depth: usize,
    /// The open arrays that must turn out to be given, each with the use that needs it.
    pub given: Vec<(Expr, &'static str, Span)>,
    /// While a `choose` is read: the local streams named.
    pub named: Option<Vec<Value>>,
    /// Which reading each disputed expression turned out to have.
    pub readings: FxHashMap<Span, Outcome<usize>>,
    /// Readings are being compared, for which only the values matter.
    pub compares_readings: bool,
    /// How many pieces of work are under way that may be undone, and so must fill no cache.
    pub tentative: usize,
    pub errors: Vec<Diagnostic>,
    pub failed: bool,
    /// It failed on a size that is no constant.
    pub needs_sizes: bool,
}

/// What a finished Core node has, in itself or in a node under it.
#[derive(Clone, Copy)]
pub struct Traits {
    /// Its outputs depend on more than its current inputs.
    pub has_state: bool,
    pub has_asserts: bool,
    /// It has a property or any assumption.
    has_claims: bool,
}

impl Traits {
    /// Whether it matters that the node also runs at steps where nothing reads it.
    pub fn minds_its_clock(self) -> bool {
        self.has_state || self.has_claims
    }
}

/// The lengths of all that an expression can add to.
#[derive(Clone, Copy, PartialEq)]
pub struct Checkpoint {
    pub vars: usize,
    free: usize,
    pub memories: usize,
    equations: usize,
    pub calls: usize,
    pub assumptions: usize,
    pub properties: usize,
    added_properties: usize,
    pub delays: usize,
    lasts: usize,
    reads: usize,
    given: usize,
}

impl<'a> Builder<'a> {
    pub fn variable(&mut self, name: String, ty: core::Type, span: Span, generated: bool) -> VarId {
        self.core.vars.push(core::Var { name, ty, span, generated });
        self.slots.push(Slot {
            status: Status::Undefined,
            depth: self.branches.len(),
            last: None,
            rule: None,
            read: None,
        });
        VarId(self.slots.len() as u32 - 1)
    }

    pub fn var(&self, var: VarId) -> &core::Var {
        &self.core.vars[var.0 as usize]
    }

    pub fn slot(&mut self, var: VarId) -> &mut Slot<'a> {
        &mut self.slots[var.0 as usize]
    }

    pub fn checkpoint(&self) -> Checkpoint {
        Checkpoint {
            vars: self.slots.len(),
            free: self.core.free.len(),
            memories: self.core.memories.len(),
            equations: self.core.equations.len(),
            calls: self.core.calls.len(),
            assumptions: self.core.assumptions.len(),
            properties: self.core.properties.len(),
            added_properties: self.added_properties.len(),
            delays: self.delays.len(),
            lasts: self.lasts.len(),
            reads: self.reads.len(),
            given: self.given.len(),
        }
    }

    /// Whether a property or a call, which may hold one, has been added since `point`.
    pub fn has_claims_since(&self, point: Checkpoint) -> bool {
        let now = self.checkpoint();
        (now.calls, now.properties, now.added_properties) != (point.calls, point.properties, point.added_properties)
    }

    pub fn has_choices_since(&self, point: Checkpoint) -> bool {
        self.core.free[point.free..].iter().any(|var| self.slots[var.0 as usize].rule.is_none())
    }

    /// The streams defined since `point`, as text that is equal only if they are.
    pub fn definitions_since(&self, point: Checkpoint) -> String {
        let core = &self.core;
        let equations = core.equations[point.equations..].iter().map(|equation| &equation.expr);
        let exprs: Vec<_> = equations.chain(core.memories[point.memories..].iter().map(|it| &it.next)).collect();
        let calls =
            core.calls[point.calls..].iter().map(|call| (call.node, &call.arguments, &call.clock, &call.restart));
        let delays = self.delays[point.delays..].iter().map(|delay| (&delay.timing, &delay.first, &delay.later));
        format!("{exprs:?} {:?} {:?}", calls.collect::<Vec<_>>(), delays.collect::<Vec<_>>())
    }

    /// The expressions added since `point` on which a stream's value at the same step can depend.
    pub fn read_at_once_since(&mut self, point: Checkpoint) -> impl Iterator<Item = &mut Expr> {
        let equations = self.core.equations[point.equations..].iter_mut().map(|equation| &mut equation.expr);
        let calls = self.core.calls[point.calls..].iter_mut();
        let delays = self.delays[point.delays..].iter_mut().flat_map(Delay::read_at_once);
        equations
            .chain(calls.flat_map(|it| it.arguments.iter_mut().chain(&mut it.clock).chain(&mut it.restart)))
            .chain(delays)
    }

    pub fn undo_since(&mut self, point: Checkpoint) {
        for (var, _) in self.lasts.split_off(point.lasts) {
            self.slot(var).last = None;
        }
        self.slots.truncate(point.vars);
        self.core.vars.truncate(point.vars);
        self.core.free.truncate(point.free);
        self.core.memories.truncate(point.memories);
        self.core.equations.truncate(point.equations);
        self.core.calls.truncate(point.calls);
        self.core.assumptions.truncate(point.assumptions);
        self.core.properties.truncate(point.properties);
        self.added_properties.truncate(point.added_properties);
        self.delays.truncate(point.delays);
        self.reads.truncate(point.reads);
        self.given.truncate(point.given);
    }
}

impl Elaborator<'_> {
    /// A variable of our own. `hint` gets a number if the name is taken.
    pub fn fresh(&mut self, hint: &str, kind: &Kind, span: Span) -> VarId {
        let var = self.node.variable(hint.to_owned(), kind.core_type(), span, true);
        self.node.slot(var).status = Status::Defined;
        var
    }

    pub fn add_node(&mut self, node: core::Node) -> NodeId {
        let callees = || node.calls.iter().map(|call| self.traits[call.node.0 as usize]);
        let mut exprs = node.equations.iter().map(|it| &it.expr).chain(node.calls.iter().flat_map(|it| &it.arguments));
        self.traits.push(Traits {
            has_state: !(node.memories.is_empty() && node.free.is_empty())
                || callees().any(|callee| callee.has_state)
                || exprs.any(term::has_arrow),
            has_asserts: node.assumptions.iter().any(|assumption| assumption.kind == AssumptionKind::Assert)
                || callees().any(|callee| callee.has_asserts),
            has_claims: !(node.properties.is_empty() && node.assumptions.is_empty())
                || callees().any(|callee| callee.has_claims),
        });
        self.program.nodes.push(node);
        NodeId(self.program.nodes.len() as u32 - 1)
    }

    pub fn callees_since(&self, point: Checkpoint) -> impl Iterator<Item = Traits> {
        self.node.core.calls[point.calls..].iter().map(|call| self.traits[call.node.0 as usize])
    }

    /// Whether a delay or a call with state has been added since `point`.
    pub fn has_state_since(&self, point: Checkpoint) -> bool {
        self.node.core.memories.len() > point.memories
            || self.node.delays.len() > point.delays
            || self.callees_since(point).any(|callee| callee.has_state)
    }

    pub fn equate(&mut self, var: VarId, expr: Expr, span: Span) {
        self.node.core.equations.push(core::Equation { var, expr, span, contract: self.context.in_contract });
    }

    /// `expr` in a form that can be used twice without being copied.
    pub fn atom(&mut self, hint: &str, expr: Expr, kind: &Kind, span: Span) -> Expr {
        if term::is_atom(&expr) {
            return expr;
        }
        let var = self.fresh(hint, kind, span);
        self.equate(var, expr, span);
        Expr::Var(var)
    }

    /// Like [`Self::atom`], but a short rigid expression stays, so that it can be a size.
    pub fn shareable(&mut self, hint: &str, expr: Expr, kind: &Kind, span: Span) -> Expr {
        if term::is_rigid(&expr) && term::is_small(&expr) { expr } else { self.atom(hint, expr, kind, span) }
    }

    pub fn atoms(&mut self, hint: &str, value: Value, span: Span) -> Value {
        value.map(&mut |expr, kind| self.atom(hint, expr, kind, span))
    }

    /// Runs `work`, whose additions to the node the caller may then undo.
    pub fn tentatively<T>(&mut self, work: impl FnOnce(&mut Self) -> Outcome<T>) -> (Outcome<T>, Checkpoint) {
        let point = self.node.checkpoint();
        self.node.tentative += 1;
        let outcome = self.scoped(work);
        self.node.tentative -= 1;
        (outcome, point)
    }

    /// Runs `work` only for what it tells: the node stays as it was.
    pub fn probe<T>(&mut self, work: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<T> {
        let (outcome, point) = self.tentatively(work);
        self.node.undo_since(point);
        outcome
    }
}
