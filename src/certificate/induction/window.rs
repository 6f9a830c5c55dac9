//! Unrolls a goal over its window of steps, on demand, as `coq/Checker/Translation.v` and `Premises.v` do.

use std::mem;

use rustc_hash::FxHashMap;

use super::circuit::{Circuit, Form, Gate, Item, Junction, Key, Literal, as_key};
use crate::core::{Binary, Sort, Unary, Value};
use crate::nlustre::{Equation, Expr, Node, Var};
use crate::number::Rational;
use crate::smt::Operator;

/// A stream that is a longer sum gets a gate, or a chain of them would take quadratic space.
const LONGEST_INLINED_SUM: usize = 32;

/// One goal of k-induction.
pub struct Goal<'a> {
    pub node: &'a Node,
    /// Proved before, each under the number by which premises will refer to it.
    pub facts: &'a [(usize, &'a Expr)],
    pub claims: &'a [&'a Expr],
    pub from_start: bool,
    pub last_step: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Source {
    /// A stream of which nothing is known.
    Arbitrary(Var),
    Equation {
        var: Var,
        named: bool,
    },
    Assumption(usize),
    Bounds(Var),
    Fact(usize),
    Hypothesis(usize),
    /// Some claim fails.
    Denial,
}

/// One thing that the goal says about one step.
pub struct Premise {
    pub source: Source,
    pub step: usize,
    /// The gates that its translation defines.
    pub data: Vec<Item>,
    /// The premises that bind the streams that it reads. They come earlier.
    pub reads: Vec<usize>,
    pub clauses: Vec<Vec<Literal>>,
    /// For a stream that is exactly one gate, or the negation of one.
    pub output: Option<Literal>,
}

#[derive(Clone)]
enum Symbolic {
    Flag(Junction),
    Number(Form),
}

impl Symbolic {
    fn as_gate(&self) -> Option<Literal> {
        match self {
            Self::Flag(junction) => junction.as_literal(),
            Self::Number(form) => as_key(form).map(Literal::from),
        }
    }
}

struct Window<'a> {
    goal: &'a Goal<'a>,
    circuit: Circuit,
    premises: Vec<Premise>,
    bindings: FxHashMap<(Var, usize), (Symbolic, usize)>,
    reads: Vec<usize>,
}

pub fn unroll(goal: &Goal) -> (Circuit, Vec<Premise>) {
    let mut window = Window {
        goal,
        circuit: Circuit::default(),
        premises: Vec::new(),
        bindings: Default::default(),
        reads: Vec::new(),
    };
    for step in 0..=goal.last_step {
        for (index, expr) in goal.node.assumptions.iter().enumerate() {
            window.assert(Source::Assumption(index), step, |window| window.formula(expr, step));
        }
        for &(index, expr) in goal.facts {
            window.assert(Source::Fact(index), step, |window| window.formula(expr, step));
        }
        for (index, expr) in goal.claims.iter().enumerate().filter(|_| step < goal.last_step) {
            window.assert(Source::Hypothesis(index), step, |window| window.formula(expr, step));
        }
    }
    window.assert(Source::Denial, goal.last_step, |window| {
        !goal.claims.iter().fold(true.into(), |all, claim| window.connective(Binary::And, all, claim, goal.last_step))
    });
    (window.circuit, window.premises)
}

/// What the type of a free stream says of it.
pub fn bounds(node: &Node, var: Var) -> Expr {
    let ty = &node.stream(var).ty;
    let side = |relation, limit: &Option<Rational>| match limit {
        Some(limit) => Expr::Binary(relation, Expr::Var(var).into(), Expr::Const(Value::Int(limit.clone())).into()),
        None => Expr::Const(Value::Bool(true)),
    };
    Expr::Binary(Binary::And, side(Binary::Ge, &ty.low).into(), side(Binary::Le, &ty.high).into())
}

impl Window<'_> {
    /// Runs `translate` with a record of its own, in the midst of any other premise.
    fn record<T>(&mut self, source: Source, step: usize, translate: impl FnOnce(&mut Self) -> T) -> (T, &mut Premise) {
        let outer = (mem::take(&mut self.circuit.data), mem::take(&mut self.reads));
        let result = translate(self);
        let (data, reads) = (mem::replace(&mut self.circuit.data, outer.0), mem::replace(&mut self.reads, outer.1));
        self.premises.push(Premise { source, step, data, reads, clauses: Vec::new(), output: None });
        (result, self.premises.last_mut().expect("just pushed"))
    }

    fn assert(&mut self, source: Source, step: usize, translate: impl FnOnce(&mut Self) -> Junction) {
        let (junction, premise) = self.record(source, step, translate);
        premise.clauses = junction.clauses();
    }

    fn stream(&mut self, var: Var, step: usize) -> Symbolic {
        if !self.bindings.contains_key(&(var, step)) {
            self.bind(var, step);
        }
        let (value, premise) = &self.bindings[&(var, step)];
        self.reads.push(*premise);
        value.clone()
    }

    fn bind(&mut self, var: Var, step: usize) {
        let stream = self.goal.node.stream(var);
        let by_equation = Source::Equation { var, named: false };
        let ((value, source), premise) = self.record(by_equation, step, |window| {
            let value = match &stream.equation {
                Equation::Def(expr) => window.value(expr, step),
                Equation::Fby(_, next) if step > 0 => window.value(next, step - 1),
                Equation::Fby(initial, _) if window.goal.from_start => constant(initial),
                _ => return (window.arbitrary(var, step), Source::Arbitrary(var)),
            };
            match value {
                Symbolic::Flag(junction) => (Symbolic::Flag(window.circuit.settled(junction)), by_equation),
                Symbolic::Number(form) if form.terms.len() > LONGEST_INLINED_SUM => {
                    let name = window.circuit.add(Gate::Select(None, [form.clone(), form]));
                    (Symbolic::Number(Form::variable(name)), Source::Equation { var, named: true })
                }
                number => (number, by_equation),
            }
        });
        premise.source = source;
        let index = self.premises.len() - 1;
        self.premises[index].output = value.as_gate().filter(|gate| self.circuit.sort(gate.key) == stream.ty.sort);
        self.bindings.insert((var, step), (value, index));
        if stream.equation == Equation::Free && (stream.ty.low.is_some() || stream.ty.high.is_some()) {
            self.assert(Source::Bounds(var), step, |window| window.formula(&bounds(window.goal.node, var), step));
        }
    }

    fn arbitrary(&mut self, var: Var, step: usize) -> Symbolic {
        let sort = self.goal.node.stream(var).ty.sort;
        let key = self.circuit.add(Gate::Stream(sort, var, step));
        if sort == Sort::Bool {
            Symbolic::Flag(Literal::from(key).into())
        } else {
            Symbolic::Number(Form::variable(key))
        }
    }

    fn formula(&mut self, expr: &Expr, step: usize) -> Junction {
        match self.value(expr, step) {
            Symbolic::Flag(junction) => junction,
            Symbolic::Number(_) => unreachable!("NLustre is well typed"),
        }
    }

    fn number(&mut self, expr: &Expr, step: usize) -> Form {
        let (mut terms, mut constant) = (Vec::new(), Rational::ZERO);
        self.summands(expr, step, &Rational::ONE, &mut terms, &mut constant);
        Form::new(terms, constant)
    }

    /// Gathers a whole sum before sorting it, since adding its parts one by one would take quadratic time.
    fn summands(
        &mut self,
        expr: &Expr,
        step: usize,
        sign: &Rational,
        terms: &mut Vec<(Key, Rational)>,
        sum: &mut Rational,
    ) {
        if let Expr::Binary(operator @ (Binary::Add | Binary::Sub), left, right) = expr {
            self.summands(left, step, sign, terms, sum);
            return self.summands(
                right,
                step,
                &if *operator == Binary::Add { sign.clone() } else { -sign },
                terms,
                sum,
            );
        }
        let Symbolic::Number(form) = self.value(expr, step) else { unreachable!("NLustre is well typed") };
        terms.extend(form.terms.iter().map(|(key, coefficient)| (*key, coefficient * sign)));
        *sum += &(&form.constant * sign);
    }

    fn value(&mut self, expr: &Expr, step: usize) -> Symbolic {
        match expr {
            Expr::Const(value) => constant(value),
            Expr::Var(var) => self.stream(*var, step),
            Expr::Unary(Unary::Not, operand) => Symbolic::Flag(!self.formula(operand, step)),
            Expr::Unary(Unary::Neg, operand) => Symbolic::Number(-&self.number(operand, step)),
            Expr::Unary(Unary::ToReal, operand) => self.value(operand, step),
            Expr::Unary(Unary::Floor, operand) => {
                let form = self.number(operand, step);
                Symbolic::Number(self.circuit.floor(form))
            }
            Expr::Binary(Binary::Add | Binary::Sub, ..) => Symbolic::Number(self.number(expr, step)),
            Expr::Binary(operator, left, right) => match self.value(left, step) {
                Symbolic::Flag(left) => Symbolic::Flag(self.connective(*operator, left, right, step)),
                Symbolic::Number(left) => {
                    let right = self.number(right, step);
                    self.arithmetic(*operator, left, right)
                }
            },
            Expr::If(condition, then, otherwise) => {
                let condition = self.formula(condition, step);
                if let Some(holds) = condition.as_fixed() {
                    return self.value(if holds { then } else { otherwise }, step);
                }
                match (self.value(then, step), self.value(otherwise, step)) {
                    (Symbolic::Flag(a), Symbolic::Flag(b)) => Symbolic::Flag(self.circuit.choose(condition, a, b)),
                    (Symbolic::Number(a), Symbolic::Number(b)) => {
                        Symbolic::Number(self.circuit.select(condition, a, b))
                    }
                    _ => unreachable!("NLustre is well typed"),
                }
            }
            Expr::Apply(function, arguments) => {
                let arguments = arguments.iter().map(|argument| self.number(argument, step)).collect();
                let sort = self.goal.node.functions[function.0 as usize].result;
                let key = self.circuit.add(Gate::Term(sort, Operator::Function(function.0), arguments));
                Symbolic::Number(Form::variable(key))
            }
        }
    }

    fn connective(&mut self, operator: Binary, left: Junction, right: &Expr, step: usize) -> Junction {
        let left = if operator == Binary::Implies { !left } else { left };
        match (operator, left.as_fixed()) {
            (Binary::And, Some(false)) | (Binary::Or | Binary::Implies, Some(true)) => return left,
            _ => {}
        }
        let right = self.formula(right, step);
        match operator {
            Binary::And => self.circuit.and(left, right),
            Binary::Or | Binary::Implies => self.circuit.or(left, right),
            _ => {
                let right = self.circuit.settled(right);
                let if_left = if operator == Binary::Eq { right } else { !right };
                self.circuit.choose(left, if_left.clone(), !if_left)
            }
        }
    }

    fn arithmetic(&mut self, operator: Binary, left: Form, right: Form) -> Symbolic {
        let circuit = &mut self.circuit;
        let divisor = right.as_constant().filter(|divisor| !divisor.is_zero()).cloned();
        Symbolic::Number(match (operator, divisor) {
            (Binary::Mul, _) => circuit.product(left, right),
            (Binary::RealDiv, Some(divisor)) => left.scale(&(Rational::ONE / divisor)),
            (Binary::Div | Binary::Mod, Some(divisor)) => {
                let size = divisor.abs();
                let times = circuit.floor(left.scale(&(&Rational::ONE / &size)));
                if operator == Binary::Div { times.scale(&(divisor / size)) } else { left.add_scaled(&-size, &times) }
            }
            (Binary::RealDiv, None) => circuit.apply(Operator::Ratio, vec![left, right]),
            (Binary::Div, None) => circuit.apply(Operator::Quotient, vec![left, right]),
            (Binary::Mod, None) => circuit.apply(Operator::Remainder, vec![left, right]),
            _ => return Symbolic::Flag(compare(circuit, operator, &(&left - &right))),
        })
    }
}

fn compare(circuit: &mut Circuit, relation: Binary, difference: &Form) -> Junction {
    match relation {
        Binary::Le | Binary::Lt => circuit.atom(difference, relation == Binary::Lt),
        Binary::Gt | Binary::Ge => !circuit.atom(difference, relation == Binary::Ge),
        Binary::Ne => !compare(circuit, Binary::Eq, difference),
        _ => {
            let (at_most, less) = (circuit.atom(difference, false), circuit.atom(difference, true));
            circuit.and(at_most, !less)
        }
    }
}

fn constant(value: &Value) -> Symbolic {
    match value {
        Value::Bool(flag) => Symbolic::Flag((*flag).into()),
        Value::Int(number) | Value::Real(number) => Symbolic::Number(Form::constant(number.clone())),
    }
}
