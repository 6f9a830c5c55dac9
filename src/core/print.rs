//! Prints Core as Lustre that reads back to the same Core, up to places and the numbering of memories.
//!
//! The first line, `--%CORE`, admits the few forms that Lustre lacks. `docs/language.md` lists them.

use std::borrow::Cow;

use super::{
    AssumptionKind, Binary, Call, Expr, MemoryId, Node, Program, PropertyKind, Sort, Type, Unary, Value, VarId,
};
use crate::number::Rational;
use crate::syntax::is_plain_name;

/// The program as `show --core` prints it.
pub fn print(program: &Program) -> String {
    let mut text = "--%CORE\n".to_owned();
    for function in &program.functions {
        let arguments = list(function.arguments.iter().map(|&sort| sort_name(sort).to_owned()), ", ");
        text += &format!("\noracle {}({arguments}) returns {};\n", name(&function.name), sort_name(function.result));
    }
    let mains: rustc_hash::FxHashSet<usize> = program.mains.iter().map(|main| main.0 as usize).collect();
    for (index, node) in program.nodes.iter().enumerate() {
        Printer::new(program, node, &mut text).node(mains.contains(&index));
    }
    text
}

impl AssumptionKind {
    pub const ALL: [Self; 3] = [Self::Assert, Self::Contract, Self::Imported];

    /// What follows `assume` in printed Core.
    pub fn word(self) -> &'static str {
        match self {
            Self::Assert => "assertion",
            Self::Contract => "contract",
            Self::Imported => "imported",
        }
    }
}

impl PropertyKind {
    pub const ALL: [Self; 5] = [Self::Invariant, Self::Guarantee, Self::Requirement, Self::Obligation, Self::Reachable];

    /// What follows `prove` in printed Core.
    pub fn word(self) -> &'static str {
        match self {
            Self::Invariant => "invariant",
            Self::Guarantee => "guarantee",
            Self::Requirement => "requirement",
            Self::Obligation => "obligation",
            Self::Reachable => "counterexample_to",
        }
    }
}

fn list(items: impl Iterator<Item = String>, separator: &str) -> String {
    items.collect::<Vec<_>>().join(separator)
}

fn name(name: &str) -> Cow<'_, str> {
    if is_plain_name(name) { name.into() } else { format!("`{name}`").into() }
}

pub fn quoted(label: &str) -> String {
    let escaped = label.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n");
    format!("\"{escaped}\"")
}

fn sort_name(sort: Sort) -> &'static str {
    match sort {
        Sort::Bool => "bool",
        Sort::Int => "int",
        Sort::Real => "real",
    }
}

fn type_text(ty: &Type) -> String {
    if *ty == ty.sort.into() {
        return sort_name(ty.sort).to_owned();
    }
    let bound = |bound: &Option<Rational>| bound.as_ref().map_or("*".to_owned(), Rational::to_string);
    let labels =
        ty.labels.as_ref().map(|labels| format!(" {{{}}}", list(labels.iter().map(|it| name(it).into()), ", ")));
    format!("int in [{}, {}]{}", bound(&ty.low), bound(&ty.high), labels.unwrap_or_default())
}

/// A decimal where one is exact, and else a quotient.
fn real_text(number: &Rational) -> String {
    let mut scaled = number.abs();
    for places in 1..=40 {
        scaled = scaled * 10.into();
        if scaled.is_integer() {
            let digits = format!("{:0>1$}", scaled.to_string(), places + 1);
            let (whole, fraction) = digits.split_at(digits.len() - places);
            return format!("{}{whole}.{fraction}", if number.is_negative() { "-" } else { "" });
        }
    }
    format!("{}.0 / {}.0", number.numerator(), number.denominator())
}

const ARROW: u8 = 1;
const COMPARISON: u8 = 5;
const NEGATION: u8 = 6;
const PREFIX: u8 = 9;
const OPERAND: u8 = 10;

/// An operator's spelling and level, and the least levels of its operands, which every dialect reads alike.
fn notation(operator: Binary) -> (&'static str, u8, [u8; 2]) {
    let comparison = |text| (text, COMPARISON, [NEGATION; 2]);
    match operator {
        Binary::Implies => ("=>", 2, [3, 2]),
        Binary::Xor => ("xor", 2, [COMPARISON; 2]),
        Binary::Or => ("or", 3, [3, 4]),
        Binary::And => ("and", 4, [4, COMPARISON]),
        Binary::Eq => comparison("="),
        Binary::Ne => comparison("<>"),
        Binary::Lt => comparison("<"),
        Binary::Le => comparison("<="),
        Binary::Gt => comparison(">"),
        Binary::Ge => comparison(">="),
        Binary::Add => ("+", 7, [7, 8]),
        Binary::Sub => ("-", 7, [7, 8]),
        Binary::Mul => ("*", 8, [8, PREFIX]),
        Binary::RealDiv => ("/", 8, [8, PREFIX]),
        Binary::Div => ("div", 8, [8, PREFIX]),
        Binary::Mod => ("mod", 8, [8, PREFIX]),
    }
}

fn level(expr: &Expr) -> u8 {
    match expr {
        Expr::If(..) => 0,
        Expr::Arrow(..) => ARROW,
        Expr::Binary(operator, ..) => notation(*operator).1,
        Expr::Unary(Unary::Neg, _) => NEGATION,
        Expr::Const(value) if value.number().is_negative() => NEGATION,
        Expr::Const(Value::Real(number)) if real_text(number).contains('/') => NEGATION,
        Expr::Pre(_) | Expr::Unary(Unary::Not, _) => PREFIX,
        _ => OPERAND,
    }
}

struct Printer<'p> {
    program: &'p Program,
    node: &'p Node,
    /// The names of the memories that `pre e` cannot spell: those read twice or never, or with bounds.
    memory_names: Vec<Option<String>>,
    text: &'p mut String,
}

impl<'p> Printer<'p> {
    fn new(program: &'p Program, node: &'p Node, text: &'p mut String) -> Self {
        let mut readers = vec![Vec::new(); node.memories.len()];
        let mut note = |expr: &Expr, contract: bool| {
            expr.walk(&mut |part| {
                if let Expr::Pre(memory) = part {
                    readers[memory.0 as usize].push(contract)
                }
            });
        };
        node.equations.iter().for_each(|it| note(&it.expr, it.contract));
        node.memories.iter().for_each(|it| note(&it.next, it.contract));
        node.calls
            .iter()
            .for_each(|it| it.arguments.iter().chain(&it.clock).chain(&it.restart).for_each(|e| note(e, it.contract)));
        node.assumptions.iter().for_each(|it| note(&it.expr, it.kind != AssumptionKind::Assert));
        node.properties.iter().for_each(|it| note(&it.expr, belongs_to_contract(it.kind)));
        let mut prefix = "memory_".to_owned();
        while node.vars.iter().any(|var| var.name.starts_with(&prefix)) {
            prefix.push('_');
        }
        let mut numbers = 1..;
        let memory_name = |(memory, readers): (&super::Memory, Vec<bool>)| {
            let is_plain = readers == [memory.contract] && memory.ty == memory.ty.sort.into();
            (!is_plain).then(|| format!("{prefix}{}", numbers.next().unwrap_or_default()))
        };
        Self { program, node, memory_names: node.memories.iter().zip(readers).map(memory_name).collect(), text }
    }

    fn var(&self, var: VarId) -> String {
        name(&self.node.vars[var.0 as usize].name).into()
    }

    fn declaration(&self, var: VarId) -> String {
        let declared = &self.node.vars[var.0 as usize];
        format!("{}{}: {}", if declared.generated { "generated " } else { "" }, self.var(var), type_text(&declared.ty))
    }

    fn node(&mut self, is_main: bool) {
        let node = self.node;
        let declarations = |vars: &[VarId]| list(vars.iter().map(|&var| self.declaration(var)), "; ");
        let (inputs, outputs) = (declarations(&node.inputs), declarations(&node.outputs));
        let keyword = if node.imported { "node imported" } else { "node" };
        let mut header = format!("\n{keyword} {}({inputs})\nreturns ({outputs});\n", name(&node.name));
        let interface: rustc_hash::FxHashSet<_> = node.inputs.iter().chain(&node.outputs).collect();
        let locals = (0..node.vars.len() as u32).map(VarId).filter(|var| !interface.contains(var));
        for (position, var) in locals.enumerate() {
            header += &format!("{}  {};\n", if position == 0 { "var\n" } else { "" }, self.declaration(var));
        }
        self.text.extend([header.as_str(), "let\n", if is_main { "  --%MAIN;\n" } else { "" }]);
        self.statements();
        self.text.push_str("tel\n");
    }

    fn statements(&mut self) {
        let node = self.node;
        for &var in &node.free {
            *self.text += &format!("  free {};\n", self.var(var));
        }
        for (var, present) in &node.presence {
            self.statement(false, format!("present {} when ", self.var(*var)), present, 0);
        }
        for (memory, name) in node.memories.iter().zip(self.memory_names.clone()) {
            if let Some(name) = name {
                self.statement(
                    memory.contract,
                    format!("memory {name}: {} = pre ", type_text(&memory.ty)),
                    &memory.next,
                    OPERAND,
                );
            }
        }
        node.calls.iter().for_each(|call| self.call(call));
        for equation in &node.equations {
            self.statement(equation.contract, format!("{} = ", self.var(equation.var)), &equation.expr, 0);
        }
        for it in &node.assumptions {
            let is_assert = it.kind == AssumptionKind::Assert;
            let keyword = if is_assert { "assert".to_owned() } else { format!("assume {}", it.kind.word()) };
            self.statement(!is_assert, format!("{keyword} {} ", quoted(&it.name)), &it.expr, 0);
        }
        for it in &node.properties {
            let keyword = if it.kind == PropertyKind::Invariant {
                "check".to_owned()
            } else {
                format!("prove {}", it.kind.word())
            };
            self.statement(belongs_to_contract(it.kind), format!("{keyword} {} ", quoted(&it.name)), &it.expr, 0);
        }
    }

    fn open(&mut self, contract: bool, start: &str) {
        self.text.extend(["  ", if contract { "ghost " } else { "" }, start]);
    }

    fn statement(&mut self, contract: bool, start: String, expr: &Expr, least: u8) {
        self.open(contract, &start);
        self.expr(expr, least);
        self.text.push_str(";\n");
    }

    fn call(&mut self, call: &Call) {
        let results = list(call.results.iter().map(|&var| self.var(var)), ", ");
        self.open(call.contract, &format!("{} = ", if results.is_empty() { "()" } else { &results }));
        let callee = &self.program.nodes[call.node.0 as usize].name;
        let driven = call.clock.is_some() || call.restart.is_some();
        self.text.extend([if driven { "(run " } else { "" }, &name(callee)]);
        for (keyword, condition) in [(" on ", &call.clock), (" restart every ", &call.restart)] {
            condition.iter().for_each(|condition| self.prefixed(keyword, condition, 0));
        }
        self.text.push_str(if driven { ")" } else { "" });
        self.arguments(&call.arguments);
        self.text.extend(if call.name == *callee { [";", "", "\n"] } else { ["; -- as ", &call.name, "\n"] });
    }

    fn arguments(&mut self, arguments: &[Expr]) {
        self.text.push('(');
        for (position, argument) in arguments.iter().enumerate() {
            self.prefixed(if position == 0 { "" } else { ", " }, argument, 0);
        }
        self.text.push(')');
    }

    fn prefixed(&mut self, prefix: &str, expr: &Expr, least: u8) {
        self.text.push_str(prefix);
        self.expr(expr, least);
    }

    /// In parentheses if it binds more loosely than `least`.
    fn expr(&mut self, expr: &Expr, least: u8) {
        if level(expr) < least {
            self.prefixed("(", expr, 0);
            return self.text.push(')');
        }
        match expr {
            Expr::Const(Value::Bool(truth)) => *self.text += &truth.to_string(),
            Expr::Const(Value::Int(number)) => *self.text += &number.to_string(),
            Expr::Const(Value::Real(number)) => *self.text += &real_text(number),
            Expr::Var(var) => *self.text += &self.var(*var),
            Expr::Pre(MemoryId(memory)) => match &self.memory_names[*memory as usize] {
                Some(name) => self.text.push_str(name),
                None => self.prefixed("pre ", &self.node.memories[*memory as usize].next, PREFIX),
            },
            Expr::Arrow(first, later) => {
                self.expr(first, ARROW + 1);
                self.prefixed(" -> ", later, ARROW);
            }
            Expr::Unary(Unary::Not, operand) => self.prefixed("not ", operand, PREFIX),
            Expr::Unary(Unary::Neg, operand) => self.prefixed("-", operand, PREFIX),
            Expr::Unary(operator, operand) => {
                self.prefixed(if *operator == Unary::ToReal { "real(" } else { "int(" }, operand, 0);
                self.text.push(')');
            }
            Expr::Binary(operator, left, right) => {
                let (text, _, [left_least, right_least]) = notation(*operator);
                self.expr(left, left_least);
                self.prefixed(&format!(" {text} "), right, right_least);
            }
            Expr::If(condition, then, otherwise) => {
                self.prefixed("if ", condition, ARROW);
                self.prefixed(" then ", then, ARROW);
                self.prefixed(" else ", otherwise, 0);
            }
            Expr::Apply(function, arguments) => {
                self.text.push_str(&name(&self.program.functions[function.0 as usize].name));
                self.arguments(arguments);
            }
        }
    }
}

fn belongs_to_contract(kind: PropertyKind) -> bool {
    matches!(kind, PropertyKind::Guarantee | PropertyKind::Requirement)
}
