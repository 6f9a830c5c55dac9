//! JKind's algebraic loops. Where `x = e` depends on itself within one step, JKind takes any solution:
//! `x` becomes a free choice, and `x = e` an assumption.

use std::collections::BTreeSet;

use super::{dependency, term};
use crate::core::{Assumption, AssumptionKind, Equation, Expr, Instances, Node, Program, Var, VarId};
use crate::source::Diagnostic;

pub fn open_loops(program: &mut Program, warnings: &mut Vec<Diagnostic>) {
    if program.mains.iter().all(|&main| Instances::new(program, main).is_ok()) {
        return;
    }
    let heads = dependency::cycle_heads(program);
    program.nodes.iter_mut().zip(heads).for_each(|(node, heads)| open(node, &heads, warnings));
}

fn open(node: &mut Node, heads: &BTreeSet<VarId>, warnings: &mut Vec<Diagnostic>) {
    let mut redefined = Vec::new();
    let equations = node.equations.iter_mut().map(|equation| (&mut equation.var, equation.span));
    let results = node.calls.iter_mut().flat_map(|call| call.results.iter_mut().zip(std::iter::repeat(call.span)));
    for (var, span) in equations.chain(results).filter(|(var, _)| heads.contains(var)) {
        let Var { name, ty, .. } = node.vars[var.0 as usize].clone();
        // A subrange is to be proved, so it must not bound the choice.
        let ty = if ty.labels.is_some() { ty } else { ty.sort.into() };
        let [choice, computed] = ["choice", "computed"].map(|role| {
            node.vars.push(Var { name: format!("{name}_{role}"), ty: ty.clone(), span, generated: true });
            VarId(node.vars.len() as u32 - 1)
        });
        node.free.push(choice);
        redefined.push(Equation {
            var: std::mem::replace(var, computed),
            expr: Expr::Var(choice),
            span,
            contract: false,
        });
        let expr = term::eq(Expr::Var(choice), Expr::Var(computed));
        node.assumptions.push(Assumption {
            name: format!("the equation of {name}"),
            kind: AssumptionKind::Assert,
            expr,
            span,
        });
        let warning = Diagnostic::new(span, format!("`{name}` depends on itself within one step"));
        warnings.push(warning.label("as in JKind, it takes any value that solves this, and the run ends if none does"));
    }
    node.equations.append(&mut redefined);
}
