//! Declared variables, with their clocks and their types' obligations.

use super::builder::Status;
use super::state::{Elaborator, Failure};
use super::term;
use super::types::Type;
use super::value::Flow;
use crate::core::{Expr, PropertyKind, VarId};
use crate::source::Diagnostic;
use crate::syntax::{ExprKind, Name, Variable};

/// A variable as declared, and its flow.
pub struct Declared<'a> {
    pub variable: &'a Variable,
    pub ty: Type<'a>,
    pub flow: Flow,
}

impl<'a> Elaborator<'a> {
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

impl<'a> Elaborator<'a> {
    pub fn oblige_declared(&mut self, Declared { variable, ty, flow }: &Declared<'a>) {
        if ty.is_constrained() {
            let (name, span) = (&variable.name.text, variable.ty.span);
            let outcome = self.at_clock(flow.clock.clone(), |this| {
                this.oblige_type(PropertyKind::Obligation, name, span, ty, &flow.value).map(|()| flow.value.clone())
            });
            self.recover(outcome);
        }
    }

    pub fn check_defined(&mut self, declared: &[Declared<'a>]) {
        // After an error, the equation may be the one that failed.
        for Declared { variable, flow, .. } in declared.iter().filter(|_| !self.node.failed).collect::<Vec<_>>() {
            let variables = flow.value.variables().unwrap_or_default();
            let undefined = |var: &VarId| self.node.slots[var.0 as usize].status == Status::Undefined;
            let Some(first) = variables.iter().copied().find(undefined) else { continue };
            let name = if variables.iter().all(undefined) { &variable.name.text } else { &self.node.var(first).name };
            let error = Diagnostic::new(variable.name.span, format!("`{name}` is never defined"));
            self.report(error.help("give it an equation, or make it an input"));
        }
    }
}
