//! Seeded random programs in Core Lustre, with every construct that `coq/Spec/` gives a meaning to.

use fastrand::Rng;
use lusproof::core::{
    Assumption, AssumptionKind, Binary, Call, Equation, Expr, Function, FunctionId, Memory, MemoryId, Node, NodeId,
    Program, Property, PropertyKind, Sort, Type, Unary, Value, Var, VarId,
};
use lusproof::number::Rational;
use lusproof::source::Span;

const SORTS: [Sort; 3] = [Sort::Bool, Sort::Int, Sort::Real];

/// Its assumptions always hold. So does the first property of each node; the second is arbitrary.
pub fn program(rng: &mut Rng) -> Program {
    let function =
        |name: &str, arguments: &[Sort], result| Function { name: name.into(), arguments: arguments.into(), result };
    let functions = vec![function("f", &[Sort::Int, Sort::Real], Sort::Int), function("g", &[Sort::Real], Sort::Real)];
    let mut program = Program { functions, ..Program::default() };
    for index in 0..3 {
        let node = Node { name: format!("n{index}"), ..Node::default() };
        let node = Builder { rng, callees: &program.nodes, node }.build();
        program.nodes.push(node);
    }
    program.mains.push(NodeId(2));
    program
}

pub fn value(rng: &mut Rng, ty: &Type) -> Value {
    let bound = |bound: &Option<Rational>, default| bound.as_ref().and_then(Rational::to_i64).unwrap_or(default);
    match ty.sort {
        Sort::Bool => Value::Bool(rng.bool()),
        Sort::Int => Value::Int(rng.i64(bound(&ty.low, -4)..=bound(&ty.high, 4)).into()),
        Sort::Real => Value::Real(Rational::from(rng.i64(-4..=4)) / rng.i64(1..=3).into()),
    }
}

struct Builder<'b> {
    rng: &'b mut Rng,
    callees: &'b [Node],
    node: Node,
}

impl Builder<'_> {
    fn build(mut self) -> Node {
        self.node.inputs = SORTS.map(|sort| self.declare(sort)).into();
        self.node.free = vec![self.declare(Sort::Int)];
        for sort in SORTS.into_iter().chain(SORTS) {
            let memory =
                Memory { ty: self.ty(sort), next: Expr::Var(VarId(0)), span: Span::default(), contract: false };
            self.node.memories.push(memory);
        }
        for round in 0..6 {
            if round % 3 == 1 && !self.callees.is_empty() {
                self.call();
            }
            let (sort, depth) = (SORTS[round % 3], self.rng.u32(0..4));
            let (expr, var) = (self.expr(sort, depth), self.declare(sort));
            self.node.equations.push(Equation { var, expr, span: Span::default(), contract: false });
        }
        self.node.outputs = self.node.equations[3..].iter().map(|equation| equation.var).collect();
        for index in 0..self.node.memories.len() {
            let depth = self.rng.u32(0..3);
            self.node.memories[index].next = self.expr(self.node.memories[index].ty.sort, depth);
        }
        let (name, span, kind) = (String::from, Span::default(), PropertyKind::Invariant);
        self.node.assumptions =
            vec![Assumption { name: name("a"), kind: AssumptionKind::Assert, expr: self.tautology(), span }];
        self.node.properties = vec![
            Property { name: name("always"), kind, expr: self.tautology(), span },
            Property { name: name("maybe"), kind, expr: self.expr(Sort::Bool, 2), span },
        ];
        self.node
    }

    fn ty(&mut self, sort: Sort) -> Type {
        let low = self.rng.i64(-4..=2);
        let mut bound = |bound: i64| (sort == Sort::Int && self.rng.bool()).then(|| bound.into());
        Type { low: bound(low), high: bound(low + 2), ..sort.into() }
    }

    fn declare(&mut self, sort: Sort) -> VarId {
        let (index, ty) = (self.node.vars.len(), self.ty(sort));
        self.node.vars.push(Var { name: format!("v{index}"), ty, span: Span::default(), generated: false });
        VarId(index as u32)
    }

    fn call(&mut self) {
        let mut control = |odds| (self.rng.u32(0..4) < odds).then(|| self.expr(Sort::Bool, odds - 1));
        let (clock, restart) = (control(2), control(1).or_else(|| control(2)));
        let (node, arguments) = (self.rng.usize(..self.callees.len()), SORTS.map(|sort| self.expr(sort, 1)).into());
        let (name, results) = (format!("c{}", self.node.calls.len()), SORTS.map(|sort| self.declare(sort)).into());
        let (node, span) = (NodeId(node as u32), Span::default());
        self.node.calls.push(Call { name, node, arguments, results, clock, restart, span, contract: false });
    }

    fn tautology(&mut self) -> Expr {
        let var = self.leaf(Sort::Bool, 1);
        Expr::Binary(Binary::Or, var.clone().into(), Expr::Unary(Unary::Not, var.into()).into())
    }

    fn leaf(&mut self, sort: Sort, kind: u32) -> Expr {
        let pick = |rng: &mut Rng, sorts: Vec<Sort>| {
            let fitting: Vec<u32> =
                (0..).zip(sorts).filter(|(_, other)| *other == sort).map(|(index, _)| index).collect();
            rng.choice(fitting).expect("there is one of each sort")
        };
        match kind {
            0 => Expr::Const(value(self.rng, &sort.into())),
            1 | 2 => Expr::Var(VarId(pick(self.rng, self.node.vars.iter().map(|var| var.ty.sort).collect()))),
            _ => Expr::Pre(MemoryId(pick(self.rng, self.node.memories.iter().map(|memory| memory.ty.sort).collect()))),
        }
    }

    fn expr(&mut self, sort: Sort, depth: u32) -> Expr {
        use Binary::*;
        let (kind, number) = (self.rng.u32(0..8), SORTS[self.rng.usize(1..3)]);
        if depth == 0 {
            return self.leaf(sort, kind % 4);
        }
        let operators: &[Binary] = match (sort, kind) {
            (Sort::Bool, 3..6) => &[And, Or, Xor, Implies, Eq, Ne],
            (Sort::Bool, _) => &[Eq, Ne, Lt, Le, Gt, Ge],
            (Sort::Int, _) => &[Add, Sub, Mul, Div, Mod],
            (Sort::Real, _) => &[Add, Sub, Mul, RealDiv],
        };
        let operator = operators[self.rng.usize(..operators.len())];
        // One factor is an input, which keeps the numbers small.
        let input = Expr::Var(VarId(sort as u32)).into();
        let mut below = |sort| Box::new(self.expr(sort, depth - 1));
        match (kind, sort) {
            (0, _) => Expr::Arrow(below(sort), below(sort)),
            (1, _) => Expr::If(below(Sort::Bool), below(sort), below(sort)),
            (2, Sort::Bool) => Expr::Unary(Unary::Not, below(sort)),
            (2, _) if number == sort => Expr::Unary(Unary::Neg, below(sort)),
            (2, Sort::Int) => Expr::Unary(Unary::Floor, below(number)),
            (2, Sort::Real) => Expr::Unary(Unary::ToReal, below(number)),
            (3, Sort::Int) => Expr::Apply(FunctionId(0), vec![*below(Sort::Int), *below(Sort::Real)]),
            (3, Sort::Real) => Expr::Apply(FunctionId(1), vec![*below(Sort::Real)]),
            (6.., Sort::Bool) => Expr::Binary(operator, below(number), below(number)),
            _ if operator == Mul => Expr::Binary(Mul, below(sort), input),
            _ => Expr::Binary(operator, below(sort), below(sort)),
        }
    }
}
