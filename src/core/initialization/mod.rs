//! Warns where the arbitrary first value of a `pre` can reach an output or a property.
//!
//! Each stream is looked at in two phases: at its instance's first step, and later. One pass finds
//! the streams that are constant in a phase, such as `true -> false`. A search then goes back from the
//! outputs and properties, through the operands that those constants leave relevant.

mod phases;

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::{Check, Definition, Expr, InstanceId, Instances, Slot};
use crate::source::{Diagnostic, Span};
use phases::Phase::{First, Later};
use phases::{Constants, Guard, Phase, Place, Read};

/// One warning for each `pre` of the source whose first value can be seen.
pub fn uninitialized(instances: &Instances) -> Vec<Diagnostic> {
    let mut search = Search { constants: Constants::find(instances), seen: FxHashSet::default(), pending: Vec::new() };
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
        search.pending.extend(present.map(|phase| Read::Var(slot, phase, None)));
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
    seen: FxHashSet<Read>,
    pending: Vec<Read>,
}

impl Search<'_> {
    fn read(&mut self, instance: InstanceId, expr: &Expr, phases: impl IntoIterator<Item = Phase>) {
        self.pending.push(Read::Control(instance));
        for phase in phases {
            self.constants.fold(Place { instance, phase }, expr, None, &mut self.pending);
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
                Read::Var(slot, phase, guard) => self.follow(slot, phase, guard),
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

    fn follow(&mut self, slot: Slot, phase: Phase, guard: Option<Guard>) {
        let instances = self.constants.instances;
        let instance = instances.slot_owner(slot).0;
        match instances.definition(slot) {
            Definition::Free => {}
            Definition::Equation(equation) => {
                self.constants.fold(Place { instance, phase }, &equation.expr, guard, &mut self.pending);
            }
            Definition::Argument { caller, expr } => {
                self.read(caller, expr, self.constants.caller_phases(instance, phase));
            }
            Definition::Result(output) => {
                let callee = instances.slot_owner(output).0;
                let phases = self.constants.callee_phases(callee, phase);
                self.pending.extend(phases.map(|phase| Read::Var(output, phase, None)).chain([Read::Control(callee)]));
            }
        }
    }
}
