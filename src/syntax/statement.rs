//! What stands in a node's body.

use super::lexer::Kind;
use super::parser::{Parsed, Parser};
use super::{Block, ExprKind, Statement, StatementKind};

impl<'t> Parser<'t> {
    /// The next word, unless it begins the left side of an equation and so is a name.
    pub fn keyword(&self) -> &'t str {
        let is_target = match self.ahead(1).text {
            "[" | "." => self.at_variable(),
            next => matches!(next, "=" | ","),
        };
        if is_target && self.is_name(0) { "name" } else { self.peek() }
    }

    fn at_block_end(&self) -> bool {
        match self.keyword() {
            "" | "tel" | "let" | "end" | "fi" | "else" | "elsif" | "every" | "until" | "unless" | "done" | "|"
            | "}" | "otherwise" | "node" | "function" => true,
            "state" => self.is_name(1),
            _ => false,
        }
    }

    pub fn statements(&mut self, block: &mut Block) -> Parsed<()> {
        while !self.at_block_end() {
            self.statement(block)?;
        }
        Ok(())
    }

    pub fn block(&mut self) -> Parsed<Block> {
        let mut block = Block::default();
        self.statements(&mut block).map(|()| block)
    }

    /// Adds the next statement to `block`. Only an error in a control block's own words ends the node.
    pub fn statement(&mut self, block: &mut Block) -> Parsed<()> {
        let start = self.here();
        let kind = match self.nested(Self::control)? {
            Some(kind) => Some(kind),
            None => self.simple(block).unwrap_or_else(|error| {
                self.errors.push(*error);
                self.skip_statement();
                None
            }),
        };
        block.statements.extend(kind.map(|kind| Statement { kind, span: self.since(start) }));
        self.eat(";");
        Ok(())
    }

    fn skip_statement(&mut self) {
        while !matches!(self.peek(), "" | ";" | "tel" | "node") {
            self.advance();
        }
    }

    fn simple(&mut self, block: &mut Block) -> Parsed<Option<StatementKind>> {
        let kind = match self.keyword() {
            _ if self.kind() == Kind::Annotation => return self.annotation(),
            ";" => return Ok(None),
            "var" => {
                self.advance();
                block.variables.extend(self.before(Self::variables, ";")?);
                (block.extracted, self.node.extracted) = (true, true);
                return Ok(None);
            }
            "check" if self.begins_braced_check() => {
                self.advance();
                self.node.has_checks = true;
                return Ok(Some(StatementKind::Check(self.braced_claim()?)));
            }
            _ => self.unterminated()?,
        };
        if !self.at(";") && !self.at_block_end() {
            self.errors.push(self.missing_semicolon());
            if !self.starts_line() {
                self.skip_statement();
            }
        }
        Ok(Some(kind))
    }

    /// A statement up to its semicolon.
    pub fn unterminated(&mut self) -> Parsed<StatementKind> {
        if let Some(kind) = self.verbatim()? {
            return Ok(kind);
        }
        Ok(match self.keyword() {
            "assert" => {
                self.advance();
                StatementKind::Assert(self.claim()?)
            }
            "check" => {
                self.advance();
                self.property()?
            }
            "last" if self.is_name(1) => {
                self.advance();
                StatementKind::Last(self.before(Self::name, "=")?, self.expr()?)
            }
            _ => self.equation()?,
        })
    }

    fn equation(&mut self) -> Parsed<StatementKind> {
        if !self.is_name(0) && !matches!(self.peek(), "(" | "[") {
            return Err(self.unexpected("an equation"));
        }
        let mut targets = self.separated(",", Self::operand)?;
        if let [only] = &targets[..] {
            match &only.kind {
                ExprKind::Call(_) if self.at(";") => return Ok(StatementKind::Equation(Vec::new(), only.clone())),
                ExprKind::List(parts) => targets = parts.clone(),
                _ => {}
            }
        }
        self.expect("=")?;
        Ok(StatementKind::Equation(targets, self.expr()?))
    }
}
