//! Reads a source into the program whose properties are what the command claims.

use std::path::{Path, PathBuf};

use crate::core::{self, Program, PropertyKind};
use crate::elaborate::{self, Elaborated, Options};
use crate::evidence::{Goal, Refinement};
use crate::source::{Diagnostic, Sources};

#[derive(Clone, Copy)]
pub enum Origin<'a> {
    Disk(&'a Path),
    /// The files of an earlier reading, in order.
    Stored(&'a [(PathBuf, Vec<u8>)]),
}

type Read = Result<Elaborated, Vec<Diagnostic>>;

pub fn read(origin: Origin, goal: &Goal, options: &Options, sources: &mut Sources) -> Read {
    match goal {
        Goal::Properties => read_file(origin, options, sources),
        Goal::Coverage => read_file(origin, options, sources).and_then(keep_goals),
        Goal::Refinement(sides) => read_sides(origin, sides, options, sources),
    }
}

fn read_file(origin: Origin, options: &Options, sources: &mut Sources) -> Read {
    match origin {
        Origin::Disk(path) => elaborate::load(path, options, sources),
        Origin::Stored(files) => elaborate::load_stored(files, options, sources),
    }
}

fn keep_goals(mut elaborated: Elaborated) -> Read {
    let Program { nodes, mains, .. } = &mut elaborated.program;
    let last = &nodes[mains.last().expect("there is a main node").0 as usize];
    let error = Diagnostic::new(last.span, format!("`{}` has no mode, behavior or branch to reach", last.name));
    for (index, node) in nodes.iter_mut().enumerate() {
        let is_main = mains.iter().any(|main| main.0 as usize == index);
        node.properties.retain(|property| is_main && property.kind == PropertyKind::Reachable);
    }
    mains.retain(|main| !nodes[main.0 as usize].properties.is_empty());
    if mains.is_empty() {
        return Err(vec![error.help("choose another node with `--node`, or state a goal with `check reachable`")]);
    }
    Ok(Elaborated { unchecked: Vec::new(), ..elaborated })
}

fn read_sides(origin: Origin, sides: &Refinement, options: &Options, sources: &mut Sources) -> Read {
    let side = |node: &String| Options { node: Some(node.clone()), properties: Vec::new(), ..options.clone() };
    let (first, second) = (side(&sides.spec), side(&sides.implementation));
    let mut spec = read_file(origin, &first, sources)?;
    let implementation = match (&sides.other_file, origin) {
        (Some(other), Origin::Disk(path)) => elaborate::load(&path.with_file_name(other), &second, sources)?,
        (Some(_), Origin::Stored(files)) => elaborate::load_stored(&files[sources.files.len()..], &second, sources)?,
        // The same bytes in the same order, so that its spans point into `sources` too.
        (None, _) => {
            let files: Vec<_> = sources.files.iter().map(|file| (file.path.clone(), file.bytes.clone())).collect();
            elaborate::load_stored(&files, &second, &mut Sources::default())?
        }
    };
    spec.program = core::refinement(&spec.program, &implementation.program, options.runtime_errors)?;
    if !options.properties.is_empty() {
        spec.program = elaborate::keep_properties(spec.program, &options.properties)?;
    }
    spec.warnings = union(spec.warnings, implementation.warnings);
    Ok(Elaborated { notes: union(spec.notes, implementation.notes), unchecked: Vec::new(), ..spec })
}

fn union<T: PartialEq>(mut first: Vec<T>, mut second: Vec<T>) -> Vec<T> {
    second.retain(|item| !first.contains(item));
    first.append(&mut second);
    first
}
