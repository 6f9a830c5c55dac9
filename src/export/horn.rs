//! Constrained Horn clauses over one unknown relation: an inductive invariant of the memories.

use serde::Serialize;

use super::terms::{Declaration, Oracles, Printer, conjunction, constant};
use crate::nlustre::Node;

#[derive(Serialize)]
struct Script<'a> {
    node: &'a str,
    properties: Vec<&'a str>,
    /// Of the relation's arguments: the unknown functions, which never change, then the memories.
    sorts: Vec<Declaration>,
    clauses: [Clause; 3],
}

#[derive(Serialize)]
struct Clause {
    variables: Vec<Declaration>,
    body: Vec<String>,
    head: String,
}

/// Clauses that are satisfiable exactly when all properties of `node` are invariant.
pub fn chc(node: &Node) -> String {
    let printer = Printer::new(node, Oracles::Arrays);
    let (constraints, links) = (printer.constraints(0), printer.links(1));
    let claim = conjunction(node.properties.iter().map(|property| printer.term(&property.expr, 0)).collect());
    let oracles = printer.oracles();
    let memories = |step| printer.memories().map(|(var, ..)| printer.declaration(var, step)).collect::<Vec<_>>();
    let invariant = |state: Vec<String>| {
        let arguments: Vec<_> = oracles.iter().map(|oracle| oracle.name.clone()).chain(state).collect();
        if arguments.is_empty() { "invariant".into() } else { format!("(invariant {})", arguments.join(" ")) }
    };
    let invariant_at = |step| invariant(memories(step).into_iter().map(|memory| memory.name).collect());

    let streams: Vec<_> = oracles.iter().cloned().chain(node.vars().map(|var| printer.declaration(var, 0))).collect();
    let reachable = [vec![invariant_at(0)], constraints].concat();
    let initial = invariant(printer.memories().map(|(_, initial, _)| constant(initial)).collect());
    let clauses = [
        Clause { variables: oracles.clone(), body: Vec::new(), head: initial },
        Clause {
            variables: [&streams[..], &memories(1)].concat(),
            body: [&reachable[..], &links].concat(),
            head: invariant_at(1),
        },
        Clause { variables: streams, body: [reachable, vec![format!("(not {claim})")]].concat(), head: "false".into() },
    ];
    let properties = node.properties.iter().map(|property| &*property.name).collect();
    let script = Script { node: &node.name, properties, sorts: [&oracles[..], &memories(0)].concat(), clauses };
    super::fill(include_str!("../../templates/export/horn.smt2.hbs"), &script)
}
