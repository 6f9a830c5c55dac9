//! NLustre as Lustre text: a whole node, or one expression under the source's names.

use std::fmt::{self, Display, Formatter};

use rustc_hash::FxHashSet;

use super::{Equation, Expr, Node, UniqueNames, Var, identifier};
use crate::core::{Binary, Sort, Type, Unary, Value, quoted};

/// How tightly an expression binds. Where dialects disagree, operands get parentheses.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    Loose,
    Implies,
    Or,
    And,
    Not,
    Comparison,
    Sum,
    Product,
    Atom,
}

struct Printer<'n> {
    node: &'n Node,
    /// The names that a whole node declares. Without them, memories show as `pre e`.
    declared: Option<&'n [String]>,
}

struct Shown<'n>(&'n Printer<'n>, &'n Expr, Level);

impl Node {
    /// `expr` as a user would write it in the main node, with `outer.inner.x` for the variables of instances.
    pub fn show(&self, expr: &Expr) -> String {
        Shown(&Printer { node: self, declared: None }, expr, Level::Loose).to_string()
    }

    /// The expression that `var` delays, unless it reads a later memory or `var` itself and so might never end.
    fn delayed(&self, var: Var) -> Option<&Expr> {
        let Equation::Fby(_, next) = &self.stream(var).equation else { return None };
        let mut ends = true;
        next.for_each_var(&mut |read| {
            let equation = &self.stream(read).equation;
            ends &= read < var || !matches!(equation, Equation::Fby(..)) || *equation == Equation::FIRST;
        });
        ends.then_some(next)
    }
}

impl Printer<'_> {
    fn at<'a>(&'a self, expr: &'a Expr, level: Level) -> Shown<'a> {
        Shown(self, expr, level)
    }

    fn stream(&self, var: Var, f: &mut Formatter) -> fmt::Result {
        let stream = self.node.stream(var);
        match (self.declared, self.node.delayed(var)) {
            (Some(names), _) => f.write_str(&names[var.0 as usize]),
            _ if stream.equation == Equation::FIRST => f.write_str("(true -> false)"),
            (None, Some(next)) => write!(f, "pre {}", self.at(next, Level::Atom)),
            (None, None) => f.write_str(&stream.name),
        }
    }

    fn write(&self, expr: &Expr, f: &mut Formatter) -> fmt::Result {
        match expr {
            Expr::Const(Value::Bool(truth)) => truth.fmt(f),
            Expr::Const(Value::Int(number)) => number.fmt(f),
            Expr::Const(Value::Real(number)) if number.is_integer() => write!(f, "{number}.0"),
            Expr::Const(Value::Real(number)) => write!(f, "{}.0 / {}.0", number.numerator(), number.denominator()),
            Expr::Var(var) => self.stream(*var, f),
            Expr::Unary(Unary::Not, operand) => write!(f, "not {}", self.at(operand, Level::Atom)),
            Expr::Unary(Unary::Neg, operand) => write!(f, "-{}", self.at(operand, Level::Atom)),
            Expr::Unary(Unary::ToReal, operand) => write!(f, "real({})", self.at(operand, Level::Loose)),
            Expr::Unary(Unary::Floor, operand) => write!(f, "floor({})", self.at(operand, Level::Loose)),
            Expr::Binary(operator, left, right) => {
                let (symbol, [_, left_level, right_level]) = notation(*operator);
                write!(f, "{} {symbol} {}", self.at(left, left_level), self.at(right, right_level))
            }
            Expr::If(condition, then, otherwise) => {
                let (condition, then) = (self.at(condition, Level::Implies), self.at(then, Level::Implies));
                write!(f, "if {condition} then {then} else {}", self.at(otherwise, Level::Loose))
            }
            Expr::Apply(function, arguments) => {
                let arguments: Vec<_> = arguments.iter().map(|expr| self.at(expr, Level::Loose).to_string()).collect();
                write!(f, "{}({})", identifier(&self.node.functions[function.0 as usize].name), arguments.join(", "))
            }
        }
    }
}

impl Display for Shown<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let &Self(printer, expr, context) = self;
        let level = match expr {
            Expr::Const(Value::Real(number)) if !number.is_integer() => Level::Sum,
            Expr::Const(value) if value.number().is_negative() => Level::Sum,
            Expr::Unary(Unary::Neg, _) => Level::Sum,
            Expr::Unary(Unary::Not, _) => Level::Not,
            Expr::Binary(operator, ..) => notation(*operator).1[0],
            Expr::If(..) => Level::Loose,
            _ => Level::Atom,
        };
        if level >= context { printer.write(expr, f) } else { write!(f, "({})", printer.at(expr, Level::Loose)) }
    }
}

/// The operator's symbol, its own level, and those of its operands.
fn notation(operator: Binary) -> (&'static str, [Level; 3]) {
    use Level::*;
    const COMPARISON: [Level; 3] = [Comparison, Sum, Sum];
    const PRODUCT: [Level; 3] = [Product, Product, Atom];
    match operator {
        Binary::Implies => ("=>", [Implies, Or, Implies]),
        Binary::Or => ("or", [Or, Or, And]),
        Binary::Xor => ("xor", [Implies, Not, Not]),
        Binary::And => ("and", [And, And, Not]),
        Binary::Eq => ("=", COMPARISON),
        Binary::Ne => ("<>", COMPARISON),
        Binary::Lt => ("<", COMPARISON),
        Binary::Le => ("<=", COMPARISON),
        Binary::Gt => (">", COMPARISON),
        Binary::Ge => (">=", COMPARISON),
        Binary::Add => ("+", [Sum, Sum, Product]),
        Binary::Sub => ("-", [Sum, Sum, Product]),
        Binary::Mul => ("*", PRODUCT),
        Binary::RealDiv => ("/", PRODUCT),
        Binary::Div => ("div", PRODUCT),
        Binary::Mod => ("mod", PRODUCT),
    }
}

fn sort_name(sort: Sort) -> &'static str {
    match sort {
        Sort::Bool => "bool",
        Sort::Int => "int",
        Sort::Real => "real",
    }
}

fn type_name(ty: &Type) -> String {
    let bound = |bound: &Option<_>| bound.as_ref().map_or("*".into(), ToString::to_string);
    match (&ty.low, &ty.high) {
        (None, None) => sort_name(ty.sort).into(),
        (low, high) => format!("subrange [{}, {}] of int", bound(low), bound(high)),
    }
}

/// Free streams are the inputs, and each property is an output.
impl Display for Node {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let mut unique = UniqueNames::with_capacity(self.streams.len());
        let names: Vec<_> = self.streams.iter().map(|stream| unique.claim(identifier(&stream.name))).collect();
        let goals: Vec<_> = (1..=self.properties.len()).map(|number| unique.claim(format!("goal_{number}"))).collect();
        let printer = Printer { node: self, declared: Some(&names) };
        for function in &self.functions {
            let sorts = function.arguments.iter().enumerate();
            let arguments: Vec<_> = sorts.map(|(index, &sort)| format!("x{index}: {}", sort_name(sort))).collect();
            let (name, result) = (identifier(&function.name), sort_name(function.result));
            writeln!(f, "function imported {name}({}) returns (y: {result});\n", arguments.join("; "))?;
        }
        let (free, defined): (Vec<_>, Vec<_>) =
            self.streams.iter().zip(&names).partition(|(stream, _)| stream.equation == Equation::Free);
        let inputs: Vec<_> = free.iter().map(|(stream, name)| format!("{name}: {}", type_name(&stream.ty))).collect();
        let (mut outputs, mut copies) = (Vec::new(), Vec::new());
        for (name, expr) in &self.outputs {
            let name = match *expr {
                Expr::Var(var) if self.stream(var).name == *name && self.stream(var).equation != Equation::Free => {
                    names[var.0 as usize].clone()
                }
                _ => copies.push_mut((unique.claim(identifier(name)), expr)).0.clone(),
            };
            outputs.push((name, self.sort(expr)));
        }
        let returned: FxHashSet<&String> = outputs.iter().map(|(name, _)| name).collect();
        let locals: Vec<_> = defined.iter().filter(|(_, name)| !returned.contains(name)).collect();
        let outputs =
            outputs.iter().map(|(name, sort)| (name, *sort)).chain(goals.iter().map(|goal| (goal, Sort::Bool)));
        let outputs: Vec<_> = outputs.map(|(name, sort)| format!("{name}: {}", sort_name(sort))).collect();
        writeln!(f, "node {}({}) returns ({});", identifier(&self.name), inputs.join("; "), outputs.join("; "))?;
        if !locals.is_empty() {
            writeln!(f, "var")?;
        }
        locals.iter().try_for_each(|(stream, name)| writeln!(f, "  {name}: {};", sort_name(stream.ty.sort)))?;
        writeln!(f, "let")?;
        for (stream, name) in defined {
            match &stream.equation {
                Equation::Free => {}
                Equation::Def(expr) => writeln!(f, "  {name} = {};", printer.at(expr, Level::Loose))?,
                Equation::Fby(initial, next) => {
                    let initial = Expr::Const(initial.clone());
                    let [initial, next] = [&initial, next].map(|expr| printer.at(expr, Level::Atom));
                    writeln!(f, "  {name} = {initial} fby {next};")?;
                }
            }
        }
        copies.iter().try_for_each(|(name, expr)| writeln!(f, "  {name} = {};", printer.at(expr, Level::Loose)))?;
        self.assumptions.iter().try_for_each(|expr| writeln!(f, "  assert {};", printer.at(expr, Level::Loose)))?;
        let mut labels = UniqueNames::default();
        for (property, goal) in self.properties.iter().zip(&goals) {
            writeln!(f, "  {goal} = {};", printer.at(&property.expr, Level::Loose))?;
            writeln!(f, "  --%PROPERTY {} {goal};", quoted(&labels.claim(property.name.clone())))?;
        }
        writeln!(f, "tel")
    }
}
