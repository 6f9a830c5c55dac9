//! What elaboration carries along, and how it fails.

use rustc_hash::FxHashMap;

use super::Options;
use super::builder::{Builder, Traits};
use super::instance::Instance;
use super::scope::{GLOBAL, Globals, Scope, ScopeId};
use super::term::{FALSE, TRUE};
use super::value::{Clock, Kind};
use crate::core::{self, Expr, FunctionId};
use crate::source::{Diagnostic, Sources, Span};
use crate::syntax::{self, Dialect};

/// The most scalar operations that a program may expand to, beyond a few for each byte of its text.
const MAX_EXPANSION: usize = 3_000_000;
/// The most calls, constants and types that may wait on one another.
const MAX_DEPENDENCY_DEPTH: usize = 10_000;

/// Work stops after this many errors, each of which may take a pass over all names.
pub const MAX_ERRORS: usize = 50;

/// Without a message, the cause has been reported already.
#[derive(Clone, Debug)]
pub struct Failure(pub Option<Box<Diagnostic>>);

pub type Outcome<T> = Result<T, Failure>;

impl From<Diagnostic> for Failure {
    fn from(error: Diagnostic) -> Self {
        Self(Some(Box::new(error)))
    }
}

pub fn fail<T>(span: Span, message: impl Into<String>) -> Outcome<T> {
    Err(Diagnostic::new(span, message).into())
}

pub fn fail_with_help<T>(span: Span, message: impl Into<String>, help: impl Into<String>) -> Outcome<T> {
    Err(Diagnostic::new(span, message).help(help).into())
}

/// `1 value`, `2 values`
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Where in its node an expression or statement stands.
#[derive(Clone)]
pub struct Context {
    pub scope: ScopeId,
    /// The clock that constants take where something needs one.
    pub clock: Clock,
    /// When the enclosing states, branches and activations run.
    pub active: Expr,
    /// When they start afresh.
    pub restart: Expr,
    /// When the enclosing `if` branches are taken. They run in any case.
    pub taken: Expr,
    pub in_contract: bool,
    /// An index variable is bound, so a constant index may be one that the source computes.
    pub unrolled: bool,
}

impl Default for Context {
    fn default() -> Self {
        let (active, restart, taken) = (TRUE, FALSE, TRUE);
        Self { scope: GLOBAL, clock: Clock::new(), active, restart, taken, in_contract: false, unrolled: false }
    }
}

pub struct Elaborator<'a> {
    pub source: &'a syntax::Program,
    pub sources: &'a Sources,
    pub options: &'a Options,
    /// What plain `int` is.
    pub int: Kind,
    pub globals: Globals<'a>,
    pub scopes: Vec<Scope<'a>>,
    /// The instances made of each declared node.
    pub instances: Vec<Vec<Instance<'a>>>,
    /// Every node elaborated so far, whether a main node needs it or not.
    pub program: core::Program,
    /// For each node of `program`.
    pub traits: Vec<Traits>,
    pub functions: FxHashMap<String, FunctionId>,
    pub errors: Vec<Diagnostic>,
    pub warnings: Vec<Diagnostic>,
    pub notes: Vec<String>,
    pub node: Builder<'a>,
    pub context: Context,
    expansion_left: usize,
    exhausted: bool,
    dependency_depth: usize,
    /// How many expressions and blocks are open, in this node and in those that wait on it.
    pub nesting: usize,
}

impl<'a> Elaborator<'a> {
    pub fn new(source: &'a syntax::Program, options: &'a Options, sources: &'a Sources) -> Self {
        Self {
            source,
            sources,
            options,
            int: Kind::Int,
            globals: Globals::default(),
            scopes: vec![Scope::default()],
            instances: Vec::new(),
            program: core::Program::default(),
            traits: Vec::new(),
            functions: FxHashMap::default(),
            errors: Vec::new(),
            warnings: Vec::new(),
            notes: Vec::new(),
            node: Builder::default(),
            context: Context::default(),
            expansion_left: MAX_EXPANSION + 4 * sources.files.iter().map(|file| file.text.len()).sum::<usize>(),
            exhausted: false,
            dependency_depth: 0,
            nesting: 0,
        }
    }

    pub fn speaks(&self, dialect: Dialect) -> bool {
        self.options.dialect == Some(dialect)
    }

    pub fn may_speak(&self, dialect: Dialect) -> bool {
        self.options.dialect.is_none_or(|named| named == dialect)
    }

    pub fn compiles_to_c(&self) -> bool {
        self.options.dialect.is_some_and(Dialect::compiles_to_c)
    }

    /// Runs `work`, and then undoes its changes to the context.
    pub fn scoped<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.context.clone();
        let result = work(self);
        self.context = outer;
        result
    }

    /// Runs `work` on another declaration, which the text at `span` needs.
    pub fn depending<T>(&mut self, span: Span, work: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<T> {
        if self.dependency_depth >= MAX_DEPENDENCY_DEPTH {
            return self.give_up(span, format!("declarations depend on one another over {MAX_DEPENDENCY_DEPTH} deep"));
        }
        self.dependency_depth += 1;
        let result = work(self);
        self.dependency_depth -= 1;
        result
    }

    /// Accounts for `operations` more in the expanded program.
    pub fn spend(&mut self, operations: usize, span: Span) -> Outcome<()> {
        match self.expansion_left.checked_sub(operations) {
            Some(left) if !self.exhausted => self.expansion_left = left,
            _ => return self.give_up(span, format!("this expands the program by over {MAX_EXPANSION} operations")),
        }
        Ok(())
    }

    /// Reports a limit, after which all work fails at once.
    pub fn give_up<T>(&mut self, span: Span, message: String) -> Outcome<T> {
        if !std::mem::replace(&mut self.exhausted, true) {
            self.errors.push(Diagnostic::new(span, message).help("check a smaller instance of the design"));
        }
        Err(Failure(None))
    }

    /// Keeps the error, so that work can go on with the rest of the node.
    pub fn recover<T>(&mut self, outcome: Outcome<T>) -> Option<T> {
        let keep = |Failure(error)| {
            self.node.failed = true;
            self.node.errors.extend(error.map(|error| *error));
            // Errors about sizes are dropped once a caller gives them.
            if !self.node.needs_sizes && self.errors.len() + self.node.errors.len() > MAX_ERRORS {
                self.errors.append(&mut self.node.errors);
                self.exhausted = true;
            }
        };
        outcome.map_err(keep).ok()
    }

    pub fn report(&mut self, error: Diagnostic) {
        self.recover::<()>(Err(error.into()));
    }

    pub fn note(&mut self, note: &str) {
        if !self.notes.iter().any(|known| known == note) {
            self.notes.push(note.to_owned());
        }
    }

    /// The source at `span` on one short line, for names and messages.
    pub fn excerpt(&self, span: Span) -> String {
        const MOST: usize = 60;
        let words = self.sources.text(span).split_whitespace().take(MOST);
        let characters = words.flat_map(|word| [" ", word]).flat_map(str::chars).skip(1);
        let mut text: String = characters.take(MOST + 1).collect();
        if text.chars().count() > MOST {
            text.pop();
            text.push_str("...");
        }
        text
    }
}
