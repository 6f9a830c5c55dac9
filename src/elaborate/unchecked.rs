//! What looks like a property and is not checked, so that the output can say so.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::Unchecked;
use super::observer::is_named_as_property;
use super::scope::Progress;
use super::state::Elaborator;
use crate::core::{Property, PropertyKind};
use crate::syntax::{Declaration, Name};

impl<'a> Elaborator<'a> {
    pub fn unchecked(&self, needed: &[bool]) -> Vec<Unchecked> {
        let mut unchecked = Vec::new();
        let mains: FxHashSet<_> = self.program.mains.iter().collect();
        let outside = "its node is not under the main node";
        let kept = self.program.nodes.iter().zip(needed).filter(|(_, needed)| **needed);
        let stated = kept.flat_map(|(node, _)| &node.properties);
        let stated_names: FxHashSet<_> = stated.clone().map(|property| &property.name).collect();
        let has_check = stated.clone().any(|it| it.kind == PropertyKind::Invariant);
        for (node, instances) in self.globals.nodes.iter().zip(&self.instances) {
            let mut add = |name: &str, span, reason: &str| {
                unchecked.push(Unchecked {
                    name: name.into(),
                    node: node.name.text.clone(),
                    span,
                    reason: reason.into(),
                });
            };
            let made =
                instances.iter().filter_map(|it| if let Progress::Done(it) = &it.progress { Some(it) } else { None });
            let main = made.clone().find(|interface| mains.contains(&interface.node));
            let observer = main.filter(|_| !has_check && !self.source.verbatim);
            let is_overlooked = |output: &Property| {
                !node.has_claims || is_named_as_property(&output.name) && !stated_names.contains(&output.name)
            };
            if let Some(output) = observer.and_then(|main| Self::observed_output(node, main)).filter(is_overlooked) {
                add(
                    &output.name,
                    output.span,
                    "an output is a property only in a file without contracts and subranges",
                );
            }
            match made.clone().next() {
                _ if made.clone().any(|interface| needed[interface.node.0 as usize]) => {}
                Some(interface) => {
                    let own = &self.program.nodes[interface.node.0 as usize].properties[..interface.own_properties];
                    own.iter()
                        .filter(|it| it.kind != PropertyKind::Requirement)
                        .for_each(|it| add(&it.name, it.span, outside));
                }
                None if node.has_claims => add("all properties", node.name.span, outside),
                None => {}
            }
        }
        for declaration in &self.source.declarations {
            if let Declaration::Contract(contract) = declaration
                && !self.globals.imported.contains(contract.name.text.as_str())
            {
                let Name { text, span } = contract.name.clone();
                unchecked.push(Unchecked {
                    name: format!("contract {text}"),
                    node: text,
                    span,
                    reason: "no node imports it".into(),
                });
            }
        }
        let names: BTreeMap<_, _> = self.globals.nodes.iter().map(|node| (node.name.span, &node.name.text)).collect();
        for &span in &self.source.mistyped_annotations {
            let before = names.range(..span).next_back().filter(|(place, _)| place.file == span.file);
            let node = before.map(|(_, &name)| name.clone()).unwrap_or_default();
            unchecked.push(Unchecked {
                name: self.excerpt(span),
                node,
                span,
                reason: "it is a comment, not an annotation".into(),
            });
        }
        unchecked
    }
}
