//! Runs as CSV, a row a step.

use std::io::{self, Write};

use super::{Reading, Signal, StepWriter};

pub(super) const STEP_COLUMN: &str = "step";

pub struct CsvWriter<'s, W: Write> {
    signals: &'s [Signal],
    writer: csv::Writer<W>,
    /// None where a variable has taken the name of the column of steps.
    next_step: Option<usize>,
    cell: String,
}

impl<'s, W: Write> CsvWriter<'s, W> {
    pub fn new(signals: &'s [Signal], output: W) -> io::Result<Self> {
        let mut writer = csv::Writer::from_writer(output);
        let names = signals.iter().map(|signal| signal.name.as_str());
        let next_step = names.clone().all(|name| name != STEP_COLUMN).then_some(0);
        writer.write_record(next_step.map(|_| STEP_COLUMN).into_iter().chain(names))?;
        Ok(Self { signals, writer, next_step, cell: String::new() })
    }

    fn write_row(&mut self, readings: &[Reading]) -> csv::Result<()> {
        if let Some(step) = &mut self.next_step {
            self.writer.write_field(step.to_string())?;
            *step += 1;
        }
        for (signal, reading) in self.signals.iter().zip(readings) {
            self.cell.clear();
            signal.append(reading, &mut self.cell);
            // A spreadsheet would run `-1/3` as a formula, and take `1/3` for a date.
            if self.cell.contains('/') && !self.cell.starts_with('(') {
                self.cell = format!("({})", self.cell);
            }
            self.writer.write_field(&self.cell)?;
        }
        self.writer.write_record(None::<&[u8]>)
    }
}

impl<W: Write> StepWriter for CsvWriter<'_, W> {
    fn step(&mut self, readings: &[Reading]) -> io::Result<()> {
        self.write_row(readings).map_err(|error| match error.kind() {
            csv::ErrorKind::Io(cause) => io::Error::new(cause.kind(), error),
            _ => error.into(),
        })
    }

    fn finish(&mut self) -> io::Result<()> {
        self.writer.flush()
    }
}
