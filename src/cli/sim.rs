//! `lusproof sim`: runs the main node on inputs from a CSV file or from the keyboard.

use std::io::{self, BufRead, BufWriter, IsTerminal, Read, Write};
use std::path::{Path, PathBuf};

use anstream::{eprint, eprintln};
use rustc_hash::FxHashMap;

use super::Outcome;
use super::options::Language;
use super::refine::Sides;
use crate::core::Instances;
use crate::pipeline::Model;
use crate::report::text::TABLE_WIDTH;
use crate::report::trace::{
    CsvInputs, CsvWriter, Event, Names, Probe, Reading, Role, Row, Signal, Simulation, StepWriter, TableWriter,
    VcdWriter,
};
use crate::report::{Failure, Message, Status};
use crate::source::{Diagnostic, Sources};

/// Spans count bytes in 32 bits, and the text is held in memory.
const LARGEST_INPUT: u64 = 1 << 30;

#[derive(clap::Args)]
pub struct Args {
    /// The Lustre file
    file: PathBuf,
    /// A header of input names, then a row a step; `-` is standard input. Without it, inputs are asked for
    #[arg(long, value_name = "CSV")]
    inputs: Option<PathBuf>,
    /// Stop after this many steps. A node without inputs needs nothing else
    #[arg(long, value_name = "N")]
    steps: Option<usize>,
    /// How to print the run
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Show the main node's local variables too
    #[arg(long)]
    locals: bool,
    /// Say which modes, behaviors and branches the run reaches
    #[arg(long, conflicts_with = "spec")]
    coverage: bool,
    #[command(flatten)]
    sides: Sides,
    #[command(flatten)]
    language: Language,
}

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
enum Format {
    #[default]
    Table,
    Csv,
    Vcd,
}

pub fn run(args: Args) -> Outcome {
    let inputs = args.inputs.as_deref().map(read_inputs).transpose()?;
    let Model { mut sources, elaborated, .. } = load(&args, inputs.as_deref())?;
    let program = elaborated.program;
    let main = *program.mains.last().expect("there is a main node");
    let instances = Instances::new(&program, main).map_err(|error| Failure::refused(&sources, &[error]))?;
    let ambiguity = (program.mains.len() > 1).then(|| {
        let message = format!("of several main nodes, this runs the last, `{}`", instances.main().name);
        Diagnostic::new(None, message).help("choose one with `--node`")
    });
    tell(&sources, elaborated.warnings.into_iter().chain(ambiguity).map(Event::Warning).collect());
    let file = args.inputs.clone().zip(inputs).map(|(path, bytes)| sources.add(path, bytes));

    let mut probes = Probe::of_simulation(&instances, args.locals);
    let mut driver = if let Some(file) = file {
        let inputs = CsvInputs::new(&instances, &sources.file(file).text, file);
        let inputs = inputs.map_err(|error| Failure::refused(&sources, &[error]))?;
        inputs.warnings.iter().for_each(|warning| eprintln!("{}", Message::warning(&sources, warning).rendered));
        let after_inputs = instances.main().inputs.len();
        probes.splice(after_inputs..after_inputs, inputs.other_choices(&probes));
        Driver::File(Box::new(inputs))
    } else if instances.main().inputs.is_empty() && args.steps.is_some() {
        Driver::Nothing
    } else {
        Driver::Keyboard(Keyboard::new(&instances))
    };

    let mut simulation = Simulation::new(&instances, probes);
    let signals = simulation.signals();
    let is_typed = matches!(driver, Driver::Keyboard(_));
    let (mut row, mut refusal) = (Row::default(), None);
    let mut print_run = || {
        let mut writer = step_writer(args.format, is_typed, &instances.main().name, &signals)?;
        while args.steps.is_none_or(|steps| simulation.steps() < steps) {
            match driver.read(simulation.steps(), &mut row) {
                Ok(true) => writer.step(simulation.step(&row))?,
                Ok(false) => break,
                Err(error) => {
                    refusal = Some(error);
                    break;
                }
            }
            if is_typed {
                tell(&sources, simulation.take_events());
            }
        }
        writer.finish()
    };
    let printed = print_run();
    tell(&sources, simulation.take_events());
    match (printed, refusal) {
        (_, Some(error)) => Err(Failure::refused(&sources, &[error])),
        (Err(error), _) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Failure::io("write", "the run".as_ref())(error))
        }
        _ if simulation.steps() == 0 && args.steps != Some(0) => {
            let error = Diagnostic::new(None, "the inputs have no step, so nothing was run");
            Err(Failure::refused(
                &sources,
                &[error.help("give a row for each step, or `--steps N` if there is no input")],
            ))
        }
        _ => Ok(simulation.status()),
    }
}

/// A Boolean output stands in for a missing property only where it is asked for, as a saved trace does by its column.
fn load(args: &Args, inputs: Option<&[u8]>) -> Result<Model, Failure> {
    let reading = args.sides.reading(&args.file, &args.language)?;
    let header = inputs.and_then(|bytes| bytes.split(|&byte| byte == b'\n').next()).unwrap_or_default();
    let is_trace = String::from_utf8_lossy(header).contains("check ");
    let mut options = reading.elaboration();
    options.no_default_property |= !is_trace && reading.properties.is_empty();
    (options.properties_optional, options.coverage_goals) = (true, args.coverage);
    Model::load_with(&args.file, &reading.goal, &options)
}

fn read_inputs(path: &Path) -> Result<Vec<u8>, Failure> {
    let refuse = |problem: String| {
        let help = format!("name a CSV file of at most {} MB", LARGEST_INPUT >> 20);
        Failure::new(Status::Refused, format!("cannot read {}: {problem}", path.display()), help)
    };
    let reader: Box<dyn Read> = match path.to_str() {
        Some("-") => Box::new(io::stdin()),
        _ => Box::new(std::fs::File::open(path).map_err(|error| refuse(error.to_string()))?),
    };
    let mut bytes = Vec::new();
    reader.take(LARGEST_INPUT + 1).read_to_end(&mut bytes).map_err(|error| refuse(error.to_string()))?;
    if bytes.len() as u64 > LARGEST_INPUT {
        return Err(refuse("it is too large".to_owned()));
    }
    Ok(bytes)
}

fn step_writer<'s>(
    format: Format,
    is_typed: bool,
    node: &str,
    signals: &'s [Signal],
) -> io::Result<Box<dyn StepWriter + 's>> {
    let output = BufWriter::new(io::stdout().lock());
    Ok(match format {
        Format::Table if is_typed => Box::new(Echo { signals }),
        Format::Table => Box::new(TableWriter::new(signals, TABLE_WIDTH, output)),
        Format::Csv => Box::new(CsvWriter::new(signals, output)?),
        Format::Vcd => Box::new(VcdWriter::new(node, signals, output)?),
    })
}

fn tell(sources: &Sources, events: Vec<Event>) {
    for event in events {
        match event {
            Event::Violated(error) => eprintln!("{}", Message::error(sources, &error).rendered),
            Event::Warning(warning) => eprintln!("{}", Message::warning(sources, &warning).rendered),
            Event::Reached(note) => eprintln!("{}", note.message),
        }
    }
}

enum Driver<'i> {
    File(Box<CsvInputs<'i>>),
    Keyboard(Keyboard<'i>),
    Nothing,
}

impl Driver<'_> {
    fn read(&mut self, step: usize, row: &mut Row) -> Result<bool, Diagnostic> {
        match self {
            Self::File(inputs) => inputs.read(row),
            Self::Keyboard(keyboard) => keyboard.read(step, row),
            Self::Nothing => Ok(true),
        }
    }
}

/// Asks for a step's inputs in order. A line may answer several, and `NAME=VALUE` makes any other choice.
struct Keyboard<'i> {
    instances: &'i Instances<'i>,
    inputs: Vec<(String, Probe)>,
    choosable: FxHashMap<String, Probe>,
    is_terminal: bool,
}

impl<'i> Keyboard<'i> {
    fn new(instances: &'i Instances<'i>) -> Self {
        let mut names = Names::new(instances);
        let inputs = Probe::inputs(instances).map(|probe| (probe.signal(&mut names).name, probe)).collect();
        Self { instances, inputs, choosable: names.choosable(), is_terminal: io::stdin().is_terminal() }
    }

    fn read(&mut self, step: usize, row: &mut Row) -> Result<bool, Diagnostic> {
        row.clear();
        let mut asked: Vec<&(String, Probe)> = self.inputs.iter().collect();
        loop {
            if self.is_terminal {
                let names: Vec<&str> = asked.iter().map(|(name, _)| name.as_str()).collect();
                eprint!("step {step}: {}? ", if names.is_empty() { "go on".to_owned() } else { names.join(" ") });
            }
            let Some(line) = io::stdin().lock().split(b'\n').next().and_then(Result::ok) else {
                let unanswered = asked.first().filter(|_| asked.len() < self.inputs.len());
                let ended =
                    |(name, _): &&(String, _)| Diagnostic::new(None, format!("step {step} has no value for `{name}`"));
                return unanswered.map(ended).map_or(Ok(false), Err);
            };
            let words = String::from_utf8_lossy(&line).into_owned();
            match words.split_whitespace().try_for_each(|word| self.take(word, &mut asked, row)) {
                Ok(()) if asked.is_empty() => return Ok(true),
                Ok(()) => {}
                Err(error) if self.is_terminal => {
                    eprintln!("{}", Message::error(&Sources::default(), &error).rendered);
                    (asked, row.step) = (self.inputs.iter().collect(), Default::default());
                }
                Err(error) => return Err(error),
            }
        }
    }

    fn take(&self, word: &str, asked: &mut Vec<&(String, Probe)>, row: &mut Row) -> Result<(), Diagnostic> {
        let error = |problem: &str| Diagnostic::new(None, format!("`{word}` {problem}"));
        let (name, text) = match word.split_once('=') {
            Some(named) => named,
            None => (&*asked.first().ok_or_else(|| error("is one value too many for this step"))?.0, word),
        };
        let probe = *self.choosable.get(name).ok_or_else(|| error("names no input or choice"))?;
        let outcome = row.set(self.instances, probe, text, false);
        outcome.map_err(|misread| error(&format!("for `{name}` {}", misread.problem)).help(misread.help))?;
        asked.retain(|(_, input)| *input != probe);
        Ok(())
    }
}

/// Answers each typed step on one line.
struct Echo<'s> {
    signals: &'s [Signal],
}

impl StepWriter for Echo<'_> {
    fn step(&mut self, readings: &[Reading]) -> io::Result<()> {
        let shown = self.signals.iter().zip(readings);
        let shown = shown.filter(|(signal, reading)| {
            matches!(signal.role, Role::Local | Role::Output) && **reading != Reading::Blank
        });
        let values: Vec<String> =
            shown.map(|(signal, reading)| format!("{} = {}", signal.name, signal.show(reading))).collect();
        writeln!(io::stdout(), "{}", values.join(", "))
    }

    fn finish(&mut self) -> io::Result<()> {
        Ok(())
    }
}
