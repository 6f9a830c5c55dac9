//! What stands in a node's body: equations, annotations and control blocks.

use super::expression::infix;
use super::lexer::Kind;
use super::parser::{Parsed, Parser};
use super::{
    Automaton, Binary, Block, Child, Choice, Claim, ExprKind, Name, State, Statement, StatementKind, Transition,
};
use crate::source::Diagnostic;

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

    fn block(&mut self) -> Parsed<Block> {
        let mut block = Block::default();
        self.statements(&mut block).map(|()| block)
    }

    /// Adds the next statement to `block`. Only an error in a control block's own words ends the node.
    fn statement(&mut self, block: &mut Block) -> Parsed<()> {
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

    /// Tells LustreSpec's `check name { e }` from a property that begins with a record.
    fn begins_braced_check(&self) -> bool {
        let Some(open) = (1..=2).find(|&offset| self.follows(offset, "{")) else { return false };
        let mut depth = 0;
        let inside = self.rest()[open..].iter().take_while(|token| {
            depth += i32::from(token.text == "{") - i32::from(token.text == "}");
            depth > 0 && token.text != "check"
        });
        let next = self.ahead(open + inside.count() + 1).text;
        !matches!(self.ahead(1).text, "any" | "choose") && !matches!(next, "." | "{") && infix(next).is_none()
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

    fn annotation(&mut self) -> Parsed<Option<StatementKind>> {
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

    fn property(&mut self) -> Parsed<StatementKind> {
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

    fn control(&mut self) -> Parsed<Option<StatementKind>> {
        let parse = match self.keyword() {
            "if" => Self::if_block,
            "when" => Self::when_block,
            "cond" => Self::cond_block,
            "frame" => Self::frame,
            "reset" => Self::reset,
            "switch" => Self::switch,
            "automaton" => Self::automaton,
            "do" => Self::do_block,
            "var" if self.opens_local_block() => {
                self.program.for_compilers = true;
                return Ok(Some(StatementKind::Block(self.body()?)));
            }
            _ => return Ok(None),
        };
        self.program.for_compilers |= matches!(self.peek(), "reset" | "switch" | "automaton" | "do");
        self.advance();
        parse(self).map(Some)
    }

    /// Whether the declarations at the cursor lead to `let`, and do not just stand among the statements.
    fn opens_local_block(&self) -> bool {
        let mut texts = self.rest().iter().map(|token| token.text);
        !self.node.extracted && texts.find(|text| matches!(*text, "let" | "=" | "tel")) == Some("let")
    }

    fn if_block(&mut self) -> Parsed<StatementKind> {
        let mut arms = Vec::new();
        let condition = self.before(Self::expr, "then")?;
        let closed = !self.at("{") && self.uses_fi();
        arms.push((condition, self.branch(closed)?));
        while self.keyword() == "elsif" {
            self.advance();
            arms.push((self.before(Self::expr, "then")?, self.branch(closed)?));
        }
        let otherwise = self.after("else", |parser| parser.branch(closed))?.unwrap_or_default();
        if closed {
            self.expect("fi")?;
        }
        Ok(StatementKind::If { choice: Choice::Strict, arms, otherwise })
    }

    /// Kind 2 closes `if` with `fi`. Lustre extracted from C has braces, or one statement a branch.
    fn uses_fi(&mut self) -> bool {
        let mut body = self.rest().windows(2).take_while(|pair| !matches!(pair[0].text, "node" | "function"));
        let closes = |pair: &[super::lexer::Token]| pair[0].text == "fi" && !matches!(pair[1].text, "=" | ",");
        let found = self.node.uses_fi.unwrap_or_else(|| body.any(closes));
        *self.node.uses_fi.insert(found)
    }

    fn branch(&mut self, closed: bool) -> Parsed<Block> {
        if closed {
            return self.block();
        }
        let mut block = Block::default();
        match self.after("{", Self::block)? {
            Some(block) => self.expect("}").map(|()| block),
            None => self.statement(&mut block).map(|()| block),
        }
    }

    fn when_block(&mut self) -> Parsed<StatementKind> {
        let arms = vec![(self.before(Self::expr, "then")?, self.block()?)];
        let otherwise = self.before(|parser| parser.after("else", Self::block), "end")?.unwrap_or_default();
        Ok(StatementKind::If { choice: Choice::Lazy, arms, otherwise })
    }

    fn cond_block(&mut self) -> Parsed<StatementKind> {
        self.expect("|")?;
        let arms = self.separated("|", |parser| Ok((parser.before(Self::expr, ":")?, parser.block()?)))?;
        let otherwise = self.after("otherwise", |parser| parser.expect(":").and_then(|()| parser.block()))?;
        self.expect("end")?;
        Ok(StatementKind::If { choice: Choice::Lazy, arms, otherwise: otherwise.unwrap_or_default() })
    }

    fn frame(&mut self) -> Parsed<StatementKind> {
        let variables = self.bracketed(["(", ")"], &[","], Self::name)?;
        let initial = self.before(Self::block, "let")?;
        Ok(StatementKind::Frame { variables, initial, body: self.before(Self::block, "tel")? })
    }

    fn reset(&mut self) -> Parsed<StatementKind> {
        Ok(StatementKind::Reset(self.before(Self::block, "every")?, self.expr()?))
    }

    fn switch(&mut self) -> Parsed<StatementKind> {
        let selector = self.before(Self::expr, "|")?;
        let arm = |parser: &mut Self| Ok((parser.before(|parser| Ok(parser.word()), "do")?, parser.block()?));
        Ok(StatementKind::Switch(selector, self.before(|parser| parser.separated("|", arm), "end")?))
    }

    /// `do var x: int; in ... done`
    fn do_block(&mut self) -> Parsed<StatementKind> {
        let mut block = self.before(Self::locals, "in")?;
        self.before(|parser| parser.statements(&mut block), "done")?;
        Ok(StatementKind::Block(block))
    }

    fn automaton(&mut self) -> Parsed<StatementKind> {
        if (0..3).any(|offset| {
            self.follows(offset, "state") && matches!(self.ahead(offset + 2).text, ":" | "let" | "unless")
        }) {
            return self.unsupported("automata in the style of Scade and of older versions of Kind 2");
        }
        let (mut initial_choices, mut initial) = (Vec::new(), None);
        if self.eat("initially") {
            while self.eat("if") {
                initial_choices.push((self.before(Self::expr, "then")?, self.before(Self::name, ";")?));
            }
            self.eat("otherwise");
            initial = Some(self.name()?);
        }
        self.expect("state")?;
        let states = self.before(|parser| parser.separated("state", Self::state), "end")?;
        let initial: Name = initial.unwrap_or_else(|| states[0].name.clone());
        Ok(StatementKind::Automaton(Automaton { initial_choices, initial, states }))
    }

    fn state(&mut self) -> Parsed<State> {
        let name = self.name()?;
        let mut body = self.before(Self::locals, "do")?;
        self.statements(&mut body)?;
        let mut transitions = |keyword| self.after(keyword, |parser| parser.separated("|", Self::transition));
        let (until, unless) = (transitions("until")?, transitions("unless")?);
        Ok(State { name, body, until: until.unwrap_or_default(), unless: unless.unwrap_or_default() })
    }

    fn transition(&mut self) -> Parsed<Transition> {
        let condition: Child = self.expr()?;
        let restarts = self.eat("then");
        if !restarts && !self.eat("continue") {
            return Err(self.unexpected("`then` or `continue`"));
        }
        let target = self.name()?;
        self.eat(";");
        Ok(Transition { condition, target, restarts })
    }
}
