//! Blocks that control their statements: `if`, `frame`, `reset`, `switch` and automata.

use super::parser::{Parsed, Parser};
use super::{Automaton, Block, Child, Choice, Name, State, StatementKind, Transition};

impl Parser<'_> {
    pub fn control(&mut self) -> Parsed<Option<StatementKind>> {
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
