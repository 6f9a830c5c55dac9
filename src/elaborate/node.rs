//! Makes the Core node of one instance.

use super::builder::{Role, Status};
use super::instance::Key;
use super::scope::GLOBAL;
use super::state::{Context, Elaborator, Failure, Outcome};
use super::value::{Flow, Kind, Scalar, Value};
use super::variable::Declared;
use super::{open, term};
use crate::core::{self, AssumptionKind, Expr, NodeId};
use crate::syntax::{self, Dialect, Name};

/// What a caller needs of a Core node. The flows are made of that node's variables.
pub struct Interface {
    pub node: NodeId,
    pub inputs: Vec<Flow>,
    pub outputs: Vec<Flow>,
    /// How many of its properties come from the source, and not from an option.
    pub own_properties: usize,
}

impl Interface {
    /// Whether `targets` can take the outputs as they are.
    pub fn fits(&self, targets: &[Flow]) -> bool {
        let same_type = |(target, output): (&Flow, &Flow)| target.value.has_type_of(&output.value);
        targets.len() == self.outputs.len() && targets.iter().zip(&self.outputs).all(same_type)
    }
}

impl<'a> Elaborator<'a> {
    pub fn define_node(&mut self, node: &'a syntax::Node, key: &Key<'a>) -> Outcome<Interface> {
        self.context = Context::default();
        self.open_scope(GLOBAL);
        self.bind_statics(&node.statics, &key.statics);
        let mut inputs = Vec::new();
        for (position, input) in node.inputs.iter().enumerate() {
            inputs.extend(self.declare(input));
            // The input stays, so that calls keep their shape, and its name now means the value.
            if let Some((_, value)) = key.constants.iter().find(|(at, _)| *at == position) {
                let template = inputs.last().map(|input: &Declared| input.flow.value.clone()).ok_or(Failure(None))?;
                let value = self.conform(value.clone(), &template, input.name.span)?;
                self.rebind(&input.name.text, value);
            } else if key.open_sizes && input.constant {
                self.open_size(&input.name)?;
            }
        }
        let input_count = inputs.len();
        let mut interface = inputs;
        interface.extend(node.outputs.iter().filter_map(|output| self.declare(output)));
        self.settle_clocks(&mut interface);
        if self.node.failed {
            return Err(Failure(None));
        }
        let (inputs, outputs) = interface.split_at(input_count);
        let variables = |group: &[Declared]| group.iter().flat_map(|it| it.flow.value.variables()).flatten().collect();
        (self.node.core.inputs, self.node.core.outputs) = (variables(inputs), variables(outputs));
        self.node.core.inputs.iter().for_each(|input| self.node.slots[input.0 as usize].status = Status::Input);
        if let Some(body) = &node.body {
            self.node_body(body);
        }
        if node.body.is_none() || node.is_function && self.speaks(Dialect::Kind2) && !self.node.failed {
            self.leave_outputs_open(node, key, inputs, outputs)?;
        }
        self.check_defined(outputs);
        self.contract(node, inputs, outputs);
        let own_properties = self.node.core.properties.len();
        if key.role == Role::Main {
            for name in self.globals.typed_constants.clone() {
                if !self.globals.idle_constants.contains(name.text.as_str()) {
                    self.global_value(&name.text, name.span)?;
                }
            }
        } else {
            outputs.iter().for_each(|output| self.pass_on(&output.flow.value, output.variable.name.span));
        }
        if !self.node.failed {
            self.resolve_reads()?;
        }
        self.check_lasts();
        if self.node.failed {
            return Err(Failure(None));
        }
        self.call_delay_nodes();
        let mut core = std::mem::take(&mut self.node.core);
        core.properties.append(&mut self.node.added_properties);
        let flows = |group: &[Declared]| group.iter().map(|it| it.flow.clone()).collect();
        Ok(Interface { node: self.add_node(core), inputs: flows(inputs), outputs: flows(outputs), own_properties })
    }

    /// Lets an integer input's name mean a constant without a value, which the input is assumed to equal.
    fn open_size(&mut self, name: &'a Name) -> Outcome<()> {
        if let Value::Scalar(Scalar { expr, kind: Kind::Int }) = self.named(name)?.value {
            let size = self.arbitrary(&name.text, &Kind::Int);
            self.assume(
                AssumptionKind::Contract,
                format!("size {}", name.text),
                term::eq(expr, size.clone()),
                name.span,
            );
            self.rebind(&name.text, Kind::Int.of(size));
        }
        Ok(())
    }

    /// An imported node's outputs are free. An imported function's are unknown functions of its inputs,
    /// and under Kind 2 so are those that a function's body leaves out.
    fn leave_outputs_open(
        &mut self,
        node: &'a syntax::Node,
        key: &Key<'a>,
        inputs: &[Declared],
        outputs: &[Declared],
    ) -> Outcome<()> {
        let arguments: Vec<_> = inputs.iter().flat_map(|input| input.flow.value.scalars()).collect();
        let identity = format!("{} {:?} {:?}", node.name.text, key.statics, key.constants);
        for output in outputs.iter().flat_map(|output| output.flow.value.scalars()) {
            let Expr::Var(var) = output.expr else { unreachable!("outputs are variables") };
            if self.node.slot(var).status != Status::Undefined {
                continue;
            }
            if !node.is_function {
                self.leave_free(var);
                continue;
            }
            let core::Var { name, ty, span, .. } = self.node.var(var).clone();
            if arguments.iter().any(|argument| matches!(argument.kind, Kind::Open(_))) {
                return open::refuse(span, "are inputs of an imported function");
            }
            self.spend(arguments.len(), span)?;
            let (key, name) = (format!("{identity} {name}"), format!("{}_{name}", node.name.text));
            let unknown = self.unknown_function(&key, &name, &arguments, &output.kind);
            let result = self.clamp(unknown, &ty, span);
            self.define(var, result, span)?;
        }
        Ok(())
    }
}
