//! What each stream is at its instance's first step and at later ones: a constant, or a function of what it reads.

use rustc_hash::FxHashMap;

use crate::core::{Binary, Cell, Definition, Equation, Expr, InstanceId, Instances, Slot, Task, Unary, Value, VarId};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Phase {
    First,
    Later,
}
use Phase::{First, Later};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Place {
    pub instance: InstanceId,
    pub phase: Phase,
    /// A callee that is known to be active and past its first step, as are all that run and restart with it.
    pub running: Option<InstanceId>,
}

impl Place {
    pub fn new(instance: InstanceId, phase: Phase) -> Self {
        Self { instance, phase, running: None }
    }
}

/// That a variable has a value, or has another, as is known inside a branch of an `if`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Guard {
    var: VarId,
    value: i64,
    is_equal: bool,
}

impl Guard {
    fn of(condition: &Expr, holds: bool) -> Option<Self> {
        match condition {
            Expr::Var(var) => Some(Self { var: *var, value: 1, is_equal: holds }),
            Expr::Unary(Unary::Not, operand) => Self::of(operand, !holds),
            Expr::Binary(Binary::Eq, left, right) => match (&**left, &**right) {
                (&Expr::Var(var), Expr::Const(Value::Int(n))) => {
                    Some(Self { var, value: n.to_i64()?, is_equal: holds })
                }
                _ => None,
            },
            _ => None,
        }
    }

    fn decides(self, other: Self) -> Option<bool> {
        let is_settled = self.var == other.var && (self.is_equal || self.value == other.value);
        is_settled.then_some((self.is_equal && self.value == other.value) == other.is_equal)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Read {
    Var(VarId, Place, Option<Guard>),
    Pre(Cell, Phase),
    /// The clock and restart of an instance and of its callers.
    Control(InstanceId),
}

pub struct Constants<'i> {
    pub instances: &'i Instances<'i>,
    values: Vec<[Option<Value>; 2]>,
    /// For each instance and each phase of its caller, whether its clock is false throughout.
    asleep: Vec<[bool; 2]>,
    /// For each instance, the first of its caller's callees with the same clock and restart.
    pub leaders: Vec<InstanceId>,
}

impl<'i> Constants<'i> {
    pub fn find(instances: &'i Instances<'i>) -> Self {
        let values = vec![[None, None]; instances.slots().len()];
        let mut timings = FxHashMap::default();
        let timing = |id| instances.call(id).map(|(caller, call)| (caller, &call.clock, &call.restart));
        let leaders = instances.ids().map(|id| *timings.entry(timing(id)).or_insert(id)).collect();
        let mut constants = Self { instances, values, asleep: vec![[false; 2]; instances.ids().len()], leaders };
        for &task in instances.schedule() {
            match task {
                Task::Enter(instance) => {
                    if let Some((caller, call)) = instances.call(instance) {
                        let is_off = |phase| constants.is_off(caller, call.clock.as_ref(), phase);
                        constants.asleep[instance.0 as usize] = [First, Later].map(is_off);
                    }
                }
                Task::Compute(slot) => {
                    constants.values[slot.0 as usize] = [First, Later].map(|phase| constants.of_slot(slot, phase));
                }
            }
        }
        constants
    }

    pub fn is_off(&self, instance: InstanceId, clock: Option<&Expr>, phase: Phase) -> bool {
        clock.is_some_and(|clock| self.of(instance, clock, phase) == Some(Value::Bool(false)))
    }

    pub fn keeps_pace(&self, callee: InstanceId) -> bool {
        self.instances.call(callee).is_none_or(|(_, call)| call.clock.is_none() && call.restart.is_none())
    }

    /// The phases that the caller can be in while `callee` is active and in `phase`.
    pub fn caller_phases(&self, callee: InstanceId, phase: Phase) -> impl Iterator<Item = Phase> + use<> {
        let phases: &[Phase] = match phase {
            First if self.keeps_pace(callee) => &[First],
            First => &[First, Later],
            Later => &[Later],
        };
        let asleep = self.asleep[callee.0 as usize];
        phases.iter().copied().filter(move |&phase| !asleep[phase as usize])
    }

    /// The phases that `callee` can be in while it is active and its caller is in `phase`.
    pub fn callee_phases(&self, callee: InstanceId, phase: Phase) -> impl Iterator<Item = Phase> + use<> {
        let possible = [First, Later].map(|own| self.caller_phases(callee, own).any(|caller| caller == phase));
        [First, Later].into_iter().filter(move |&own| possible[own as usize])
    }

    fn of_slot(&self, slot: Slot, phase: Phase) -> Option<Value> {
        let instance = self.instances.slot_owner(slot).0;
        match self.instances.definition(slot) {
            Definition::Free => None,
            Definition::Equation(equation) => self.of(instance, &equation.expr, phase),
            Definition::Argument { caller, expr } => {
                common(self.caller_phases(instance, phase).map(|phase| self.of(caller, expr, phase)))
            }
            Definition::Result(output) => {
                let phases = self.callee_phases(self.instances.slot_owner(output).0, phase);
                common(phases.map(|phase| self.values[output.0 as usize][phase as usize].clone()))
            }
        }
    }

    fn of(&self, instance: InstanceId, expr: &Expr, phase: Phase) -> Option<Value> {
        self.fold(Place::new(instance, phase), expr, None, &mut Vec::new())
    }

    /// The constant that `expr` is where `guard` holds, if it is one. If not, `reads` gains what it depends on.
    pub fn fold(&self, at: Place, expr: &Expr, guard: Option<Guard>, reads: &mut Vec<Read>) -> Option<Value> {
        let before = reads.len();
        let constant = match expr {
            Expr::Const(value) => Some(value.clone()),
            Expr::Var(var) => self.fold_var(at, *var, guard, reads),
            Expr::Pre(memory) => {
                reads.push(Read::Pre(self.instances.cell(at.instance, *memory), at.phase));
                None
            }
            Expr::Arrow(initial, later) => self.fold(at, if at.phase == First { initial } else { later }, guard, reads),
            Expr::If(condition, then, otherwise) => match self.fold_condition(at, condition, guard, reads) {
                Some(truth) => self.fold(at, if truth.is_true() { then } else { otherwise }, guard, reads),
                None => {
                    let then = self.fold(at, then, Guard::of(condition, true).or(guard), reads);
                    common([then, self.fold(at, otherwise, Guard::of(condition, false).or(guard), reads)].into_iter())
                }
            },
            Expr::Binary(operator @ (Binary::And | Binary::Or | Binary::Implies), left, right) => {
                let [left, right] = [left, right].map(|operand| self.fold_condition(at, operand, guard, reads));
                fold_binary(*operator, left, right)
            }
            Expr::Unary(operator, operand) => self.fold(at, operand, guard, reads).map(|value| operator.apply(&value)),
            Expr::Binary(operator, left, right) => {
                fold_binary(*operator, self.fold(at, left, guard, reads), self.fold(at, right, guard, reads))
            }
            Expr::Apply(_, arguments) => {
                arguments.iter().for_each(|argument| drop(self.fold(at, argument, guard, reads)));
                None
            }
        };
        if constant.is_some() {
            reads.truncate(before);
        }
        constant
    }

    fn fold_condition(&self, at: Place, expr: &Expr, guard: Option<Guard>, reads: &mut Vec<Read>) -> Option<Value> {
        let clock = at.running.and_then(|callee| self.instances.call(callee)?.1.clock.as_ref());
        let mut known = guard.into_iter().chain(clock.and_then(|clock| Guard::of(clock, true)));
        let decided = Guard::of(expr, true).and_then(|asked| known.find_map(|guard| guard.decides(asked)));
        decided.map(Value::Bool).or_else(|| self.fold(at, expr, guard, reads))
    }

    /// A guard follows into a variable that branches on it too, as in `if c then current x else ..`.
    fn fold_var(&self, at: Place, var: VarId, guard: Option<Guard>, reads: &mut Vec<Read>) -> Option<Value> {
        let slot = self.instances.slot(at.instance, var);
        let branches_on = |guard: &Guard| match self.instances.definition(slot) {
            Definition::Equation(Equation { expr: Expr::If(condition, ..), .. }) => {
                Guard::of(condition, true).is_some_and(|own| own.var == guard.var)
            }
            _ => false,
        };
        reads.push(Read::Var(var, at, guard.filter(branches_on)));
        self.values[slot.0 as usize][at.phase as usize].clone()
    }
}

fn fold_binary(operator: Binary, left: Option<Value>, right: Option<Value>) -> Option<Value> {
    let is = |operand: &Option<Value>, truth| *operand == Some(Value::Bool(truth));
    match operator {
        Binary::And if is(&left, false) || is(&right, false) => Some(Value::Bool(false)),
        Binary::Or if is(&left, true) || is(&right, true) => Some(Value::Bool(true)),
        Binary::Implies if is(&left, false) || is(&right, true) => Some(Value::Bool(true)),
        // A chain of squarings would make huge constants, and no guard is written as a product.
        Binary::Mul | Binary::RealDiv => None,
        _ => operator.apply(&left?, &right?).ok(),
    }
}

/// The constant that all of `values` are, if there is one.
fn common(mut values: impl Iterator<Item = Option<Value>>) -> Option<Value> {
    let first = values.next()?;
    if values.all(|value| value == first) { first } else { None }
}
