//! Runs as people and tools read them: tables, JSON, CSV and VCD, under the source's names.

mod csv;
mod inputs;
mod names;
mod notation;
mod probe;
mod relevance;
mod simulation;
mod table;
mod vcd;

use std::io::{self, Write};

use serde::ser::{Serialize, Serializer};

use crate::core::{Check, Choices, Given, Instances, Interpreter, Type, Value, replay};
use crate::number::Rational;

pub use self::csv::CsvWriter;
pub use self::vcd::VcdWriter;
pub use inputs::{CsvInputs, Row};
pub use names::Names;
pub use probe::Probe;
pub use simulation::{Event, Simulation};
pub use table::TableWriter;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    Input,
    /// Any other free choice: a first `pre` value, an imported output, an answer of the oracle.
    Choice,
    Local,
    Output,
    Property,
}

#[derive(Clone, Debug)]
pub struct Signal {
    pub name: String,
    pub role: Role,
    pub ty: Type,
    /// How many variables stand between this one and the property. A short table keeps the nearest.
    pub distance: u32,
}

impl Signal {
    pub fn new(name: impl Into<String>, role: Role, ty: Type) -> Self {
        Self { name: name.into(), role, ty, distance: 0 }
    }
}

/// What one signal shows at one step.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reading {
    Value(Value),
    /// It rests on a free choice that was not made.
    Nil,
    /// A choice that does not matter at this step, or a stream whose clock is off.
    Blank,
    /// The arguments that an unknown function first meets at this step, each with its result.
    Answers(Vec<(Vec<Rational>, Value)>),
}

/// Takes a run a step at a time, with a reading for each signal.
pub trait StepWriter {
    fn step(&mut self, readings: &[Reading]) -> io::Result<()>;

    fn finish(&mut self) -> io::Result<()>;
}

/// It serializes as a list of steps, each with the inputs and the other choices needed to replay it.
#[derive(Clone, Debug, Default)]
pub struct Trace {
    pub node: String,
    pub signals: Vec<Signal>,
    /// For each step, a reading for each signal.
    pub steps: Vec<Vec<Reading>>,
}

impl Trace {
    /// Replays `choices`, and records the main node's variables and the choices that matter.
    /// With a property in `focus`, it also records that, and the variables of its instance.
    pub fn new(instances: &Instances, choices: &Choices, focus: Option<Check>) -> Self {
        let run = replay(instances, choices);
        let probes = Probe::of_run(instances, &run.needed, focus);
        let mut names = Names::new(instances);
        let mut signals: Vec<Signal> = probes.iter().map(|probe| probe.signal(&mut names)).collect();
        if let Some(check) = focus {
            let distances = relevance::Distances::from(instances, check);
            signals.iter_mut().zip(&probes).for_each(|(signal, probe)| signal.distance = distances.to(*probe));
        }
        let mut interpreter = Interpreter::new(instances);
        let steps = run.needed.steps.iter().map(|step| {
            let given = &mut Given { step, oracle: &run.needed.oracle };
            interpreter.step(given);
            probes.iter().map(|probe| probe.read(instances, &interpreter, given)).collect()
        });
        let mut steps: Vec<Vec<Reading>> = steps.collect();
        for (question @ (oracle, arguments), &step) in &run.first_asked {
            let column = probes.iter().position(|&probe| probe == Probe::Oracle(*oracle)).expect("it has a probe");
            let result = Value::from_number(signals[column].ty.sort, run.needed.oracle[question].clone());
            match &mut steps[step][column] {
                Reading::Answers(answers) => answers.push((arguments.clone(), result)),
                blank => *blank = Reading::Answers(vec![(arguments.clone(), result)]),
            }
        }
        Self { node: instances.main().name.clone(), signals, steps }
    }

    /// A column a step, in lines of about `width` characters. Of a large trace it keeps the first and
    /// last steps and the signals nearest to the property, and says what it left out.
    pub fn table(&self, width: usize) -> String {
        let mut text = Vec::new();
        table::summarize(self, width, &mut text).expect("writing to memory succeeds");
        String::from_utf8(text).expect("a table is text")
    }

    /// The indices of the signals that a short table keeps.
    pub fn main_signals(&self) -> Vec<usize> {
        table::nearest_signals(&self.signals)
    }

    /// In the form that `lusproof sim --inputs` replays.
    pub fn write_csv(&self, output: impl Write) -> io::Result<()> {
        self.write(&mut CsvWriter::new(&self.signals, output)?)
    }

    pub fn write_vcd(&self, output: impl Write) -> io::Result<()> {
        self.write(&mut VcdWriter::new(&self.node, &self.signals, output)?)
    }

    fn write(&self, writer: &mut impl StepWriter) -> io::Result<()> {
        self.steps.iter().try_for_each(|readings| writer.step(readings))?;
        writer.finish()
    }
}

impl Serialize for Trace {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.steps.iter().map(|readings| JsonStep { signals: &self.signals, readings }))
    }
}

struct JsonStep<'t> {
    signals: &'t [Signal],
    readings: &'t [Reading],
}

impl Serialize for JsonStep<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut entries: Vec<(String, serde_json::Value)> = Vec::new();
        for (signal, reading) in
            self.signals.iter().zip(self.readings).filter(|(signal, _)| signal.role <= Role::Choice)
        {
            let json = |value: &Value| match value {
                Value::Bool(truth) => (*truth).into(),
                _ => {
                    notation::label(&signal.ty, value).map_or_else(|| value.number().to_string(), str::to_owned).into()
                }
            };
            match reading {
                Reading::Value(value) => entries.push((signal.name.clone(), json(value))),
                Reading::Answers(answers) => entries.extend(answers.iter().map(|(arguments, result)| {
                    let arguments: Vec<String> = arguments.iter().map(Rational::to_string).collect();
                    (format!("{}({})", signal.name.trim_end_matches("()"), arguments.join(",")), json(result))
                })),
                Reading::Nil | Reading::Blank => {}
            }
        }
        serializer.collect_map(entries)
    }
}
