//! What names mean. Streams, types, nodes and contracts each have names of their own.

use std::collections::hash_map::Entry;

use rustc_hash::{FxHashMap, FxHashSet};

use super::callee::Callee;
use super::state::{Elaborator, Failure, Outcome};
use super::types::Type;
use super::value::{Flow, Value};
use crate::core::Expr;
use crate::source::{Diagnostic, Span};
use crate::syntax::{self, Declaration, Name, TypeKind};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ScopeId(usize);

/// Empty: it leads to [`Globals`].
pub const GLOBAL: ScopeId = ScopeId(0);

#[derive(Default)]
pub struct Scope<'a> {
    parent: ScopeId,
    /// `None` for a name whose declaration failed.
    pub streams: FxHashMap<&'a str, Option<Flow>>,
    pub types: FxHashMap<&'a str, Type<'a>>,
    pub callees: FxHashMap<&'a str, Callee<'a>>,
    pub modes: FxHashMap<&'a str, Expr>,
    /// `None` for a contract that is imported more than once.
    pub imports: FxHashMap<&'a str, Option<ScopeId>>,
}

/// A global declaration is worked out when first needed, so that their order does not matter.
#[derive(Clone)]
pub enum Progress<T> {
    Started,
    Done(T),
    Failed,
}

#[derive(Clone, Copy)]
pub enum GlobalValue<'a> {
    Constant(&'a syntax::Constant),
    /// A constructor of that type, and its position.
    Constructor(&'a syntax::TypeDeclaration, usize),
}

#[derive(Clone, Copy)]
pub enum GlobalCallee<'a> {
    /// A position in [`Globals::nodes`].
    Node(usize),
    Alias(&'a syntax::Alias),
    Oracle(&'a syntax::Oracle),
}

#[derive(Default)]
pub struct Globals<'a> {
    pub values: FxHashMap<&'a str, GlobalValue<'a>>,
    pub types: FxHashMap<&'a str, &'a syntax::TypeDeclaration>,
    pub callees: FxHashMap<&'a str, GlobalCallee<'a>>,
    pub contracts: FxHashMap<&'a str, &'a syntax::Node>,
    /// The contracts that something imports.
    pub imported: FxHashSet<&'a str>,
    pub nodes: Vec<&'a syntax::Node>,
    /// `Done(None)` for a constant that each node works out for itself.
    pub constant_values: FxHashMap<&'a str, Progress<Option<Value>>>,
    /// The constants whose types say something that each main node assumes or proves.
    pub typed_constants: Vec<&'a Name>,
    /// Those of them that have no value and that nothing has read or is tied to, so that their types bind no run.
    pub idle_constants: FxHashSet<&'a str>,
    /// How many times a constant that is more than a literal has been read.
    pub constant_reads: usize,
    pub type_values: FxHashMap<&'a str, Progress<Type<'a>>>,
}

fn insert_new<'a, T>(names: &mut FxHashMap<&'a str, T>, name: &'a Name, meaning: T) -> Result<(), Diagnostic> {
    let Entry::Vacant(entry) = names.entry(&name.text) else {
        return Err(declared_twice(name));
    };
    entry.insert(meaning);
    Ok(())
}

pub fn declared_twice(name: &Name) -> Diagnostic {
    Diagnostic::new(name.span, format!("`{}` is declared twice", name.text)).help("rename or remove one of them")
}

/// Says that no `what` has this name, and suggests the closest of those that exist.
pub fn unknown<'n>(
    what: &str,
    name: &str,
    span: impl Into<Option<Span>>,
    known: impl IntoIterator<Item = &'n str>,
) -> Diagnostic {
    let error = Diagnostic::new(span, format!("there is no {what} named `{name}`"));
    let tolerance = (name.len() / 3).clamp(1, 4);
    let near = known.into_iter().filter(|other| other.len().abs_diff(name.len()) <= tolerance && other.len() < 200);
    let distance = |other: &str| strsim::osa_distance(&name.to_lowercase(), &other.to_lowercase());
    match near.map(|other| (distance(other), other)).min() {
        Some((distance, closest)) if distance <= tolerance && distance < name.len() => {
            error.help(format!("did you mean `{closest}`?"))
        }
        _ => error,
    }
}

impl<'a> Globals<'a> {
    pub fn declare(&mut self, declaration: &'a Declaration) -> Result<(), Diagnostic> {
        match declaration {
            Declaration::Constant(it) => insert_new(&mut self.values, &it.name, GlobalValue::Constant(it)),
            Declaration::Type(it) => {
                if let Some(TypeKind::Enum(constructors)) = it.definition.as_ref().map(|ty| &ty.kind) {
                    for (position, name) in constructors.iter().enumerate() {
                        insert_new(&mut self.values, name, GlobalValue::Constructor(it, position))?;
                    }
                }
                insert_new(&mut self.types, &it.name, it)
            }
            Declaration::Node(it) => {
                self.nodes.push(it);
                insert_new(&mut self.callees, &it.name, GlobalCallee::Node(self.nodes.len() - 1))
            }
            Declaration::Alias(it) => insert_new(&mut self.callees, &it.name, GlobalCallee::Alias(it)),
            Declaration::Oracle(it) => insert_new(&mut self.callees, &it.name, GlobalCallee::Oracle(it)),
            Declaration::Contract(it) => insert_new(&mut self.contracts, &it.name, it),
            Declaration::Include(_) => Ok(()),
        }
    }
}

impl<'a> Elaborator<'a> {
    /// Makes a new scope inside `parent` the current one.
    pub fn open_scope(&mut self, parent: ScopeId) {
        self.context.scope = ScopeId(self.scopes.len());
        self.scopes.push(Scope { parent, ..Scope::default() });
    }

    pub fn open_inner_scope(&mut self) {
        self.open_scope(self.context.scope);
    }

    pub fn scope(&self, id: ScopeId) -> &Scope<'a> {
        &self.scopes[id.0]
    }

    pub fn current_scope(&mut self) -> &mut Scope<'a> {
        &mut self.scopes[self.context.scope.0]
    }

    /// From the current scope outward.
    pub fn enclosing_scopes(&self) -> impl Iterator<Item = &Scope<'a>> {
        let outward = |&id: &ScopeId| (id != GLOBAL).then(|| self.scope(id).parent);
        std::iter::successors(Some(self.context.scope), outward).map(|id| self.scope(id))
    }

    /// Declares `name` in the current scope. If `flow` failed, uses of the name fail without more messages.
    pub fn bind(&mut self, name: &'a Name, flow: Outcome<Flow>) {
        let flow = self.recover(flow);
        let bound = insert_new(&mut self.current_scope().streams, name, flow);
        self.recover(bound.map_err(Failure::from));
    }

    /// Reports each of `names` that would hide a local one.
    pub fn refuse_hiding(&mut self, names: impl Iterator<Item = &'a Name>) {
        for name in names {
            if self.local(&name.text).is_some() {
                self.report(declared_twice(name));
            }
        }
    }

    /// Gives an index or quantified variable its next value.
    pub fn rebind(&mut self, name: &'a str, value: Value) {
        self.current_scope().streams.insert(name, Some(value.on(None)));
    }

    pub fn local(&self, name: &str) -> Option<&Option<Flow>> {
        self.enclosing_scopes().find_map(|scope| scope.streams.get(name))
    }

    pub fn stream(&mut self, name: &'a str, span: Span) -> Outcome<Flow> {
        if let Some(flow) = self.local(name) {
            let flow = flow.clone().ok_or(Failure(None))?;
            self.node.named.iter_mut().for_each(|named| named.push(flow.value.clone()));
            return Ok(flow);
        }
        if let Some(value) = self.global_value(name, span)? {
            return Ok(value.on(None));
        }
        if name == "map" {
            return Err(Diagnostic::unsupported(span, "maps").into());
        }
        let locals = self.enclosing_scopes().flat_map(|scope| scope.streams.keys());
        let known = locals.chain(self.globals.values.keys()).copied();
        Err(unknown("variable or constant", name, span, known).into())
    }

    pub fn named(&mut self, name: &'a Name) -> Outcome<Flow> {
        self.stream(&name.text, name.span)
    }
}
