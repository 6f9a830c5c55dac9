//! Puts certificates into a folder, and takes them out, without ever losing a file of the user's.
//!
//! A certificate counts only while it has a manifest, which is removed first and written last.
//! So a run that is killed leaves nothing that passes, and the next one knows whose files it finds.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use super::files::{self, Sums};
use super::library::not_ours;
use super::{Library, Manifest, acceptance};
use crate::report::{Failure, html};

pub(super) const CERTS: &str = "certs";
/// Has a file for each source that ever had a certificate, so that a missing one is noticed.
pub(super) const INDEX: &str = "certs/.index";
pub(super) const SUMS: &str = "SHA256SUMS";

/// A folder for certificates, which need not exist yet.
pub struct Folder {
    root: PathBuf,
}

/// The place of one source's certificate. No other run touches it while this lives.
pub struct Certificate {
    pub path: PathBuf,
    /// From the root of the folder.
    pub source: String,
    /// Whether other certificates lost the library of their release when this place was reserved.
    pub outdates_others: bool,
    root: PathBuf,
    /// The entry in the index, if this run made it.
    new_entry: Option<PathBuf>,
    _lock: File,
}

impl Folder {
    pub fn new(root: impl Into<PathBuf>) -> Self {
        Self { root: root.into() }
    }

    /// The source that the certificate called `name` is for.
    fn owner(&self, name: &str) -> Option<String> {
        match fs::read_to_string(self.root.join(INDEX).join(name)) {
            Ok(entry) => Some(entry.trim_end_matches('\n').to_owned()),
            Err(_) => Manifest::read(&self.root.join(CERTS).join(name)).ok().map(|manifest| manifest.source),
        }
    }

    /// The name to take if it is free, and the one to take otherwise.
    fn names(stem: &str, source: &str) -> [String; 2] {
        let plain = files::plain_name(stem);
        let unique = format!("{plain}-{}", &files::sha256(source.as_bytes())[..8]);
        [plain, unique]
    }

    fn open(&self, name: &str, source: String, new_entry: Option<PathBuf>) -> Result<Certificate, Failure> {
        let path = self.root.join(CERTS).join(name);
        Ok(Certificate {
            _lock: files::lock(&path)?,
            path,
            source,
            outdates_others: false,
            root: self.root.clone(),
            new_entry,
        })
    }

    /// The certificate that `source` has here under the name `stem`, if any.
    pub fn find(&self, source: &Path, stem: &str) -> Result<Option<Certificate>, Failure> {
        let Ok(source) = files::way(&self.root, source) else { return Ok(None) };
        let name = Self::names(stem, &source).into_iter().find(|name| self.owner(name).as_ref() == Some(&source));
        name.map(|name| self.open(&name, source, None)).transpose()
    }

    /// Installs the library, and finds or makes the place for the certificate of `source`.
    /// It is named `stem` unless another source has that name, or `may_clash` says that one could take it elsewhere.
    pub fn reserve(&self, source: &Path, stem: &str, may_clash: bool) -> Result<Certificate, Failure> {
        let lock = files::lock(&self.root)?;
        let is_upgraded = Library::own().install(&self.root)?;
        let source = files::way(&self.root, source).map_err(Failure::io("find", source))?;
        let [plain, unique] = Self::names(stem, &source);
        let name = match self.owner(&plain) {
            _ if self.owner(&unique).is_some() => unique,
            Some(owner) if owner == source => plain,
            Some(owner) if self.root.join(&owner).exists() => unique,
            _ if may_clash => unique,
            _ => plain,
        };
        let (owner, path) = (self.owner(&name), self.root.join(CERTS).join(&name));
        if owner.is_none() && !path.join(SUMS).exists() && (path.is_file() || !files::list(&path).is_empty()) {
            return Err(not_ours(&path));
        }
        let entry = self.root.join(INDEX).join(&name);
        if owner.as_ref() != Some(&source) || !entry.exists() {
            files::replace(&entry, format!("{source}\n").as_bytes())?;
        }
        let others = if is_upgraded { files::names_in(&self.root.join(CERTS)) } else { Vec::new() };
        drop(lock);
        let mut certificate = self.open(&name, source, owner.is_none().then_some(entry))?;
        certificate.outdates_others = others.iter().any(|other| *other != name);
        Ok(certificate)
    }
}

impl Certificate {
    pub fn manifest(&self) -> Option<Manifest> {
        Manifest::read(&self.path).ok()
    }

    /// Whether every file is as it was written.
    pub fn is_intact(&self) -> bool {
        Sums::read(&self.path.join(SUMS))
            .is_some_and(|sums| sums.contains_key(Manifest::FILE) && sums.changed(&self.path).next().is_none())
    }

    /// Removes all that lusproof and Rocq wrote. Gives the new names of files that the user had edited.
    pub fn clear(&self) -> Result<Vec<PathBuf>, Failure> {
        let sums = Sums::read(&self.path.join(SUMS)).unwrap_or_default();
        let edited: Vec<&str> = sums.changed(&self.path).collect();
        let mut kept = Vec::new();
        let mut found = files::list(&self.path);
        found.sort_by_key(|name| (name != Path::new(Manifest::FILE), name == Path::new(SUMS)));
        for name in &found {
            let (path, text) = (self.path.join(name), name.to_string_lossy());
            let is_product =
                text == SUMS || name.ends_with(acceptance::FILE) || is_compiled(name) || text.contains(files::DRAFT);
            if edited.contains(&&*text) || (text == Manifest::FILE && !sums.contains_key(&*text)) {
                kept.push(set_aside(&path)?);
            } else if is_product || sums.contains_key(&*text) {
                fs::remove_file(&path).map_err(Failure::io("remove", &path))?;
            }
        }
        for folder in found.iter().flat_map(|name| name.ancestors().skip(1)).filter(|name| *name != Path::new("")) {
            let _ = fs::remove_dir(self.path.join(folder));
        }
        let page = self.root.join(html::FILE);
        if html::is_report(&page) {
            let _ = fs::remove_file(page);
        }
        Ok(kept)
    }

    /// Replaces what was there by `contents` and `manifest`. Gives the new names of files that were in the way.
    pub fn write(&self, contents: &BTreeMap<String, Vec<u8>>, manifest: &Manifest) -> Result<Vec<PathBuf>, Failure> {
        let mut kept = self.clear()?;
        let manifest = manifest.to_json().into_bytes();
        let named = contents.iter().map(|(name, bytes)| (name.as_str(), bytes)).chain([(Manifest::FILE, &manifest)]);
        let library = Library::own().sums.iter().map(|(name, hash)| (format!("../../{name}"), hash.clone()));
        let sums: Sums =
            named.clone().map(|(name, bytes)| (name.into(), files::sha256(bytes))).chain(library).collect();
        files::replace(&self.path.join(SUMS), sums.to_string().as_bytes())?;
        for (name, bytes) in named {
            let path = self.path.join(name);
            if path.exists() {
                kept.push(set_aside(&path)?);
            }
            files::replace(&path, bytes)?;
        }
        Ok(kept)
    }
}

impl Drop for Certificate {
    /// A source that never got a certificate leaves no trace. One that lost it stays in the index.
    fn drop(&mut self) {
        if fs::remove_dir(&self.path).is_ok()
            && let Some(entry) = &self.new_entry
        {
            let _ = fs::remove_file(entry);
        }
    }
}

fn is_compiled(name: &Path) -> bool {
    name.extension()
        .is_some_and(|extension| ["vo", "vok", "vos", "glob", "aux"].iter().any(|known| extension == *known))
}

fn set_aside(path: &Path) -> Result<PathBuf, Failure> {
    let mut names = (1..).map(|count| PathBuf::from(format!("{}.edited-{count}", path.display())));
    let free = names.find(|name| !name.exists()).expect("some name is free");
    fs::rename(path, &free).map_err(Failure::io("rename", path)).map(|()| free)
}
