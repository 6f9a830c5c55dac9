//! What the name in a call stands for, with its static arguments.

use super::instance::Static;
use super::iterator::Iteration;
use super::scope::{GLOBAL, GlobalCallee, unknown};
use super::state::{Elaborator, Outcome, counted, fail};
use super::term;
use crate::core::Expr;
use crate::source::{Diagnostic, Span};
use crate::syntax::{self, ExprKind, Name, Operator, StaticKind, Unary};

/// Whatever can be applied to arguments.
#[derive(Clone, Debug, PartialEq)]
pub enum Callee<'a> {
    /// A position among the declared nodes, and its static arguments.
    Node(usize, Vec<Static<'a>>),
    Operator(Operator),
    Iterator(Iteration, Box<Callee<'a>>, usize),
    /// Whether from `least` to `most` of its Booleans are true: `#`, `nor` and `boolred`.
    Count {
        least: Expr,
        most: Expr,
    },
    /// Kind 2's `fby(e, steps, first)`.
    Fby,
    Oracle(crate::core::FunctionId),
}

impl<'a> Elaborator<'a> {
    pub fn callee(&mut self, written: &'a syntax::Callee) -> Outcome<Callee<'a>> {
        self.callee_named(&written.name.text, &written.statics, written.name.span)
    }

    fn callee_named(&mut self, name: &str, statics: &'a [syntax::Static], span: Span) -> Outcome<Callee<'a>> {
        if let Some(callee) = self.enclosing_scopes().find_map(|scope| scope.callees.get(name)) {
            return Ok(callee.clone());
        }
        let count = |most| Callee::Count { least: term::int(0), most: term::int(most) };
        match (self.globals.callees.get(name).copied(), name) {
            (Some(GlobalCallee::Node(node)), _) => {
                Ok(Callee::Node(node, self.statics(name, &self.globals.nodes[node].statics, statics, span)?))
            }
            (Some(GlobalCallee::Alias(alias)), _) => {
                let statics = self.statics(name, &alias.statics, statics, span)?;
                self.globally(span, |this| {
                    this.open_scope(GLOBAL);
                    this.bind_statics(&alias.statics, &statics);
                    this.callee(&alias.callee)
                })
            }
            (Some(GlobalCallee::Oracle(oracle)), _) => self.declared_oracle(oracle).map(Callee::Oracle),
            (None, "floor") => Ok(Callee::Operator(Operator::Unary(Unary::Floor))),
            (None, "current") => Ok(Callee::Operator(Operator::Unary(Unary::Current))),
            (None, "pre") => Ok(Callee::Operator(Operator::Unary(Unary::Pre))),
            (None, "#") => Ok(count(1)),
            (None, "nor") => Ok(count(0)),
            (None, "fby") => Ok(Callee::Fby),
            (None, "map" | "red" | "fill" | "fillred" | "boolred") => self.iterator(name, statics, span),
            (None, _) => Err(unknown("node or function", name, span, self.globals.callees.keys().copied()).into()),
        }
    }

    /// The static arguments of the node `name`. None at all leaves its type parameters to be inferred.
    pub fn statics(
        &mut self,
        name: &str,
        parameters: &[(StaticKind, Name)],
        given: &'a [syntax::Static],
        span: Span,
    ) -> Outcome<Vec<Static<'a>>> {
        let inferred = given.is_empty() && parameters.iter().all(|(kind, _)| *kind == StaticKind::Type);
        if given.len() != parameters.len() && !inferred {
            return fail(span, format!("`{name}` takes {}", counted(parameters.len(), "static argument")));
        }
        parameters.iter().zip(given).map(|((kind, _), given)| self.static_argument(*kind, given, span)).collect()
    }

    pub fn static_argument(&mut self, kind: StaticKind, given: &'a syntax::Static, span: Span) -> Outcome<Static<'a>> {
        let bare_name = match given {
            syntax::Static::Expr(expr) => {
                if let ExprKind::Name(name) = &expr.kind {
                    Some((name, expr.span))
                } else {
                    None
                }
            }
            _ => None,
        };
        let argument = match (kind, given, bare_name) {
            (StaticKind::Constant, syntax::Static::Expr(expr), _) => {
                Static::Constant(self.probe(|this| this.single(expr))?.value)
            }
            (StaticKind::Type, syntax::Static::Type(ty), _) => Static::Type(self.ty(ty)?),
            (StaticKind::Type, _, Some((name, span))) => Static::Type(self.type_called(name, span, Vec::new())?),
            (StaticKind::Node, syntax::Static::Node(callee), _) => Static::Node(self.callee(callee)?),
            (StaticKind::Node, syntax::Static::Operator(operator), _) => Static::Node(Callee::Operator(*operator)),
            (StaticKind::Node, _, Some((name, span))) => Static::Node(self.callee_named(name, &[], span)?),
            _ => return fail(span, format!("expected a {} as static argument", format!("{kind:?}").to_lowercase())),
        };
        match &argument {
            Static::Constant(value) if !value.is_literal() => {
                self.node.needs_sizes = true;
                fail(span, "a static argument must be a known constant")
            }
            Static::Type(ty) if ty.is_local() => {
                Err(Diagnostic::unsupported(span, "type arguments with a local refinement").into())
            }
            _ => Ok(argument),
        }
    }
}
