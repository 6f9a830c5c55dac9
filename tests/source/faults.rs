//! Faults planted in the normal form. Each makes the engines prove a false property, and the validator must refuse it.

use lusproof::certificate::{self, Backend, Request};
use lusproof::core::{Binary, InstanceId, Instances, Value};
use lusproof::elaborate;
use lusproof::engine::{self, Verdict};
use lusproof::nlustre::{self, Equation, Expr, Node, Origin, Stream};

use crate::support::Sandbox;

const COUNT: &str = "node count(by: int) returns (n: int); let n = (0 -> pre n) + by; tel\n";

#[track_caller]
fn is_caught(source: &str, plant: impl FnOnce(&mut Node)) {
    let program = elaborate::load_text(source, &Default::default(), &mut Default::default()).unwrap().program;
    let instances = &Instances::new(&program, program.mains[0]).unwrap();
    let decide = |node: &Node| engine::decide(node, &Default::default(), &|_, _| ());
    let mut node = nlustre::normalize(instances, &Default::default());
    assert!(matches!(decide(&node).verdicts[..], [Verdict::Falsified { .. }]));

    plant(&mut node);
    let decision = &decide(&node);
    assert!(matches!(decision.verdicts[..], [Verdict::Valid { .. }]), "the fault does not hide the violation:\n{node}");
    let (stop, backend) = (Default::default(), Backend::Builtin);
    let request = Request { instances, node: &node, decision, backend, stop, deadline: None };
    let sandbox = Sandbox::new();
    for (name, text) in certificate::generate(&request).unwrap().files {
        sandbox.write(name, text);
    }
    sandbox.coqc("Proof.v").exits(1).says("validate normalization");
}

#[track_caller]
fn stream<'n>(node: &'n mut Node, name: &str) -> &'n mut Stream {
    let names: Vec<_> = node.streams.iter().map(|stream| stream.name.clone()).collect();
    node.streams.iter_mut().find(|stream| stream.name == name).unwrap_or_else(|| panic!("no {name} in {names:?}"))
}

#[test]
fn swapped_branches() {
    is_caught("node top(x: int) returns (y: int); let y = if x < 0 then x else -x; check y >= 0; tel", |node| {
        let Equation::Def(Expr::If(_, then, otherwise)) = &mut stream(node, "y").equation else { panic!() };
        std::mem::swap(then, otherwise);
    });
}

#[test]
fn two_instances_that_share_a_memory() {
    let source = "node last(x: int) returns (y: int); let y = 0 -> pre x; tel
        node top(i, j: int) returns (a, b: int); let a = last(i); b = last(j); check a = b; tel";
    is_caught(source, |node| {
        stream(node, "b").equation = stream(node, "a").equation.clone();
        let mut memories = node.links.iter_mut().filter(|link| matches!(link.origin, Origin::Held(_)));
        let shared = memories.next().unwrap().stream;
        memories.next().unwrap().stream = shared;
    });
}

#[test]
fn a_wrong_initial_value() {
    is_caught("node top() returns (n: int); let n = 0 fby (n + 1); check n > 0; tel", |node| {
        let Equation::Def(Expr::If(_, initial, _)) = &mut stream(node, "n").equation else { panic!() };
        **initial = Expr::Const(Value::Int(1.into()));
    });
}

#[test]
fn a_first_step_that_never_comes() {
    is_caught("node top() returns (ok: bool); let ok = false -> true; tel", |node| {
        let no = Value::Bool(false);
        stream(node, "first").equation = Equation::Fby(no.clone(), Expr::Const(no));
    });
}

#[test]
fn a_lost_reset() {
    let top = "node top(r: bool) returns (n: int); let n = (restart count every r)(1); check true -> n > pre n; tel";
    is_caught(&format!("{COUNT}{top}"), |node| {
        let equation = &mut stream(node, "count.is_first").equation;
        let Equation::Def(Expr::Binary(Binary::Or, _, pending)) = equation else { panic!() };
        *equation = Equation::Def((**pending).clone());
    });
}

#[test]
fn a_clock_that_always_ticks() {
    let top = "node top(c: bool) returns (n: int); let n = condact(c, count(1), 0); check c => n = count(1); tel";
    is_caught(&format!("{COUNT}{top}"), |node| {
        stream(node, "c").equation = Equation::Def(Expr::Const(Value::Bool(true)));
    });
}

#[test]
fn a_narrowed_input() {
    is_caught("node top(x: subrange [-1, 5] of int) returns (ok: bool); let ok = x >= 0; tel", |node| {
        stream(node, "x").ty.low = Some(0.into());
    });
}

#[test]
fn an_invented_assumption() {
    is_caught("node top(x: int) returns (ok: bool); let ok = x >= 0; tel", |node| {
        node.assumptions.push(node.properties[0].expr.clone());
        node.links.push(nlustre::Link { origin: Origin::Assumption(InstanceId::MAIN, 0), stream: None });
    });
}
