//! Types and declarations of variables.

use std::rc::Rc;

use super::lexer::Kind;
use super::parser::{Parsed, Parser};
use super::{Child, ExprKind, Name, Sample, Type, TypeKind, Variable};
use crate::source::Diagnostic;

impl Parser<'_> {
    pub fn ty(&mut self) -> Parsed<Rc<Type>> {
        self.nested(|parser| {
            let start = parser.here();
            let mut ty = parser.element_type()?;
            while matches!(parser.peek(), "^" | "[") {
                let size = match parser.after("^", Self::arithmetic)? {
                    Some(size) => size,
                    None => parser.expect("[").and_then(|()| parser.before(Self::expr, "]"))?,
                };
                ty = Rc::new(Type { kind: TypeKind::Array(ty, size), span: parser.since(start) });
                parser.grow(1)?;
            }
            Ok(ty)
        })
    }

    fn element_type(&mut self) -> Parsed<Rc<Type>> {
        let start = self.here();
        let kind = match (self.peek(), self.ahead(1).text) {
            ("subrange", "[") => {
                self.advance();
                let (low, high) = self.bounds()?;
                self.expect("of")?;
                self.expect("int")?;
                TypeKind::Subrange(low, high)
            }
            ("int", "in") if self.program.verbatim => {
                self.advance();
                self.advance();
                let (low, high) = self.bounds()?;
                TypeKind::Bounded(low, high, if self.at("{") { Some(self.constructors()?) } else { None })
            }
            ("subtype", "{") => {
                self.advance();
                return self.refinement();
            }
            ("enum", "{") => {
                self.advance();
                TypeKind::Enum(self.constructors()?)
            }
            ("struct", "{") | ("{", _) => {
                self.eat("struct");
                TypeKind::Record(self.bracketed(["{", "}"], &[";", ","], Self::fields)?.concat())
            }
            ("[", _) => TypeKind::Tuple(self.bracketed(["[", "]"], &[","], Self::ty)?),
            ("uint" | "sint", "<") => return self.sized_type(),
            ("set", "<") => return self.unsupported("sets"),
            ("map", "<") => return self.unsupported("maps"),
            ("history", "(") => return self.unsupported("history types"),
            _ if !self.is_name(0) => return Err(self.unexpected("a type")),
            (_, "::") if !self.follows(2, ".") => return self.unsupported("packages"),
            (_, "<") => TypeKind::Named(self.word(), self.type_arguments()?),
            _ => return Ok(Type::named(self.word())),
        };
        Ok(Rc::new(Type { kind, span: self.since(start) }))
    }

    fn fields(&mut self) -> Parsed<Vec<Variable>> {
        let mut fields = self.variables()?;
        if let [only] = &mut fields[..] {
            only.default = self.after("=", Self::expr)?;
        }
        Ok(fields)
    }

    fn constructors(&mut self) -> Parsed<Vec<Name>> {
        self.bracketed(["{", "}"], &[","], Self::name)
    }

    fn bounds(&mut self) -> Parsed<(Option<Child>, Option<Child>)> {
        let bound = |parser: &mut Self| if parser.eat("*") { Ok(None) } else { parser.expr().map(Some) };
        self.expect("[")?;
        Ok((self.before(bound, ",")?, self.before(bound, "]")?))
    }

    pub fn type_arguments(&mut self) -> Parsed<Vec<Rc<Type>>> {
        self.bracketed(["<", ">"], &[",", ";"], Self::ty)
    }

    /// `uint<22>` or `sint@<22>`, as the type of that name.
    pub fn sized_type(&mut self) -> Parsed<Rc<Type>> {
        let sign = self.word();
        self.eat("@");
        self.expect("<")?;
        if self.kind() != Kind::Integer {
            return Err(self.unexpected("a width"));
        }
        let width = self.word();
        self.expect(">")?;
        Ok(Type::named(Name::new(format!("{}<{}>", sign.text, width.text), self.since(sign.span))))
    }

    /// `{ x: T | predicate }`
    pub fn refinement(&mut self) -> Parsed<Rc<Type>> {
        let start = self.advance();
        let (name, base) = (self.before(Self::name, ":")?, self.ty()?);
        let predicate = self.after("|", Self::expr)?;
        self.expect("}")?;
        let Some(predicate) = predicate else { return Ok(base) };
        Ok(Rc::new(Type { kind: TypeKind::Refined(name, base, predicate), span: self.since(start) }))
    }

    pub fn parameters(&mut self) -> Parsed<Vec<Variable>> {
        Ok(self.bracketed(["(", ")"], &[";", ","], Self::variables)?.concat())
    }

    /// `x, y: T when c`, or several such groups between parentheses with one clock.
    pub fn variables(&mut self) -> Parsed<Vec<Variable>> {
        let mut variables = if self.at("(") { self.nested(Self::parameters)? } else { self.typed_names()? };
        if let Some(clock) = self.declared_clock()? {
            self.program.for_compilers = true;
            if !matches!(clock.selector.kind, ExprKind::Name(_)) {
                let error = Diagnostic::new(clock.selector.span, "a declared clock is a variable");
                return Err(error.help("give this condition a name").into());
            }
            variables.iter_mut().for_each(|variable| variable.clock = Some(clock.clone()));
        }
        Ok(variables)
    }

    fn typed_names(&mut self) -> Parsed<Vec<Variable>> {
        let mut modifier = |word| self.is_name(1) && self.eat(word);
        let (constant, _, generated) = (modifier("const"), modifier("clock"), modifier("generated"));
        let names = self.before(|parser| parser.separated(",", Self::name), ":")?;
        self.node.has_statics |= constant;
        for name in &names {
            self.node.variables.insert(self.source(name.span));
        }
        let base = self.ty()?;
        let predicate = self.after("|", Self::expr)?;
        let variable = |name: Name| {
            let refined = predicate.clone().map(|predicate| TypeKind::Refined(name.clone(), base.clone(), predicate));
            let ty = refined.map_or_else(|| base.clone(), |kind| Rc::new(Type { kind, span: self.since(base.span) }));
            Variable { name, ty, clock: None, constant, generated, default: None }
        };
        Ok(names.into_iter().map(variable).collect())
    }

    /// `when c`, or `:: . on b on c`, where the clock of `c` says the rest.
    fn declared_clock(&mut self) -> Parsed<Option<Sample>> {
        if self.at("when") && self.follows(1, "true") && !self.follows(2, "(") {
            self.advance();
            self.advance();
        } else if matches!(self.peek(), "when" | "whenot") {
            return self.sample().map(Some);
        }
        let mut clock = None;
        if self.eat("::") {
            self.expect(".")?;
            while matches!(self.peek(), "on" | "onot") {
                clock = Some(self.sample()?);
            }
        }
        Ok(clock)
    }
}
