//! Properties, and the annotations that look like comments.

use super::expression::infix;
use super::lexer::Kind;
use super::parser::{Parsed, Parser};
use super::{Binary, Claim, ExprKind, Statement, StatementKind};
use crate::source::Diagnostic;

impl Parser<'_> {
    /// Tells LustreSpec's `check name { e }` from a property that begins with a record.
    pub fn begins_braced_check(&self) -> bool {
        let Some(open) = (1..=2).find(|&offset| self.follows(offset, "{")) else { return false };
        let mut depth = 0;
        let inside = self.rest()[open..].iter().take_while(|token| {
            depth += i32::from(token.text == "{") - i32::from(token.text == "}");
            depth > 0 && token.text != "check"
        });
        let next = self.ahead(open + inside.count() + 1).text;
        !matches!(self.ahead(1).text, "any" | "choose") && !matches!(next, "." | "{") && infix(next).is_none()
    }

    pub fn annotation(&mut self) -> Parsed<Option<StatementKind>> {
        let opener = self.word();
        let mut kind = None;
        match &opener.text[3..] {
            "PROPERTY" => kind = Some(self.property()?),
            "MAIN" => self.node.marked_main |= !self.eat(":") || self.word().text != "false",
            // JKind's hints for other analyses.
            "IVC" | "REALIZABLE" if self.at(";") => {}
            "IVC" | "REALIZABLE" => _ = self.before(|parser| parser.separated(",", Self::operand), ";")?,
            _ => {
                let error = Diagnostic::new(opener.span, format!("`{}` cannot stand in a node's body", opener.text));
                return Err(error.help("a contract goes between the signature and `var` or `let`").into());
            }
        }
        if !opener.text.starts_with("--") {
            self.eat(";");
            self.expect(if opener.text.starts_with('(') { "*)" } else { "*/" })?;
        } else if kind.is_some() && !self.at(";") {
            return Err(self.missing_semicolon().into());
        }
        Ok(kind)
    }

    pub fn property(&mut self) -> Parsed<StatementKind> {
        self.node.has_checks = true;
        let qualified = self.ahead(1).kind == Kind::String || self.takes_operand();
        if qualified && self.eat("reachable") {
            let goal = self.claim()?;
            let at = self.after("at", Self::expr)?;
            let from = self.after("from", Self::expr)?.or(at.clone());
            return Ok(StatementKind::Reachable { goal, from, within: self.after("within", Self::expr)?.or(at) });
        }
        let _ = qualified && self.eat("invariant");
        let labelled = self.kind() == Kind::String;
        let mut claim = self.claim()?;
        let Some(goal) = self.after("provided", Self::claim)? else { return Ok(StatementKind::Check(claim)) };
        claim.span = self.since(claim.span);
        claim.expr = ExprKind::Binary(Binary::Implies, goal.expr.clone(), claim.expr).at(claim.span);
        claim.name = if labelled { claim.name } else { self.spelling(claim.span) };
        // As in Kind 2, the condition must also be reachable.
        let (span, goal) = (claim.span, Claim { name: format!("the condition of {}", claim.name), ..goal });
        let kinds = [StatementKind::Check(claim), StatementKind::Reachable { goal, from: None, within: None }];
        Ok(StatementKind::Block(Vec::from(kinds.map(|kind| Statement { kind, span })).into()))
    }
}
