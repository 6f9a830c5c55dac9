//! What is called and how: static arguments, `restart`, `activate` and `condact`.

use super::expression::infix;
use super::parser::{Parsed, Parser};
use super::precedence::ItemKind;
use super::{Activation, Binary, Call, Callee, ExprKind, Operator, Static, Unary};
use crate::source::Diagnostic;

impl Parser<'_> {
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
        let argument = self.static_item()?;
        self.program.may_round |= matches!(argument, Static::Operator(Operator::Binary(Binary::Div | Binary::Mod)));
        Ok(argument)
    }

    fn static_item(&mut self) -> Parsed<Static> {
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
            ("const", _) => return self.after_keyword(Self::static_expr).map(Static::Expr),
            ("node" | "function", _) => return self.after_keyword(Self::called).map(Static::Node),
            ("int" | "real" | "bool", _) => return self.ty().map(Static::Type),
            _ if self.follows(1, "<<") => return self.called().map(Static::Node),
            ("not", _) if alone => Operator::Unary(Unary::Not),
            ("pre", _) if alone => Operator::Unary(Unary::Pre),
            ("if", _) if alone => Operator::If,
            (_, Some(ItemKind::Infix(operator))) if alone => Operator::Binary(operator),
            (text, _) => {
                self.program.called.insert(text.to_owned());
                return self.static_expr().map(Static::Expr);
            }
        };
        self.advance();
        Ok(Static::Operator(operator))
    }

    pub fn begins_driven_call(&self) -> bool {
        match self.ahead(1).text {
            "restart" => self.begins_operand(2),
            "activate" => self.begins_operand(2) || self.follows(2, "(") && self.follows(3, "restart"),
            "run" => self.program.verbatim,
            _ => false,
        }
    }

    /// `(restart f every r)(...)` or `(activate f every c ...)(...)`
    pub fn driven_call(&mut self) -> Parsed<Call> {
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

    pub fn condact(&mut self) -> Parsed<ExprKind> {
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

    /// Lustre V6's `condact<<f, default>>(c, x)`.
    pub fn static_condact(&mut self) -> Parsed<ExprKind> {
        self.program.for_compilers = true;
        self.advance();
        let _ = self.eat("node") || self.eat("function");
        let callee = self.nested(Self::called)?;
        let _ = self.eat(";") || self.eat(",");
        self.eat("const");
        let default = self.before(Self::static_expr, ">")?;
        self.expect(">")?;
        let start = self.here();
        let mut arguments = self.exprs(["(", ")"])?;
        if arguments.is_empty() {
            return Err(Diagnostic::new(self.since(start), "`condact` takes a condition before the arguments").into());
        }
        let activation = Some(Activation::Held(arguments.remove(0), vec![default]));
        Ok(ExprKind::Call(Box::new(Call { callee, arguments, restart: None, activation })))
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
