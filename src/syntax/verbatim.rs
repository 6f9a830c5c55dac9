//! The few forms that printed Core adds to Lustre. They are read only after `--%CORE`.

use super::parser::{Parsed, Parser};
use super::{Oracle, Statement, StatementKind, Verbatim};

impl Parser<'_> {
    /// `oracle f(int, real) returns int;`
    pub fn oracle(&mut self) -> Parsed<Oracle> {
        self.advance();
        let name = self.name()?;
        let arguments = self.before(|parser| parser.bracketed(["(", ")"], &[","], Self::ty), "returns")?;
        Ok(Oracle { name, arguments, result: self.before(Self::ty, ";")? })
    }

    pub fn verbatim(&mut self) -> Parsed<Option<StatementKind>> {
        if !self.program.verbatim {
            return Ok(None);
        }
        let verbatim = if self.eat("ghost") {
            let start = self.here();
            let kind = self.nested(Self::unterminated)?;
            Verbatim::Ghost(Box::new(Statement { kind, span: self.since(start) }))
        } else if self.eat("free") {
            Verbatim::Free(self.separated(",", Self::operand)?)
        } else if self.eat("present") {
            Verbatim::Present(self.before(Self::operand, "when")?, self.expr()?)
        } else if self.eat("memory") {
            let (name, ty) = (self.before(Self::name, ":")?, self.before(Self::ty, "=")?);
            self.expect("pre")?;
            Verbatim::Memory(name, ty, self.operand()?)
        } else if self.eat("assume") {
            Verbatim::Assume(self.name()?, self.claim()?)
        } else if self.eat("prove") {
            Verbatim::Prove(self.name()?, self.claim()?)
        } else {
            return Ok(None);
        };
        Ok(Some(StatementKind::Verbatim(verbatim)))
    }
}
