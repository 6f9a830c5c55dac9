//! Checks every node, and decides which are the main ones.

use std::rc::Rc;

use super::builder::Role;
use super::instance::{Key, Static};
use super::link;
use super::node::Interface;
use super::scope::{Progress, unknown};
use super::state::{Elaborator, Outcome};
use super::types::Type;
use super::value::Kind;
use crate::core::NodeId;
use crate::source::Diagnostic;
use crate::syntax::{self, Dialect, StaticKind};

pub type Refusal = Vec<Diagnostic>;

impl<'a> Elaborator<'a> {
    /// The file's last node with a body, not counting those that it includes.
    fn last_node(&self) -> Option<usize> {
        let rank = |&index: &usize| {
            let node = self.globals.nodes[index];
            (node.body.is_some(), std::cmp::Reverse(node.name.span.file), index)
        };
        (0..self.globals.nodes.len()).max_by_key(rank)
    }

    /// The main nodes, if the options or the source say which.
    pub fn named_mains(&self) -> Result<Vec<usize>, Refusal> {
        let nodes = &self.globals.nodes;
        if let Some(name) = &self.options.node {
            let names = nodes.iter().map(|node| node.name.text.as_str());
            let found = names.clone().position(|known| known == name);
            return found.map(|index| vec![index]).ok_or_else(|| vec![unknown("node", name, None, names)]);
        }
        let marked: Vec<_> = (0..nodes.len()).filter(|&index| nodes[index].marked_main).collect();
        Ok(if marked.is_empty() && self.speaks(Dialect::JKind) {
            self.last_node().into_iter().collect()
        } else {
            marked
        })
    }

    /// Elaborates every node that stands on its own, and returns those that may be main nodes.
    pub fn check_nodes(&mut self, named: &[usize]) -> Vec<Rc<Interface>> {
        let mut candidates = Vec::new();
        for index in 0..self.globals.nodes.len() {
            let node = self.globals.nodes[index];
            let uncalled = !self.source.called.contains(&node.name.text);
            let may_be_main = if named.is_empty() { uncalled } else { named.binary_search(&index).is_ok() };
            let required = may_be_main && (node.has_claims || !named.is_empty());
            // A polymorphic node is checked with each caller's types, and a main one with abstract types.
            if node.statics.is_empty() || required {
                let role = if may_be_main { Role::Main } else { Role::Callee };
                candidates.extend(self.standalone(index, role, required).ok().flatten().filter(|_| may_be_main));
            }
        }
        candidates
    }

    /// A node on its own, or `None` if it is not `required` and needs values for its sizes.
    fn standalone(&mut self, index: usize, role: Role, required: bool) -> Outcome<Option<Rc<Interface>>> {
        let node: &'a syntax::Node = self.globals.nodes[index];
        let mut statics = Vec::new();
        for (kind, name) in &node.statics {
            if *kind != StaticKind::Type {
                let error = Diagnostic::new(name.span, "a main node cannot have static parameters");
                self.errors.push(error.help("call it from a node that gives them values"));
                return Ok(None);
            }
            statics.push(Static::Type(Type::Scalar(Kind::Abstract(name.text.as_str().into()))));
        }
        let key = Key { role, statics, constants: Vec::new(), open_sizes: false };
        let mut position = self.instance(index, key.clone(), node.name.span)?;
        if required && self.instances[index][position].needs_sizes.is_some() {
            position = self.instance(index, Key { open_sizes: true, ..key }, node.name.span)?;
        }
        if !required && matches!(self.instances[index][position].progress, Progress::Failed) {
            return Ok(None);
        }
        self.interface(index, position).map(Some)
    }

    /// For each Core node, whether it or a node under it has a property of the source's own.
    fn claiming_nodes(&self) -> Vec<bool> {
        let mut claims = vec![false; self.program.nodes.len()];
        for instance in self.instances.iter().flatten() {
            if let Progress::Done(interface) = &instance.progress {
                claims[interface.node.0 as usize] = interface.own_properties > 0;
            }
        }
        for (index, node) in self.program.nodes.iter().enumerate() {
            claims[index] |= node.calls.iter().any(|call| claims[call.node.0 as usize]);
        }
        claims
    }

    pub fn choose_mains(&mut self, named: &[usize], candidates: &[Rc<Interface>]) -> Result<Vec<NodeId>, Refusal> {
        let claims = self.claiming_nodes();
        let mains: Vec<_> = candidates.iter().map(|it| it.node).filter(|node| claims[node.0 as usize]).collect();
        if !mains.is_empty() {
            for idle in candidates.iter().filter(|it| !named.is_empty() && !claims[it.node.0 as usize]) {
                let node = &self.program.nodes[idle.node.0 as usize];
                self.warnings.push(Diagnostic::new(node.span, format!("there is nothing to prove of `{}`", node.name)));
            }
            return Ok(mains);
        }
        let Some(index) = named.last().copied().or(self.last_node()) else {
            return Err(vec![Diagnostic::new(None, "there is no node in this file")]);
        };
        let Ok(Some(main)) = self.standalone(index, Role::Main, true) else {
            return Err(std::mem::take(&mut self.errors));
        };
        let node = self.globals.nodes[index];
        let elsewhere = self
            .globals
            .nodes
            .iter()
            .copied()
            .find(|other| other.has_claims && other.name.span != node.name.span && !other.imported);
        let has_own = claims.contains(&true) && elsewhere.is_some();
        let source = self.source;
        let mistyped = &source.mistyped_annotations;
        if !has_own
            && mistyped.is_empty()
            && !self.source.verbatim
            && !self.options.no_default_property
            && self.prove_output(node, &main)
        {
            return Ok(vec![main.node]);
        }
        self.program.mains = vec![main.node];
        let needed = link::needed_nodes(&self.program);
        let has_added =
            self.program.nodes.iter().zip(needed).any(|(node, needed)| needed && !node.properties.is_empty());
        if self.options.properties_optional || has_added && mistyped.is_empty() {
            return Ok(vec![main.node]);
        }
        let error = Diagnostic::new(node.name.span, format!("there is nothing to prove of `{}`", node.name.text));
        Err(match elsewhere {
            Some(other) if has_own => {
                vec![error.help(format!("choose a node with properties: `--node {}`", other.name.text))]
            }
            _ if mistyped.is_empty() => {
                vec![error.help("state a property with `check EXPRESSION;` or `--%PROPERTY ok;`")]
            }
            _ => mistyped.iter().map(|&span| mistyped_annotation(span)).collect(),
        })
    }
}

fn mistyped_annotation(span: crate::source::Span) -> Diagnostic {
    Diagnostic::new(span, "this looks like an annotation, and is only a comment")
        .help("write `--%PROPERTY`, `--%MAIN` or `(*@contract` exactly so; to disable one, put `-- ` before it")
}

/// The program with only the properties named `wanted`, and only the main nodes that have one under them.
pub fn keep_properties(mut program: crate::core::Program, wanted: &[String]) -> Result<crate::core::Program, Refusal> {
    let known = program.nodes.iter().flat_map(|node| &node.properties).map(|property| property.name.as_str());
    let missing = wanted.iter().filter(|name| !known.clone().any(|known| known == *name));
    let errors: Refusal = missing.map(|name| unknown("property", name, None, known.clone())).collect();
    if !errors.is_empty() {
        return Err(errors);
    }
    let mut has_some: Vec<bool> = Vec::new();
    for node in &mut program.nodes {
        node.properties.retain(|property| wanted.contains(&property.name) || property.is_agreement());
        has_some.push(!node.properties.is_empty() || node.calls.iter().any(|call| has_some[call.node.0 as usize]));
    }
    program.mains.retain(|main| has_some[main.0 as usize]);
    let needed = link::needed_nodes(&program);
    Ok(link::link(program, &needed))
}
