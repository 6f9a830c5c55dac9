//! Operands: literals, names, calls and bracketed forms, with the selections after them.

use std::rc::Rc;

use super::expression::infix;
use super::lexer::Kind;
use super::parser::{Parsed, Parser};
use super::precedence::ItemKind;
use super::{
    Activation, Binary, Call, Callee, Child, Dialect, ExprKind, Name, Operator, Reading, Static, Type, TypeKind, Unary,
    literal,
};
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

    fn primary(&mut self) -> Parsed<Child> {
        let start = self.here();
        let next = self.ahead(1).text;
        let kind = match self.peek() {
            _ if matches!(self.kind(), Kind::Integer | Kind::Real) => self.number()?,
            "true" | "false" => ExprKind::Bool(self.word().text == "true"),
            "(" if self.begins_driven_call() => ExprKind::Call(Box::new(self.driven_call()?)),
            "(" => return self.parenthesized(),
            "[" => ExprKind::Array(self.exprs(["[", "]"])?),
            "'" => self.after_keyword(|parser| parser.exprs(["(", ")"]).map(ExprKind::Tuple))?,
            "::" => self.after_keyword(|parser| parser.separated("::", Self::name).map(ExprKind::Mode))?,
            "#" => self.call_or_record()?,
            "{" => return self.unsupported("sets"),
            "map" if next == "[" && (self.follows(2, "]") || self.dialect == Some(Dialect::Kind2)) => {
                return self.unsupported("maps");
            }
            "match" if self.begins_operand(1) => return self.unsupported("algebraic data types"),
            "last" if self.begins_operand(1) => self.after_keyword(|parser| parser.name().map(ExprKind::Last))?,
            "any" if matches!(next, "{" | "@") => ExprKind::Any(self.after_keyword(Self::chosen_type)?),
            "choose" if matches!(next, "{" | "@") => ExprKind::Choose(self.after_keyword(Self::chosen_type)?),
            "condact" if next == "<<" => return self.unsupported("`condact` calls with static arguments"),
            _ if next == "{" && self.follows(3, "with") => return self.unsupported("records built `with` another"),
            "condact" if next == "(" => self.after_keyword(Self::condact)?,
            "merge" if self.begins_operand(1) || next == "(" && self.follows(3, ";") => {
                self.after_keyword(Self::merge)?
            }
            "case" if self.begins_operand(1) || next == "(" && self.is_case() => self.after_keyword(Self::case)?,
            _ if !self.is_name(0) => return Err(self.unexpected("an expression")),
            _ if next == "::" && !self.follows(2, ".") => return self.unsupported("packages"),
            _ if matches!(next, "(" | "<<" | "@") || self.begins_record(1) => self.call_or_record()?,
            _ => ExprKind::Name(self.word().text),
        };
        self.program.for_compilers |= matches!(kind, ExprKind::Last(_) | ExprKind::Case(..));
        Ok(kind.at(self.since(start)))
    }

    fn after_keyword<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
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
                    text: value.to_string(),
                    expr: ExprKind::Int(value).at(span),
                };
                ExprKind::Disputed([("Vélus", octal), ("the others", value)].map(reading).into())
            }
            _ => ExprKind::Int(value),
        })
    }

    fn parenthesized(&mut self) -> Parsed<Child> {
        let start = self.advance();
        let mut parts = if self.at(")") { Vec::new() } else { self.separated(",", Self::expr)? };
        let ty = if parts.len() == 1 { self.after(":", Self::ty)? } else { None };
        self.expect(")")?;
        Ok(match ty {
            Some(ty) => ExprKind::Ascribe(parts.remove(0), ty).at(self.since(start)),
            None if parts.len() == 1 => parts.remove(0),
            None => ExprKind::List(parts).at(self.since(start)),
        })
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
        self.follows(offset, "{") && self.follows(offset + 2, "=")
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
        let field = |parser: &mut Self| Ok((parser.before(Self::name, "=")?, parser.expr()?));
        Ok(ExprKind::Record(Rc::new(ty), self.bracketed(["{", "}"], &[";", ","], field)?))
    }

    /// A name with its static arguments: `f`, `f<<3>>` or `f@<int>`.
    pub fn callee(&mut self) -> Parsed<Callee> {
        self.program.for_compilers |= self.at("#") || self.at("current") || self.follows(1, "<<");
        let name = if self.at("#") { self.word() } else { self.name()? };
        let statics = if self.eat("@") {
            self.type_arguments()?.into_iter().map(Static::Type).collect()
        } else if self.at("<<") {
            let statics = self.nested(|parser| parser.bracketed(["<<", ">"], &[",", ";"], Self::static_argument))?;
            self.expect(">")?;
            statics
        } else {
            Vec::new()
        };
        Ok(Callee { name, statics })
    }

    pub fn called(&mut self) -> Parsed<Callee> {
        let callee = self.callee()?;
        self.program.called.insert(callee.name.text.clone());
        Ok(callee)
    }

    fn static_argument(&mut self) -> Parsed<Static> {
        if self.follows(1, "::") && self.at("Lustre") {
            self.advance();
            self.advance();
            let operator = predefined_operator(self.peek()).ok_or_else(|| self.unexpected("an operator's name"))?;
            self.advance();
            return Ok(Static::Operator(operator));
        }
        let alone = matches!(self.ahead(1).text, "," | ";" | ">");
        let operator = match (self.peek(), infix(self.peek())) {
            ("type", _) => return self.after_keyword(Self::ty).map(Static::Type),
            ("const", _) => return self.after_keyword(Self::arithmetic).map(Static::Expr),
            ("node" | "function", _) => return self.after_keyword(Self::called).map(Static::Node),
            ("int" | "real" | "bool", _) => return self.ty().map(Static::Type),
            _ if self.follows(1, "<<") => return self.called().map(Static::Node),
            ("not", _) if alone => Operator::Unary(Unary::Not),
            ("pre", _) if alone => Operator::Unary(Unary::Pre),
            ("if", _) if alone => Operator::If,
            (_, Some(ItemKind::Infix(operator))) if alone => Operator::Binary(operator),
            (text, _) => {
                self.program.called.insert(text.to_owned());
                return self.arithmetic().map(Static::Expr);
            }
        };
        self.advance();
        Ok(Static::Operator(operator))
    }

    fn begins_driven_call(&self) -> bool {
        match self.ahead(1).text {
            "restart" => self.begins_operand(2),
            "activate" => self.begins_operand(2) || self.follows(2, "(") && self.follows(3, "restart"),
            "run" => self.program.verbatim,
            _ => false,
        }
    }

    /// `(restart f every r)(...)` or `(activate f every c ...)(...)`
    fn driven_call(&mut self) -> Parsed<Call> {
        let mut call = self.driven_callee()?;
        call.arguments = self.exprs(["(", ")"])?;
        Ok(call)
    }

    fn driven_callee(&mut self) -> Parsed<Call> {
        self.advance();
        let keyword = self.word().text;
        let mut call = if keyword == "activate" && self.at("(") && self.follows(1, "restart") {
            self.driven_callee()?
        } else {
            Call { callee: self.called()?, arguments: Vec::new(), restart: None, activation: None }
        };
        if keyword == "run" {
            call.activation = self.after("on", Self::expr)?.map(Activation::Raw);
        } else {
            self.expect("every")?;
            let condition = self.expr()?;
            if keyword == "restart" {
                call.restart = Some(condition);
            } else if self.eat("initial") {
                self.expect("default")?;
                call.activation = Some(Activation::Held(condition, self.separated(",", Self::expr)?));
            } else {
                call.activation = Some(Activation::Sampled(condition));
            }
        }
        if call.restart.is_none() && self.eat("restart") {
            self.expect("every")?;
            call.restart = Some(self.expr()?);
        }
        self.expect(")")?;
        Ok(call)
    }

    fn condact(&mut self) -> Parsed<ExprKind> {
        let start = self.here();
        match &self.exprs(["(", ")"])?[..] {
            [clock, call, defaults @ ..] => match &call.kind {
                ExprKind::Call(call) if call.activation.is_none() => {
                    let activation = Some(Activation::Held(clock.clone(), defaults.to_vec()));
                    Ok(ExprKind::Call(Box::new(Call { activation, ..(**call).clone() })))
                }
                _ => Err(Diagnostic::new(call.span, "the second argument of `condact` must be a call").into()),
            },
            _ => Err(Diagnostic::new(self.since(start), "`condact` takes a condition, a call and defaults").into()),
        }
    }

    fn merge(&mut self) -> Parsed<ExprKind> {
        let bracketed = self.eat("(");
        let clock = self.name()?;
        // To Vélus, `(true -> a)` is an expression.
        let marks: &[&str] = if self.dialect == Some(Dialect::Velus) { &["=>"] } else { &["=>", "->"] };
        let (on_true, on_false) = if bracketed {
            self.advance();
            (self.before(Self::expr, ";")?, self.before(Self::expr, ")")?)
        } else if self.at("(") && marks.contains(&self.ahead(2).text) {
            return Ok(ExprKind::Merge(clock, self.arms()?));
        } else {
            (self.merge_operand()?, self.merge_operand()?)
        };
        let arm = |(value, expr): (&str, Child)| (Name::new(value, expr.span), expr);
        Ok(ExprKind::Merge(clock, [("true", on_true), ("false", on_false)].map(arm).into()))
    }

    /// In `merge c x (y)`, `x (y)` is no call.
    fn merge_operand(&mut self) -> Parsed<Child> {
        match self.peek() {
            "(" => self.parenthesized(),
            _ if self.is_name(0) && !self.at("last") => {
                let name = self.word();
                Ok(ExprKind::Name(name.text).at(name.span))
            }
            _ => self.nested(Self::primary),
        }
    }

    /// Whether `case (...)` goes on with `of`.
    fn is_case(&self) -> bool {
        self.rest().iter().map(|token| token.text).find(|text| matches!(*text, "of" | ";")) == Some("of")
    }

    fn case(&mut self) -> Parsed<ExprKind> {
        Ok(ExprKind::Case(self.before(Self::expr, "of")?, self.arms()?))
    }

    fn arms(&mut self) -> Parsed<Vec<(Name, Child)>> {
        let mut arms = Vec::new();
        while arms.is_empty() || self.at("(") {
            self.expect("(")?;
            let value = self.word();
            if !self.eat("->") {
                self.expect("=>")?;
            }
            arms.push((value, self.before(Self::expr, ")")?));
        }
        Ok(arms)
    }
}

/// An operator under its name in Lustre V6's package `Lustre`.
fn predefined_operator(name: &str) -> Option<Operator> {
    let binary = |name| {
        Some(match name {
            "plus" => Binary::Add,
            "minus" => Binary::Sub,
            "times" => Binary::Mul,
            "slash" => Binary::Slash,
            "eq" => Binary::Eq,
            "neq" => Binary::Ne,
            "lt" => Binary::Lt,
            "lte" => Binary::Le,
            "gt" => Binary::Gt,
            "gte" => Binary::Ge,
            "impl" => Binary::Implies,
            _ => return if let ItemKind::Infix(operator) = infix(name)? { Some(operator) } else { None },
        })
    };
    match name {
        "if" => Some(Operator::If),
        "not" => Some(Operator::Unary(Unary::Not)),
        "uminus" | "iuminus" | "ruminus" => Some(Operator::Unary(Unary::Neg)),
        _ => binary(name).or_else(|| binary(name.strip_prefix(['i', 'r'])?)).map(Operator::Binary),
    }
}
