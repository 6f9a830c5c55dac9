//! Checks every declaration, and decides which nodes are the main ones and what is proved of them.

use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::builder::Role;
use super::machine::{MAX_WIDTH, Machine};
use super::node::{Interface, Key, Static};
use super::scope::{Progress, unknown};
use super::state::{Elaborator, Outcome};
use super::types::Type;
use super::value::{Kind, Value};
use super::{Elaborated, Unchecked, link, loops, term};
use crate::core::{NodeId, Property, PropertyKind};
use crate::source::Diagnostic;
use crate::syntax::{self, Declaration, Dialect, StaticKind};

type Refusal = Vec<Diagnostic>;

impl<'a> Elaborator<'a> {
    pub fn run(mut self) -> Result<Elaborated, Refusal> {
        self.choose_arithmetic()?;
        self.check_globals();
        let named = self.named_mains()?;
        let candidates = self.check_nodes(&named);
        if !self.errors.is_empty() {
            return Err(self.errors);
        }
        self.program.mains = self.choose_mains(&named, &candidates)?;
        if self.speaks(Dialect::JKind) {
            loops::open_loops(&mut self.program, &mut self.warnings);
        }
        let needed = link::needed_nodes(&self.program);
        let unchecked = self.unchecked(&needed);
        let mut program = link::link(self.program, &needed);
        if !self.options.properties.is_empty() {
            program = keep_properties(program, &self.options.properties)?;
        }
        Ok(Elaborated { program, warnings: super::in_order(self.warnings), notes: self.notes, unchecked })
    }

    fn choose_arithmetic(&mut self) -> Result<(), Refusal> {
        match self.options.int_width.unwrap_or(if self.speaks(Dialect::Velus) { 32 } else { 0 }) {
            0 if self.compiles_to_c() => {
                self.note("`int` is unbounded, unlike in compiled code; `--int-width` bounds it")
            }
            0 => {}
            width @ 2..=MAX_WIDTH => {
                self.int = Kind::Machine(Machine { signed: true, width, is_plain: !self.compiles_to_c() });
                self.note(&format!("`int` has {width} bits and wraps around"));
            }
            _ => return Err(vec![Diagnostic::new(None, format!("the width of `int` is 2 to {MAX_WIDTH} bits, or 0"))]),
        }
        if self.compiles_to_c() {
            self.note("integer division truncates, as in C");
        }
        Ok(())
    }

    /// Types and constants are checked even if nothing uses them.
    fn check_globals(&mut self) {
        let declarations = &self.source.declarations;
        self.errors.extend(declarations.iter().filter_map(|declaration| self.globals.declare(declaration).err()));
        self.instances.resize_with(self.globals.nodes.len(), Vec::new);
        for declaration in declarations {
            // Each keeps its own errors.
            let _: Outcome<()> = match declaration {
                Declaration::Type(it) if it.parameters.is_empty() => {
                    self.declared_type(it, Vec::new(), it.name.span).map(drop)
                }
                Declaration::Constant(it) => self.check_constant(it),
                Declaration::Oracle(it) => self.globally(it.name.span, |this| this.declared_oracle(it)).map(drop),
                _ => Ok(()),
            };
        }
    }

    /// The file's last node with a body, not counting those that it includes.
    fn last_node(&self) -> Option<usize> {
        let rank = |&index: &usize| {
            let node = self.globals.nodes[index];
            (node.body.is_some(), std::cmp::Reverse(node.name.span.file), index)
        };
        (0..self.globals.nodes.len()).max_by_key(rank)
    }

    /// The main nodes, if the options or the source say which.
    fn named_mains(&self) -> Result<Vec<usize>, Refusal> {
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
    fn check_nodes(&mut self, named: &[usize]) -> Vec<Rc<Interface>> {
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

    fn choose_mains(&mut self, named: &[usize], candidates: &[Rc<Interface>]) -> Result<Vec<NodeId>, Refusal> {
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

    /// The only Boolean output, or the one named `ok` or `prop`, as a property.
    fn observed_output(node: &syntax::Node, main: &Interface) -> Option<Property> {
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

    fn prove_output(&mut self, node: &syntax::Node, main: &Interface) -> bool {
        let Some(property) = Self::observed_output(node, main) else { return false };
        let (output, owner) = (&property.name, &node.name.text);
        self.note(&format!("no property is stated, so the output `{output}` of `{owner}` is taken as one"));
        self.program.nodes[main.node.0 as usize].properties.insert(0, property);
        true
    }

    fn unchecked(&self, needed: &[bool]) -> Vec<Unchecked> {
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

fn is_named_as_property(output: &str) -> bool {
    ["ok", "prop"].iter().any(|name| output.eq_ignore_ascii_case(name))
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
