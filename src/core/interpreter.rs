//! Runs Core Lustre a step at a time, by the rules at the head of `program.rs`.
//!
//! Each value carries the origin of the free choices that it rests on. A value without one is the
//! same whatever those choices are: `false and pre x` has none.

use super::{Binary, Cell, Choice, Definition, Expr, InstanceId, Instances, Oracle, Slot, Sort, Task, Type, Value};
use crate::number::Rational;

/// Makes the free choices of a run, and says which of them to keep track of.
pub trait Chooser {
    type Origin: Copy;

    /// Asked again within a step, it must give the same value.
    fn choose(&mut self, choice: Choice, ty: &Type) -> Tracked<Self::Origin>;

    fn ask(&mut self, oracle: Oracle, arguments: Vec<Rational>, result: Sort) -> Tracked<Self::Origin>;

    /// The origin of a value that rests on both.
    fn join(&mut self, first: Self::Origin, second: Self::Origin) -> Self::Origin;
}

#[derive(Clone, Debug)]
pub struct Tracked<O> {
    pub value: Value,
    pub origin: Option<O>,
}

impl<O> Tracked<O> {
    pub fn certain(value: Value) -> Self {
        Self { value, origin: None }
    }

    /// The value, unless it rests on a tracked choice.
    pub fn known(&self) -> Option<&Value> {
        self.origin.is_none().then_some(&self.value)
    }
}

/// An index into the properties or assumptions of an instance's node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Check {
    Assumption(InstanceId, usize),
    Property(InstanceId, usize),
}

impl Check {
    /// All assumptions, then all properties.
    pub fn all(instances: &Instances) -> Vec<Self> {
        let assumptions = |id| (0..instances.node(id).assumptions.len()).map(move |index| Self::Assumption(id, index));
        let properties = |id| (0..instances.node(id).properties.len()).map(move |index| Self::Property(id, index));
        instances.ids().flat_map(assumptions).chain(instances.ids().flat_map(properties)).collect()
    }

    pub fn expr<'p>(self, instances: &Instances<'p>) -> (InstanceId, &'p Expr) {
        match self {
            Self::Assumption(id, index) => (id, &instances.node(id).assumptions[index].expr),
            Self::Property(id, index) => (id, &instances.node(id).properties[index].expr),
        }
    }

    pub fn name(self, instances: &Instances) -> String {
        match self {
            Self::Assumption(id, index) => instances.qualify(id, &instances.node(id).assumptions[index].name),
            Self::Property(id, index) => instances.qualify(id, &instances.node(id).properties[index].name),
        }
    }
}

#[derive(Clone)]
struct Control<O> {
    active: Tracked<O>,
    reset: Tracked<O>,
    first: Tracked<O>,
    /// Whether the next step is a first one even without a reset.
    stays_first: Tracked<O>,
}

/// The state of all instances, and their values at the latest step.
pub struct Interpreter<'i, O> {
    instances: &'i Instances<'i>,
    controls: Vec<Control<O>>,
    values: Vec<Tracked<O>>,
    /// What each `pre` gives, unless its instance is at its first step.
    held: Vec<Tracked<O>>,
    next_held: Vec<Tracked<O>>,
    checks: Vec<(Check, Tracked<O>)>,
}

impl<'i, O: Copy> Interpreter<'i, O> {
    pub fn new(instances: &'i Instances<'i>) -> Self {
        let (yes, no) = (Tracked::certain(Value::Bool(true)), Tracked::certain(Value::Bool(false)));
        let control = Control { active: yes.clone(), reset: no.clone(), first: yes.clone(), stays_first: yes.clone() };
        let held = vec![no.clone(); instances.cells().len()];
        Self {
            instances,
            controls: vec![control; instances.ids().len()],
            values: vec![no; instances.slots().len()],
            next_held: held.clone(),
            held,
            checks: Check::all(instances).into_iter().map(|check| (check, yes.clone())).collect(),
        }
    }

    pub fn step(&mut self, chooser: &mut impl Chooser<Origin = O>) {
        let instances = self.instances;
        std::mem::swap(&mut self.held, &mut self.next_held);
        for &task in instances.schedule() {
            match task {
                Task::Enter(instance) => self.enter(instance, chooser),
                Task::Compute(slot) => self.values[slot.0 as usize] = self.compute(slot, chooser),
            }
        }
        for index in 0..self.checks.len() {
            let (instance, expr) = self.checks[index].0.expr(instances);
            let active = self.active(instance).clone();
            self.checks[index].1 = connect(Binary::Implies, active, chooser, |c| self.evaluate(instance, expr, c));
        }
        for cell in instances.cells() {
            self.next_held[cell.0 as usize] = self.advance(cell, chooser);
        }
    }

    pub fn value(&self, slot: Slot) -> &Tracked<O> {
        &self.values[slot.0 as usize]
    }

    pub fn active(&self, instance: InstanceId) -> &Tracked<O> {
        &self.controls[instance.0 as usize].active
    }

    pub fn first(&self, instance: InstanceId) -> &Tracked<O> {
        &self.controls[instance.0 as usize].first
    }

    /// Each of [`Check::all`], with whether it holds. Those of an inactive instance do.
    pub fn checks(&self) -> &[(Check, Tracked<O>)] {
        &self.checks
    }

    pub fn holds(&self, check: Check) -> &Tracked<O> {
        let index = self.checks.binary_search_by_key(&check, |(check, _)| *check).expect("it is of this program");
        &self.checks[index].1
    }

    fn enter(&mut self, instance: InstanceId, chooser: &mut impl Chooser<Origin = O>) {
        let Control { mut active, mut reset, .. } = self.controls[0].clone();
        if let Some((caller, call)) = self.instances.call(instance) {
            Control { active, reset, .. } = self.controls[caller.0 as usize].clone();
            if let Some(restart) = &call.restart {
                let restarted = connect(Binary::And, active.clone(), chooser, |c| self.evaluate(caller, restart, c));
                reset = connect(Binary::Or, reset, chooser, |_| restarted);
            }
            if let Some(clock) = &call.clock {
                active = connect(Binary::And, active, chooser, |c| self.evaluate(caller, clock, c));
            }
        }
        let control = &mut self.controls[instance.0 as usize];
        let first = connect(Binary::Or, control.stays_first.clone(), chooser, |_| reset.clone());
        let inactive = Tracked { value: Value::Bool(!active.value.is_true()), origin: active.origin };
        let stays_first = connect(Binary::And, first.clone(), chooser, |_| inactive);
        *control = Control { active, reset, first, stays_first };
    }

    fn compute(&self, slot: Slot, chooser: &mut impl Chooser<Origin = O>) -> Tracked<O> {
        match self.instances.definition(slot) {
            Definition::Free => chooser.choose(Choice::Var(slot), &self.instances.var(slot).ty),
            Definition::Equation(equation) => self.evaluate(self.instances.slot_owner(slot).0, &equation.expr, chooser),
            Definition::Argument { caller, expr } => self.evaluate(caller, expr, chooser),
            Definition::Result(output) => self.value(output).clone(),
        }
    }

    /// What `cell` holds for the next step. While its instance stays at its first step, nothing reads that.
    fn advance(&self, cell: Cell, chooser: &mut impl Chooser<Origin = O>) -> Tracked<O> {
        let instance = self.instances.cell_owner(cell).0;
        let active = self.active(instance);
        let next = if active.value.is_true() {
            self.evaluate(instance, &self.instances.memory(cell).next, chooser)
        } else {
            self.held[cell.0 as usize].clone()
        };
        resting_on(next, active.origin, chooser)
    }

    /// The value of `expr` in `instance` at the latest step.
    pub fn evaluate<C: Chooser<Origin = O>>(&self, instance: InstanceId, expr: &Expr, chooser: &mut C) -> Tracked<O> {
        let evaluate = |expr, chooser: &mut C| self.evaluate(instance, expr, chooser);
        match expr {
            Expr::Const(value) => Tracked::certain(value.clone()),
            Expr::Var(var) => self.value(self.instances.slot(instance, *var)).clone(),
            Expr::Pre(memory) => {
                let (first, cell) = (self.first(instance), self.instances.cell(instance, *memory));
                let held = if first.value.is_true() {
                    chooser.choose(Choice::Pre(cell), &self.instances.memory(cell).ty)
                } else {
                    self.held[cell.0 as usize].clone()
                };
                resting_on(held, first.origin, chooser)
            }
            Expr::Arrow(initial, later) => {
                let first = self.first(instance);
                let taken = evaluate(if first.value.is_true() { initial } else { later }, chooser);
                resting_on(taken, first.origin, chooser)
            }
            Expr::If(condition, then, otherwise) => {
                let condition = evaluate(condition, chooser);
                let taken = evaluate(if condition.value.is_true() { then } else { otherwise }, chooser);
                // Equal branches come from a transition of an automaton to the state that it is in.
                resting_on(taken, condition.origin.filter(|_| then != otherwise), chooser)
            }
            Expr::Unary(operator, operand) => {
                let operand = evaluate(operand, chooser);
                Tracked { value: operator.apply(&operand.value), origin: operand.origin }
            }
            Expr::Binary(operator @ (Binary::And | Binary::Or | Binary::Implies), left, right) => {
                connect(*operator, evaluate(left, chooser), chooser, |c| evaluate(right, c))
            }
            Expr::Binary(operator, left, right) => {
                let (left, right) = (evaluate(left, chooser), evaluate(right, chooser));
                let result = match operator.apply(&left.value, &right.value) {
                    Ok(value) => Tracked::certain(value),
                    Err(oracle) => chooser.ask(oracle, vec![left.value.number().clone()], left.value.sort()),
                };
                resting_on(resting_on(result, right.origin, chooser), left.origin, chooser)
            }
            Expr::Apply(function, arguments) => {
                let arguments: Vec<_> = arguments.iter().map(|argument| evaluate(argument, chooser)).collect();
                let numbers = arguments.iter().map(|argument| argument.value.number().clone()).collect();
                let sort = self.instances.program().functions[function.0 as usize].result;
                let result = chooser.ask(Oracle::Function(*function), numbers, sort);
                arguments.iter().fold(result, |result, argument| resting_on(result, argument.origin, chooser))
            }
        }
    }
}

#[inline(always)]
fn resting_on<C: Chooser>(
    mut tracked: Tracked<C::Origin>,
    origin: Option<C::Origin>,
    chooser: &mut C,
) -> Tracked<C::Origin> {
    if let Some(first) = origin {
        tracked.origin = Some(tracked.origin.map_or(first, |second| chooser.join(first, second)));
    }
    tracked
}

/// `and`, `or` or `=>`. Where one operand settles the result, the result rests on that one alone.
#[inline(always)]
fn connect<C: Chooser>(
    operator: Binary,
    left: Tracked<C::Origin>,
    chooser: &mut C,
    right: impl FnOnce(&mut C) -> Tracked<C::Origin>,
) -> Tracked<C::Origin> {
    let settled = operator != Binary::And;
    let left_settles = left.value.is_true() == (operator == Binary::Or);
    if left_settles && left.origin.is_none() {
        return Tracked::certain(Value::Bool(settled));
    }
    let right = right(chooser);
    let right_settles = right.value.is_true() == settled;
    if right_settles && (!left_settles || right.origin.is_none()) {
        right
    } else if left_settles {
        Tracked { value: Value::Bool(settled), origin: left.origin }
    } else {
        resting_on(right, left.origin, chooser)
    }
}
