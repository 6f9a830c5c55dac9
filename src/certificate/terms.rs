//! Rocq terms for expressions, in the notations that `coq/Spec/Notation.v` and `coq/NLustre/Notation.v` share.

use super::digits::Digits;
use super::template::Definition;
use crate::core::{Binary, Function, Sort, Type, Unary, Value};
use crate::nlustre::{UniqueNames, identifier};
use crate::number::Rational;

/// Rocq overflows its stack on deep terms. Deeper expressions and longer lists are defined in pieces.
const DEEPEST: usize = 100;

/// As `digit_groups` in `coq/Spec/Notation.v` has it.
const DIGIT_GROUP: usize = 18;

/// Rocq's levels: a term needs parentheses where a lower one is expected.
type Level = u8;
const ATOM: Level = 0;
const ARGUMENT: Level = 9;
const APPLICATION: Level = 10;
const ANY: Level = 200;

pub struct Term {
    text: String,
    sort: Sort,
    level: Level,
    depth: usize,
    /// What makes the text an expression, where Rocq cannot tell that it should be one.
    coercion: Option<&'static str>,
}

impl Term {
    pub fn constant(value: &Value) -> Self {
        let (text, level) = match value {
            Value::Bool(truth) => (truth.to_string(), ATOM),
            Value::Int(number) => (integer(number), ATOM),
            Value::Real(_) => (self::value(value), APPLICATION),
        };
        Self { text, sort: value.sort(), level, depth: 0, coercion: Some("Const") }
    }

    pub fn variable(name: &str, sort: Sort) -> Self {
        Self { text: name.into(), sort, level: ATOM, depth: 0, coercion: Some("Var") }
    }

    pub fn memory(name: &str, sort: Sort) -> Self {
        Self { text: format!("Pre {name}"), sort, level: APPLICATION, depth: 0, coercion: None }
    }

    fn at(&self, level: Level) -> String {
        if self.level <= level { self.text.clone() } else { format!("({})", self.text) }
    }

    /// For a place where an expression is expected.
    pub fn text(self) -> String {
        self.text
    }

    pub fn argument(&self) -> String {
        self.at(ARGUMENT)
    }

    /// For a place whose type is inferred from the term, such as a list.
    pub fn typed(self) -> String {
        self.coercion.map_or_else(|| self.text.clone(), |coercion| format!("{coercion} {}", self.argument()))
    }
}

/// Builds terms, and collects the definitions that they rely on.
pub struct Terms {
    /// How those definitions are named. Without it, terms are left whole.
    stem: Option<&'static str>,
    count: usize,
    pieces: Vec<Definition>,
}

impl Terms {
    pub fn new(stem: impl Into<Option<&'static str>>) -> Self {
        Self { stem: stem.into(), count: 0, pieces: Vec::new() }
    }

    /// The definitions made since the last call. They must stand before the terms that were built meanwhile.
    pub fn take(&mut self) -> Vec<Definition> {
        std::mem::take(&mut self.pieces)
    }

    pub fn define(&mut self, name: String, ty: &'static str, body: String) {
        self.pieces.push(Definition { name, ty, body });
    }

    fn piece(&mut self, ty: &'static str, body: String) -> String {
        self.count += 1;
        let name = format!("{}_{}", self.stem.expect("only a named builder makes pieces"), self.count);
        self.define(name.clone(), ty, body);
        name
    }

    fn compound(&mut self, text: String, sort: Sort, level: Level, depth_below: usize) -> Term {
        if depth_below >= DEEPEST && self.stem.is_some() {
            return Term { text: self.piece("expr", text), sort, level: ATOM, depth: 0, coercion: None };
        }
        Term { text, sort, level, depth: depth_below + 1, coercion: None }
    }

    pub fn unary(&mut self, operator: Unary, operand: Term) -> Term {
        let (name, sort) = match (operator, operand.sort) {
            (Unary::Not, _) => return self.compound(format!("NOT {}", operand.at(40)), Sort::Bool, 75, operand.depth),
            (Unary::Neg, Sort::Real) => ("RealNeg", Sort::Real),
            (Unary::Neg, _) => ("Neg", Sort::Int),
            (Unary::ToReal, _) => ("ToReal", Sort::Real),
            (Unary::Floor, _) => ("Floor", Sort::Int),
        };
        self.compound(format!("Unary {name} {}", operand.argument()), sort, APPLICATION, operand.depth)
    }

    pub fn binary(&mut self, operator: Binary, left: Term, right: Term) -> Term {
        let (symbol, level) = match (operator, left.sort) {
            (Binary::Implies, _) => ("IMPLIES", 90),
            (Binary::Or, _) => ("OR", 84),
            (Binary::Xor, _) | (Binary::Ne, Sort::Bool) => ("XOR", 84),
            (Binary::And, _) => ("AND", 79),
            (Binary::Eq, Sort::Bool) => ("IFF", 70),
            (Binary::Eq, _) => ("=", 70),
            (Binary::Ne, _) => ("<>", 70),
            (Binary::Lt, _) => ("<", 70),
            (Binary::Le, _) => ("<=", 70),
            (Binary::Gt, _) => (">", 70),
            (Binary::Ge, _) => (">=", 70),
            (Binary::Add, _) => ("+", 50),
            (Binary::Sub, _) => ("-", 50),
            (Binary::Mul, _) => ("*", 40),
            (Binary::RealDiv, _) => ("/", 40),
            (Binary::Div, _) => ("DIV", 40),
            (Binary::Mod, _) => ("MOD", 40),
        };
        let dot = if left.sort == Sort::Real { "." } else { "" };
        let left_level = if matches!(level, 70 | 90) { level - 1 } else { level };
        let text = format!("{} {dot}{symbol} {}", left.at(left_level), right.at(level - 1));
        self.compound(text, if level < 70 { left.sort } else { Sort::Bool }, level, left.depth.max(right.depth))
    }

    pub fn arrow(&mut self, initial: Term, later: Term) -> Term {
        let text = format!("{} -> {}", initial.at(98), later.text);
        self.compound(text, later.sort, ANY, initial.depth.max(later.depth))
    }

    pub fn choice(&mut self, condition: Term, then: Term, otherwise: Term) -> Term {
        let text = format!("IF {} THEN {} ELSE {}", condition.at(99), then.at(99), otherwise.text);
        self.compound(text, then.sort, ANY, condition.depth.max(then.depth).max(otherwise.depth))
    }

    /// Functions take reals.
    pub fn apply(&mut self, function: &str, arguments: Vec<Term>, result: Sort) -> Term {
        let depth = arguments.iter().map(|argument| argument.depth + arguments.len().min(DEEPEST)).max();
        let real = |term: Term| if term.sort == Sort::Real { term } else { self.unary(Unary::ToReal, term) };
        let arguments = arguments.into_iter().map(real).map(Term::typed).collect();
        let text = format!("Apply {function} {}", self.list("list expr", arguments, "; "));
        self.compound(text, result, APPLICATION, depth.unwrap_or(0))
    }

    /// A list of type `ty`, fit to be an argument.
    pub fn list(&mut self, ty: &'static str, items: Vec<String>, separator: &str) -> String {
        let opening = separator.strip_prefix(';').filter(|space| space.contains('\n')).unwrap_or("");
        let literal = |items: &[String]| format!("[{opening}{}]", items.join(separator));
        match items.len() {
            0 => "[]".into(),
            length if length <= DEEPEST || self.stem.is_none() => literal(&items),
            _ => {
                let pieces: Vec<_> = items.chunks(DEEPEST).map(|chunk| self.piece(ty, literal(chunk))).collect();
                self.concatenation(ty, pieces)
            }
        }
    }

    fn concatenation(&mut self, ty: &'static str, mut lists: Vec<String>) -> String {
        while lists.len() > DEEPEST {
            lists = lists.chunks(DEEPEST).map(|chunk| self.piece(ty, chunk.join(" ++ "))).collect();
        }
        format!("({})", lists.join(" ++ "))
    }

    /// The list of rows that `Digits.numbers` reads.
    pub fn data(&mut self, digits: &Digits) -> String {
        let chunks = digits.chunks().into_iter().map(|chunk| self.piece("rows", chunk)).collect();
        self.list("list rows", chunks, "; ")
    }
}

/// Fit to be an argument.
fn integer(number: &Rational) -> String {
    match (grouped(number), number.is_negative()) {
        (Some(size), is_negative) => format!("({} {size})", if is_negative { "Zneg" } else { "Zpos" }),
        (None, true) => format!("({number})"),
        (None, false) => number.to_string(),
    }
}

/// The size of a whole number in groups of digits, if it is long.
fn grouped(number: &Rational) -> Option<String> {
    let digits = number.to_i64().is_none().then(|| number.abs().to_string()).filter(|it| it.len() > 2 * DIGIT_GROUP)?;
    let groups = digits.as_bytes().rchunks(DIGIT_GROUP).rev().map(String::from_utf8_lossy);
    Some(format!("(digit_groups [{}]%Z)", groups.collect::<Vec<_>>().join("; ")))
}

pub fn value(value: &Value) -> String {
    match value {
        Value::Bool(truth) => format!("Bool {truth}"),
        Value::Int(number) => format!("Int {}", integer(number)),
        Value::Real(number) => {
            let denominator = number.denominator();
            format!(
                "Real ({} # {})",
                integer(&number.numerator()),
                grouped(&denominator).unwrap_or(denominator.to_string())
            )
        }
    }
}

/// Fit to be an argument.
pub fn ty(ty: &Type) -> String {
    let bound = |bound: &Option<_>| bound.as_ref().map_or("None".into(), |bound| format!("(Some {})", integer(bound)));
    match (ty.sort, &ty.low, &ty.high) {
        (Sort::Bool, ..) => "Booleans".into(),
        (Sort::Real, ..) => "Reals".into(),
        (Sort::Int, None, None) => "AnyInteger".into(),
        (Sort::Int, low, high) => format!("(Integers {} {})", bound(low), bound(high)),
    }
}

/// A statement defines these, and NLustre uses them too.
pub fn function_names(functions: &[Function]) -> Vec<String> {
    let mut names = UniqueNames::default();
    functions.iter().map(|function| names.claim(format!("function'{}", identifier(&function.name)))).collect()
}

/// Defines the names as the idents 1, 2 and so on.
pub fn numbered(names: &[String]) -> Vec<Definition> {
    let define =
        |(name, number): (&String, usize)| Definition { name: name.clone(), ty: "ident", body: number.to_string() };
    names.iter().zip(1..).map(define).collect()
}
