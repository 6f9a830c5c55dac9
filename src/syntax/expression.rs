//! Expressions as runs of operators and operands.

use super::lexer::Kind;
use super::parser::{Parsed, Parser};
use super::precedence::{Item, ItemKind, group};
use super::{Binary, Child, Choice, Dialect, ExprKind, Name, Quantifier, Sample, Type, Unary};
use crate::source::Diagnostic;

/// The operator that `text` spells between two operands.
pub fn infix(text: &str) -> Option<ItemKind> {
    Some(ItemKind::Infix(match text {
        "and" => Binary::And,
        "or" => Binary::Or,
        "xor" => Binary::Xor,
        "=>" => Binary::Implies,
        "==>" => Binary::LazyImplies,
        "=" => Binary::Eq,
        "<>" => Binary::Ne,
        "<" => Binary::Lt,
        "<=" => Binary::Le,
        ">" => Binary::Gt,
        ">=" => Binary::Ge,
        "+" => Binary::Add,
        "-" => Binary::Sub,
        "*" => Binary::Mul,
        "/" => Binary::Slash,
        "div" => Binary::Div,
        "mod" | "%" => Binary::Mod,
        "&&" => Binary::BitAnd,
        "||" => Binary::BitOr,
        "lsh" => Binary::ShiftLeft,
        "rsh" => Binary::ShiftRight,
        "++" => Binary::BitConcat,
        "->" => Binary::Arrow,
        "fby" => Binary::Fby,
        "^" => Binary::Repeat,
        "|" => Binary::Concat,
        "land" => return Some(ItemKind::InfixWord(Binary::BitAnd)),
        "lor" => return Some(ItemKind::InfixWord(Binary::BitOr)),
        "lxor" => return Some(ItemKind::InfixWord(Binary::BitXor)),
        "lsl" => return Some(ItemKind::InfixWord(Binary::ShiftLeft)),
        "lsr" => return Some(ItemKind::InfixWord(Binary::ShiftRight)),
        _ => return None,
    }))
}

pub fn is_machine_type(word: &str) -> bool {
    matches!(word.strip_prefix('u').unwrap_or(word).strip_prefix("int"), Some("8" | "16" | "32" | "64"))
}

impl Parser<'_> {
    pub fn expr(&mut self) -> Parsed<Child> {
        self.nested(|parser| parser.run(|_| true))
    }

    /// An expression that stops at any operator but those of arithmetic, as a size does.
    pub fn arithmetic(&mut self) -> Parsed<Child> {
        self.nested(|parser| parser.run(|next| matches!(next, "+" | "-" | "*" | "/" | "div" | "mod")))
    }

    /// An expression that stops at `>`, as a static argument does.
    pub fn static_expr(&mut self) -> Parsed<Child> {
        self.nested(|parser| parser.run(|next| next != ">"))
    }

    pub fn exprs(&mut self, brackets: [&str; 2]) -> Parsed<Vec<Child>> {
        self.bracketed(brackets, &[","], Self::expr)
    }

    fn run(&mut self, goes_on_with: fn(&str) -> bool) -> Parsed<Child> {
        let start = self.here();
        let (mut items, mut operators, mut needs_operand) = (Vec::new(), 0, true);
        loop {
            let at = self.here();
            let kind = if needs_operand {
                match self.prefix()? {
                    Some(prefix) => prefix,
                    None => ItemKind::Operand(self.operand()?),
                }
            } else if !goes_on_with(self.peek()) {
                break;
            } else if let Some(operator) = self.operator()? {
                operator
            } else {
                break;
            };
            self.program.may_round |= match kind {
                ItemKind::Conversion(_) => self.source(at) == "int",
                _ => matches!(kind, ItemKind::Infix(Binary::Div | Binary::Mod) | ItemKind::MachineCast(_)),
            };
            needs_operand = !matches!(kind, ItemKind::Operand(_) | ItemKind::When(_));
            operators += usize::from(!matches!(kind, ItemKind::Operand(_)));
            items.push(Item { kind, span: self.since(at) });
            if operators > super::MAX_NESTING {
                break;
            }
        }
        self.grow(operators)?;
        if let [Item { kind: ItemKind::Operand(only), .. }] = &items[..] {
            return Ok(only.clone());
        }
        let span = self.since(start);
        Ok(group(&items, self.dialect, span, self.source(span)))
    }

    /// The operator after an operand, if the expression goes on.
    fn operator(&mut self) -> Parsed<Option<ItemKind>> {
        let kind = match (self.peek(), self.ahead(1).text) {
            ("when" | "whenot", _) => return self.sample().map(|sample| Some(ItemKind::When(sample))),
            ("*", "*") => return self.unsupported("powers"),
            ("in", _) => return self.unsupported("sets and maps"),
            // The next branch of a `switch`.
            ("|", _) if self.follows(2, "do") => return Ok(None),
            ("and", "then") | ("or", "else") => {
                let lazy = if self.at("and") { Binary::AndThen } else { Binary::OrElse };
                self.advance();
                Some(ItemKind::Infix(lazy))
            }
            (text, _) => infix(text),
        };
        self.program.has_infix_fby |= self.at("fby");
        self.program.for_compilers |=
            matches!(self.peek(), "fby" | "|" | "%") || matches!(kind, Some(ItemKind::InfixWord(_)));
        Ok(kind.inspect(|_| _ = self.advance()))
    }

    /// `when c`, `when not c`, `whenot c` or `when A(c)`; also with `on` and `onot`.
    pub fn sample(&mut self) -> Parsed<Sample> {
        self.program.for_compilers |= self.at("whenot");
        let negated = matches!(self.word().text.as_str(), "whenot" | "onot") || self.eat("not");
        let constructor = (self.follows(1, "(") && self.kind() == Kind::Word).then(|| self.word());
        if let Some(constructor) = constructor.as_ref().filter(|_| negated) {
            let error = Diagnostic::unsupported(constructor.span, "negated constructors as clocks");
            return Err(error.help(format!("write the condition out: `when (c <> {})`", constructor.text)).into());
        }
        let selector = if self.at("(") {
            self.nested(Self::parenthesized)?
        } else {
            let name =
                self.name().map_err(|error| error.help("a clock is a variable, or a condition in parentheses"))?;
            ExprKind::Name(name.text).at(name.span)
        };
        self.program.for_compilers |= !matches!(selector.kind, ExprKind::Name(_));
        let value = constructor.unwrap_or_else(|| Name::new(if negated { "false" } else { "true" }, selector.span));
        Ok(Sample { value, selector })
    }

    /// Whether the token at `offset` begins an operand, and cannot be what follows one.
    pub fn begins_operand(&self, offset: usize) -> bool {
        let token = self.ahead(offset);
        match token.kind {
            Kind::Integer | Kind::Real | Kind::Quoted => true,
            Kind::Word if matches!(token.text, "not" | "if" | "true" | "false") => true,
            Kind::Word => {
                let ends = ["when", "whenot", "every", "continue", "of", "provided", "from", "within", "at", "step"];
                let closes = ["end", "until", "unless", "done"].contains(&token.text)
                    || token.text == "state"
                        && self.is_name(offset + 1)
                        && infix(self.ahead(offset + 1).text).is_none();
                let precedes_more = self.ahead(offset + 1).kind != Kind::Symbol || self.follows(offset + 1, "(");
                self.is_name(offset)
                    && infix(token.text).is_none()
                    && !closes
                    && !(ends.contains(&token.text) && precedes_more)
            }
            _ => false,
        }
    }

    /// Whether the word at the cursor, a keyword in some dialect, has an operand after it.
    pub fn takes_operand(&self) -> bool {
        let could_be_operator = matches!(self.ahead(1).text, "-" | "[" | "fby");
        self.begins_operand(1)
            || matches!(self.ahead(1).text, "(" | "::" | "'" | "#" | "!")
            || could_be_operator && !self.at_variable()
    }

    fn prefix(&mut self) -> Parsed<Option<ItemKind>> {
        let word = self.peek();
        let unary = match word {
            _ if self.at_declared_call() => return Ok(None),
            "not" => Unary::Not,
            "-" => Unary::Neg,
            "!" => Unary::BitNot,
            "pre" if self.dialect != Some(Dialect::Velus) => Unary::Pre,
            "lnot" if self.takes_operand() => Unary::BitNot,
            // Before a parenthesis these two are calls, which a node of that name takes over.
            "current" if self.begins_operand(1) => Unary::Current,
            "floor" if self.begins_operand(1) => Unary::Floor,
            "if" => return self.conditional(Choice::Strict),
            "when" if self.takes_operand() => return self.conditional(Choice::Lazy),
            "with" if self.node.has_statics => {
                self.program.for_compilers = true;
                return self.conditional(Choice::Static);
            }
            "forall" | "exists" if self.follows(1, "(") && matches!(self.ahead(3).text, "," | ":") => {
                let which = if self.word().text == "forall" { Quantifier::Forall } else { Quantifier::Exists };
                return Ok(Some(ItemKind::Quantifier(which, self.parameters()?.into())));
            }
            "int" | "real" => return Ok(Some(ItemKind::Conversion(Type::named(self.word())))),
            "uint" | "sint" if self.follows(1, "@") => return Ok(Some(ItemKind::MachineCast(self.sized_type()?))),
            _ if self.dialect == Some(Dialect::JKind) => return Ok(None),
            _ if is_machine_type(word) && self.takes_operand() => {
                return Ok(Some(ItemKind::MachineCast(Type::named(self.word()))));
            }
            _ => return Ok(None),
        };
        self.program.for_compilers |= unary == Unary::Current;
        self.advance();
        Ok(Some(ItemKind::Prefix(unary)))
    }

    fn conditional(&mut self, choice: Choice) -> Parsed<Option<ItemKind>> {
        self.advance();
        let condition = self.before(Self::expr, "then")?;
        Ok(Some(ItemKind::Else(choice, condition, self.before(Self::expr, "else")?)))
    }
}
