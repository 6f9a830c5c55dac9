//! The type arguments that a call to a polymorphic node leaves out.

use super::instance::Static;
use super::state::{Elaborator, Outcome, fail_with_help};
use super::types::Type;
use super::value::{Flow, Value};
use crate::source::Span;
use crate::syntax::{self, Name, StaticKind, TypeKind};

impl<'a> Elaborator<'a> {
    pub fn complete_statics(
        &mut self,
        node: &syntax::Node,
        given: &[Static<'a>],
        arguments: &[Flow],
        span: Span,
    ) -> Outcome<Vec<Static<'a>>> {
        let infer = |(_, name): &(StaticKind, Name)| {
            let mut pairs = node.inputs.iter().zip(arguments);
            match pairs.find_map(|(input, argument)| self.instance_of(name, &input.ty, &argument.value)) {
                Some(value) => Ok(Static::Type(Type::of(&value))),
                None => fail_with_help(
                    span,
                    format!("the arguments do not tell what `{}` is", name.text),
                    format!("give the types: `{}@<int>(...)`", node.name.text),
                ),
            }
        };
        if given.is_empty() { node.statics.iter().map(infer).collect() } else { Ok(given.to_vec()) }
    }

    /// A part of `value` that stands where `written` has the type parameter `wanted`.
    fn instance_of(&mut self, wanted: &Name, written: &syntax::Type, value: &Value) -> Option<Value> {
        self.spend(1, written.span).ok()?;
        let mut among = |types: Vec<&syntax::Type>, parts: &[Value]| {
            types.into_iter().zip(parts).find_map(|(ty, part)| self.instance_of(wanted, ty, part))
        };
        match (&written.kind, value) {
            (TypeKind::Named(name, _), _) if name.text == wanted.text => Some(value.clone()),
            (TypeKind::Named(name, arguments), _) => {
                let declaration = *self.globals.types.get(name.text.as_str())?;
                let definition = declaration.definition.as_ref()?;
                declaration.parameters.iter().zip(arguments).find_map(|(parameter, argument)| {
                    let part = self.depending(name.span, |this| Ok(this.instance_of(parameter, definition, value)));
                    self.instance_of(wanted, argument, &part.ok()??)
                })
            }
            (TypeKind::Refined(_, base, _), _) => self.instance_of(wanted, base, value),
            (TypeKind::Array(element, _), Value::Group(_, parts)) => among(vec![element], parts),
            (TypeKind::Array(element, _), _) => self.instance_of(wanted, element, &value.as_open()?.1.element),
            (TypeKind::Tuple(types), Value::Group(_, parts)) => among(types.iter().map(|ty| &**ty).collect(), parts),
            (TypeKind::Record(fields), Value::Group(_, parts)) => {
                among(fields.iter().map(|it| &*it.ty).collect(), parts)
            }
            _ => None,
        }
    }
}
