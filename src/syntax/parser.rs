//! The cursor over tokens that all parts of the grammar share.

use rustc_hash::FxHashSet;

use super::lexer::{Kind, Token, is_reserved};
use super::{Dialect, Name, Program};
use crate::source::{Diagnostic, FileId, Span};

/// The most levels of parentheses, blocks and operators above any operand.
pub const MAX_NESTING: usize = 50_000;

pub type Parsed<T> = Result<T, Box<Diagnostic>>;

pub struct Parser<'t> {
    text: &'t str,
    file: FileId,
    tokens: Vec<Token<'t>>,
    position: usize,
    /// How many constructs are open around the cursor.
    depth: usize,
    /// How many levels the tallest construct has, of those completed in the innermost open one.
    height: usize,
    pub dialect: Option<Dialect>,
    pub program: Program,
    pub errors: Vec<Diagnostic>,
    pub node: NodeFacts<'t>,
    /// The nodes that this file declares anywhere.
    node_names: FxHashSet<&'t str>,
}

/// What is known of the node being read.
#[derive(Default)]
pub struct NodeFacts<'t> {
    /// Its variables so far. One named like a keyword hides that keyword where both could stand.
    pub variables: FxHashSet<&'t str>,
    pub marked_main: bool,
    pub has_checks: bool,
    /// It has static parameters or `const` inputs.
    pub has_statics: bool,
    /// A declaration has stood among its statements.
    pub extracted: bool,
    /// Whether its `if` blocks end with `fi`, once that has been looked up.
    pub uses_fi: Option<bool>,
}

impl<'t> Parser<'t> {
    pub fn new(text: &'t str, file: FileId, tokens: Vec<Token<'t>>, dialect: Option<Dialect>) -> Self {
        let (program, errors, node) = Default::default();
        let headers = tokens.windows(3).filter(|run| matches!(run[0].text, "node" | "function") && run[2].text == "(");
        let node_names = headers.map(|run| run[1].text).collect();
        Self { text, file, tokens, position: 0, depth: 0, height: 0, dialect, program, errors, node, node_names }
    }

    /// The token `offset` places after the cursor.
    pub fn ahead(&self, offset: usize) -> Token<'t> {
        self.tokens[(self.position + offset).min(self.tokens.len() - 1)]
    }

    pub fn rest(&self) -> &[Token<'t>] {
        &self.tokens[self.position..]
    }

    pub fn peek(&self) -> &'t str {
        self.tokens[self.position].text
    }

    pub fn kind(&self) -> Kind {
        self.tokens[self.position].kind
    }

    pub fn at(&self, text: &str) -> bool {
        self.peek() == text
    }

    pub fn follows(&self, offset: usize, text: &str) -> bool {
        self.ahead(offset).text == text
    }

    pub fn is_name(&self, offset: usize) -> bool {
        let token = self.ahead(offset);
        token.kind == Kind::Quoted || token.kind == Kind::Word && !is_reserved(token.text)
    }

    /// Whether a call starts here to a declared node, which so hides a keyword of its name.
    pub fn at_declared_call(&self) -> bool {
        self.follows(1, "(") && self.node_names.contains(self.peek())
    }

    pub fn at_variable(&self) -> bool {
        self.node.variables.contains(self.peek())
    }

    /// The next token's span.
    pub fn here(&self) -> Span {
        let token = self.ahead(0);
        Span { file: self.file, start: token.start, end: token.start + token.text.len() as u32 }
    }

    /// From `start` to the end of the last token taken.
    pub fn since(&self, start: Span) -> Span {
        let last = self.tokens[self.position.saturating_sub(1)];
        Span { end: start.start.max(last.start + last.text.len() as u32), ..start }
    }

    pub fn source(&self, span: Span) -> &'t str {
        &self.text[span.start as usize..span.end as usize]
    }

    /// The tokens taken since `start`, with one space for each gap, line break or comment between them.
    pub fn spelling(&self, start: Span) -> String {
        let taken = &self.tokens[..self.position];
        let (mut text, mut end) = (String::new(), start.start);
        for token in &taken[taken.partition_point(|token| token.start < start.start)..] {
            text.extend([if token.start > end { " " } else { "" }, token.text]);
            end = token.start + token.text.len() as u32;
        }
        text
    }

    pub fn advance(&mut self) -> Span {
        let span = self.here();
        self.position = (self.position + 1).min(self.tokens.len() - 1);
        span
    }

    pub fn eat(&mut self, text: &str) -> bool {
        let found = self.at(text);
        if found {
            self.advance();
        }
        found
    }

    pub fn expect(&mut self, text: &str) -> Parsed<()> {
        if self.eat(text) { Ok(()) } else { Err(self.unexpected(&format!("`{text}`"))) }
    }

    /// What `parse` reads after `text`, if that comes next.
    pub fn after<T>(&mut self, text: &str, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<Option<T>> {
        if self.eat(text) { parse(self).map(Some) } else { Ok(None) }
    }

    /// What `parse` reads, which `text` must follow.
    pub fn before<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>, text: &str) -> Parsed<T> {
        let parsed = parse(self)?;
        self.expect(text)?;
        Ok(parsed)
    }

    pub fn name(&mut self) -> Parsed<Name> {
        if !self.is_name(0) {
            return Err(self.unexpected("a name"));
        }
        Ok(self.word())
    }

    /// Takes the next token as a name, reserved or not.
    pub fn word(&mut self) -> Name {
        Name::new(self.peek().trim_matches('`'), self.advance())
    }

    pub fn string(&mut self) -> Option<Name> {
        if self.kind() != Kind::String {
            return None;
        }
        let quoted = self.peek();
        let mut characters = quoted[1..quoted.len() - 1].chars().filter(|&character| character != '\r');
        let mut text = String::new();
        while let Some(character) = characters.next() {
            match character {
                '\\' => match characters.next() {
                    Some('n') => text.push('\n'),
                    Some('t') => text.push('\t'),
                    Some(plain @ ('"' | '\\')) => text.push(plain),
                    other => text.extend(['\\'].into_iter().chain(other)),
                },
                _ => text.push(character),
            }
        }
        Some(Name::new(text, self.advance()))
    }

    /// One item or more.
    pub fn separated<T>(&mut self, separator: &str, item: impl Fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(separator) {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Any number of items between two brackets. A separator may follow the last.
    pub fn bracketed<T>(
        &mut self,
        [open, close]: [&str; 2],
        separators: &[&str],
        item: impl Fn(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        self.expect(open)?;
        let mut items = Vec::new();
        while !self.eat(close) {
            items.push(item(self)?);
            if !self.at(close) && !separators.iter().any(|separator| self.eat(separator)) {
                return Err(self.unexpected(&format!("`{}` or `{close}`", separators[0])));
            }
        }
        Ok(items)
    }

    /// Runs `parse` one level deeper, within [`MAX_NESTING`].
    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let siblings = std::mem::take(&mut self.height);
        self.depth += 1;
        let parsed = self.grow(0).and_then(|()| parse(self));
        self.depth -= 1;
        self.height = siblings.max(self.height + 1);
        parsed
    }

    /// Notes that the open construct gains `levels` above what it holds, as with each term of a sum.
    pub fn grow(&mut self, levels: usize) -> Parsed<()> {
        self.height += levels;
        if self.depth + self.height <= MAX_NESTING {
            return Ok(());
        }
        let error = Diagnostic::new(self.here(), format!("this is nested more than {MAX_NESTING} levels deep"));
        Err(error.help("give some of its parts variables of their own").into())
    }

    pub fn unexpected(&self, expected: &str) -> Box<Diagnostic> {
        if self.at("%") && self.is_name(1) && self.follows(2, ":") {
            return Diagnostic::unsupported(self.here(), "pragmas").into();
        }
        if self.at("::") && self.is_name(1) && self.gap().start == self.here().start {
            return Diagnostic::unsupported(self.here(), "packages").into();
        }
        let found = match self.kind() {
            Kind::End => "the end of the file".to_owned(),
            Kind::String => "a string".to_owned(),
            _ => format!("`{}`", self.peek().chars().take(40).collect::<String>()),
        };
        Diagnostic {
            help: self.advice().map(String::from),
            ..Diagnostic::new(self.here(), format!("expected {expected}, found {found}"))
        }
        .into()
    }

    /// What was likely meant, if the cursor is at a common slip.
    fn advice(&self) -> Option<&'static str> {
        let previous = self.tokens[self.position.saturating_sub(1)].text;
        Some(match (previous, self.peek(), self.ahead(1).text) {
            (_, "(*@contract" | "/*@contract", _) => "a contract goes between the signature and `var` or `let`",
            _ if self.kind() == Kind::Annotation => "an annotation goes among a node's equations, after a `;`",
            (_, "!", "=") => "write `<>` for \"differs from\"",
            ("=", "=", _) | (_, ":=", _) => "write `=`, which both defines and compares",
            (_, "?", _) => "write `if c then a else b`",
            _ => return None,
        })
    }

    /// The place just after the last token taken.
    fn gap(&self) -> Span {
        let end = self.since(Span { start: 0, ..self.here() }).end;
        Span { file: self.file, start: end, end: self.here().start.max(end) }
    }

    pub fn starts_line(&self) -> bool {
        self.source(self.gap()).contains('\n')
    }

    pub fn missing_semicolon(&self) -> Diagnostic {
        if !self.starts_line() {
            return *self.unexpected("an operator or `;`");
        }
        Diagnostic::new(Span { end: self.gap().start, ..self.gap() }, "expected `;` at the end of this line")
    }

    /// Refuses the construct at the cursor, which `what` names in the plural.
    pub fn unsupported<T>(&self, what: &str) -> Parsed<T> {
        Err(Diagnostic::unsupported(self.here(), what).into())
    }
}
