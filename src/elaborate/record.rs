//! Records: one stream for each field.

use std::rc::Rc;

use super::state::{Elaborator, Outcome, fail};
use super::value::{Flow, Flows, Members, Shape, Value};
use crate::source::Span;
use crate::syntax::{self, Child, ExprKind, Name, TypeKind};

fn as_record(value: Value, span: Span) -> Outcome<(Rc<Members>, Rc<Vec<Value>>)> {
    match value {
        Value::Group(Shape::Record(fields), parts) => Ok((fields, parts)),
        other => fail(span, format!("`{other}` is not a record")),
    }
}

impl<'a> Elaborator<'a> {
    /// `point { x = 1; y = 2 }`
    pub fn record(&mut self, written: &'a syntax::Type, given: &'a [(Name, Child)], span: Span) -> Outcome<Flow> {
        let ty = self.ty(written)?;
        self.spend(ty.scalar_count(), span)?;
        let (fields, templates) = as_record(ty.template(), written.span)?;
        let mut parts = vec![None; templates.len()];
        for (name, expr) in given {
            let position = fields.position("field", &name.text, name.span)?;
            let Flow { value, clock } = self.single(expr)?;
            if parts[position].replace(self.conform(value, &templates[position], expr.span)?.on(clock)).is_some() {
                return fail(name.span, format!("the field `{}` is given twice", name.text));
            }
        }
        for (position, part) in parts.iter_mut().enumerate().filter(|(_, part)| part.is_none()) {
            let Some(default) = self.default_of(&fields, position) else {
                return fail(span, format!("the field `{}` is missing", fields.names[position]));
            };
            let value = self.globally(span, |this| this.single(default))?.value;
            *part = Some(self.conform(value, &templates[position], default.span)?.on(None));
        }
        self.gather(Shape::Record(fields), parts.into_iter().flatten().collect::<Flows>(), span)
    }

    fn default_of(&self, fields: &Members, position: usize) -> Option<&'a syntax::Expr> {
        match &self.globals.types.get(fields.type_name.as_str())?.definition.as_ref()?.kind {
            TypeKind::Record(declared) => declared.get(position)?.default.as_deref(),
            _ => None,
        }
    }

    pub fn field(&mut self, owner: &'a syntax::Expr, name: &Name) -> Outcome<Flow> {
        let Flow { value, clock } = self.single(owner)?;
        let (fields, parts) = as_record(value, owner.span)?;
        Ok(parts[fields.position("field", &name.text, name.span)?].clone().on(clock))
    }

    /// `owner[key := new]`, where `key` is a field or an index.
    pub fn update(
        &mut self,
        owner: &'a syntax::Expr,
        key: &'a syntax::Expr,
        new: &'a syntax::Expr,
        span: Span,
    ) -> Outcome<Flow> {
        let (old, Flow { value, clock }) = (self.single(owner)?, self.single(new)?);
        let clock = self.common_clock(old.clock, clock, span)?;
        let (Value::Group(Shape::Record(_), _), ExprKind::Name(name)) = (&old.value, &key.kind) else {
            let (index, index_clock) = self.integer(key)?;
            let clock = self.common_clock(clock, index_clock, span)?;
            return self.at_clock(clock, |this| this.update_element(old.value, index, value, span));
        };
        let (fields, parts) = as_record(old.value, owner.span)?;
        let (position, mut parts) = (fields.position("field", name, key.span)?, Rc::unwrap_or_clone(parts));
        parts[position] = self.conform(value, &parts[position], new.span)?;
        Ok(Shape::Record(fields).of(parts).on(clock))
    }
}
