//! Constants: global or local, with a value or unspecified.

use rustc_hash::FxHashMap;

use super::constraint::Constraints;
use super::scope::{GlobalValue, Progress, declared_twice};
use super::state::{Context, Elaborator, Failure, Outcome, fail, fail_with_help};
use super::term::{self, FALSE, TRUE};
use super::types::Type;
use super::value::{Flow, Kind, Value};
use crate::core::{AssumptionKind, Expr, PropertyKind};
use crate::number::Rational;
use crate::source::Span;
use crate::syntax::{self, Constant, Dialect};

impl<'a> Elaborator<'a> {
    /// Works out a global declaration. Its errors are its own, whoever asked.
    pub fn globally<T>(&mut self, span: Span, work: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<T> {
        let outcome = self.scoped(|this| {
            this.context = Context { in_contract: true, ..Context::default() };
            this.depending(span, work)
        });
        outcome.map_err(|Failure(error)| {
            self.errors.extend(error.map(|error| *error));
            Failure(None)
        })
    }

    /// Checks a global constant, and notes what main nodes and hints need of it.
    pub fn check_constant(&mut self, constant: &'a Constant) -> Outcome<()> {
        let name = constant.name.text.as_str();
        let ties = |this: &Self| (this.globals.constant_reads, this.node.core.calls.len());
        let (is_unread, before) = (!self.globals.constant_values.contains_key(name), ties(self));
        let value = self.global_constant(constant, constant.name.span)?;
        if constant.value.is_none() && is_unread && ties(self) == before {
            self.globals.idle_constants.insert(name);
        }
        let is_shared = matches!(self.globals.constant_values[name], Progress::Done(Some(_)));
        if !is_shared && constant.ty.as_ref().is_some_and(|ty| self.ty(ty).is_ok_and(|ty| ty.is_constrained())) {
            self.globals.typed_constants.push(&constant.name);
        }
        let mut scalars = value.scalars().into_iter();
        Type::of(&value).build(constant.name.text.clone(), &mut |name, _, _| {
            if let Some(Expr::Const(value)) = scalars.next().map(|scalar| &scalar.expr) {
                self.program.constants.push((name, value.clone()));
            }
            TRUE
        });
        Ok(())
    }

    pub fn global_value(&mut self, name: &'a str, span: Span) -> Outcome<Option<Value>> {
        Ok(Some(match self.globals.values.get(name).copied() {
            Some(GlobalValue::Constant(constant)) => {
                let value = self.global_constant(constant, span)?;
                self.globals.idle_constants.remove(name);
                self.globals.constant_reads +=
                    usize::from(!matches!(self.globals.constant_values[name], Progress::Done(Some(_))));
                value
            }
            Some(GlobalValue::Constructor(declaration, position)) => {
                self.declared_type(declaration, Vec::new(), span)?.template().map(&mut |_, _| term::index(position))
            }
            // Vélus's names for the two constructors of `bool`.
            None if name == "True" && self.may_speak(Dialect::Velus) => Kind::Bool.of(TRUE),
            None if name == "False" && self.may_speak(Dialect::Velus) => Kind::Bool.of(FALSE),
            None => return Ok(None),
        }))
    }

    /// A constant that is more than a literal is worked out in each node that reads it, with what its type says.
    fn global_constant(&mut self, constant: &'a Constant, span: Span) -> Outcome<Value> {
        let name = constant.name.text.as_str();
        match (self.globals.constant_values.get(name), self.node.constants.get(name)) {
            (Some(Progress::Done(Some(value))), _) | (_, Some(value)) => return Ok(value.clone()),
            (Some(Progress::Started), _) => return fail(span, format!("the constant `{name}` is defined by itself")),
            (Some(Progress::Failed), _) => return Err(Failure(None)),
            _ => self.globals.constant_values.insert(name, Progress::Started),
        };
        let before = self.node.checkpoint();
        let value = self.globally(span, |this| match (&constant.value, &constant.ty) {
            (None, Some(ty)) => this.unspecified_constant(constant, ty),
            _ => this.defined_constant(constant),
        });
        let shared = |value: &Value| (value.is_literal() && self.node.checkpoint() == before).then(|| value.clone());
        let progress = value.as_ref().map_or(Progress::Failed, |value| Progress::Done(shared(value)));
        if let (Ok(value), Progress::Done(None), 0) = (&value, &progress, self.node.tentative) {
            self.node.constants.insert(name.to_owned(), value.clone());
        }
        self.globals.constant_values.insert(name, progress);
        value
    }

    fn unspecified_constant(&mut self, constant: &'a Constant, written: &'a syntax::Type) -> Outcome<Value> {
        let (name, span) = (&constant.name.text, constant.name.span);
        let ty = self.ty(written)?;
        self.spend(ty.scalar_count(), span)?;
        let mut bounds = Vec::new();
        let value = ty.build(name.clone(), &mut |name, ty, kind| {
            let leaf = self.unknown_function(&name, &name, &[], kind);
            bounds.push(term::between(ty.low.map(term::int), &leaf, ty.high.map(term::int)));
            leaf
        });
        let value = self.atoms(name, value, span);
        bounds.push(self.constraint(&ty, &value, Constraints::Assumed)?);
        self.assume_type(AssumptionKind::Contract, name, written.span, term::all(bounds));
        Ok(value)
    }

    fn defined_constant(&mut self, constant: &'a Constant) -> Outcome<Value> {
        let expr = constant.value.as_deref().expect("the parser asks for a type or a value");
        let before = self.node.checkpoint();
        let Flow { value, clock } = self.single(expr)?;
        // A call gives its results a clock, whatever its arguments.
        let clock = clock.filter(|_| self.callees_since(before).next().is_none());
        if clock.is_some() || self.has_state_since(before) || self.node.has_choices_since(before) {
            return fail_with_help(expr.span, "a constant cannot change from step to step", "declare it with `var`");
        }
        let value = value.map(&mut |part, kind| self.shareable(&constant.name.text, part, kind, expr.span));
        let Some(written) = &constant.ty else { return Ok(value) };
        let ty = self.ty(written)?;
        let value = self.conform(value, &ty.template(), expr.span)?;
        self.oblige_type(PropertyKind::Obligation, &constant.name.text, written.span, &ty, &value)?;
        Ok(value)
    }

    /// Declares each after those that its text names, so that their order does not matter.
    pub fn local_constants(&mut self, constants: impl Iterator<Item = &'a Constant> + Clone) {
        let mut waiting = FxHashMap::default();
        for constant in constants.clone() {
            if waiting.insert(constant.name.text.as_str(), constant).is_some() {
                self.report(declared_twice(&constant.name));
            }
        }
        constants.for_each(|constant| self.declare_if_waiting(&constant.name.text, &mut waiting));
    }

    fn declare_if_waiting(&mut self, name: &str, waiting: &mut FxHashMap<&str, &'a Constant>) {
        let Some(constant) = waiting.remove(name) else { return };
        let spans = constant.ty.iter().map(|ty| ty.span).chain(constant.value.iter().map(|value| value.span));
        let sources = self.sources;
        let declared = self.depending(constant.name.span, |this| {
            spans
                .flat_map(|span| syntax::words(sources.text(span)))
                .for_each(|word| this.declare_if_waiting(word, waiting));
            Ok(())
        });
        self.recover(declared);
        self.local_constant(constant);
    }

    /// An unspecified local constant is chosen once in each instance.
    fn local_constant(&mut self, constant: &'a Constant) {
        let (name, span) = (&constant.name.text, constant.name.span);
        let value = match (&constant.value, &constant.ty) {
            (None, Some(written)) => self.ty(written).and_then(|ty| {
                let choice = self.choose(&format!("{name}_choice"), &ty, span)?;
                let value = self.keep_first(name, &ty, choice, span);
                let constraint = self.constraint(&ty, &value, Constraints::Assumed)?;
                self.assume_type(AssumptionKind::Contract, name, written.span, constraint);
                Ok(value)
            }),
            _ => self.defined_constant(constant),
        };
        self.bind(&constant.name, value.map(|value| value.on(None)));
    }

    fn keep_first(&mut self, name: &str, ty: &Type, choice: Value, span: Span) -> Value {
        let kept = ty.build(name.to_owned(), &mut |name, ty, _| Expr::Var(self.node.variable(name, ty, span, false)));
        kept.zip(choice, &mut |kept, choice, kind| {
            let Expr::Var(var) = kept else { unreachable!("it was just made of variables") };
            let expr = self.delay(Some(choice), kept.clone(), true, kind, &Vec::new(), span);
            self.node.slot(var).status = super::builder::Status::Defined;
            self.equate(var, expr, span);
            kept
        })
    }

    pub fn constant_integer(&mut self, expr: &'a syntax::Expr) -> Outcome<Rational> {
        let value = self.probe(|this| this.integer(expr))?.0;
        term::number(&value).cloned().ok_or(()).or_else(|()| fail(expr.span, "this must be a constant"))
    }

    /// Like [`Self::constant_integer`], for a number that a caller's `const` argument may settle.
    pub fn static_integer(&mut self, expr: &'a syntax::Expr) -> Outcome<Rational> {
        self.constant_integer(expr).inspect_err(|_| self.node.needs_sizes = true)
    }
}
