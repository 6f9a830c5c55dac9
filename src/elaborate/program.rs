//! The whole program: its arithmetic, its global declarations, and then its main nodes.

use super::machine::{MAX_WIDTH, Machine};
use super::select::{Refusal, keep_properties};
use super::state::{Elaborator, Outcome};
use super::value::Kind;
use super::{Elaborated, link, loops};
use crate::source::Diagnostic;
use crate::syntax::{Declaration, Dialect};

impl<'a> Elaborator<'a> {
    pub fn run(mut self) -> Result<Elaborated, Refusal> {
        self.choose_arithmetic()?;
        self.check_globals();
        let named = self.named_mains()?;
        let candidates = self.check_nodes(&named);
        if !self.errors.is_empty() {
            return Err(self.errors);
        }
        self.program.mains = self.choose_mains(&named, &candidates)?;
        if self.speaks(Dialect::JKind) {
            loops::open_loops(&mut self.program, &mut self.warnings);
        }
        let needed = link::needed_nodes(&self.program);
        let unchecked = self.unchecked(&needed);
        let mut program = link::link(self.program, &needed);
        if !self.options.properties.is_empty() {
            program = keep_properties(program, &self.options.properties)?;
        }
        Ok(Elaborated { program, warnings: super::in_order(self.warnings), notes: self.notes, unchecked })
    }

    fn choose_arithmetic(&mut self) -> Result<(), Refusal> {
        match self.options.int_width.unwrap_or(if self.speaks(Dialect::Velus) { 32 } else { 0 }) {
            0 if self.compiles_to_c() => {
                self.note("`int` is unbounded, unlike in compiled code; `--int-width` bounds it")
            }
            0 => {}
            width @ 2..=MAX_WIDTH => {
                self.int = Kind::Machine(Machine { signed: true, width, is_plain: !self.compiles_to_c() });
                self.note(&format!("`int` has {width} bits and wraps around"));
            }
            _ => return Err(vec![Diagnostic::new(None, format!("the width of `int` is 2 to {MAX_WIDTH} bits, or 0"))]),
        }
        if self.compiles_to_c() {
            self.note("integer division truncates, as in C");
        }
        Ok(())
    }

    /// Types and constants are checked even if nothing uses them.
    fn check_globals(&mut self) {
        let declarations = &self.source.declarations;
        self.errors.extend(declarations.iter().filter_map(|declaration| self.globals.declare(declaration).err()));
        self.instances.resize_with(self.globals.nodes.len(), Vec::new);
        for declaration in declarations {
            // Each keeps its own errors.
            let _: Outcome<()> = match declaration {
                Declaration::Type(it) if it.parameters.is_empty() => {
                    self.declared_type(it, Vec::new(), it.name.span).map(drop)
                }
                Declaration::Constant(it) => self.check_constant(it),
                Declaration::Oracle(it) => self.globally(it.name.span, |this| this.declared_oracle(it)).map(drop),
                _ => Ok(()),
            };
        }
    }
}
