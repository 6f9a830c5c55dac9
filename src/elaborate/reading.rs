//! Text that dialects read differently is refused, unless the well-typed readings all come to the same.

use super::state::{Elaborator, Outcome};
use super::value::Flows;
use crate::source::{Diagnostic, Span};
use crate::syntax::Reading;

impl<'a> Elaborator<'a> {
    pub fn disputed(&mut self, readings: &'a [Reading], span: Span) -> Outcome<Flows> {
        let position = match self.node.readings.get(&span) {
            Some(known) => known.clone()?,
            None => {
                let outer = std::mem::replace(&mut self.node.compares_readings, true);
                let settled = self.settle(readings, span);
                self.node.compares_readings = outer;
                // In an unrolled equation, two readings may agree on one element and not on the next.
                if !self.context.unrolled {
                    self.node.readings.insert(span, settled.clone());
                }
                settled?
            }
        };
        self.expr(&readings[position].expr)
    }

    fn settle(&mut self, readings: &'a [Reading], span: Span) -> Outcome<usize> {
        let (mut meanings, mut first_failure) = (Vec::new(), None);
        for (position, reading) in readings.iter().enumerate() {
            let (outcome, before) = self.tentatively(|this| this.expr(&reading.expr));
            let definitions = self.node.definitions_since(before);
            self.node.undo_since(before);
            match outcome {
                Ok(flows) if meanings.iter().any(|(_, known)| *known == (flows.clone(), definitions.clone())) => {}
                Ok(flows) => meanings.push((position, (flows, definitions))),
                Err(failure) => first_failure = first_failure.or(Some(failure)),
            }
        }
        match (&meanings[..], first_failure) {
            ([], Some(failure)) => Err(failure),
            ([(only, _)], _) => Ok(*only),
            _ => {
                let shown = meanings.iter().map(|&(position, _)| &readings[position]);
                let shown: Vec<_> = shown.map(|reading| format!("{}: {}", reading.readers, reading.text)).collect();
                let error = Diagnostic::new(span, "dialects read this differently").label(shown.join("; "));
                Err(error.help("write it so that it has one reading, or name the dialect with `--dialect`").into())
            }
        }
    }
}
