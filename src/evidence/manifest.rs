//! What a certificate is about. It has no time stamps and no absolute paths, so equal inputs give equal bytes.

use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::files::{self, Names};
use super::{Library, Method, Reading, VERSION};
use crate::report::findings::{Findings, Node};
use crate::source::Sources;

const FORMAT: u32 = 1;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SourceCopy {
    /// From the folder of the file that the user named.
    pub path: String,
    /// From the certificate's folder.
    pub copy: String,
    pub sha256: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Manifest {
    pub format: u32,
    /// The release that wrote it.
    pub lusproof: String,
    /// The digest of that release's library.
    pub library: String,
    /// The user's file, from the folder that holds the Makefile.
    pub source: String,
    /// That file, then those that it includes.
    pub sources: Vec<SourceCopy>,
    pub reading: Reading,
    pub method: Method,
    #[serde(flatten)]
    pub findings: Findings,
}

/// The way to one of `sources` from the folder of the first, which is the same wherever lusproof runs.
pub fn local_path(sources: &Sources, path: &Path) -> String {
    let folder = sources.files[0].path.parent().unwrap_or(Path::new(""));
    path.strip_prefix(folder).unwrap_or(path).to_string_lossy().into_owned()
}

impl Manifest {
    pub const FILE: &str = "manifest.json";
    pub const TABLE: &str = "verdicts.tsv";

    /// With no findings yet.
    pub fn new(source: &str, sources: &Sources, reading: &Reading, method: &Method) -> Self {
        let mut names = Names::default();
        let copies = sources.files.iter().map(|file| SourceCopy {
            path: local_path(sources, &file.path),
            copy: format!("source/{}.lus", names.fresh(&file.path.file_stem().unwrap_or_default().to_string_lossy())),
            sha256: files::sha256(&file.bytes),
        });
        Self {
            format: FORMAT,
            lusproof: VERSION.into(),
            library: Library::own().digest(),
            source: source.into(),
            sources: copies.collect(),
            reading: reading.clone(),
            method: method.clone(),
            findings: Findings::default(),
        }
    }

    /// The manifest of the certificate in `folder`, or what is wrong with it.
    pub fn read(folder: &Path) -> Result<Self, String> {
        #[derive(Deserialize)]
        struct Header {
            format: u32,
        }
        let bytes = fs::read(folder.join(Self::FILE)).map_err(|error| error.to_string())?;
        match serde_json::from_slice(&bytes) {
            Ok(Header { format }) if format != FORMAT => Err(format!("its format, {format}, is not of this release")),
            _ => serde_json::from_slice(&bytes).map_err(|error| error.to_string()),
        }
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("a manifest has only strings as keys") + "\n"
    }

    /// Whether both come from the same text, options and release.
    pub fn has_inputs_of(&self, other: &Self) -> bool {
        (&self.lusproof, &self.library, &self.source) == (&other.lusproof, &other.library, &other.source)
            && (&self.sources, &self.reading, &self.method) == (&other.sources, &other.reading, &other.method)
    }

    /// A file of the user's that has changed or gone since, given the folder that holds the Makefile.
    pub fn changed_original(&self, root: &Path) -> Option<PathBuf> {
        let main = root.join(&self.source);
        let mut originals = self.sources.iter().map(|source| (main.with_file_name(&source.path), &source.sha256));
        originals.find(|(path, hash)| !files::has_hash(path, hash)).map(|(path, _)| path)
    }

    /// What the Makefile and the audit read, since they have no parser for JSON.
    pub fn table(node: &Node) -> String {
        let mut rows = vec!["kind\tverdict\tclaim\ttheorem\tname\n".to_owned()];
        for property in &node.properties {
            let kind = if property.reachability { "reachability" } else { "invariant" };
            let theorem = property.theorem.as_deref().unwrap_or("-");
            let (verdict, name) = (property.verdict.name(), property.clause.title());
            rows.push(format!("{kind}\t{verdict}\t{}\t{theorem}\t{name}\n", property.claim));
        }
        if let Some(witness) = &node.witness
            && let Some(theorem) = &witness.theorem
        {
            rows.push(format!("witness\tvalid\t{}\t{theorem}\ta run that meets the assumptions\n", witness.steps));
        }
        rows.concat()
    }
}
