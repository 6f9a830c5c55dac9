//! Random well-typed expressions that close no cycle.

use lusproof::number::Rational;

use crate::ast::{Call, Expr, scalars};
use crate::generator::{Generator, scalar};
use crate::lustre::Type::{self, Bool, Word};
use crate::operators::{self, Operand, Operator, constant};

/// What an expression may read, as sets of variables.
#[derive(Clone, Copy)]
pub struct Scope {
    /// Within the step.
    pub now: u32,
    /// Through a delay.
    pub before: u32,
    pub has_last: bool,
    pub depth: usize,
}

impl Scope {
    /// In a body, where the first `readable` variables are known.
    pub fn new(readable: usize, depth: usize) -> Self {
        Self { now: (1 << readable) - 1, before: u32::MAX, has_last: true, depth }
    }

    fn at_most(self, depth: usize) -> Self {
        Self { depth: self.depth.min(depth), ..self }
    }
}

fn list(expressions: Vec<Expr>) -> Expr {
    match <[Expr; 1]>::try_from(expressions) {
        Ok([only]) => only,
        Err(pair) => operators::form("($0, $1)", &[], <[_]>::to_vec).apply(pair),
    }
}

fn is_node_call(expr: &Expr) -> bool {
    matches!(expr, Expr::Call(_)) || matches!(expr, Expr::Apply(operator, _) if operator.form.starts_with("sensor"))
}

impl Generator {
    pub fn constant(&mut self, ty: Type) -> Expr {
        if ty.parts().is_empty() {
            return constant(ty, scalar(ty, &mut self.rng));
        }
        operators::build(ty).apply(ty.parts().iter().map(|&(_, part)| self.constant(part)).collect::<Vec<_>>())
    }

    fn variable(&mut self, ty: Type, scope: Scope) -> Option<Expr> {
        let typed = (0..self.vars.len()).filter(|&var| scope.now & 1 << var != 0 && self.vars[var].ty == ty);
        self.rng.choice(typed.collect::<Vec<_>>()).map(Expr::Var)
    }

    fn leaf(&mut self, ty: Type, scope: Scope) -> Expr {
        let var = self.rng.usize(..self.vars.len());
        if scope.has_last && self.vars[var].ty == ty && self.vars[var].last.is_some() {
            return Expr::Last(var);
        }
        self.variable(ty, scope).filter(|_| ty == Bool || !self.one_in(4)).unwrap_or_else(|| self.constant(ty))
    }

    pub fn expr(&mut self, ty: Type, scope: Scope) -> Expr {
        self.streams(&[ty], scope)
    }

    /// One stream, or a list of two.
    pub fn streams(&mut self, types: &[Type], scope: Scope) -> Expr {
        let Some(depth) = scope.depth.checked_sub(1) else {
            return list(types.iter().map(|&ty| self.leaf(ty, scope)).collect());
        };
        let scope = Scope { depth, ..scope };
        match (self.rng.u8(..24), types) {
            (0 | 1, _) => self.streams(types, scope.at_most(0)),
            (2..=3, _) => self.conditional(types, scope),
            (4..=8, _) => self.delay(types, scope),
            (9, _) => self.special(types, scope),
            (10..=14, _) if self.nodes.iter().any(|node| node.outputs() == types) => self.call(types, scope),
            (_, &[ty]) => loop {
                let mut operators = operators::giving(ty, self.is_open, self.dialect == Some("v6"));
                let operator = operators.swap_remove(self.rng.usize(..operators.len()));
                if let Some(operation) = self.operation(operator, scope) {
                    break operation;
                }
            },
            _ => list(types.iter().map(|&ty| self.expr(ty, scope)).collect()),
        }
    }

    /// None if the operator needs a variable of a type that none has, or an operand does not suit it.
    pub fn operation(&mut self, operator: Operator, scope: Scope) -> Option<Expr> {
        let operands = operator.operands.iter().map(|&operand| match operand {
            Operand::Any(ty) => Some(self.expr(ty, scope)),
            Operand::Arm(ty) => Some(self.expr(ty, scope)).filter(|arm| !is_node_call(arm)),
            Operand::Leaf(ty) => Some(self.leaf(ty, scope)),
            Operand::Clock(ty) => self.variable(ty, scope),
            Operand::Factor(ty) => {
                Some(constant(ty, self.pick(&[2, 3, if ty == Word("uint8") { 9 } else { -2 }]).into()))
            }
        });
        let operands: Vec<Expr> = operands.collect::<Option<_>>()?;
        Some(operator.apply(operands))
    }

    fn conditional(&mut self, types: &[Type], scope: Scope) -> Expr {
        let operands = [self.expr(Bool, scope), self.streams(types, scope), self.streams(types, scope)];
        operators::pick("if $0 then $2 else $1", &[Operand::Any(Bool); 3]).apply(operands)
    }

    /// What the interpreter makes of a value that is left open.
    fn open(types: &[Type]) -> Box<Expr> {
        let count = types.iter().flat_map(|&ty| scalars(ty)).count();
        operators::form("", &[], move |_| vec![Rational::ZERO; count]).apply([]).into()
    }

    fn delay(&mut self, types: &[Type], scope: Scope) -> Expr {
        let next = self.streams(types, Scope { now: scope.before, ..scope }).into();
        let (first, always) = (self.streams(types, scope.at_most(0)).into(), constant(Bool, Rational::ONE).into());
        let (form, first, clock) = match self.rng.u8(..12) {
            0..=2 if self.is_open && !self.in_frame => ("(pre #1)", Self::open(types), always),
            3 | 4 if self.dialect.is_some() => ("(#0 fby #1)", first, always),
            5 if types.len() == 1 => ("fby($1, 1, $0)", first, always),
            6 => {
                let form = "((#0 when $2) -> pre (#1 when $2))";
                let sampled = Expr::Delay { form, first, next, clock: Expr::Var(0).into(), held: None };
                let operands = [Expr::Var(0), self.streams(types, scope.at_most(0)), sampled];
                return operators::pick("merge($0; $2; #1 when not $0)", &[Operand::Any(Bool); 3]).apply(operands);
            }
            _ => ("(#0 -> pre #1)", first, always),
        };
        Expr::Delay { form, first, next, clock, held: None }
    }

    /// The rarer operators that have state, or that stop their operands.
    fn special(&mut self, types: &[Type], scope: Scope) -> Expr {
        let (one, other) = (self.streams(types, scope), self.streams(types, scope));
        let lazy = |form, condition: Expr, branches| Expr::Lazy {
            form,
            condition: condition.into(),
            branches: Box::new(branches),
            taken: 0,
        };
        match self.rng.u8(..4) {
            0 if self.is_open && !self.in_frame => {
                let (form, clock) = ("(current (#1 when $0))", Expr::Var(0).into());
                Expr::Hold { form, clock, value: one.into(), default: Self::open(types), held: None }
            }
            0 | 1 => Expr::Arrow { first: one.into(), later: other.into(), started: false },
            2 if types == [Bool] && self.rng.bool() => {
                lazy("(#0 and then #2)", one, [constant(Bool, Rational::ZERO), other])
            }
            2 if types == [Bool] => lazy("(#0 or else #1)", one, [other, constant(Bool, Rational::ONE)]),
            _ => lazy("(when ($0) then $2 else $1)", self.expr(Bool, scope), [one, other]),
        }
    }

    fn call(&mut self, types: &[Type], scope: Scope) -> Expr {
        let callee = self.nodes.iter().rfind(|node| node.outputs() == types).unwrap().clone();
        let scope = scope.at_most(1);
        let arguments = callee.vars[..callee.inputs].iter().map(|var| self.expr(var.ty, scope)).collect();
        let restart = self.one_in(3).then(|| self.expr(Bool, scope));
        let activation = self.one_in(2).then(|| {
            let holds = self.rng.bool();
            let clock = if holds { self.expr(Bool, scope) } else { Expr::Var(0) };
            (clock, self.streams(types, scope.at_most(0)), holds)
        });
        Expr::Call(Box::new(Call { callee, arguments, restart, activation, held: None }))
    }
}
