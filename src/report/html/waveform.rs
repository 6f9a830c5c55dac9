//! A trace as tables whose borders draw the waves, in blocks that fit a printed page.

use std::ops::Range;

use serde::Serialize;

use crate::core::Value;
use crate::report::text::counted;
use crate::report::trace::{Reading, Role, Trace};

const STEPS_IN_BLOCK: usize = 16;
/// Of a longer trace, the first block and the last ones are drawn.
const MOST_BLOCKS: usize = 6;

#[derive(Serialize)]
pub struct Waveform {
    blocks: Vec<Block>,
    /// In words, and empty if all is drawn.
    omitted: String,
}

#[derive(Serialize)]
struct Block {
    steps: Vec<usize>,
    rows: Vec<Row>,
}

#[derive(Serialize)]
struct Row {
    name: String,
    role: Role,
    cells: Vec<Cell>,
}

/// A stretch of steps with one value.
#[derive(Serialize)]
struct Cell {
    shape: &'static str,
    span: usize,
    text: String,
}

impl Waveform {
    pub fn new(trace: &Trace) -> Self {
        let (signals, length) = (trace.main_signals(), trace.steps.len());
        let starts: Vec<usize> = (0..length).step_by(STEPS_IN_BLOCK).collect();
        let skipped = starts.len().saturating_sub(MOST_BLOCKS);
        let blocks = starts.iter().take(1).chain(starts.iter().skip(1 + skipped)).map(|&start| {
            let steps = start..length.min(start + STEPS_IN_BLOCK);
            Block {
                rows: signals.iter().map(|&signal| row(trace, signal, steps.clone())).collect(),
                steps: steps.collect(),
            }
        });
        let omitted = [(skipped * STEPS_IN_BLOCK, "step"), (trace.signals.len() - signals.len(), "variable")];
        let omitted = omitted.into_iter().filter(|&(count, _)| count > 0).map(|(count, noun)| counted(count, noun));
        Self { blocks: blocks.collect(), omitted: Vec::from_iter(omitted).join(" and ") }
    }
}

fn row(trace: &Trace, index: usize, steps: Range<usize>) -> Row {
    let signal = &trace.signals[index];
    let cells = trace.steps[steps].chunk_by(|a, b| a[index] == b[index]).map(|stretch| {
        let shape = match stretch[0][index] {
            Reading::Value(Value::Bool(true)) => "high",
            Reading::Value(Value::Bool(false)) => "low",
            Reading::Blank => "absent",
            _ => "bus",
        };
        Cell { shape, span: stretch.len(), text: signal.show(&stretch[0][index]) }
    });
    Row { name: signal.name.clone(), role: signal.role, cells: cells.collect() }
}
