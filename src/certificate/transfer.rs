//! The text that carries what inductions prove of a flat node over to the source, and composes such proofs.

use serde::Serialize;

use super::flat::Flat;
use super::generate::Request;
use super::induction::{self, Error, Used};
use super::places::Places;
use super::statement::Glossary;
use super::template::{comment, render};
use super::terms::Terms;
use crate::core::{InstanceId, Instances};
use crate::engine::Induction;
use crate::nlustre::Node;

pub(super) struct Transfer<'t> {
    pub places: Places<'t>,
    pub node: &'t Node,
    pub inductions: &'t [Induction],
    pub as_callee: bool,
    /// The module that proves the guarantees which `node` assumes.
    pub after: Option<&'t str>,
}

/// The properties that `source_invariants` lists, in its order.
pub(super) fn proved(inductions: &[Induction]) -> impl Iterator<Item = usize> {
    inductions.iter().flat_map(|induction| &induction.properties).copied()
}

impl Transfer<'_> {
    /// It proves `source_invariants`, or `no_run` if the inductions prove nothing but `false`.
    pub fn text(&self, is_vacuous: bool) -> String {
        let &Self { places, node, inductions, .. } = self;
        let (flat, mut terms) = (Flat::new(node), Terms::new("link_data"));
        let premise = places.premise(self.as_callee);
        let restate = |index: usize| {
            format!("Restates (Assertion {premise} {}) {}", places.property(&node.properties[index]), flat.goal(index))
        };
        let invariants: Vec<_> = (1..=inductions.len()).map(|number| format!("properties_{number}_hold")).collect();
        let data = serde_json::json!({
            "root": places.root(),
            "as_callee": self.as_callee,
            "after": self.after,
            "restatements": terms.list("list restatement", proved(inductions).map(restate).collect(), ";\n    "),
            "links": terms.data(&places.links(&node.links)),
            "pieces": terms.take(),
            "vacuous": is_vacuous,
            "invariants": joined(&invariants),
        });
        render(include_str!("../../templates/Transfer.v.hbs"), &data)
    }
}

/// One proof for the lists of all `proofs`. The tree is balanced, since there may be thousands.
fn joined(proofs: &[String]) -> String {
    match proofs.split_at(proofs.len() / 2) {
        ([], only) => only.concat(),
        (left, right) => format!("(joined {} {})", joined(left), joined(right)),
    }
}

/// The module for the decision's part at `index`.
pub(super) fn module(index: usize) -> String {
    format!("Part_{}", index + 1)
}

#[derive(Serialize)]
struct Module {
    name: String,
    node: String,
    as_callee: bool,
    sections: [String; 3],
}

/// The part of Proof.v that has a module for each part of the decision. Adds what their inductions use to `used`.
pub(super) fn contracts(request: &Request, glossary: &Glossary, used: &mut Vec<Used>) -> Result<String, Error> {
    let mut modules: Vec<Module> = Vec::new();
    for (index, part) in request.decision.parts.iter().enumerate() {
        let instances =
            &Instances::new(request.instances.program(), part.root).expect("it is part of a causal program");
        let (node, inductions) = (&part.node, &part.inductions[..]);
        let as_callee = part.root != request.instances.node_id(InstanceId::MAIN);
        let after = modules.iter().rfind(|module| module.as_callee).map(|module| module.name.as_str());
        let transfer = Transfer { places: Places { instances, glossary }, node, inductions, as_callee, after };
        let induction::Proved { proof, used: own, .. } = request.prove(node, inductions)?;
        used.extend(own);
        let sections = [Flat::new(node).text(), proof, transfer.text(false)];
        modules.push(Module { name: module(index), node: comment(&node.name), as_callee, sections });
    }
    Ok(render(include_str!("../../templates/Contracts.v.hbs"), &modules))
}
