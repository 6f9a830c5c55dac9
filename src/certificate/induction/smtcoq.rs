//! Writes a goal as the boolean formula to which `coq/Checker/Formulas.v` reduces it, for SMTCoq's `verit`.
//!
//! Rocq compares the two by conversion, so nothing may be simplified here but terms without variables.

use std::collections::{BTreeSet, VecDeque};
use std::fmt;

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::Error;
use super::window::{Goal, Source, bounds};
use crate::certificate::flat::Flat;
use crate::core::{Binary, Sort, Unary, Value};
use crate::nlustre::{Equation, Expr, Var};

const NAMES_PER_LINE: usize = 6;
/// SMTCoq hands constants to veriT as OCaml's integers.
const LARGEST_CONSTANT: i64 = (1 << 62) - 1;

#[derive(Default, Serialize)]
pub struct Formula {
    /// The Booleans, then the integers.
    variables: Vec<Variable>,
    /// Their declarations, a few to a line.
    binders: Vec<String>,
    premises: Vec<Premise>,
    conclusions: Vec<String>,
}

#[derive(Serialize)]
struct Variable {
    name: String,
    sort: &'static str,
    /// What it stands for in the history `H`.
    value: String,
}

#[derive(Serialize)]
struct Premise {
    text: String,
    /// A `Formulas.premise`.
    source: String,
}

/// `verit` fails on a comparison of constants, so terms without variables are computed.
#[derive(Clone)]
enum Term {
    Closed(Value),
    Open(String),
}

impl fmt::Display for Term {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Closed(Value::Bool(flag)) => write!(f, "{flag}"),
            Self::Closed(number) if number.number().is_negative() => write!(f, "({})", number.number()),
            Self::Closed(number) => write!(f, "{}", number.number()),
            Self::Open(text) => f.write_str(text),
        }
    }
}

struct Writer<'a> {
    goal: &'a Goal<'a>,
    flat: &'a Flat<'a>,
    formula: Formula,
    variables: FxHashMap<(Expr, usize), Term>,
    /// Variables that are not yet described by a premise.
    pending: VecDeque<(Expr, usize)>,
}

/// Adds to `sources` all that the formula mentions.
pub fn formula(goal: &Goal, flat: &Flat, sources: &mut BTreeSet<Source>) -> Result<Formula, Error> {
    let mut writer =
        Writer { goal, flat, formula: Formula::default(), variables: FxHashMap::default(), pending: VecDeque::new() };
    for step in 0..=goal.last_step {
        let hypotheses = goal.claims.iter().copied().enumerate().filter(|_| step < goal.last_step);
        let given = (goal.node.assumptions.iter().enumerate().map(|premise| ("Assumed", premise)))
            .chain(goal.facts.iter().map(|&premise| ("Proved", premise)))
            .chain(hypotheses.map(|premise| ("Supposed", premise)));
        for (origin, (index, expr)) in given {
            writer.given(origin, index, expr, step)?;
        }
    }
    for claim in goal.claims {
        let term = writer.term(claim, goal.last_step)?;
        writer.formula.conclusions.push(term.to_string());
    }
    while let Some((expr, step)) = writer.pending.pop_front() {
        writer.describe(&expr, step)?;
        if let Expr::Var(var) = expr {
            sources.insert(Source::Equation { var, named: false });
        }
    }
    sources.extend((0..goal.node.assumptions.len()).map(Source::Assumption));
    let mut formula = writer.formula;
    formula.variables.sort_by_key(|variable| variable.sort == "Z");
    for line in formula.variables.chunk_by(|a, b| a.sort == b.sort).flat_map(|group| group.chunks(NAMES_PER_LINE)) {
        let names = Vec::from_iter(line.iter().map(|variable| &*variable.name));
        formula.binders.push(format!("({} : {})", names.join(" "), line[0].sort));
    }
    Ok(formula)
}

impl Writer<'_> {
    fn refusal(&self, reason: &str, expr: &Expr) -> Error {
        Error::Unsupported(format!("the SMTCoq back end cannot prove this: {reason} `{}`", self.goal.node.show(expr)))
    }

    fn premise(&mut self, term: Term, source: String) {
        self.formula.premises.push(Premise { text: term.to_string(), source });
    }

    fn given(&mut self, origin: &str, index: usize, expr: &Expr, step: usize) -> Result<(), Error> {
        let term = self.term(expr, step)?;
        self.premise(term, format!("Given Premises.{origin} {} {step}", index + 1));
        Ok(())
    }

    fn describe(&mut self, expr: &Expr, step: usize) -> Result<(), Error> {
        let variable = self.variable(expr, step);
        let Expr::Var(var) = *expr else {
            let term = self.equals(&variable, expr, step)?;
            self.premise(term, format!("Named {} {step}", self.flat.expr(expr)));
            return Ok(());
        };
        let stream = self.goal.node.stream(var);
        let (value, read_at) = match &stream.equation {
            Equation::Def(value) => (value, step),
            Equation::Fby(_, next) if step > 0 => (next, step - 1),
            Equation::Fby(initial, _) if self.goal.from_start => (&Expr::Const(initial.clone()), step),
            Equation::Free if stream.ty.low.is_some() || stream.ty.high.is_some() => {
                return self.given("Bounded", var.0 as usize, &bounds(self.goal.node, var), step);
            }
            _ => return Ok(()),
        };
        let term = match stream.ty.sort {
            Sort::Bool => Term::Open(format!("Bool.eqb {variable} {}", self.term(value, read_at)?)),
            _ => self.equals(&variable, value, read_at)?,
        };
        self.premise(term, format!("Defined {} {step}", self.flat.stream(var)));
        Ok(())
    }

    /// The variable for a stream, an integer `if` or a quotient at one step.
    fn variable(&mut self, expr: &Expr, step: usize) -> Term {
        let key = (expr.clone(), step);
        if let Some(known) = self.variables.get(&key) {
            return known.clone();
        }
        let time = if self.goal.from_start { step.to_string() } else { format!("({step} + n)") };
        let stream = |var: Var, sort, reader| {
            let name = self.flat.stream(var);
            Variable { name: format!("{name}{step}"), sort, value: format!("{reader} H {time} {name}") }
        };
        let variable = match *expr {
            Expr::Var(var) if self.goal.node.stream(var).ty.sort == Sort::Bool => stream(var, "bool", "bool_at"),
            Expr::Var(var) => stream(var, "Z", "int_at"),
            _ => {
                let stem = if matches!(expr, Expr::If(..)) { "choice" } else { "quotient" };
                let value = format!("named H {time} {}", self.flat.expr(expr));
                Variable { name: format!("{stem}_{}", self.variables.len()), sort: "Z", value }
            }
        };
        let term = Term::Open(variable.name.clone());
        self.formula.variables.push(variable);
        self.pending.push_back(key.clone());
        self.variables.insert(key, term.clone());
        term
    }

    fn equals(&mut self, variable: &Term, expr: &Expr, step: usize) -> Result<Term, Error> {
        Ok(match expr {
            Expr::If(condition, then, otherwise) => {
                let condition = self.term(condition, step)?;
                choice(condition, self.equals(variable, then, step)?, self.equals(variable, otherwise, step)?)
            }
            Expr::Binary(Binary::Div, dividend, divisor) => {
                let (dividend, divisor) = (self.term(dividend, step)?, self.divisor(divisor, step)?);
                let multiple = binary(Binary::Mul, Term::Closed(divisor.clone()), variable.clone());
                let next = binary(Binary::Add, multiple.clone(), Term::Closed(Value::Int(divisor.number().abs())));
                binary(Binary::And, binary(Binary::Le, multiple, dividend.clone()), binary(Binary::Lt, dividend, next))
            }
            _ => binary(Binary::Eq, variable.clone(), self.term(expr, step)?),
        })
    }

    fn divisor(&mut self, expr: &Expr, step: usize) -> Result<Value, Error> {
        match self.term(expr, step)? {
            Term::Closed(divisor) if !divisor.number().is_zero() => Ok(divisor),
            _ => Err(self.refusal("it divides only by constants other than zero, not by", expr)),
        }
    }

    fn term(&mut self, expr: &Expr, step: usize) -> Result<Term, Error> {
        let sort = self.goal.node.sort(expr);
        let term = match expr {
            _ if sort == Sort::Real => return Err(self.refusal("SMTCoq has no reals, such as", expr)),
            Expr::Apply(..) => return Err(self.refusal("it takes no imported function, as in", expr)),
            Expr::Const(value) => Term::Closed(value.clone()),
            Expr::Unary(operator, operand) => match self.term(operand, step)? {
                Term::Closed(value) => Term::Closed(operator.apply(&value)),
                open if *operator == Unary::Not => Term::Open(format!("(negb {open})")),
                open => Term::Open(format!("(0 - {open})")),
            },
            Expr::If(condition, then, otherwise) if sort == Sort::Bool => {
                choice(self.term(condition, step)?, self.term(then, step)?, self.term(otherwise, step)?)
            }
            Expr::Var(_) | Expr::If(..) | Expr::Binary(Binary::Div, ..) => self.variable(expr, step),
            Expr::Binary(Binary::Mod, dividend, divisor) => {
                let quotient = self.variable(&Expr::Binary(Binary::Div, dividend.clone(), divisor.clone()), step);
                let multiple = binary(Binary::Mul, Term::Closed(self.divisor(divisor, step)?), quotient);
                binary(Binary::Sub, self.term(dividend, step)?, multiple)
            }
            Expr::Binary(operator, left, right) => {
                let on_flags = matches!(operator, Binary::Eq | Binary::Ne) && self.goal.node.sort(right) == Sort::Bool;
                match (operator, self.term(left, step)?, self.term(right, step)?) {
                    (Binary::Eq, left, right) if on_flags => Term::Open(format!("(Bool.eqb {left} {right})")),
                    (Binary::Mul, Term::Open(_), Term::Open(_)) => {
                        return Err(self.refusal("it takes no product of two variables, such as", expr));
                    }
                    (_, left, right) => binary(if on_flags { Binary::Xor } else { *operator }, left, right),
                }
            }
        };
        match term {
            Term::Closed(value) if value.number().abs() > LARGEST_CONSTANT.into() => {
                Err(self.refusal("SMTCoq takes only constants below 2^62 in size, unlike", expr))
            }
            term => Ok(term),
        }
    }
}

fn choice(condition: Term, then: Term, otherwise: Term) -> Term {
    Term::Open(format!("(ifb {condition} {then} {otherwise})"))
}

/// Any operator but a division, or an equality of Booleans.
fn binary(operator: Binary, left: Term, right: Term) -> Term {
    Term::Open(match (operator, &left, &right) {
        (_, Term::Closed(left), Term::Closed(right)) => {
            return Term::Closed(operator.apply(left, right).expect("only a division asks the oracle"));
        }
        (Binary::And, ..) => format!("({left} && {right})"),
        (Binary::Or, ..) => format!("({left} || {right})"),
        (Binary::Xor, ..) => format!("(xorb {left} {right})"),
        (Binary::Implies, ..) => format!("(implb {left} {right})"),
        (Binary::Eq, ..) => format!("({left} =? {right})"),
        (Binary::Ne, ..) => format!("(negb ({left} =? {right}))"),
        (Binary::Lt, ..) => format!("({left} <? {right})"),
        (Binary::Le, ..) => format!("({left} <=? {right})"),
        (Binary::Gt, ..) => format!("({right} <? {left})"),
        (Binary::Ge, ..) => format!("({right} <=? {left})"),
        (Binary::Add, ..) => format!("({left} + {right})"),
        (Binary::Sub, ..) => format!("({left} - {right})"),
        (Binary::Mul, ..) => format!("({left} * {right})"),
        (Binary::RealDiv | Binary::Div | Binary::Mod, ..) => unreachable!("a quotient is a variable"),
    })
}
