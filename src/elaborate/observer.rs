//! A file that states no property has a Boolean output for one.

use super::node::Interface;
use super::state::Elaborator;
use super::term;
use super::value::{Kind, Value};
use crate::core::{Property, PropertyKind};
use crate::syntax;

pub fn is_named_as_property(output: &str) -> bool {
    ["ok", "prop"].iter().any(|name| output.eq_ignore_ascii_case(name))
}

impl<'a> Elaborator<'a> {
    /// The only Boolean output, or the one named `ok` or `prop`, as a property.
    pub fn observed_output(node: &syntax::Node, main: &Interface) -> Option<Property> {
        let outputs = node.outputs.iter().zip(&main.outputs);
        let mut booleans: Vec<_> = outputs
            .filter_map(|(variable, flow)| match &flow.value {
                Value::Scalar(scalar) if scalar.kind == Kind::Bool => Some((&variable.name, scalar, &flow.clock)),
                _ => None,
            })
            .collect();
        if booleans.len() > 1 {
            booleans.retain(|(name, ..)| is_named_as_property(&name.text));
        }
        let [(name, scalar, clock)] = booleans[..] else { return None };
        let expr = term::implies(term::all(clock.iter().flatten().cloned()), scalar.expr.clone());
        Some(Property { name: name.text.clone(), kind: PropertyKind::Invariant, expr, span: name.span })
    }

    pub fn prove_output(&mut self, node: &syntax::Node, main: &Interface) -> bool {
        let Some(property) = Self::observed_output(node, main) else { return false };
        let (output, owner) = (&property.name, &node.name.text);
        self.note(&format!("no property is stated, so the output `{output}` of `{owner}` is taken as one"));
        self.program.nodes[main.node.0 as usize].properties.insert(0, property);
        true
    }
}
