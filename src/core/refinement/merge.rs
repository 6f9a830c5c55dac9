//! Copies the nodes of one program into another.

use rustc_hash::FxHashSet;

use crate::core::{Expr, Function, FunctionId, Node, NodeId, Program};

/// Appends the main node of `source` and all that it calls. Unknown functions of one name and type become one.
pub fn append_main(target: &mut Program, source: &Program) -> NodeId {
    let functions: Vec<FunctionId> = source.functions.iter().map(|function| share(target, function)).collect();
    let mut names = target.nodes.iter().map(|node| node.name.clone()).collect();
    let main = source.mains[0].0 as usize;
    let mut is_called = vec![false; main + 1];
    is_called[main] = true;
    for index in (0..=main).rev() {
        if is_called[index] {
            source.nodes[index].calls.iter().for_each(|call| is_called[call.node.0 as usize] = true);
        }
    }
    let mut copies = vec![NodeId(0); main + 1];
    for index in (0..=main).filter(|&index| is_called[index]) {
        let mut node = source.nodes[index].clone();
        node.name = unique(node.name, &mut names);
        node.calls.iter_mut().for_each(|call| call.node = copies[call.node.0 as usize]);
        expressions(&mut node).for_each(|expr| renumber(expr, &functions));
        copies[index] = NodeId(target.nodes.len() as u32);
        target.nodes.push(node);
    }
    copies[main]
}

/// `name`, with as many underscores behind its first word as keep it out of `taken`, which it then joins.
pub fn unique(mut name: String, taken: &mut FxHashSet<String>) -> String {
    while !taken.insert(name.clone()) {
        name.insert(name.find(['.', '[']).unwrap_or(name.len()), '_');
    }
    name
}

fn share(target: &mut Program, function: &Function) -> FunctionId {
    let is_same = |known: &Function| {
        (&known.name, &known.arguments, known.result) == (&function.name, &function.arguments, function.result)
    };
    let index = target.functions.iter().position(is_same).unwrap_or_else(|| {
        let mut taken = target.functions.iter().map(|known| known.name.clone()).collect();
        target.functions.push(Function { name: unique(function.name.clone(), &mut taken), ..function.clone() });
        target.functions.len() - 1
    });
    FunctionId(index as u32)
}

fn expressions(node: &mut Node) -> impl Iterator<Item = &mut Expr> {
    let calls = node.calls.iter_mut();
    calls
        .flat_map(|call| call.arguments.iter_mut().chain(&mut call.clock).chain(&mut call.restart))
        .chain(node.equations.iter_mut().map(|equation| &mut equation.expr))
        .chain(node.memories.iter_mut().map(|memory| &mut memory.next))
        .chain(node.presence.iter_mut().map(|(_, clock)| clock))
        .chain(node.assumptions.iter_mut().map(|assumption| &mut assumption.expr))
        .chain(node.properties.iter_mut().map(|property| &mut property.expr))
}

fn renumber(expr: &mut Expr, functions: &[FunctionId]) {
    let renumber = |operand: &mut Expr| renumber(operand, functions);
    match expr {
        Expr::Const(_) | Expr::Var(_) | Expr::Pre(_) => {}
        Expr::Unary(_, operand) => renumber(operand),
        Expr::Arrow(left, right) | Expr::Binary(_, left, right) => [&mut **left, right].into_iter().for_each(renumber),
        Expr::If(condition, then, otherwise) => [&mut **condition, then, otherwise].into_iter().for_each(renumber),
        Expr::Apply(function, arguments) => {
            *function = functions[function.0 as usize];
            arguments.iter_mut().for_each(renumber);
        }
    }
}
