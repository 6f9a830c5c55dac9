//! From Core Lustre to NLustre, on demand: only what a property or an assumption reads is ever inlined.
//!
//! Each stream of the source comes to stand for an *atom*: a constant, or a stream of the flat node. Copies and
//! constants get no stream of their own, and memories and clocks that are spelled alike share one, across instances.
//! Nothing here is trusted: each certificate checks the links that this pass leaves behind.

use std::collections::hash_map::Entry;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::fold::{self, FALSE, TRUE};
use super::ledger::Ledger;
use super::{Contracts, Equation, Expr, Node, Origin, Property, Stream, Var, arrange, premise};
use crate::core::{self, Cell, Check, Definition, InstanceId, Instances, Slot, Sort, Type, Unary, Value};

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Leaves nothing out. A program without a property is never sliced.
    pub unsliced: bool,
    /// Constants, and variables even outside the cone, by their qualified names. [`Node::variable`] finds them.
    pub keep: Vec<String>,
    /// Leaves the root's clock, resets and input bounds open, so that a proof holds of each instance of it.
    pub as_callee: bool,
    pub contracts: Contracts,
}

/// The properties come in the order of [`Check::all`]. Those of a callee are conditional on its [`premise`].
pub fn normalize(instances: &Instances, options: &Options) -> Node {
    let mut normalizer = Normalizer::new(instances, options);
    let mut node = Node { name: instances.main().name.clone(), ..Node::default() };
    node.functions.clone_from(&instances.program().functions);
    let given =
        premise(instances.main()).filter(|_| options.as_callee).map(|var| instances.slot(InstanceId::MAIN, var));
    for check in Check::all(instances) {
        let (instance, expr) = check.expr(instances);
        match check {
            Check::Assumption(_, index) => {
                node.assumptions.push(normalizer.assume(Origin::Assumption(instance, index), None, instance, expr));
            }
            Check::Property(_, index) => {
                let (expr, _) = normalizer.recording(|this| this.conditional(given, instance, expr));
                let core::Property { name, kind, span, .. } = &instances.node(instance).properties[index];
                node.properties.push(Property { name: name.clone(), kind: *kind, expr, span: *span, instance, index });
            }
        }
    }
    for (guarantor, place, guarantee) in options.contracts.applied(instances) {
        let (instance, index) = guarantee.of(instances, guarantor);
        let own = premise(instances.node(guarantor)).map(|var| instances.slot(guarantor, var));
        let expr = &instances.node(instance).properties[index].expr;
        node.assumptions.push(normalizer.assume(Origin::Guarantee(guarantor, place), own, instance, expr));
        if let (Some(own), 0) = (own, place) {
            let held = core::Expr::Var(instances.slot_owner(own).1);
            node.expectations.push(normalizer.recording(|this| this.conditional(given, guarantor, &held)).0);
        }
    }
    if options.unsliced || node.properties.is_empty() {
        instances.slots().for_each(|slot| drop(normalizer.atom(Origin::Variable(slot))));
        let outputs = instances.main().outputs.iter().map(|&var| instances.slot(InstanceId::MAIN, var));
        node.outputs =
            outputs.map(|slot| (instances.slot_name(slot), normalizer.atom(Origin::Variable(slot)))).collect();
    }
    if !options.keep.is_empty() {
        let wanted: FxHashSet<&String> = options.keep.iter().collect();
        let named = instances.slots().map(|slot| (instances.slot_name(slot), slot));
        let named = named.filter(|(name, _)| wanted.contains(name));
        node.kept = named.map(|(name, slot)| (name, normalizer.atom(Origin::Variable(slot)))).collect();
        let constants = instances.program().constants.iter().filter(|(name, _)| wanted.contains(name));
        node.kept.extend(constants.map(|(name, value)| (name.clone(), Expr::Const(value.clone()))));
    }
    normalizer.finish();
    node.streams = normalizer.streams;
    arrange::arrange(&mut node, instances, normalizer.ledger);
    node
}

/// What makes two streams the same.
#[derive(PartialEq, Eq, Hash)]
enum Shape {
    Control(Expr),
    Pending { active: Expr, reset: Expr },
    Held { active: Expr, next: Expr },
}

/// An equation that is written later, since it may read its own stream.
enum Task<'p> {
    Variable { slot: Slot, stream: Var, reader: InstanceId, expr: &'p core::Expr },
    Pending { instance: InstanceId, stream: Var },
}

struct Normalizer<'i> {
    instances: &'i Instances<'i>,
    options: &'i Options,
    streams: Vec<Stream>,
    ledger: Ledger,
    shared: FxHashMap<Shape, Var>,
    /// The memories whose expression is being translated.
    open: FxHashSet<Cell>,
    tasks: Vec<Task<'i>>,
    /// What the recordings under way have read.
    reads: Vec<Origin>,
}

impl<'i> Normalizer<'i> {
    fn new(instances: &'i Instances<'i>, options: &'i Options) -> Self {
        let (streams, shared, open, tasks, reads) = Default::default();
        Self { instances, options, streams, ledger: Ledger::new(instances), shared, open, tasks, reads }
    }

    fn finish(&mut self) {
        while let Some(task) = self.tasks.pop() {
            let (stream, equation) = match task {
                Task::Variable { slot, stream, reader, expr } => {
                    let (expr, reads) = self.recording(|this| this.translate(reader, expr, false));
                    self.ledger.link(Origin::Variable(slot), Some(stream), &reads);
                    (stream, Equation::Def(expr))
                }
                Task::Pending { instance, stream } => {
                    let inactive = fold::unary(Unary::Not, self.atom(Origin::Active(instance)));
                    (stream, Equation::Fby(Value::Bool(true), fold::and(self.atom(Origin::First(instance)), inactive)))
                }
            };
            self.streams[stream.0 as usize].equation = equation;
        }
    }

    fn assume(&mut self, origin: Origin, given: Option<Slot>, instance: InstanceId, expr: &core::Expr) -> Expr {
        let (expr, reads) = self.recording(|this| this.conditional(given, instance, expr));
        self.ledger.link(origin, None, &reads);
        expr
    }

    /// `expr`, wherever `given` is true and `instance` is active.
    fn conditional(&mut self, given: Option<Slot>, instance: InstanceId, expr: &core::Expr) -> Expr {
        let expr = fold::guard(self.read(Origin::Active(instance)), self.translate(instance, expr, false));
        fold::guard(given.map_or(TRUE, |slot| self.read(Origin::Variable(slot))), expr)
    }

    /// `later` tells that the instance is past its first step, as in the right arm of `->`.
    fn translate(&mut self, instance: InstanceId, expr: &core::Expr, later: bool) -> Expr {
        match expr {
            core::Expr::Const(value) => Expr::Const(value.clone()),
            core::Expr::Var(var) => self.read(Origin::Variable(self.instances.slot(instance, *var))),
            core::Expr::Pre(memory) => {
                let cell = self.instances.cell(instance, *memory);
                let held = self.read(Origin::Held(cell));
                if later {
                    return held;
                }
                fold::choose(self.read(Origin::First(instance)), self.read(Origin::Initial(cell)), held)
            }
            core::Expr::Arrow(_, then) if later => self.translate(instance, then, true),
            core::Expr::Arrow(initial, then) => {
                let first = self.read(Origin::First(instance));
                self.branch(instance, first, (initial, false), (then, true))
            }
            core::Expr::Unary(operator, operand) => fold::unary(*operator, self.translate(instance, operand, later)),
            core::Expr::Binary(operator, left, right) => {
                fold::binary(*operator, self.translate(instance, left, later), self.translate(instance, right, later))
            }
            core::Expr::If(condition, then, otherwise) => {
                let condition = self.translate(instance, condition, later);
                self.branch(instance, condition, (then, later), (otherwise, later))
            }
            core::Expr::Apply(function, arguments) => {
                Expr::Apply(*function, arguments.iter().map(|expr| self.translate(instance, expr, later)).collect())
            }
        }
    }

    /// A branch that a constant rules out stays outside the cone.
    fn branch(&mut self, instance: InstanceId, condition: Expr, then: Arm, otherwise: Arm) -> Expr {
        let mut translate = |(expr, later): Arm| self.translate(instance, expr, later);
        match condition {
            Expr::Const(value) => translate(if value.is_true() { then } else { otherwise }),
            _ => Expr::If(condition.into(), translate(then).into(), translate(otherwise).into()),
        }
    }

    /// The translation of `expr`, if that is an atom. It gives up on the variables that it adds to `unsettled`.
    fn as_atom(&mut self, instance: InstanceId, expr: &core::Expr, unsettled: &mut Vec<Slot>) -> Option<Expr> {
        let mut constant = |expr| self.as_atom(instance, expr, unsettled).filter(|atom| matches!(atom, Expr::Const(_)));
        let translation = match expr {
            core::Expr::Const(value) => Expr::Const(value.clone()),
            core::Expr::Var(var) => self.copy(self.instances.slot(instance, *var), unsettled)?,
            core::Expr::Unary(operator, operand) => fold::unary(*operator, constant(operand)?),
            core::Expr::Binary(operator, left, right) => {
                // Both are asked, so that one attempt finds all that a long sum waits for.
                let (left, right) = (constant(left), constant(right));
                fold::binary(*operator, left?, right?)
            }
            core::Expr::If(condition, then, otherwise) => {
                let taken = if constant(condition)? == TRUE { then } else { otherwise };
                self.as_atom(instance, taken, unsettled)?
            }
            core::Expr::Pre(_) | core::Expr::Arrow(..) | core::Expr::Apply(..) => return None,
        };
        translation.is_atom().then_some(translation)
    }

    fn copy(&mut self, slot: Slot, unsettled: &mut Vec<Slot>) -> Option<Expr> {
        self.reads.push(Origin::Variable(slot));
        let atom = self.ledger.atom(Origin::Variable(slot)).cloned();
        unsettled.extend(atom.is_none().then_some(slot));
        atom
    }

    fn read(&mut self, origin: Origin) -> Expr {
        self.reads.push(origin);
        self.atom(origin)
    }

    /// The result of `work`, and what it read.
    fn recording<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> (T, SmallVec<Origin, 8>) {
        let start = self.reads.len();
        (work(self), self.reads.drain(start..).collect())
    }

    fn atom(&mut self, origin: Origin) -> Expr {
        if let Some(atom) = self.ledger.atom(origin) {
            return atom.clone();
        }
        let atom = match origin {
            Origin::Active(InstanceId::MAIN) | Origin::Reset(InstanceId::MAIN) if self.options.as_callee => {
                self.free(origin, Sort::Bool.into())
            }
            Origin::Variable(slot) => self.variable(slot),
            Origin::Initial(cell) => self.free(origin, self.instances.memory(cell).ty.clone()),
            Origin::Held(cell) => Expr::Var(self.held(cell)),
            Origin::Pending(instance) => Expr::Var(self.pending(instance)),
            Origin::Active(instance) => self.control(origin, |this| this.active(instance)),
            Origin::Reset(instance) => self.control(origin, |this| this.reset(instance)),
            Origin::First(instance) => self.control(origin, |this| {
                fold::or(this.read(Origin::Reset(instance)), this.read(Origin::Pending(instance)))
            }),
            Origin::Assumption(..) | Origin::Guarantee(..) | Origin::Auxiliary => {
                unreachable!("no expression reads these")
            }
        };
        self.ledger.settle(origin, atom.clone());
        atom
    }

    /// Whether the options leave out what the source says of `slot`.
    fn is_open(&self, slot: Slot) -> bool {
        let (instance, var) = self.instances.slot_owner(slot);
        let is_hidden = || self.options.contracts.hidden.contains(&self.instances.node_id(instance));
        match self.instances.definition(slot) {
            Definition::Free => {
                self.options.as_callee && instance == InstanceId::MAIN && !self.instances.main().free.contains(&var)
            }
            Definition::Equation(equation) => !equation.contract && is_hidden(),
            Definition::Result(output) => {
                is_hidden()
                    && self.instances.call(self.instances.slot_owner(output).0).is_some_and(|(_, call)| !call.contract)
            }
            Definition::Argument { .. } => false,
        }
    }

    /// Chains of copies are as long as the program, so this keeps a stack of its own. Causality makes it end.
    fn variable(&mut self, slot: Slot) -> Expr {
        let mut unsettled = vec![slot];
        while let Some(&top) = unsettled.last() {
            if self.ledger.atom(Origin::Variable(top)).is_some() {
                unsettled.pop();
            } else if let Some(atom) = self.attempt(top, &mut unsettled) {
                self.ledger.settle(Origin::Variable(top), atom);
            }
        }
        self.atom(Origin::Variable(slot))
    }

    /// The atom of `slot`, unless that depends on variables which it adds to `unsettled`.
    fn attempt(&mut self, slot: Slot, unsettled: &mut Vec<Slot>) -> Option<Expr> {
        let (origin, ty, waiting) = (Origin::Variable(slot), &self.instances.var(slot).ty, unsettled.len());
        let (reader, expr) = match self.instances.definition(slot) {
            _ if self.is_open(slot) => return Some(self.free(origin, ty.sort.into())),
            Definition::Free => return Some(self.free(origin, ty.clone())),
            Definition::Result(output) => {
                let (atom, reads) = self.recording(|this| this.copy(output, unsettled));
                return atom.inspect(|_| self.ledger.link(origin, None, &reads));
            }
            Definition::Equation(equation) => (self.instances.slot_owner(slot).0, &equation.expr),
            Definition::Argument { caller, expr } => (caller, expr),
        };
        let (atom, reads) = self.recording(|this| this.as_atom(reader, expr, unsettled));
        if atom.is_some() || unsettled.len() > waiting {
            return atom.inspect(|_| self.ledger.link(origin, None, &reads));
        }
        let stream = self.add(origin, ty.clone());
        self.tasks.push(Task::Variable { slot, stream, reader, expr });
        Some(Expr::Var(stream))
    }

    fn free(&mut self, origin: Origin, ty: Type) -> Expr {
        let stream = self.add(origin, ty);
        self.ledger.link(origin, Some(stream), &[]);
        Expr::Var(stream)
    }

    fn held(&mut self, cell: Cell) -> Var {
        let (origin, memory) = (Origin::Held(cell), self.instances.memory(cell));
        if !self.open.insert(cell) {
            // The memory reads itself, so it needs a stream before its shape is known.
            return self.add(origin, memory.ty.clone());
        }
        let instance = self.instances.cell_owner(cell).0;
        let active = self.atom(Origin::Active(instance));
        let (next, _) = self.recording(|this| this.translate(instance, &memory.next, false));
        self.open.remove(&cell);
        let (stream, is_new) = match self.ledger.atom(origin) {
            Some(&Expr::Var(stream)) => (stream, true),
            _ => self.share(Shape::Held { active: active.clone(), next: next.clone() }, origin, memory.ty.clone()),
        };
        if is_new {
            let next = fold::choose(active, next, Expr::Var(stream));
            self.streams[stream.0 as usize].equation = Equation::Fby(memory.ty.default_value(), next);
        }
        self.ledger.link(origin, Some(stream), &[]);
        stream
    }

    fn pending(&mut self, instance: InstanceId) -> Var {
        let (origin, active) = (Origin::Pending(instance), self.atom(Origin::Active(instance)));
        let reset = if active == TRUE { FALSE } else { self.atom(Origin::Reset(instance)) };
        let (stream, is_new) = self.share(Shape::Pending { active, reset }, origin, Sort::Bool.into());
        if is_new {
            self.tasks.push(Task::Pending { instance, stream });
        }
        self.ledger.link(origin, Some(stream), &[]);
        stream
    }

    fn active(&mut self, instance: InstanceId) -> Expr {
        let Some((caller, call)) = self.instances.call(instance) else { return TRUE };
        let clock = call.clock.as_ref().map_or(TRUE, |clock| self.translate(caller, clock, false));
        fold::and(self.read(Origin::Active(caller)), clock)
    }

    fn reset(&mut self, instance: InstanceId) -> Expr {
        let Some((caller, call)) = self.instances.call(instance) else { return FALSE };
        let restart = call.restart.as_ref().map_or(FALSE, |restart| self.translate(caller, restart, false));
        fold::or(self.read(Origin::Reset(caller)), fold::and(self.read(Origin::Active(caller)), restart))
    }

    fn control(&mut self, origin: Origin, definition: impl FnOnce(&mut Self) -> Expr) -> Expr {
        let (expr, reads) = self.recording(definition);
        if expr.is_atom() {
            self.ledger.link(origin, None, &reads);
            return expr;
        }
        let (stream, _) = self.share(Shape::Control(expr.clone()), origin, Sort::Bool.into());
        self.streams[stream.0 as usize].equation = Equation::Def(expr);
        self.ledger.link(origin, Some(stream), &reads);
        Expr::Var(stream)
    }

    /// The stream of that shape, and whether it is new and still lacks its equation.
    fn share(&mut self, shape: Shape, origin: Origin, ty: Type) -> (Var, bool) {
        match self.shared.entry(shape) {
            Entry::Occupied(entry) => (*entry.get(), false),
            Entry::Vacant(entry) => {
                entry.insert(Var(self.streams.len() as u32));
                (self.add(origin, ty), true)
            }
        }
    }

    fn add(&mut self, origin: Origin, ty: Type) -> Var {
        self.streams.push(Stream { name: String::new(), ty, equation: Equation::Free, origin });
        Var(self.streams.len() as u32 - 1)
    }
}

/// A branch, and whether it is read only past the first step.
type Arm<'e> = (&'e core::Expr, bool);

impl Expr {
    fn is_atom(&self) -> bool {
        matches!(self, Self::Const(_) | Self::Var(_))
    }
}
