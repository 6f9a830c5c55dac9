//! An NLustre node as a transition system over terms.

use rustc_hash::FxHashMap;

use super::term::{Bit, Form, Id, Operation, Signal, Terms, Valuation};
use crate::core::{Binary, OracleTable, Sort, Type, Unary, Value};
use crate::nlustre::{Equation, Expr, Node, Trace, Var};
use crate::number::Rational;

pub struct System<'n> {
    pub node: &'n Node,
    pub terms: Terms,
    /// Indexed by `Var`.
    pub streams: Vec<Signal>,
    pub inputs: Vec<Input>,
    pub latches: Vec<Latch>,
    pub roles: FxHashMap<Id, Role>,
    /// The assumptions, with the bounds of the inputs.
    pub assumed: Bit,
    /// The properties, then the hints.
    pub claims: Vec<Bit>,
    /// True at every step but the first; `TRUE` if no latch tells.
    pub started: Bit,
    stateful: Vec<bool>,
}

pub struct Input {
    pub id: Id,
    pub var: Var,
}

pub struct Latch {
    pub id: Id,
    pub var: Var,
    pub initial: Value,
    pub next: Signal,
}

/// A variable's place in `inputs` or `latches`.
#[derive(Clone, Copy)]
pub enum Role {
    Input(usize),
    Latch(usize),
}

/// The value of each latch, with 0 and 1 for Booleans.
pub type State = Vec<Rational>;

/// The free choices of a run: for each step, the value of each input.
#[derive(Clone, Default)]
pub struct Run {
    pub steps: Vec<Vec<Rational>>,
    pub oracle: OracleTable,
}

impl<'n> System<'n> {
    pub fn new(node: &'n Node, hints: &[Expr]) -> Self {
        let mut terms = Terms::default();
        let mut system = Self {
            node,
            terms: Terms::default(),
            streams: vec![Signal::Bool(Bit::TRUE); node.streams.len()],
            inputs: Vec::new(),
            latches: Vec::new(),
            roles: FxHashMap::default(),
            assumed: Bit::TRUE,
            claims: Vec::new(),
            started: Bit::TRUE,
            stateful: Vec::new(),
        };
        system.declare_variables(&mut terms);
        for (index, stream) in node.streams.iter().enumerate() {
            if let Equation::Def(expr) = &stream.equation {
                system.streams[index] = system.translate(&mut terms, expr);
            }
        }
        for index in 0..system.latches.len() {
            let Latch { id, var, .. } = system.latches[index];
            let Equation::Fby(initial, expr) = &system.stream(var).equation else { continue };
            let next = system.translate(&mut terms, expr);
            if next == Signal::Bool((!initial.is_true()).into()) && system.started == Bit::TRUE {
                system.started = Bit::from(id).negate_if(initial.is_true());
            }
            system.latches[index].next = next;
        }
        let mut assumed: Vec<Bit> =
            node.assumptions.iter().map(|expr| system.translate(&mut terms, expr).bit()).collect();
        for input in &system.inputs {
            let Type { low, high, .. } = &system.stream(input.var).ty;
            let value = Form::variable(input.id);
            assumed.extend(low.iter().map(|low| terms.at_most(&(-&value).add_constant(low))));
            assumed.extend(high.iter().map(|high| terms.at_most(&value.clone().add_constant(&-high))));
        }
        system.assumed = terms.all(assumed);
        let claims = node.properties.iter().map(|property| &property.expr).chain(hints);
        system.claims = claims.map(|expr| system.translate(&mut terms, expr).bit()).collect();
        for id in terms.ids() {
            let mut stateful = system.is_latch(id);
            terms[id].for_each_operand(|operand| stateful |= system.stateful[operand.index()]);
            system.stateful.push(stateful);
        }
        Self { terms, ..system }
    }

    fn declare_variables(&mut self, terms: &mut Terms) {
        for (index, stream) in self.node.streams.iter().enumerate() {
            let (var, sort) = (Var(index as u32), stream.ty.sort);
            if matches!(stream.equation, Equation::Def(_)) {
                continue;
            }
            let id = if sort == Sort::Bool { terms.bool_var() } else { terms.number_var(sort == Sort::Int) };
            self.streams[index] = Signal::of(terms, id);
            if let Equation::Fby(initial, _) = &stream.equation {
                self.roles.insert(id, Role::Latch(self.latches.len()));
                self.latches.push(Latch { id, var, initial: initial.clone(), next: constant(initial) });
            } else {
                self.roles.insert(id, Role::Input(self.inputs.len()));
                self.inputs.push(Input { id, var });
            }
        }
    }

    pub fn stream(&self, var: Var) -> &'n crate::nlustre::Stream {
        &self.node.streams[var.0 as usize]
    }

    pub fn is_latch(&self, id: Id) -> bool {
        matches!(self.roles.get(&id), Some(Role::Latch(_)))
    }

    pub fn is_input(&self, id: Id) -> bool {
        matches!(self.roles.get(&id), Some(Role::Input(_)))
    }

    /// Terms that are not the system's own count as reading latches.
    pub fn reads_latches(&self, id: Id) -> bool {
        self.stateful.get(id.index()).is_none_or(|&stateful| stateful)
    }

    /// The replacement that holds at every step but the first.
    pub fn after_first_step(&self) -> Option<(Id, Signal)> {
        (self.started != Bit::TRUE).then(|| (self.started.id(), Signal::Bool((!self.started.is_negated()).into())))
    }

    pub fn initial_state(&self) -> State {
        self.latches.iter().map(|latch| latch.initial.number().clone()).collect()
    }

    pub fn default_inputs(&self) -> Vec<Rational> {
        self.inputs.iter().map(|input| self.stream(input.var).ty.default_value().number().clone()).collect()
    }

    /// For each latch, that it has its initial value at the first step.
    pub fn initial_facts(&self, terms: &mut Terms) -> Vec<Bit> {
        let facts = self.latches.iter().map(|latch| {
            let is_initial = equal(terms, Signal::of(terms, latch.id), constant(&latch.initial));
            terms.or(self.started, is_initial)
        });
        facts.filter(|&fact| fact != Bit::TRUE).collect()
    }

    /// Sets `valuation` to one step.
    pub fn assign(&self, valuation: &mut Valuation, state: &[Rational], inputs: &[Rational]) {
        valuation.clear();
        self.latches.iter().zip(state).for_each(|(latch, value)| valuation.set(latch.id, value.clone()));
        self.inputs.iter().zip(inputs).for_each(|(input, value)| valuation.set(input.id, value.clone()));
    }

    /// The state after the step that `valuation` holds.
    pub fn successor(&self, valuation: &mut Valuation) -> State {
        self.latches.iter().map(|latch| valuation.signal(&self.terms, &latch.next)).collect()
    }

    /// Follows `run` while the assumptions hold and `go_on` agrees. Returns how many steps satisfied the assumptions.
    pub fn replay(&self, valuation: &mut Valuation, run: &Run, mut go_on: impl FnMut(&mut Valuation) -> bool) -> usize {
        valuation.oracle.clone_from(&run.oracle);
        let mut state = self.initial_state();
        for (step, inputs) in run.steps.iter().enumerate() {
            self.assign(valuation, &state, inputs);
            if !valuation.bit(&self.terms, self.assumed) {
                return step;
            }
            if !go_on(valuation) {
                return step + 1;
            }
            state = self.successor(valuation);
        }
        run.steps.len()
    }

    /// How many steps of `run` lead to the first violation of `claim`, if the assumptions hold that long.
    pub fn violation(&self, valuation: &mut Valuation, run: &Run, claim: Bit) -> Option<usize> {
        let mut holds = true;
        let steps = self.replay(valuation, run, |valuation| {
            holds = valuation.bit(&self.terms, claim);
            holds
        });
        (!holds).then_some(steps)
    }

    pub fn trace(&self, run: &Run) -> Trace {
        let typed =
            |(input, value): (&Input, &Rational)| Value::from_number(self.stream(input.var).ty.sort, value.clone());
        Trace {
            free: self.inputs.iter().map(|input| input.var).collect(),
            steps: run.steps.iter().map(|step| self.inputs.iter().zip(step).map(typed).collect()).collect(),
            oracle: run.oracle.clone(),
        }
    }

    /// Builds `expr` in `terms`, which must extend the system's own.
    pub fn translate(&self, terms: &mut Terms, expr: &Expr) -> Signal {
        match expr {
            Expr::Const(value) => constant(value),
            Expr::Var(var) => self.streams[var.0 as usize].clone(),
            Expr::Unary(operator, operand) => match (operator, self.translate(terms, operand)) {
                (Unary::Not, operand) => Signal::Bool(!operand.bit()),
                (Unary::Neg, operand) => Signal::Number(-&operand.form()),
                (Unary::ToReal, operand) => operand,
                (Unary::Floor, operand) => Signal::Number(terms.apply(Operation::Floor, vec![operand.form()])),
            },
            Expr::Binary(operator, left, right) => {
                let (left, right) = (self.translate(terms, left), self.translate(terms, right));
                binary(terms, *operator, left, right)
            }
            Expr::If(condition, then, otherwise) => {
                let condition = self.translate(terms, condition).bit();
                match (self.translate(terms, then), self.translate(terms, otherwise)) {
                    (Signal::Bool(a), b) => Signal::Bool(terms.ite(condition, a, b.bit())),
                    (Signal::Number(a), b) => Signal::Number(terms.choice(condition, a, b.form())),
                }
            }
            Expr::Apply(id, arguments) => {
                let arguments = arguments.iter().map(|argument| self.translate(terms, argument).form()).collect();
                let is_int = self.node.functions[id.0 as usize].result == Sort::Int;
                Signal::Number(terms.apply(Operation::Function { id: *id, is_int }, arguments))
            }
        }
    }
}

pub fn constant(value: &Value) -> Signal {
    match value {
        Value::Bool(truth) => Signal::Bool((*truth).into()),
        Value::Int(number) | Value::Real(number) => Signal::Number(number.clone().into()),
    }
}

pub fn equal(terms: &mut Terms, left: Signal, right: Signal) -> Bit {
    match left {
        Signal::Bool(left) => terms.iff(left, right.bit()),
        Signal::Number(left) => terms.is_zero(&(&left - &right.form())),
    }
}

fn binary(terms: &mut Terms, operator: Binary, left: Signal, right: Signal) -> Signal {
    match operator {
        Binary::And => Signal::Bool(terms.and(left.bit(), right.bit())),
        Binary::Or => Signal::Bool(terms.or(left.bit(), right.bit())),
        Binary::Implies => Signal::Bool(terms.or(!left.bit(), right.bit())),
        Binary::Eq => Signal::Bool(equal(terms, left, right)),
        Binary::Ne | Binary::Xor => Signal::Bool(!equal(terms, left, right)),
        Binary::Le => Signal::Bool(terms.at_most(&(&left.form() - &right.form()))),
        Binary::Lt => Signal::Bool(terms.below(&(&left.form() - &right.form()))),
        Binary::Ge => binary(terms, Binary::Le, right, left),
        Binary::Gt => binary(terms, Binary::Lt, right, left),
        Binary::Add => Signal::Number(terms.short(&left.form() + &right.form())),
        Binary::Sub => Signal::Number(terms.short(&left.form() - &right.form())),
        Binary::Mul | Binary::RealDiv | Binary::Div | Binary::Mod => {
            Signal::Number(terms.apply(Operation::Nonlinear(operator), vec![left.form(), right.form()]))
        }
    }
}
