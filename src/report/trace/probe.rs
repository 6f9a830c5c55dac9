//! Which parts of a running program a trace shows, and how each is read.

use std::collections::BTreeSet;

use super::names::signature;
use super::{Names, Reading, Role, Signal};
use crate::core::{
    Absent, Check, Choice, Choices, Definition, Given, InstanceId, Instances, Interpreter, Oracle, PropertyKind, Slot,
    Sort, Tracked, Unary, VarId,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Probe {
    Var(Slot, Role),
    Choice(Choice),
    Oracle(Oracle),
    Property(InstanceId, usize),
}

impl Probe {
    pub fn inputs<'i>(instances: &'i Instances) -> impl Iterator<Item = Probe> + 'i {
        instances.main().inputs.iter().map(|&var| Probe::Var(instances.slot(InstanceId::MAIN, var), Role::Input))
    }

    /// The main node's inputs, its locals if asked for, its outputs, and every property.
    pub fn of_simulation(instances: &Instances, with_locals: bool) -> Vec<Self> {
        let mut probes: Vec<Self> = Self::inputs(instances).collect();
        if with_locals {
            probes.extend(locals(instances, InstanceId::MAIN));
        }
        probes.extend(outputs(instances).chain(Check::all(instances).into_iter().filter_map(property)));
        probes
    }

    pub(super) fn of_run(instances: &Instances, needed: &Choices, focus: Option<Check>) -> Vec<Self> {
        let mut choices: BTreeSet<Choice> = needed.steps.iter().flat_map(|step| step.keys().copied()).collect();
        for &input in &instances.main().inputs {
            choices.remove(&Choice::Var(instances.slot(InstanceId::MAIN, input)));
        }
        let oracles: BTreeSet<Oracle> = needed.oracle.keys().map(|(oracle, _)| *oracle).collect();
        let is_chosen = |probe: &Self| matches!(probe, Self::Var(slot, _) if choices.contains(&Choice::Var(*slot)));
        let callee = focus.map(|check| check.expr(instances).0).filter(|&instance| instance != InstanceId::MAIN);
        let variables = callee.into_iter().chain([InstanceId::MAIN]).flat_map(|instance| locals(instances, instance));
        Self::inputs(instances)
            .chain(choices.iter().copied().map(Self::Choice))
            .chain(oracles.into_iter().map(Self::Oracle))
            .chain(variables.chain(outputs(instances)).filter(|probe| !is_chosen(probe)))
            .chain(focus.and_then(property))
            .collect()
    }

    pub fn signal(self, names: &mut Names) -> Signal {
        let instances = names.instances;
        match self {
            Self::Var(slot, role) => Signal::new(instances.slot_name(slot), role, instances.var(slot).ty.clone()),
            Self::Choice(choice) => Signal::new(names.choice(choice), Role::Choice, choice.ty(instances).clone()),
            Self::Oracle(oracle) => {
                Signal::new(names.oracle(oracle), Role::Choice, signature(instances.program(), oracle).1.into())
            }
            // The leading word also keeps a spreadsheet from running a name such as `-x < 0`.
            Self::Property(instance, index) => {
                let word = if is_reachable(instances, instance, index) { "reach" } else { "check" };
                let name = format!("{word} {}", Check::Property(instance, index).name(instances));
                Signal::new(name, Role::Property, Sort::Bool.into())
            }
        }
    }

    /// The reading at the step that `interpreter` has just run on the choices `given`.
    pub fn read(self, instances: &Instances, interpreter: &Interpreter<Absent>, given: &mut Given) -> Reading {
        let known = |tracked: &Tracked<Absent>| tracked.known().cloned().map_or(Reading::Nil, Reading::Value);
        let is_asleep = |instance| interpreter.active(instance).known().is_some_and(|active| !active.is_true());
        let mut is_absent = |slot| {
            let (instance, var) = instances.slot_owner(slot);
            let clock = instances.node(instance).presence_of(var).map(|on| interpreter.evaluate(instance, on, given));
            is_asleep(instance) || clock.is_some_and(|clock| clock.known().is_some_and(|on| !on.is_true()))
        };
        match self {
            Self::Var(slot, role) if role != Role::Input && is_absent(slot) => Reading::Blank,
            Self::Var(slot, role) => match (known(interpreter.value(slot)), instances.definition(slot)) {
                (Reading::Nil, Definition::Free) if role == Role::Local || is_absent(slot) => Reading::Blank,
                (reading, _) => reading,
            },
            Self::Choice(choice) => given.step.get(&choice).cloned().map_or(Reading::Blank, Reading::Value),
            Self::Oracle(_) => Reading::Blank,
            Self::Property(instance, _) if is_asleep(instance) => Reading::Blank,
            Self::Property(instance, index) => match known(interpreter.holds(Check::Property(instance, index))) {
                Reading::Value(holds) if is_reachable(instances, instance, index) => {
                    Reading::Value(Unary::Not.apply(&holds))
                }
                reading => reading,
            },
        }
    }
}

fn is_reachable(instances: &Instances, instance: InstanceId, index: usize) -> bool {
    instances.node(instance).properties[index].kind == PropertyKind::Reachable
}

fn property(check: Check) -> Option<Probe> {
    match check {
        Check::Property(instance, index) => Some(Probe::Property(instance, index)),
        Check::Assumption(..) => None,
    }
}

fn outputs<'i>(instances: &'i Instances) -> impl Iterator<Item = Probe> + 'i {
    instances.main().outputs.iter().map(|&var| Probe::Var(instances.slot(InstanceId::MAIN, var), Role::Output))
}

/// The variables that the source names in `instance`, apart from the main node's inputs and outputs.
fn locals(instances: &Instances, instance: InstanceId) -> Vec<Probe> {
    let node = instances.node(instance);
    let mut shown: Vec<bool> = node.vars.iter().map(|var| !var.generated).collect();
    if instance == InstanceId::MAIN {
        node.inputs.iter().chain(&node.outputs).for_each(|var| shown[var.0 as usize] = false);
    }
    let vars = (0..node.vars.len()).filter(|&index| shown[index]);
    vars.map(|index| Probe::Var(instances.slot(instance, VarId(index as u32)), Role::Local)).collect()
}
