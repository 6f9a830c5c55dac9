//! One Core node for each role of a declared one, and for each choice of sizes, types and static arguments.

use std::rc::Rc;

use super::builder::{Builder, Role};
use super::callee::Callee;
use super::node::Interface;
use super::scope::Progress;
use super::state::{Elaborator, Failure, Outcome, counted, fail, fail_with_help};
use super::types::Type;
use super::value::{Flows, Value};
use crate::core;
use crate::source::{Diagnostic, Span};
use crate::syntax::{Name, StaticKind};

#[derive(Clone, Debug, PartialEq)]
pub enum Static<'a> {
    Constant(Value),
    Type(Type<'a>),
    Node(Callee<'a>),
}

#[derive(Clone, PartialEq)]
pub struct Key<'a> {
    pub role: Role,
    pub statics: Vec<Static<'a>>,
    /// The values of the `const` inputs, by position, if sizes depend on them.
    pub constants: Vec<(usize, Value)>,
    /// Sizes depend on a main node's `const` inputs, which so become constants without a value.
    pub open_sizes: bool,
}

pub struct Instance<'a> {
    key: Key<'a>,
    pub progress: Progress<Rc<Interface>>,
    /// It cannot be made until its `const` inputs have values, and these are the errors that say so.
    pub needs_sizes: Option<Vec<Diagnostic>>,
}

impl<'a> Elaborator<'a> {
    /// The instance of declared node number `index` that suits these arguments.
    pub fn instance_for(
        &mut self,
        index: usize,
        statics: &[Static<'a>],
        arguments: &Flows,
        span: Span,
    ) -> Outcome<Rc<Interface>> {
        let node = self.globals.nodes[index];
        if arguments.len() != node.inputs.len() {
            let takes = counted(node.inputs.len(), "argument");
            return fail(span, format!("`{}` takes {takes}, and is given {}", node.name.text, arguments.len()));
        }
        let statics = self.complete_statics(node, statics, arguments, span)?;
        let mut key = Key { role: Role::Callee, statics, constants: Vec::new(), open_sizes: false };
        let generic = self.instance(index, key.clone(), span)?;
        if self.instances[index][generic].needs_sizes.is_none() {
            return self.interface(index, generic);
        }
        let given = arguments.iter().enumerate().filter(|&(at, it)| node.inputs[at].constant && it.value.is_rigid());
        key.constants = given.map(|(at, argument)| (at, argument.value.clone())).collect();
        let specific = self.instance(index, key, span)?;
        if let Some(errors) = &self.instances[index][specific].needs_sizes {
            // Our own `const` inputs may be what is missing.
            self.node.needs_sizes = true;
            return Err(Failure(errors.first().cloned().map(Box::new)));
        }
        self.interface(index, specific)
    }

    pub fn interface(&mut self, index: usize, position: usize) -> Outcome<Rc<Interface>> {
        let instance = &self.instances[index][position];
        self.errors.extend(instance.needs_sizes.iter().flatten().cloned());
        if let Progress::Done(interface) = &instance.progress { Ok(interface.clone()) } else { Err(Failure(None)) }
    }

    /// The position of that instance among its node's, made now if it is new.
    pub fn instance(&mut self, index: usize, key: Key<'a>, span: Span) -> Outcome<usize> {
        let node = self.globals.nodes[index];
        self.spend(self.instances[index].len() / 4, span)?;
        if let Some(position) = self.instances[index].iter().position(|instance| instance.key == key) {
            if matches!(self.instances[index][position].progress, Progress::Started) {
                let help = "Lustre has no recursion: keep state with `pre`";
                return fail_with_help(span, format!("`{}` calls itself", node.name.text), help);
            }
            return Ok(position);
        }
        let position = self.instances[index].len();
        self.instances[index].push(Instance { key: key.clone(), progress: Progress::Started, needs_sizes: None });
        let core = core::Node {
            name: node.name.text.clone(),
            span: node.name.span,
            imported: node.imported,
            ..Default::default()
        };
        let builder = Builder {
            role: key.role,
            specialized: !(key.statics.is_empty() && key.constants.is_empty()),
            core,
            ..Default::default()
        };
        let caller = (std::mem::replace(&mut self.node, builder), std::mem::take(&mut self.context));
        let interface = self.depending(span, |this| this.define_node(node, &key));
        let interface = self.recover(interface);
        let builder = std::mem::replace(&mut self.node, caller.0);
        self.context = caller.1;
        let instance = &mut self.instances[index][position];
        instance.progress = interface.map_or(Progress::Failed, |interface| Progress::Done(Rc::new(interface)));
        if builder.failed && builder.needs_sizes && node.inputs.iter().any(|input| input.constant) {
            instance.needs_sizes = Some(builder.errors);
        } else {
            self.errors.extend(builder.errors);
        }
        Ok(position)
    }

    pub fn bind_statics(&mut self, parameters: &'a [(StaticKind, Name)], statics: &[Static<'a>]) {
        for ((_, name), argument) in parameters.iter().zip(statics.iter().cloned()) {
            match argument {
                Static::Constant(value) => self.bind(name, Ok(value.on(None))),
                Static::Type(ty) => _ = self.current_scope().types.insert(&name.text, ty),
                Static::Node(callee) => _ = self.current_scope().callees.insert(&name.text, callee),
            }
        }
    }
}
