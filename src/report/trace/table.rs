//! Tables with a row a signal and a column a step.

use std::io::{self, Write};

use super::{Reading, Role, Signal, StepWriter, Trace};

const MOST_ROWS: usize = 40;
const MOST_STEPS: usize = 40;
const FIRST_STEPS: usize = 5;
const LAST_STEPS: usize = 15;
const LONGEST_NAME: usize = 48;
const GAP: usize = 2;

/// Prints a block of steps each time the lines are full.
pub struct TableWriter<'s, W> {
    signals: &'s [Signal],
    output: W,
    width: usize,
    /// The heading of the steps, then each signal's name, all of one length.
    names: Vec<String>,
    lines: Vec<String>,
    /// The length of each of `lines`, in characters.
    filled: usize,
    next_step: usize,
    has_printed: bool,
}

impl<'s, W: Write> TableWriter<'s, W> {
    pub fn new(signals: &'s [Signal], width: usize, output: W) -> Self {
        let names = ["step"].into_iter().chain(signals.iter().map(|signal| signal.name.as_str()));
        let names: Vec<String> = names.map(shorten).collect();
        let margin = widest(&names);
        let names: Vec<String> = names.iter().map(|name| format!("{name:margin$}")).collect();
        let (width, lines) = (width.saturating_sub(margin), vec![String::new(); names.len()]);
        Self { signals, output, width, names, lines, filled: 0, next_step: 0, has_printed: false }
    }

    fn add_column(&mut self, cells: &[String]) -> io::Result<()> {
        let width = GAP + widest(cells);
        if self.filled + width > self.width {
            self.print_block()?;
        }
        for (line, cell) in self.lines.iter_mut().zip(cells) {
            line.extend(std::iter::repeat_n(' ', width - cell.chars().count()));
            line.push_str(cell);
        }
        self.filled += width;
        Ok(())
    }

    fn skip(&mut self, steps: usize) -> io::Result<()> {
        self.next_step += steps;
        self.add_column(&vec!["…".to_owned(); self.lines.len()])
    }

    fn print_block(&mut self) -> io::Result<()> {
        if std::mem::take(&mut self.filled) == 0 {
            return Ok(());
        }
        if std::mem::replace(&mut self.has_printed, true) {
            writeln!(self.output)?;
        }
        for (name, line) in self.names.iter().zip(&mut self.lines) {
            writeln!(self.output, "{}", format!("{name}{line}").trim_end())?;
            line.clear();
        }
        Ok(())
    }
}

impl<W: Write> StepWriter for TableWriter<'_, W> {
    fn step(&mut self, readings: &[Reading]) -> io::Result<()> {
        let cells = self.signals.iter().zip(readings).map(|(signal, reading)| signal.show(reading));
        let cells: Vec<String> = [self.next_step.to_string()].into_iter().chain(cells).collect();
        self.next_step += 1;
        self.add_column(&cells)
    }

    fn finish(&mut self) -> io::Result<()> {
        self.print_block()?;
        self.output.flush()
    }
}

fn widest(texts: &[String]) -> usize {
    texts.iter().map(|text| text.chars().count()).max().unwrap_or(0)
}

/// A property's name can be a whole expression, over several lines.
fn shorten(name: &str) -> String {
    let words: Vec<&str> =
        name.split(|c: char| c.is_whitespace() || c.is_control()).filter(|w| !w.is_empty()).collect();
    let name: Vec<char> = words.join(" ").chars().collect();
    if name.len() <= LONGEST_NAME {
        return name.into_iter().collect();
    }
    name[..LONGEST_NAME / 2].iter().chain(&['…']).chain(&name[name.len() + 1 - LONGEST_NAME / 2..]).collect()
}

pub(super) fn summarize(trace: &Trace, width: usize, mut output: impl Write) -> io::Result<()> {
    let rows = nearest_signals(&trace.signals);
    let signals: Vec<Signal> = rows.iter().map(|&row| trace.signals[row].clone()).collect();
    let length = trace.steps.len();
    let skipped = if length > MOST_STEPS { FIRST_STEPS..length - LAST_STEPS } else { length..length };
    let mut table = TableWriter::new(&signals, width, &mut output);
    for step in (0..skipped.start).chain(skipped.end..length) {
        if step == skipped.end {
            table.skip(skipped.len())?;
        }
        table.step(&rows.iter().map(|&row| trace.steps[step][row].clone()).collect::<Vec<_>>())?;
    }
    table.finish()?;

    let omitted = [(skipped.len(), "steps"), (trace.signals.len() - rows.len(), "variables")];
    let omitted: Vec<String> =
        omitted.iter().filter(|(count, _)| *count > 0).map(|(n, what)| format!("{n} of the {what}")).collect();
    if omitted.is_empty() { Ok(()) } else { writeln!(output, "(not shown: {})", omitted.join(" and ")) }
}

/// All signals if they fit. Otherwise those that the property depends on, the nearest first, with inputs favoured.
pub(super) fn nearest_signals(signals: &[Signal]) -> Vec<usize> {
    let mut rows: Vec<usize> = (0..signals.len()).collect();
    if rows.len() > MOST_ROWS {
        rows.retain(|&row| signals[row].distance != u32::MAX);
        rows.sort_by_key(|&row| (signals[row].role != Role::Property, signals[row].distance));
        let (free, computed): (Vec<usize>, Vec<usize>) =
            rows.iter().partition(|&&row| signals[row].role <= Role::Choice);
        let free_rows = free.len().min(MOST_ROWS - computed.len().min(MOST_ROWS / 2));
        rows = free[..free_rows].iter().chain(&computed).copied().take(MOST_ROWS).collect();
        rows.sort_unstable();
    }
    rows
}
