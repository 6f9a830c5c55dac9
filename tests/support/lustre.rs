//! What the generators of random programs share: their types, their precedences and their seeds.

#![allow(dead_code, reason = "each generator uses a part of this")]

use std::ops::Range;

/// `SEEDS=100..200` picks other programs than the `default` ones.
pub fn seeds(default: Range<u64>) -> Range<u64> {
    let Ok(setting) = std::env::var("SEEDS") else { return default };
    let (first, end) = setting.split_once("..").expect("SEEDS is FIRST..END");
    first.parse().unwrap()..end.parse().unwrap()
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Type {
    Bool,
    Int,
    Real,
    Light,
    Pair,
    Vector,
    Nest,
    Word(&'static str),
}

pub const LABELS: [&str; 3] = ["Red", "Amber", "Green"];

pub const COMPARISONS: [&str; 6] = ["=", "<>", "<", "<=", ">", ">="];

/// Declares the types, and the constants `LIMIT`, which is 3, and `HALF`. Dialects spell `vector` differently.
pub fn prelude(vector: &str) -> String {
    format!(
        "type light = enum {{ {} }};\n\
         type pair = struct {{ size: int; flag: bool }};\n\
         type vector = {vector};\n\
         type nest = struct {{ inner: pair; gain: real }};\n\
         const LIMIT: int = 2 + 3 * 2 - 4 - 1;\n\
         const HALF: real = 1.0 / 2.0;\n",
        LABELS.join(", ")
    )
}

impl Type {
    pub fn name(self) -> &'static str {
        match self {
            Self::Bool => "bool",
            Self::Int => "int",
            Self::Real => "real",
            Self::Light => "light",
            Self::Pair => "pair",
            Self::Vector => "vector",
            Self::Nest => "nest",
            Self::Word(name) => name,
        }
    }

    /// Its fields or elements, each with the text that selects it.
    pub fn parts(self) -> &'static [(&'static str, Type)] {
        match self {
            Self::Pair => &[(".size", Self::Int), (".flag", Self::Bool)],
            Self::Vector => &[("[0]", Self::Int), ("[1]", Self::Int), ("[2]", Self::Int)],
            Self::Nest => &[(".inner", Self::Pair), (".gain", Self::Real)],
            _ => &[],
        }
    }
}

#[derive(Clone, Debug)]
pub struct Var {
    pub name: String,
    pub ty: Type,
}

impl Var {
    /// The scalars that it consists of, named as they are selected.
    pub fn scalars(&self) -> Vec<Var> {
        let part = |&(selector, ty): &(&str, Type)| Var { name: format!("{}{selector}", self.name), ty }.scalars();
        if self.ty.parts().is_empty() { vec![self.clone()] } else { self.ty.parts().iter().flat_map(part).collect() }
    }
}

pub fn names(vars: &[Var]) -> String {
    vars.iter().map(|var| var.name.as_str()).collect::<Vec<_>>().join(", ")
}

pub fn declarations(vars: &[Var]) -> String {
    vars.iter().map(|var| format!("{}: {}", var.name, var.ty.name())).collect::<Vec<_>>().join("; ")
}

/// How tightly an expression holds together.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Level {
    If,
    Arrow,
    Implication,
    Disjunction,
    Conjunction,
    Comparison,
    Sum,
    Product,
    Prefix,
    Atom,
}

/// An expression, with no more parentheses than the grammars need.
pub struct Expr(pub Level, pub String);

impl Expr {
    pub fn at_least(self, level: Level) -> String {
        if self.0 >= level { self.1 } else { format!("({})", self.1) }
    }

    fn above(self, level: Level) -> String {
        if self.0 > level { self.1 } else { format!("({})", self.1) }
    }
}

pub fn atom(text: impl Into<String>) -> Expr {
    Expr(Level::Atom, text.into())
}

pub fn infix(left: Expr, operator: &str, right: Expr) -> Expr {
    let level = match operator {
        "->" => Level::Arrow,
        "=>" => Level::Implication,
        "or" | "xor" => Level::Disjunction,
        "and" => Level::Conjunction,
        "+" | "-" => Level::Sum,
        "*" | "/" | "div" | "mod" => Level::Product,
        "&&" | "||" | "lsh" | "rsh" => return atom(format!("(({}) {operator} ({}))", left.1, right.1)),
        _ => Level::Comparison,
    };
    let (left, right) = match level {
        Level::Arrow | Level::Implication => (left.above(level), right.at_least(level)),
        _ => (left.at_least(level), right.above(level)),
    };
    Expr(level, format!("{left} {operator} {right}"))
}
