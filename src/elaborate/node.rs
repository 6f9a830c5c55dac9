//! Makes Core nodes of declared ones: one for each role, and for each choice of sizes, types and static arguments.

use std::rc::Rc;

use super::builder::{Builder, Role, Status};
use super::call::Callee;
use super::scope::{GLOBAL, Progress};
use super::state::{Context, Elaborator, Failure, Outcome, counted, fail, fail_with_help};
use super::types::Type;
use super::value::{Flow, Flows, Kind, Scalar, Value};
use super::{open, term};
use crate::core::{self, AssumptionKind, Expr, NodeId};
use crate::source::{Diagnostic, Span};
use crate::syntax::{self, Dialect, ExprKind, Name, StaticKind, Variable};

#[derive(Clone, Debug, PartialEq)]
pub enum Static<'a> {
    Constant(Value),
    Type(Type<'a>),
    Node(Callee<'a>),
}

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

/// A variable as declared, and its flow.
pub struct Declared<'a> {
    pub variable: &'a Variable,
    pub ty: Type<'a>,
    pub flow: Flow,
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

    fn define_node(&mut self, node: &'a syntax::Node, key: &Key<'a>) -> Outcome<Interface> {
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

    /// Makes the variables of a declaration, on the context's clock until [`Self::settle_clocks`].
    pub fn declare(&mut self, variable: &'a Variable) -> Option<Declared<'a>> {
        let ty =
            self.ty(&variable.ty).and_then(|ty| self.spend(2 * ty.scalar_count(), variable.name.span).map(|()| ty));
        let Some(ty) = self.recover(ty) else {
            self.bind(&variable.name, Err(Failure(None)));
            return None;
        };
        let flow = self.declare_as(&variable.name, &ty, variable.generated);
        let flow = if variable.constant { flow.value.on(None) } else { flow };
        self.bind(&variable.name, Ok(flow.clone()));
        Some(Declared { variable, ty, flow })
    }

    pub fn declare_as(&mut self, name: &Name, ty: &Type, generated: bool) -> Flow {
        let mut leaf = |path, ty, _: &_| Expr::Var(self.node.variable(path, ty, name.span, generated));
        ty.build(name.text.clone(), &mut leaf).on(Some(self.context.clock.clone()))
    }

    /// Gives variables their declared clocks, each after that of the variable that samples it.
    pub fn settle_clocks(&mut self, declared: &mut [Declared<'a>]) {
        let clocked = declared.iter().enumerate().filter(|(_, it)| it.variable.clock.is_some());
        let mut waiting: rustc_hash::FxHashMap<&str, usize> =
            clocked.map(|(at, it)| (it.variable.name.text.as_str(), at)).collect();
        for start in 0..declared.len() {
            let (mut chain, mut next) = (Vec::new(), declared[start].variable.name.text.as_str());
            while let Some(position) = waiting.remove(next) {
                let sample = declared[position].variable.clock.as_ref().expect("only those with a clock wait");
                let ExprKind::Name(name) = &sample.selector.kind else { unreachable!("the parser asks for a name") };
                chain.push((position, sample));
                next = name;
            }
            if let Some((_, sample)) =
                chain.iter().find(|&&(position, _)| declared[position].variable.name.text == next)
            {
                self.report(Diagnostic::new(sample.selector.span, format!("the clock of `{next}` depends on itself")));
                continue;
            }
            for (position, sample) in chain.into_iter().rev() {
                let sampled =
                    self.sample(sample).and_then(|it| self.spend(4 * it.0.len(), sample.selector.span).map(|()| it));
                let Some((faster, condition)) = self.recover(sampled) else { continue };
                let Declared { variable, flow, .. } = &mut declared[position];
                let clock = super::clock::slower(faster, condition);
                let present = term::all(clock.iter().cloned());
                self.node
                    .core
                    .presence
                    .extend(flow.value.variables().into_iter().flatten().map(|var| (var, present.clone())));
                flow.clock = Some(clock);
                self.current_scope().streams.insert(&variable.name.text, Some(flow.clone()));
            }
        }
    }
}
