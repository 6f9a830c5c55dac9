//! Values that the program leaves open: unknown functions of their arguments, and free choices.

use super::builder::Status;
use super::constraint::Constraints;
use super::state::{Elaborator, Outcome};
use super::term;
use super::types::Type;
use super::value::{Flow, Kind, Scalar, Value};
use crate::core::{self, AssumptionKind, Expr, FunctionId, Sort, VarId};
use crate::source::Span;
use crate::syntax;

impl<'a> Elaborator<'a> {
    /// The one function that `key` identifies.
    pub fn function(&mut self, key: &str, name: &str, arguments: Vec<Sort>, result: Sort) -> FunctionId {
        *self.functions.entry(key.to_owned()).or_insert_with(|| {
            self.program.functions.push(core::Function { name: name.to_owned(), arguments, result });
            FunctionId(self.program.functions.len() as u32 - 1)
        })
    }

    /// Applies an unknown function. The oracle knows only numbers, so Booleans pass as 0 and 1.
    pub fn unknown_function(&mut self, key: &str, name: &str, arguments: &[&Scalar], result: &Kind) -> Expr {
        let numeric = |kind: &Kind| if *kind == Kind::Real { Sort::Real } else { Sort::Int };
        let encode = |it: &&Scalar| if it.kind == Kind::Bool { term::bit(it.expr.clone()) } else { it.expr.clone() };
        let function =
            self.function(key, name, arguments.iter().map(|it| numeric(&it.kind)).collect(), numeric(result));
        let applied = Expr::Apply(function, arguments.iter().map(encode).collect());
        if *result == Kind::Bool { term::ne(applied, term::int(0)) } else { applied }
    }

    /// A new unknown constant. What is valid holds for each of its values.
    pub fn arbitrary(&mut self, name: &str, kind: &Kind) -> Expr {
        self.unknown_function(&format!("arbitrary {}", self.functions.len()), name, &[], kind)
    }

    /// The value within the bounds of `ty` that is nearest to `expr`.
    pub fn clamp(&mut self, expr: Expr, ty: &core::Type, span: Span) -> Expr {
        if ty.low.is_none() && ty.high.is_none() {
            return expr;
        }
        let raw = self.atom("unclamped", expr, &Kind::Int, span);
        let mut clamped = raw.clone();
        if let Some(high) = ty.high.clone().map(term::int) {
            clamped = term::ite(term::lt(high.clone(), raw.clone()), high, clamped);
        }
        if let Some(low) = ty.low.clone().map(term::int) {
            clamped = term::ite(term::lt(raw, low.clone()), low, clamped);
        }
        clamped
    }

    pub fn leave_free(&mut self, var: VarId) {
        self.node.slot(var).status = Status::Defined;
        self.node.core.free.push(var);
    }

    /// New variables that take any value within the bounds of `ty`, at each step.
    pub fn choose(&mut self, hint: &str, ty: &Type, span: Span) -> Outcome<Value> {
        self.spend(ty.scalar_count(), span)?;
        Ok(ty.build(hint.to_owned(), &mut |name, ty, _| {
            let var = self.node.variable(name, ty, span, true);
            self.leave_free(var);
            Expr::Var(var)
        }))
    }

    /// A value within the bounds of `ty` that depends only on the streams that `ty` names.
    fn choose_by_function(&mut self, ty: &Type<'a>, span: Span) -> Outcome<Value> {
        let (before, outer) = (self.node.checkpoint(), self.node.named.replace(Vec::new()));
        let read = self.probe(|this| {
            let bound = this.choose("choice", ty, span)?;
            this.constraint(ty, &bound, Constraints::Assumed)
        });
        let named = std::mem::replace(&mut self.node.named, outer).unwrap_or_default();
        let is_outside = |it: &&Scalar| match &it.expr {
            Expr::Var(var) => (var.0 as usize) < before.vars,
            other => term::is_rigid(other),
        };
        let arguments: Vec<_> = named.iter().flat_map(Value::scalars).filter(is_outside).collect();
        self.spend(arguments.len() * ty.scalar_count(), span).and(read)?;
        let sorts: Vec<_> = arguments.iter().map(|argument| argument.kind.sort()).collect();
        Ok(ty.build("choice".into(), &mut |name, bounds, kind| {
            let unknown = self.unknown_function(&format!("{name} {span:?} {sorts:?} {kind}"), &name, &arguments, kind);
            let (var, chosen) = (self.fresh(&name, kind, span), self.clamp(unknown, &bounds, span));
            self.equate(var, chosen, span);
            Expr::Var(var)
        }))
    }

    /// `any { x: T | predicate }`, or `choose` if it is `functional`.
    pub fn any(&mut self, written: &'a syntax::Type, functional: bool, span: Span) -> Outcome<Flow> {
        let ty = self.ty(written)?;
        let value = if functional { self.choose_by_function(&ty, span)? } else { self.choose("choice", &ty, span)? };
        let predicate = self.constraint(&ty, &value, Constraints::Assumed)?;
        if predicate != term::TRUE {
            let running = self.running(&self.context.clock.clone());
            self.assume(AssumptionKind::Imported, self.excerpt(span), term::implies(running, predicate), span);
        }
        Ok(value.on(None))
    }
}
