//! Operands: literals, names, calls and bracketed forms, with the selections after them.

use std::rc::Rc;

use super::lexer::Kind;
use super::parser::{Parsed, Parser};
use super::{Call, Child, Dialect, ExprKind, Name, Reading, Static, Type, TypeKind, literal};
use crate::source::Diagnostic;

impl Parser<'_> {
    pub fn operand(&mut self) -> Parsed<Child> {
        self.nested(Self::selections)
    }

    fn selections(&mut self) -> Parsed<Child> {
        let start = self.here();
        let mut operand = self.primary()?;
        while matches!(self.peek(), "." | ".%" | "[") || self.at("{") && self.follows(2, ":=") {
            let kind = match self.peek() {
                "." | ".%" => self.field(operand)?,
                "[" => self.subscript(operand, "]")?,
                _ => self.subscript(operand, "}")?,
            };
            operand = kind.at(self.since(start));
            self.grow(1)?;
        }
        Ok(operand)
    }

    fn field(&mut self, owner: Child) -> Parsed<ExprKind> {
        if self.eat(".%") {
            return Ok(ExprKind::Index(owner, self.primary()?));
        }
        self.advance();
        Ok(ExprKind::Field(owner, self.name()?))
    }

    fn subscript(&mut self, mut owner: Child, close: &str) -> Parsed<ExprKind> {
        self.advance();
        let mut first = self.expr()?;
        let kind = if self.eat("..") {
            self.program.for_compilers = true;
            ExprKind::Slice { array: owner, first, last: self.expr()?, step: self.after("step", Self::expr)? }
        } else if self.eat(":") {
            ExprKind::Bits(owner, first, self.expr()?)
        } else if self.eat(":=") {
            let mut value = self.expr()?;
            while self.eat(";") {
                let span = self.since(owner.span);
                owner = ExprKind::Update(owner, first, value).at(span);
                (first, value) = (self.before(Self::expr, ":=")?, self.expr()?);
                self.grow(1)?;
            }
            ExprKind::Update(owner, first, value)
        } else {
            ExprKind::Index(owner, first)
        };
        if self.at(",") {
            return Err(Diagnostic::unsupported(self.here(), "lists of indices").help("write `a[i][j]`").into());
        }
        self.expect(close)?;
        Ok(kind)
    }

    pub fn primary(&mut self) -> Parsed<Child> {
        let start = self.here();
        let next = self.ahead(1).text;
        let kind = match self.peek() {
            _ if matches!(self.kind(), Kind::Integer | Kind::Real) => self.number()?,
            "true" | "false" => ExprKind::Bool(self.word().text == "true"),
            _ if self.at_declared_call() => self.call_or_record()?,
            "'" if next != "(" => return self.unsupported("character literals"),
            "(" if self.begins_driven_call() => ExprKind::Call(Box::new(self.driven_call()?)),
            "(" => return self.parenthesized(),
            "[" => ExprKind::Array(self.exprs(["[", "]"])?),
            "'" => self.after_keyword(|parser| parser.exprs(["(", ")"]).map(ExprKind::Tuple))?,
            "::" => self.after_keyword(|parser| parser.separated("::", Self::name).map(ExprKind::Mode))?,
            "#" => self.call_or_record()?,
            "{" => return Err(Diagnostic::unsupported(start, "sets").help("for a tuple, write `'(a, b)`").into()),
            "map" if next == "[" && (self.follows(2, "]") || self.dialect == Some(Dialect::Kind2)) => {
                return self.unsupported("maps");
            }
            "match" if self.begins_operand(1) => return self.unsupported("algebraic data types"),
            "last" if self.begins_operand(1) => self.after_keyword(|parser| parser.name().map(ExprKind::Last))?,
            "any" if matches!(next, "{" | "@") => ExprKind::Any(self.after_keyword(Self::chosen_type)?),
            "choose" if matches!(next, "{" | "@") => ExprKind::Choose(self.after_keyword(Self::chosen_type)?),
            "condact" if next == "<<" => self.after_keyword(Self::static_condact)?,
            _ if next == "{" && self.follows(3, "with") => return self.record_from_another(),
            "condact" if next == "(" => self.after_keyword(Self::condact)?,
            "merge" if self.begins_operand(1) || next == "(" && self.follows(3, ";") => {
                self.after_keyword(Self::merge)?
            }
            "case" if self.takes_operand() => self.after_keyword(Self::case)?,
            _ if !self.is_name(0) => return Err(self.unexpected("an expression")),
            _ if next == "::" && !self.follows(2, ".") => return self.unsupported("packages"),
            _ if matches!(next, "(" | "<<" | "@") || self.begins_record(1) => self.call_or_record()?,
            _ => ExprKind::Name(self.word().text),
        };
        self.program.for_compilers |= matches!(kind, ExprKind::Last(_) | ExprKind::Case(..));
        Ok(kind.at(self.since(start)))
    }

    pub fn after_keyword<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.advance();
        parse(self)
    }

    /// A numeral, which in Vélus may have a suffix as in C.
    fn number(&mut self) -> Parsed<ExprKind> {
        let (kind, span) = (self.kind(), self.here());
        let number = self.numeral()?;
        let suffix = if self.here().start == span.end { self.peek().to_ascii_lowercase() } else { String::new() };
        let ty = match (kind, suffix.as_str()) {
            (Kind::Real, "f" | "l") => "real",
            (Kind::Integer, "u") if matches!(&number, ExprKind::Int(it) if *it >= (1_i64 << 32).into()) => "uint64",
            (Kind::Integer, "u") => "uint32",
            (Kind::Integer, "ll") => "int64",
            (Kind::Integer, "ull" | "llu") => "uint64",
            (Kind::Integer, "l" | "ul" | "lu") => return self.unsupported("numbers of C's type `long`"),
            _ => return Ok(number),
        };
        Ok(ExprKind::Cast(Type::named(Name::new(ty, self.advance())), number.at(span)))
    }

    fn numeral(&mut self) -> Parsed<ExprKind> {
        let (token, span) = (self.ahead(0), self.advance());
        let too_long = || format!("this number has more than {} digits", literal::MAX_DIGITS);
        let value = literal::value(token.text).ok_or_else(|| Diagnostic::new(span, too_long()))?;
        if token.kind == Kind::Real {
            return Ok(ExprKind::Real(value));
        }
        Ok(match (literal::octal_value(token.text), self.dialect) {
            (Some(octal), Some(Dialect::Velus)) => ExprKind::Int(octal),
            (Some(octal), None) => {
                let reading = |(readers, value): (&str, crate::number::Rational)| Reading {
                    readers: readers.into(),
                    text: format!("`{value}`"),
                    expr: ExprKind::Int(value).at(span),
                };
                ExprKind::Disputed([("Vélus", octal), ("the others", value)].map(reading).into())
            }
            _ => ExprKind::Int(value),
        })
    }

    pub fn parenthesized(&mut self) -> Parsed<Child> {
        let start = self.advance();
        let mut parts = if self.at(")") { Vec::new() } else { self.separated(",", Self::expr)? };
        if parts.len() == 1 && self.eat("with") {
            parts[0] = self.replaced_part(parts[0].clone())?;
        }
        let ty = if parts.len() == 1 { self.after(":", Self::ty)? } else { None };
        self.expect(")")?;
        Ok(match ty {
            Some(ty) => ExprKind::Ascribe(parts.remove(0), ty).at(self.since(start)),
            None if parts.len() == 1 => parts.remove(0),
            None => ExprKind::List(parts).at(self.since(start)),
        })
    }

    /// `.field[index] = value` after `owner with`, as in Kind 2 before version 3.
    fn replaced_part(&mut self, owner: Child) -> Parsed<Child> {
        let (key, part) = if self.eat(".") {
            let field = self.name()?;
            (ExprKind::Name(field.text.clone()).at(field.span), ExprKind::Field(owner.clone(), field))
        } else {
            let index = if self.eat(".%") {
                self.primary()?
            } else {
                self.expect("[").and_then(|()| self.before(Self::expr, "]"))?
            };
            (index.clone(), ExprKind::Index(owner.clone(), index))
        };
        let part = part.at(self.since(owner.span));
        let value = if self.eat("=") { self.expr()? } else { self.nested(|parser| parser.replaced_part(part))? };
        let span = self.since(owner.span);
        Ok(ExprKind::Update(owner, key, value).at(span))
    }

    /// Lustre V6's `point { origin with x = 1 }`.
    fn record_from_another(&mut self) -> Parsed<Child> {
        self.program.for_compilers = true;
        let ty = Type::named(self.word());
        self.advance();
        let origin = self.name()?;
        let mut record = ExprKind::Ascribe(ExprKind::Name(origin.text).at(origin.span), ty.clone()).at(origin.span);
        for (field, value) in self.bracketed(["with", "}"], &[";", ","], Self::field_value)? {
            record = ExprKind::Update(record, ExprKind::Name(field.text).at(field.span), value).at(self.since(ty.span));
            self.grow(1)?;
        }
        Ok(record)
    }

    fn field_value(&mut self) -> Parsed<(Name, Child)> {
        Ok((self.before(Self::name, "=")?, self.expr()?))
    }

    /// `{ x: T | predicate }` or `@<T>`
    fn chosen_type(&mut self) -> Parsed<Rc<Type>> {
        if !self.eat("@") {
            return self.refinement();
        }
        self.expect("<")?;
        self.before(Self::ty, ">")
    }

    fn begins_record(&self, offset: usize) -> bool {
        // In `if c then { x = 1; }` the brace follows `then`, which is no name.
        self.follows(offset, "{") && (self.follows(offset + 2, "=") || self.follows(offset + 1, "}"))
    }

    fn call_or_record(&mut self) -> Parsed<ExprKind> {
        let callee = self.callee()?;
        if !self.at("{") {
            self.program.called.insert(callee.name.text.clone());
            let arguments = self.exprs(["(", ")"])?;
            return Ok(ExprKind::Call(Box::new(Call { callee, arguments, restart: None, activation: None })));
        }
        let types =
            callee.statics.into_iter().filter_map(|given| if let Static::Type(ty) = given { Some(ty) } else { None });
        let ty = Type { span: self.since(callee.name.span), kind: TypeKind::Named(callee.name, types.collect()) };
        Ok(ExprKind::Record(Rc::new(ty), self.bracketed(["{", "}"], &[";", ","], Self::field_value)?))
    }
}
