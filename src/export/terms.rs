//! Expressions as SMT-LIB terms. Stream `x` at step 3 is the symbol `x@3`, which can be no reserved word.

use std::cell::RefCell;
use std::collections::BTreeSet;

use serde::Serialize;

use crate::core::{Binary, Oracle, Sort, Unary, Value};
use crate::nlustre::{Equation, Expr, Node, UniqueNames, Var, identifier};
use crate::number::Rational;

#[derive(Clone, Serialize)]
pub struct Declaration {
    pub name: String,
    pub arguments: Vec<&'static str>,
    pub sort: &'static str,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Oracles {
    Functions,
    /// Horn clauses admit no unknown functions, but their state may hold arrays.
    Arrays,
}

pub struct Printer<'a> {
    node: &'a Node,
    streams: Vec<String>,
    functions: Vec<String>,
    style: Oracles,
    used: RefCell<BTreeSet<Oracle>>,
}

fn sort_name(sort: Sort) -> &'static str {
    match sort {
        Sort::Bool => "Bool",
        Sort::Int => "Int",
        Sort::Real => "Real",
    }
}

pub fn constant(value: &Value) -> String {
    let magnitude = match value {
        Value::Bool(truth) => return truth.to_string(),
        Value::Int(number) => number.abs().to_string(),
        Value::Real(number) if number.is_integer() => format!("{}.0", number.abs()),
        Value::Real(number) => format!("(/ {}.0 {}.0)", number.numerator().abs(), number.denominator()),
    };
    if value.number().is_negative() { format!("(- {magnitude})") } else { magnitude }
}

/// SMT-LIB's `and` wants two operands or more.
pub fn conjunction(mut terms: Vec<String>) -> String {
    if terms.len() < 2 { terms.pop().unwrap_or("true".into()) } else { format!("(and {})", terms.join(" ")) }
}

fn operator_name(operator: Binary) -> &'static str {
    match operator {
        Binary::And => "and",
        Binary::Or => "or",
        Binary::Xor => "xor",
        Binary::Implies => "=>",
        Binary::Eq => "=",
        Binary::Ne => "distinct",
        Binary::Lt => "<",
        Binary::Le => "<=",
        Binary::Gt => ">",
        Binary::Ge => ">=",
        Binary::Add => "+",
        Binary::Sub => "-",
        Binary::Mul => "*",
        Binary::RealDiv => "/",
        Binary::Div => "div",
        Binary::Mod => "mod",
    }
}

impl<'a> Printer<'a> {
    pub fn new(node: &'a Node, style: Oracles) -> Self {
        let mut names = UniqueNames::default();
        let streams = node.streams.iter().map(|stream| names.claim(identifier(&stream.name))).collect();
        let functions = node.functions.iter().map(|function| names.claim(identifier(&function.name))).collect();
        Self { node, streams, functions, style, used: RefCell::default() }
    }

    pub fn symbol(&self, var: Var, step: usize) -> String {
        format!("{}@{step}", self.streams[var.0 as usize])
    }

    pub fn declaration(&self, var: Var, step: usize) -> Declaration {
        Declaration { name: self.symbol(var, step), arguments: vec![], sort: sort_name(self.node.stream(var).ty.sort) }
    }

    /// The unknown functions in the terms printed so far.
    pub fn oracles(&self) -> Vec<Declaration> {
        self.used.borrow().iter().map(|&oracle| self.oracle(oracle)).collect()
    }

    fn oracle(&self, oracle: Oracle) -> Declaration {
        let unary = |name: &str, sort| Declaration { name: format!("{name}@zero"), arguments: vec![sort], sort };
        match oracle {
            Oracle::DivByZero => unary("div", "Int"),
            Oracle::ModByZero => unary("mod", "Int"),
            Oracle::RealDivByZero => unary("ratio", "Real"),
            Oracle::Function(id) => {
                let function = &self.node.functions[id.0 as usize];
                Declaration {
                    name: format!("{}@function", self.functions[id.0 as usize]),
                    arguments: function.arguments.iter().copied().map(sort_name).collect(),
                    sort: sort_name(function.result),
                }
            }
        }
    }

    /// What holds within any step: the bounds of free streams, the `Def` equations, and the assumptions.
    pub fn constraints(&self, step: usize) -> Vec<String> {
        let mut constraints = Vec::new();
        for var in self.node.vars() {
            let (stream, symbol) = (self.node.stream(var), self.symbol(var, step));
            let bound = |number: &Rational| constant(&Value::from_number(stream.ty.sort, number.clone()));
            match &stream.equation {
                Equation::Free => {
                    constraints.extend(stream.ty.low.iter().map(|low| format!("(>= {symbol} {})", bound(low))));
                    constraints.extend(stream.ty.high.iter().map(|high| format!("(<= {symbol} {})", bound(high))));
                }
                Equation::Def(expr) => constraints.push(self.equation(&symbol, expr, step)),
                Equation::Fby(..) => {}
            }
        }
        constraints.extend(self.node.assumptions.iter().map(|assumption| self.term(assumption, step)));
        constraints
    }

    /// The `Fby` streams, each with its first value and the expression for its next.
    pub fn memories(&self) -> impl Iterator<Item = (Var, &'a Value, &'a Expr)> + use<'a> {
        let node = self.node;
        node.vars().filter_map(|var| match &node.stream(var).equation {
            Equation::Fby(initial, next) => Some((var, initial, next)),
            _ => None,
        })
    }

    /// The `Fby` equations that give `step` its memories.
    pub fn links(&self, step: usize) -> Vec<String> {
        let link = |(var, initial, next): (Var, &Value, &Expr)| match step.checked_sub(1) {
            Some(previous) => self.equation(&self.symbol(var, step), next, previous),
            None => format!("(= {} {})", self.symbol(var, step), constant(initial)),
        };
        self.memories().map(link).collect()
    }

    fn equation(&self, symbol: &str, expr: &Expr, step: usize) -> String {
        format!("(= {symbol} {})", self.term(expr, step))
    }

    pub fn term(&self, expr: &Expr, step: usize) -> String {
        let mut text = String::new();
        self.write(expr, step, &mut text);
        text
    }

    fn write(&self, expr: &Expr, step: usize, text: &mut String) {
        let (name, operands): (_, &[&Expr]) = match expr {
            Expr::Const(value) => return text.push_str(&constant(value)),
            Expr::Var(var) => return text.push_str(&self.symbol(*var, step)),
            Expr::Apply(function, arguments) => {
                let arguments: Vec<_> = arguments.iter().map(|argument| self.term(argument, step)).collect();
                return text.push_str(&self.ask(Oracle::Function(*function), &arguments));
            }
            Expr::Binary(operator @ (Binary::Div | Binary::Mod | Binary::RealDiv), dividend, divisor) if !matches!(&**divisor, Expr::Const(value) if !value.number().is_zero()) =>
            {
                return text.push_str(&self.division(*operator, &self.term(dividend, step), &self.term(divisor, step)));
            }
            Expr::Unary(Unary::Not, operand) => ("not", &[operand]),
            Expr::Unary(Unary::Neg, operand) => ("-", &[operand]),
            Expr::Unary(Unary::ToReal, operand) => ("to_real", &[operand]),
            Expr::Unary(Unary::Floor, operand) => ("to_int", &[operand]),
            Expr::Binary(operator, left, right) => (operator_name(*operator), &[left, right]),
            Expr::If(condition, then, otherwise) => ("ite", &[condition, then, otherwise]),
        };
        text.extend(["(", name]);
        for operand in operands {
            text.push(' ');
            self.write(operand, step, text);
        }
        text.push(')');
    }

    /// Solvers differ on division by zero, so its value is spelled out.
    fn division(&self, operator: Binary, dividend: &str, divisor: &str) -> String {
        let (oracle, zero) = match operator {
            Binary::Div => (Oracle::DivByZero, "0"),
            Binary::Mod => (Oracle::ModByZero, "0"),
            _ => (Oracle::RealDivByZero, "0.0"),
        };
        let (unknown, name) = (self.ask(oracle, &["a".into()]), operator_name(operator));
        format!("(let ((a {dividend}) (b {divisor})) (ite (= b {zero}) {unknown} ({name} a b)))")
    }

    fn ask(&self, oracle: Oracle, arguments: &[String]) -> String {
        self.used.borrow_mut().insert(oracle);
        let name = self.oracle(oracle).name;
        if self.style == Oracles::Arrays || arguments.is_empty() {
            arguments.iter().fold(name, |array, index| format!("(select {array} {index})"))
        } else {
            format!("({name} {})", arguments.join(" "))
        }
    }
}
