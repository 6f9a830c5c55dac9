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

    /// Its Rocq files.
    pub(super) fn sources(&self) -> impl Iterator<Item = &str> {
        self.files.keys().map(String::as_str).filter(|name| name.ends_with(".v"))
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

    /// Brings the copy in `folder` up to date, and tells whether it was another release's.
    /// Changes nothing if that would replace a file of the user's, or mix it with a Rocq project of theirs.
    pub(super) fn install(&self, folder: &Path) -> Result<bool, Failure> {
        let written = Sums::read(&folder.join(WRITTEN)).unwrap_or_default();
        let (mut outdated, mut replaces) = (Vec::new(), false);
        for (name, bytes) in &self.files {
            let path = folder.join(name);
            match fs::read(&path) {
                Ok(found) if found == **bytes => continue,
                Ok(found) if written.get(name) == Some(&files::sha256(&found)) => replaces = true,
                Err(_) if !path.exists() => {}
                _ if written.contains_key(name) => {
                    let message = format!("{} has been edited since lusproof wrote it", path.display());
                    let help = "delete it to have it written again, or name another folder with `--out DIR`";
                    return Err(Failure::new(Status::Usage, message, help));
                }
                _ => return Err(not_ours(&path)),
            }
            outdated.push((name, bytes));
        }
        if outdated.is_empty() {
            return Ok(false);
        }
        if !folder.join(PROJECT).exists()
            && let Some(name) = files::names_in(folder).iter().find(|name| marks_a_project(name))
        {
            return Err(not_ours(&folder.join(name)));
        }

        for name in written.keys().filter(|name| replaces && files::is_inside(Path::new(name))) {
            if !self.files.contains_key(name) && files::has_hash(&folder.join(name), &written[name]) {
                let _ = fs::remove_file(folder.join(name));
            }
            if name.ends_with(".v") {
                let _ = fs::remove_file(folder.join(format!("{name}o")));
            }
        }
        outdated.iter().try_for_each(|(name, bytes)| files::replace(&folder.join(name), bytes))?;
        files::replace(&folder.join(WRITTEN), self.sums.to_string().as_bytes()).map(|()| replaces)
    }
}

fn marks_a_project(name: &str) -> bool {
    name.ends_with(".v")
        || ["_RocqProject", "dune", "dune-project", "GNUmakefile", "makefile", "theories"].contains(&name)
}

pub(super) fn not_ours(path: &Path) -> Failure {
    let message = format!("lusproof did not write {}, so it leaves that folder alone", path.display());
    Failure::new(Status::Usage, message, "name another folder with `--out DIR`")
}
