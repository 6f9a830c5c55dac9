//! A run that its user drives, with its properties and assumptions watched.
//!
//! A choice that the user did not make is never made for them: what rests on it reads `nil`.

use rustc_hash::FxHashSet;

use super::{Names, Probe, Reading, Role, Row, Signal};
use crate::core::{Absent, Check, Choice, Given, Instances, Interpreter, Oracle, PropertyKind, Tracked};
use crate::report::Status;
use crate::source::Diagnostic;

/// Something that the user should know. Each is told once, at the first step where it happens.
pub enum Event {
    Violated(Diagnostic),
    Warning(Diagnostic),
    Reached(Diagnostic),
}

pub struct Simulation<'i> {
    instances: &'i Instances<'i>,
    interpreter: Interpreter<'i, Absent>,
    probes: Vec<Probe>,
    readings: Vec<Reading>,
    watch: Watch<'i>,
}

impl<'i> Simulation<'i> {
    pub fn new(instances: &'i Instances<'i>, probes: Vec<Probe>) -> Self {
        let watch = Watch {
            names: Names::new(instances),
            step: 0,
            is_allowed: true,
            status: Status::Success,
            told_checks: FxHashSet::default(),
            told_choices: FxHashSet::default(),
            events: Vec::new(),
        };
        Self { instances, interpreter: Interpreter::new(instances), probes, readings: Vec::new(), watch }
    }

    pub fn signals(&mut self) -> Vec<Signal> {
        self.probes.iter().map(|probe| probe.signal(&mut self.watch.names)).collect()
    }

    /// Runs one step, and gives a reading for each of [`Self::signals`].
    pub fn step(&mut self, row: &Row) -> &[Reading] {
        let given = &mut Given { step: &row.step, oracle: &row.oracle };
        self.interpreter.step(given);
        self.readings.clear();
        for &probe in &self.probes {
            let reading = match probe {
                Probe::Oracle(oracle) => row.answers_of(oracle),
                _ => probe.read(self.instances, &self.interpreter, given),
            };
            if let (Reading::Nil, Probe::Var(slot, Role::Output)) = (&reading, probe) {
                self.watch.explain_nil(self.interpreter.value(slot), || self.instances.slot_name(slot));
            }
            self.readings.push(reading);
        }
        self.interpreter.checks().iter().for_each(|(check, holds)| self.watch.check(*check, holds));
        self.watch.step += 1;
        &self.readings
    }

    pub fn steps(&self) -> usize {
        self.watch.step
    }

    /// Those since the last call.
    pub fn take_events(&mut self) -> Vec<Event> {
        std::mem::take(&mut self.watch.events)
    }

    /// Falsified if a property failed while the assumptions held; else undecided if one broke or a check was `nil`.
    pub fn status(&self) -> Status {
        self.watch.status
    }
}

struct Watch<'i> {
    names: Names<'i>,
    step: usize,
    /// Whether every assumption is known to have held so far.
    is_allowed: bool,
    status: Status,
    told_checks: FxHashSet<Check>,
    told_choices: FxHashSet<Absent>,
    events: Vec<Event>,
}

impl Watch<'_> {
    fn check(&mut self, check: Check, holds: &Tracked<Absent>) {
        let instances = self.names.instances;
        match holds.known() {
            Some(holds) if holds.is_true() => return,
            Some(_) if self.told_checks.insert(check) => self.report_false(check),
            Some(_) => {}
            None => {
                self.explain_nil(holds, || check.name(instances));
                self.status = self.status.min(Status::Undecided);
            }
        }
        self.is_allowed &= matches!(check, Check::Property(..));
    }

    fn report_false(&mut self, check: Check) {
        let instances = self.names.instances;
        let tell = |span, what: &str, verb: &str| {
            Diagnostic::new(span, format!("the {what} `{}` is {verb} at step {}", check.name(instances), self.step))
        };
        let (event, status) = match check {
            Check::Assumption(instance, index) => {
                let broken = tell(instances.node(instance).assumptions[index].span, "assumption", "false");
                (Event::Warning(broken.help("no proof speaks of this step or of later ones")), Status::Undecided)
            }
            Check::Property(instance, index) => {
                let property = &instances.node(instance).properties[index];
                let is_goal = property.kind == PropertyKind::Reachable;
                let told = if is_goal {
                    tell(property.span, "goal", "reached")
                } else {
                    tell(property.span, "property", "false")
                };
                match (self.is_allowed, is_goal) {
                    (false, _) => (Event::Warning(told.label("but the assumptions have not held")), Status::Undecided),
                    (true, true) => (Event::Reached(told), Status::Success),
                    (true, false) => (Event::Violated(told), Status::Falsified),
                }
            }
        };
        self.events.push(event);
        self.status = self.status.min(status);
    }

    fn explain_nil(&mut self, value: &Tracked<Absent>, name: impl FnOnce() -> String) {
        let Some(absent) = value.origin.filter(|&absent| self.told_choices.insert(absent)) else { return };
        let instances = self.names.instances;
        let (span, cause, column) = match absent {
            Absent::Choice(choice @ Choice::Var(slot)) => {
                (Some(instances.var(slot).span), "a free value", self.names.choice(choice))
            }
            Absent::Choice(choice @ Choice::Pre(cell)) => {
                (Some(instances.memory(cell).span), "the first value of a `pre`", self.names.choice(choice))
            }
            Absent::Answer(oracle @ Oracle::Function(_)) => (None, "an unknown function", self.names.oracle(oracle)),
            Absent::Answer(oracle) => (None, "a division by zero", self.names.oracle(oracle)),
        };
        let form = if matches!(absent, Absent::Answer(_)) { ", as `(ARGUMENTS)=RESULT`" } else { "" };
        let message = format!("`{}` is nil at step {}: it rests on {cause}, which was not given", name(), self.step);
        let help = format!("give it under the name `{column}`{form}");
        self.events.push(Event::Warning(Diagnostic::new(span, message).help(help)));
    }
}
