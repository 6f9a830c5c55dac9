//! Whether one node can stand in for another: its inputs and outputs are matched by position.

use rustc_hash::FxHashMap;

use crate::core::{Node, Sort, Type, Var, VarId};
use crate::source::Diagnostic;

pub fn compare(spec: &Node, implementation: &Node) -> Result<(), Vec<Diagnostic>> {
    let inputs = first_difference("input", [(spec, &spec.inputs), (implementation, &implementation.inputs)]);
    let outputs = first_difference("output", [(spec, &spec.outputs), (implementation, &implementation.outputs)]);
    let help = "give both nodes the same interface, or wrap one in a node that adapts it";
    let errors: Vec<Diagnostic> = inputs.into_iter().chain(outputs).map(|error| error.help(help)).collect();
    if errors.is_empty() { Ok(()) } else { Err(errors) }
}

/// Later differences mostly follow from the first.
fn first_difference(role: &str, sides: [(&Node, &[VarId]); 2]) -> Option<Diagnostic> {
    let [wanted, given] =
        sides.map(|(node, vars)| vars.iter().map(|var| &node.vars[var.0 as usize]).collect::<Vec<&Var>>());
    let positions: FxHashMap<&str, usize> = wanted.iter().enumerate().map(|(index, var)| (&*var.name, index)).collect();
    let extra =
        |var: &Var, side: &str| Diagnostic::new(var.span, format!("the {side} has no {role} to match `{}`", var.name));
    (0..wanted.len().max(given.len())).find_map(|index| match (wanted.get(index), given.get(index)) {
        (Some(wanted), Some(given)) if describe(&wanted.ty) != describe(&given.ty) => {
            let message =
                format!("the {role} `{}` has another type than the specification's `{}`", given.name, wanted.name);
            let label = format!("this is {}, and that is {}", describe(&given.ty), describe(&wanted.ty));
            Some(Diagnostic::new(given.span, message).label(label))
        }
        (Some(wanted), Some(given)) if positions.get(&*given.name).is_some_and(|&position| position != index) => {
            let message = format!("the {role} `{}` stands where the specification has `{}`", given.name, wanted.name);
            Some(Diagnostic::new(given.span, message))
        }
        (Some(wanted), None) => Some(extra(wanted, "implementation")),
        (None, Some(given)) => Some(extra(given, "specification")),
        _ => None,
    })
}

fn describe(ty: &Type) -> String {
    match (&ty.labels, ty.sort) {
        (Some(labels), _) => format!("enum {{ {} }}", labels.join(", ")),
        (_, Sort::Bool) => "bool".to_owned(),
        (_, Sort::Int) => "int".to_owned(),
        (_, Sort::Real) => "real".to_owned(),
    }
}
