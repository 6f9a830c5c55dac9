//! Reads a certificate back, and derives again from its copy of the source all that can be derived.

use std::fs;
use std::path::{Path, PathBuf};

use super::{Model, traces};
use crate::evidence::{Acceptance, Archive, Manifest, files};
use crate::report::Failure;
use crate::report::findings::FileReport;

pub struct Reopened {
    pub model: Model,
    /// Each main node's Statement.v.
    pub statements: Vec<String>,
    /// With the traces replayed. It takes the folder's word for which Rocq checked it.
    pub report: FileReport,
}

/// Fails unless the manifest, the statements and the traces in `folder` are those of the source that it keeps.
pub fn reopen(folder: &Path, manifest: &Manifest) -> Result<Reopened, Failure> {
    let differs = |name: &str, how: &str| Archive::flaw(format!("{} {how}", folder.join(name).display()));
    let copies = manifest.sources.iter().map(|source| match fs::read(folder.join(&source.copy)) {
        Ok(bytes) if files::sha256(&bytes) == source.sha256 => Ok((PathBuf::from(&source.path), bytes)),
        _ => Err(differs(&source.copy, "is not the source that the manifest names")),
    });
    let copies: Vec<_> = copies.collect::<Result<_, _>>()?;
    if copies.is_empty() {
        return Err(differs(Manifest::FILE, "names no source"));
    }
    let model = Model::load_stored(&copies, &manifest.reading)?;
    let mains = model.mains()?;

    let mut findings = manifest.findings.clone();
    let misstated = |part| differs(Manifest::FILE, &format!("does not have the {part} of the source"));
    let statements = model.confirm(&mains, &findings).map_err(misstated)?;
    for (node, statement) in findings.nodes.iter().zip(&statements) {
        let has = |name: &str, text: &str| fs::read(folder.join(name)).is_ok_and(|bytes| bytes == text.as_bytes());
        let (statement_file, table_file) = (node.file("Statement.v"), node.file(Manifest::TABLE));
        if !has(&statement_file, statement) {
            return Err(differs(&statement_file, "does not state what the source says"));
        }
        if !has(&table_file, &Manifest::table(node)) {
            return Err(differs(Manifest::FILE, &format!("disagrees with {table_file}")));
        }
    }
    traces::restore(folder, &mains, &mut findings)?;
    findings.notes.clone_from(&model.elaborated.notes);

    let proved = findings.nodes.iter().filter(|node| node.has_theorem());
    let versions: Option<Vec<String>> = proved.map(|node| Acceptance::of(folder).read(node)).collect();
    let checked_by = versions.and_then(|versions| versions.into_iter().next());
    let (path, certificate) = (copies[0].0.clone(), Some(folder.into()));
    let mut report = FileReport { path, findings, certificate, checked_by, ..FileReport::default() };
    traces::publish(&mut report, None)?;
    Ok(Reopened { model, statements, report })
}
