//! Refinement as a safety property: one program runs both nodes on the same inputs and compares their outputs.
//!
//! The specification's assumptions stay assumptions. The implementation's become properties, since
//! otherwise it could refine anything by asserting `false`.

mod interface;
mod merge;

use rustc_hash::FxHashSet;

use super::{
    AssumptionKind, Binary, Call, Equation, Expr, Node, NodeId, Program, Property, PropertyKind, Sort, Value, Var,
    VarId,
};
use crate::number::Rational;
use crate::source::{Diagnostic, Span};

/// The names of the two calls that the product makes: to the specification, and to the implementation.
pub const SIDES: [&str; 2] = ["spec", "impl"];

/// The program whose properties say that the main node of `implementation` refines that of `specification`.
/// Their own properties are left out, but on request the implementation's obligations.
pub fn refinement(
    specification: &Program,
    implementation: &Program,
    with_obligations: bool,
) -> Result<Program, Vec<Diagnostic>> {
    let [model, candidate] = [specification, implementation].map(|side| &side.nodes[side.mains[0].0 as usize].name);
    let name = format!("{candidate}_refines_{model}");
    let mut program = Program { constants: specification.constants.clone(), ..Program::default() };
    let spec = merge::append_main(&mut program, specification);
    let first_of_implementation = program.nodes.len();
    let implementation = merge::append_main(&mut program, implementation);
    interface::compare(&program.nodes[spec.0 as usize], &program.nodes[implementation.0 as usize])?;

    for (index, node) in program.nodes.iter_mut().enumerate() {
        let is_obliged = with_obligations && index >= first_of_implementation;
        node.properties
            .retain(|property| is_obliged && property.kind == PropertyKind::Obligation || property.is_agreement());
    }
    program.nodes[first_of_implementation..].iter_mut().for_each(oblige_assumptions);
    let main = Product::build(&mut program, name, spec, implementation);
    program.mains = vec![NodeId(program.nodes.len() as u32)];
    program.nodes.push(main);
    Ok(program)
}

/// What an imported node guarantees stays assumed, as it does under `prove`.
fn oblige_assumptions(node: &mut Node) {
    let owed = node.assumptions.extract_if(.., |assumption| assumption.kind != AssumptionKind::Imported);
    node.properties.extend(owed.map(|assumption| Property {
        name: assumption.name,
        kind: PropertyKind::Requirement,
        expr: assumption.expr,
        span: assumption.span,
    }));
}

/// One side's input or output as the product sees it.
struct Port {
    var: Var,
    value: Expr,
    presence: Option<Expr>,
}

struct Product {
    node: Node,
    names: FxHashSet<String>,
}

impl Product {
    fn build(program: &mut Program, name: String, spec: NodeId, implementation: NodeId) -> Node {
        let (model, candidate) = (&program.nodes[spec.0 as usize], &program.nodes[implementation.0 as usize]);
        let mut taken = program.nodes.iter().map(|node| node.name.clone()).collect();
        let name = merge::unique(name, &mut taken);
        let mut product =
            Self { node: Node { name, span: candidate.span, ..Node::default() }, names: FxHashSet::default() };
        product.node.inputs =
            model.inputs.iter().map(|input| product.declare(model.vars[input.0 as usize].clone())).collect();

        let wanted = product.call(program, spec, SIDES[0]);
        let given = product.call(program, implementation, SIDES[1]);
        for (index, (wanted, given)) in wanted.into_iter().zip(given).enumerate() {
            let presence = product.require_same_presence(&wanted, &given);
            if index < product.node.inputs.len() {
                product.require_range(&wanted, &given, presence);
            } else {
                let same = binary(Binary::Eq, wanted.value, given.value);
                product.require(format!("same {}", wanted.var.name), presence, same, given.var.span);
            }
        }
        product.node
    }

    fn declare(&mut self, var: Var) -> VarId {
        self.node.vars.push(Var { name: merge::unique(var.name, &mut self.names), ..var });
        VarId(self.node.vars.len() as u32 - 1)
    }

    /// Calls one side, which is made to return the clocks of its interface too. Gives its inputs, then its outputs.
    fn call(&mut self, program: &mut Program, id: NodeId, side: &str) -> Vec<Port> {
        let callee = &mut program.nodes[id.0 as usize];
        let interface: Vec<VarId> = callee.inputs.iter().chain(&callee.outputs).copied().collect();
        let clocks: Vec<Option<usize>> = interface.iter().map(|&var| return_presence(callee, var)).collect();
        let results = callee.outputs.iter().map(|output| {
            let var = &callee.vars[output.0 as usize];
            self.declare(Var { name: format!("{side}_{}", var.name), ..var.clone() })
        });
        let results: Vec<VarId> = results.collect();
        let outputs = &results[..interface.len() - callee.inputs.len()];
        self.node.outputs.extend(outputs);

        let own = self.node.inputs.iter().chain(outputs);
        let ports = interface.iter().zip(own).zip(clocks).map(|((theirs, &own), clock)| {
            let presence = clock.map(|index| Expr::Var(results[index]));
            if side == SIDES[0] || !self.node.inputs.contains(&own) {
                self.node.presence.extend(presence.clone().map(|clock| (own, clock)));
            }
            Port { var: callee.vars[theirs.0 as usize].clone(), value: Expr::Var(own), presence }
        });
        let ports = ports.collect();
        let arguments = self.node.inputs.iter().map(|&input| Expr::Var(input)).collect();
        let (name, span) = (side.to_owned(), callee.span);
        self.node.calls.push(Call {
            name,
            node: id,
            arguments,
            results,
            clock: None,
            restart: None,
            span,
            contract: false,
        });
        ports
    }

    /// Returns when both are present, if that is not always.
    fn require_same_presence(&mut self, wanted: &Port, given: &Port) -> Option<Expr> {
        if wanted.presence.is_none() && given.presence.is_none() {
            return None;
        }
        let [left, right] = [wanted, given].map(|port| port.presence.clone().unwrap_or(Expr::Const(Value::Bool(true))));
        let name = format!("same clock of {}", wanted.var.name);
        self.require(name, None, binary(Binary::Eq, left.clone(), right.clone()), given.var.span);
        Some(binary(Binary::And, left, right))
    }

    /// The type of an input is an assumption too.
    fn require_range(&mut self, wanted: &Port, given: &Port, presence: Option<Expr>) {
        let (ty, input) = (&given.var.ty, || given.value.clone());
        if (&ty.low, &ty.high) == (&wanted.var.ty.low, &wanted.var.ty.high) {
            return;
        }
        let constant = |bound: &Rational| Expr::Const(Value::from_number(ty.sort, bound.clone()));
        let low = ty.low.iter().map(|low| binary(Binary::Le, constant(low), input()));
        let high = ty.high.iter().map(|high| binary(Binary::Le, input(), constant(high)));
        if let Some(within) = low.chain(high).reduce(|low, high| binary(Binary::And, low, high)) {
            self.require(format!("{} in range", given.var.name), presence, within, given.var.span);
        }
    }

    fn require(&mut self, name: String, presence: Option<Expr>, claim: Expr, span: Span) {
        let expr = presence.into_iter().fold(claim, |claim, present| binary(Binary::Implies, present, claim));
        self.node.properties.push(Property { name, kind: PropertyKind::Invariant, expr, span });
    }
}

/// If `var` is on a slower clock, adds an output that says when it is present, and gives that output's index.
fn return_presence(node: &mut Node, var: VarId) -> Option<usize> {
    let expr = node.presence_of(var)?.clone();
    let Var { name, span, .. } = node.vars[var.0 as usize].clone();
    let mut taken = node.vars.iter().map(|var| var.name.clone()).collect();
    let name = merge::unique(format!("{}_present", name.replace(['.', '[', ']'], "_")), &mut taken);
    let present = VarId(node.vars.len() as u32);
    node.vars.push(Var { name, ty: Sort::Bool.into(), span, generated: true });
    node.equations.push(Equation { var: present, expr, span, contract: false });
    node.outputs.push(present);
    Some(node.outputs.len() - 1)
}

fn binary(operator: Binary, left: Expr, right: Expr) -> Expr {
    Expr::Binary(operator, Box::new(left), Box::new(right))
}
