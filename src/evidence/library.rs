//! The Rocq library and the rules that build it, which the binary carries.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use super::files::{self, Sums};
use crate::report::{Failure, Status};

const EMBEDDED: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/library.rs"));

/// Lists the library files that lusproof wrote into a folder, and may therefore replace.
const WRITTEN: &str = ".lusproof";

pub const PROJECT: &str = "_CoqProject";

#[derive(Clone)]
pub struct Library {
    pub(super) files: BTreeMap<String, Cow<'static, [u8]>>,
    pub(super) sums: Sums,
}

impl Library {
    /// The library of this release.
    pub fn own() -> &'static Self {
        static OWN: LazyLock<Library> = LazyLock::new(|| {
            Library::new(EMBEDDED.iter().map(|(name, text)| (name.to_string(), text.as_bytes().into())).collect())
        });
        &OWN
    }

    pub(super) fn new(files: BTreeMap<String, Cow<'static, [u8]>>) -> Self {
        Self { sums: files.iter().map(|(name, bytes)| (name.clone(), files::sha256(bytes))).collect(), files }
    }

    /// Identifies the content of all its files.
    pub fn digest(&self) -> String {
        files::sha256(self.sums.to_string().as_bytes())
    }

    /// Its Rocq sources, to be built by the rules of this release.
    pub(super) fn with_own_rules(&self) -> Self {
        let is_source = |name: &str| name == PROJECT || name.ends_with(".v");
        let rules = Self::own().files.iter().filter(|(name, _)| !is_source(name));
        let sources = self.files.iter().filter(|(name, _)| is_source(name));
        Self::new(rules.chain(sources).map(|(name, bytes)| (name.clone(), bytes.clone())).collect())
    }

    /// Brings the copy in `folder` up to date. Changes nothing if that would replace a file of the user's.
    pub(super) fn install(&self, folder: &Path) -> Result<(), Failure> {
        let mut written = Sums::read(&folder.join(WRITTEN)).unwrap_or_default();
        let mut outdated = Vec::new();
        for (name, bytes) in &self.files {
            let path = folder.join(name);
            match fs::read(&path) {
                Ok(found) if found == **bytes => continue,
                Ok(found) if written.get(name) != Some(&files::sha256(&found)) => {
                    return Err(Failure::new(
                        Status::Usage,
                        format!("{} is not a file that lusproof wrote, so it is left alone", path.display()),
                        "name another folder with `--out DIR`",
                    ));
                }
                _ => outdated.push((name, bytes)),
            }
        }
        for (name, bytes) in &outdated {
            files::replace(&folder.join(name), bytes)?;
            written.insert(name.to_string(), files::sha256(bytes));
        }
        if outdated.is_empty() { Ok(()) } else { files::replace(&folder.join(WRITTEN), written.to_string().as_bytes()) }
    }
}
