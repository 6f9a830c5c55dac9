//! Any bytes are inputs that can be simulated and written out, or get an error.

#![no_main]

use std::io::sink;
use std::sync::LazyLock;

use lusproof::core::{Instances, Program};
use lusproof::elaborate::{Options, load_text};
use lusproof::report::trace::{CsvInputs, CsvWriter, Probe, Row, Simulation, StepWriter, VcdWriter};
use lusproof::source::{Diagnostic, FileId, Sources};
use lusproof_fuzz::render;

static PROGRAM: LazyLock<Program> = LazyLock::new(|| {
    load_text(include_str!("../seeds/csv.lus"), &Options::default(), &mut Sources::default()).unwrap().program
});
static INSTANCES: LazyLock<Instances> = LazyLock::new(|| Instances::new(&PROGRAM, PROGRAM.mains[0]).unwrap());

fn simulate(text: &str, file: FileId) -> Result<(), Diagnostic> {
    let mut inputs = CsvInputs::new(&INSTANCES, text, file)?;
    let mut simulation = Simulation::new(&INSTANCES, Probe::of_simulation(&INSTANCES, true));
    let (signals, mut row) = (simulation.signals(), Row::default());
    let (mut csv, mut vcd) =
        (CsvWriter::new(&signals, sink()).unwrap(), VcdWriter::new("top", &signals, sink()).unwrap());
    while inputs.read(&mut row)? {
        let readings = simulation.step(&row);
        csv.step(readings).and(vcd.step(readings)).unwrap();
    }
    Ok(())
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut sources = Sources::default();
    let file = sources.add("inputs.csv".into(), bytes.into());
    if let Err(error) = simulate(&sources.file(file).text, file) {
        render(&sources, &[error]);
    }
});
