//! Warns where the arbitrary first value of a `pre` can reach an output or a property.
//!
//! Each stream is looked at in two phases: at its instance's first step, and later. One pass finds
//! the streams that are constant in a phase, such as `true -> false`. A search then goes back from the
//! outputs and properties, through the operands that those constants leave relevant.

mod phases;

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::{Check, Definition, Expr, InstanceId, Instances, VarId};
use crate::source::{Diagnostic, Span};
use phases::Phase::{First, Later};
use phases::{Constants, Guard, Phase, Place, Read};

/// Keeps the search linear where many states read one variable. It costs only precision.
const MOST_VISITS: u8 = 16;

/// One warning for each `pre` of the source whose first value can be seen.
pub fn uninitialized(instances: &Instances) -> Vec<Diagnostic> {
    let (constants, visits) = (Constants::find(instances), vec![0; instances.slots().len()]);
    let mut search = Search { constants, visits, seen: FxHashSet::default(), pending: Vec::new() };
    let (mut reported, mut warnings) = (BTreeSet::new(), Vec::new());
    let mut report = |search: &mut Search, target: &dyn Fn() -> String| {
        for span in search.unguarded().into_iter().filter(|&span| reported.insert(span)) {
            let warning = Diagnostic::new(span, format!("an uninitialized value can reach {}", target()));
            warnings.push(warning.label("any value of its type at first").help("give it a first value with `->`"));
        }
    };
    for &output in &instances.main().outputs {
        let slot = instances.slot(InstanceId::MAIN, output);
        let presence = instances.main().presence_of(output);
        let present =
            [First, Later].into_iter().filter(|&phase| !search.constants.is_off(InstanceId::MAIN, presence, phase));
        search.pending.extend(present.map(|phase| Read::Var(output, Place::new(InstanceId::MAIN, phase), None)));
        report(&mut search, &|| format!("the output `{}`", instances.var(slot).name));
    }
    for check in Check::all(instances).into_iter().filter(|check| matches!(check, Check::Property(..))) {
        let (instance, expr) = check.expr(instances);
        search.read(instance, expr, [First, Later]);
        report(&mut search, &|| format!("the property `{}`", check.name(instances)));
    }
    warnings.sort_by_key(|warning| warning.span);
    warnings
}

struct Search<'i> {
    constants: Constants<'i>,
    /// How often each slot was followed with a callee known to be running.
    visits: Vec<u8>,
    seen: FxHashSet<Read>,
    pending: Vec<Read>,
}

impl Search<'_> {
    fn read(&mut self, instance: InstanceId, expr: &Expr, phases: impl IntoIterator<Item = Phase>) {
        self.pending.push(Read::Control(instance));
        for phase in phases {
            self.constants.fold(Place::new(instance, phase), expr, None, &mut self.pending);
        }
    }

    /// Follows what is pending, and returns each `pre` met for the first time at a first step.
    fn unguarded(&mut self) -> Vec<Span> {
        let (instances, mut found) = (self.constants.instances, Vec::new());
        while let Some(read) = self.pending.pop() {
            if !self.seen.insert(read) {
                continue;
            }
            match read {
                Read::Var(var, at, guard) => self.follow(var, at, guard),
                Read::Pre(cell, First) => found.push(instances.memory(cell).span),
                Read::Pre(cell, Later) => {
                    self.read(instances.cell_owner(cell).0, &instances.memory(cell).next, [First, Later]);
                }
                Read::Control(instance) => {
                    let Some((caller, call)) = instances.call(instance) else { continue };
                    self.pending.push(Read::Control(caller));
                    call.clock.iter().for_each(|clock| self.read(caller, clock, [First, Later]));
                    // At the caller's first step, the callee is at its first anyway.
                    call.restart.iter().for_each(|restart| self.read(caller, restart, [Later]));
                }
            }
        }
        found
    }

    fn follow(&mut self, var: VarId, at: Place, guard: Option<Guard>) {
        let (instances, Place { instance, phase, running }) = (self.constants.instances, at);
        let slot = instances.slot(instance, var);
        if running.is_some() {
            if self.visits[slot.0 as usize] == MOST_VISITS {
                return self.pending.push(Read::Var(var, Place::new(instance, phase), guard));
            }
            self.visits[slot.0 as usize] += 1;
        }
        match instances.definition(slot) {
            Definition::Free => {}
            Definition::Equation(equation) => _ = self.constants.fold(at, &equation.expr, guard, &mut self.pending),
            Definition::Argument { caller, expr } => {
                let is_apart = phase == Later && !self.constants.keeps_pace(instance);
                let running = is_apart.then_some(self.constants.leaders[instance.0 as usize]);
                self.pending.push(Read::Control(caller));
                for phase in self.constants.caller_phases(instance, phase) {
                    self.constants.fold(Place { instance: caller, phase, running }, expr, None, &mut self.pending);
                }
            }
            Definition::Result(output) => {
                let (callee, output) = instances.slot_owner(output);
                let is_running = running == Some(self.constants.leaders[callee.0 as usize]);
                let phases = self.constants.callee_phases(callee, phase).filter(|&own| own == Later || !is_running);
                self.pending.extend(phases.map(|phase| Read::Var(output, Place::new(callee, phase), None)));
                self.pending.push(Read::Control(callee));
            }
        }
    }
}
