//! Runs as value change dumps (IEEE 1364, section 18), for waveform viewers. A step lasts one time unit.

use std::io::{self, Write};

use dashu_base::BitTest;
use vcd::{IdCode, TimescaleUnit, VarType};

use super::{Reading, Signal, StepWriter};
use crate::core::{Sort, Type};
use crate::number::Rational;

const LEAST_INTEGER_WIDTH: usize = 64;

struct Wire {
    code: IdCode,
    sort: Sort,
    width: usize,
    shown: Option<Option<Rational>>,
}

pub struct VcdWriter<W: Write> {
    writer: vcd::Writer<W>,
    wires: Vec<Wire>,
    time: u64,
}

impl<W: Write> VcdWriter<W> {
    pub fn new(node: &str, signals: &[Signal], output: W) -> io::Result<Self> {
        let mut writer = vcd::Writer::new(output);
        writer.timescale(1, TimescaleUnit::S)?;
        for signal in signals {
            if let Some(labels) = &signal.ty.labels {
                let codes = labels.iter().enumerate().map(|(code, label)| format!("{code}={}", identifier(label)));
                writer.comment(&format!("{}: {}", identifier(&signal.name), codes.collect::<Vec<_>>().join(" ")))?;
            }
        }
        writer.add_module(&identifier(node))?;
        let wires = signals.iter().map(|signal| {
            let (kind, width) = match signal.ty.sort {
                Sort::Bool => (VarType::Wire, 1),
                Sort::Int => (VarType::Integer, integer_width(&signal.ty)),
                Sort::Real => (VarType::Real, 64),
            };
            let code = writer.add_var(kind, width as u32, &identifier(&signal.name), None)?;
            Ok(Wire { code, sort: signal.ty.sort, width, shown: None })
        });
        let wires = wires.collect::<io::Result<_>>()?;
        writer.upscope()?;
        writer.enddefinitions()?;
        Ok(Self { writer, wires, time: 0 })
    }
}

impl<W: Write> StepWriter for VcdWriter<W> {
    fn step(&mut self, readings: &[Reading]) -> io::Result<()> {
        self.writer.timestamp(self.time)?;
        self.time += 1;
        for (wire, reading) in self.wires.iter_mut().zip(readings) {
            let number = match reading {
                Reading::Value(value) => Some(value.number()),
                Reading::Answers(answers) => answers.last().map(|(_, result)| result.number()),
                Reading::Nil | Reading::Blank => None,
            };
            if wire.shown.as_ref().is_some_and(|shown| shown.as_ref() == number) {
                continue;
            }
            wire.shown = Some(number.cloned());
            match wire.sort {
                Sort::Bool => {
                    self.writer.change_scalar(wire.code, number.map_or(vcd::Value::X, |n| (!n.is_zero()).into()))?;
                }
                Sort::Int => {
                    let bits = number.and_then(|number| twos_complement(number, wire.width));
                    self.writer.change_vector(wire.code, bits.unwrap_or_else(|| vec![vcd::Value::X]))?;
                }
                Sort::Real => {
                    self.writer.change_real(wire.code, number.map_or(f64::NAN, |n| n.to_big().to_f64().value()))?
                }
            }
        }
        Ok(())
    }

    /// A last time stamp gives the last step a length.
    fn finish(&mut self) -> io::Result<()> {
        self.writer.timestamp(self.time)?;
        self.writer.flush()
    }
}

/// White space ends a name, `$` starts a keyword, and brackets would select bits.
fn identifier(name: &str) -> String {
    let replace = |c| match c {
        '[' => '(',
        ']' => ')',
        c if c.is_ascii_graphic() && c != '$' => c,
        _ => '_',
    };
    name.chars().map(replace).collect()
}

/// The bits that an integer needs in two's complement.
fn signed_width(number: &Rational) -> usize {
    let magnitude = if number.is_negative() { &-number - &Rational::ONE } else { number.clone() };
    magnitude.to_big().numerator().bit_len() + 1
}

fn integer_width(ty: &Type) -> usize {
    ty.low.iter().chain(&ty.high).map(signed_width).fold(LEAST_INTEGER_WIDTH, usize::max)
}

/// None if it does not fit. Readers fill a short vector with zeros.
fn twos_complement(number: &Rational, width: usize) -> Option<Vec<vcd::Value>> {
    let needed = signed_width(number);
    let written = if number.is_negative() { width } else { (needed - 1).max(1) };
    let big = number.to_big();
    (needed <= width).then(|| (0..written).rev().map(|bit| big.numerator().bit(bit).into()).collect())
}
