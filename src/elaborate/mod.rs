//! From the syntax tree to Core Lustre: names, types and clocks are checked, and all else is expanded.
//!
//! This stage is trusted: Rocq checks nothing before its result. Each expansion has a file of its own,
//! and an example in `docs/language.md`.

mod activation;
mod arithmetic;
mod array;
mod automaton;
mod bits;
mod block;
mod branch;
mod builder;
mod call;
mod callee;
mod clock;
mod conditional;
mod conform;
mod constant;
mod constraint;
mod contract;
mod dependency;
mod equation;
mod exclusive;
mod expression;
mod inference;
mod instance;
mod iterator;
mod last;
mod link;
mod loops;
mod machine;
mod node;
mod observer;
mod open;
mod oracle;
mod program;
mod property;
mod quantifier;
mod range;
mod reading;
mod record;
mod rounding;
mod scope;
mod select;
mod size;
mod state;
mod temporal;
mod term;
mod types;
mod unchecked;
mod value;
mod variable;
mod verbatim;

use std::path::{Path, PathBuf};

pub use machine::MAX_WIDTH;
pub use select::keep_properties;
pub use size::MAX_SCALARS;

use crate::core::Program;
use crate::source::{Diagnostic, Sources, Span};
use crate::syntax::{self, Dialect, Origin};

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The main node.
    pub node: Option<String>,
    /// Keep only the properties of these names. Empty keeps all.
    pub properties: Vec<String>,
    pub dialect: Option<Dialect>,
    /// The bits of plain `int`; 0 leaves it unbounded.
    pub int_width: Option<u32>,
    /// Prove that nothing overflows, divides by zero or indexes out of bounds.
    pub runtime_errors: bool,
    /// With nothing to prove, take the named or the last node and do not fail.
    pub properties_optional: bool,
    /// Never take a Boolean output for the property.
    pub no_default_property: bool,
    /// Add a reachability goal for each mode, behavior and branch of the main node.
    pub coverage_goals: bool,
}

#[derive(Clone, Debug)]
pub struct Elaborated {
    pub program: Program,
    pub warnings: Vec<Diagnostic>,
    /// What a reader of the verdicts must know, such as which arithmetic they are about.
    pub notes: Vec<String>,
    pub unchecked: Vec<Unchecked>,
}

/// A property of the source, or what looks like one, that is not in the program.
#[derive(Clone, Debug)]
pub struct Unchecked {
    pub name: String,
    pub node: String,
    pub span: Span,
    pub reason: String,
}

/// Reads the file at `path`, and those that it includes, into `sources` and into Core.
///
/// Cycles are left to [`crate::core::Instances`], which sees across calls.
pub fn load(path: &Path, options: &Options, sources: &mut Sources) -> Result<Elaborated, Vec<Diagnostic>> {
    load_from(path, Origin::Disk, options, sources)
}

/// Like [`load`], from the paths and bytes that it left in its `sources`, in that order.
pub fn load_stored(
    files: &[(PathBuf, Vec<u8>)],
    options: &Options,
    sources: &mut Sources,
) -> Result<Elaborated, Vec<Diagnostic>> {
    load_from(files.first().map_or(Path::new(""), |(path, _)| path), Origin::Stored(files), options, sources)
}

/// Like [`load`], for a file `input.lus` that holds `text`.
///
/// ```
/// use lusproof::elaborate::{Options, load_text};
/// let text = "node even(x: int) returns (ok: bool); let ok = (2 * x) mod 2 = 0; tel";
/// let program = load_text(text, &Options::default(), &mut Default::default()).unwrap().program;
/// assert_eq!(program.nodes[0].properties[0].name, "ok");
/// ```
pub fn load_text(text: &str, options: &Options, sources: &mut Sources) -> Result<Elaborated, Vec<Diagnostic>> {
    load_stored(&[("input.lus".into(), text.into())], options, sources)
}

fn load_from(
    path: &Path,
    origin: Origin,
    options: &Options,
    sources: &mut Sources,
) -> Result<Elaborated, Vec<Diagnostic>> {
    let program = syntax::parse_program(path, origin, options.dialect, sources).map_err(in_order)?;
    let mut options = options.clone();
    if program.verbatim {
        // Printed Core already spells out what these did.
        (options.dialect, options.int_width, options.runtime_errors) = (None, None, false);
    }
    state::Elaborator::new(&program, &options, sources).run().map_err(in_order)
}

/// By place, each once, and no more than anyone reads.
fn in_order(mut messages: Vec<Diagnostic>) -> Vec<Diagnostic> {
    messages.sort_by_key(|message| message.span);
    messages.dedup_by_key(|message| message.span.ok_or(message.message.clone()));
    if messages.len() > state::MAX_ERRORS {
        messages.truncate(state::MAX_ERRORS);
        messages.push(Diagnostic::new(None, format!("only the first {} are shown", state::MAX_ERRORS)));
    }
    messages
}
