//! Writing, hashing and naming files.

use std::collections::BTreeMap;
use std::fmt::{self, Write as _};
use std::fs::{self, File, Permissions};
use std::io::{ErrorKind, Write as _};
use std::ops::{Deref, DerefMut};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Component, Path, PathBuf};

use sha2::{Digest, Sha256};

use crate::report::Failure;

/// How the name of a file starts while it is being written. A run that is killed can leave one.
pub const DRAFT: &str = ".lusproof-draft-";

pub fn sha256(bytes: &[u8]) -> String {
    Sha256::digest(bytes).iter().fold(String::new(), |mut text, byte| {
        let _ = write!(text, "{byte:02x}");
        text
    })
}

pub fn has_hash(path: &Path, hash: &str) -> bool {
    fs::read(path).is_ok_and(|bytes| sha256(&bytes) == hash)
}

/// Hashes by file name, in the format of `sha256sum`.
#[derive(Clone, Debug, Default)]
pub struct Sums(BTreeMap<String, String>);

impl Sums {
    pub fn read(path: &Path) -> Option<Self> {
        let text = fs::read_to_string(path).ok()?;
        text.lines().map(|line| line.split_once("  ").map(|(hash, name)| (name.into(), hash.into()))).collect()
    }

    /// The names of the files under `folder` that are gone or have another hash.
    pub fn changed<'a>(&'a self, folder: &'a Path) -> impl Iterator<Item = &'a str> {
        self.iter().filter(|(name, hash)| !has_hash(&folder.join(name), hash)).map(|(name, _)| name.as_str())
    }
}

impl FromIterator<(String, String)> for Sums {
    fn from_iter<I: IntoIterator<Item = (String, String)>>(pairs: I) -> Self {
        Self(pairs.into_iter().collect())
    }
}

impl Deref for Sums {
    type Target = BTreeMap<String, String>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl DerefMut for Sums {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}

impl fmt::Display for Sums {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.iter().try_for_each(|(name, hash)| writeln!(f, "{hash}  {name}"))
    }
}

pub fn create_folder(path: &Path) -> Result<(), Failure> {
    fs::create_dir_all(path).map_err(Failure::io("create", path))
}

fn create_parent(path: &Path) -> Result<&Path, Failure> {
    let parent = path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."));
    create_folder(parent).map(|()| parent)
}

pub fn write(path: &Path, bytes: &[u8]) -> Result<(), Failure> {
    create_parent(path)?;
    fs::write(path, bytes).map_err(Failure::io("write", path))
}

/// Writes `path` so that no reader, and no kill, ever finds it half written.
pub fn replace(path: &Path, bytes: &[u8]) -> Result<(), Failure> {
    let parent = create_parent(path)?;
    let attempt = || {
        let mode = Permissions::from_mode(0o666);
        let mut file = tempfile::Builder::new().prefix(DRAFT).permissions(mode).tempfile_in(parent)?;
        file.as_file_mut().write_all(bytes)?;
        file.persist(path)?;
        Ok(())
    };
    attempt().map_err(Failure::io("write", path))
}

/// The way from `folder` to `file`.
pub fn way(folder: &Path, file: &Path) -> std::io::Result<String> {
    let file = std::path::absolute(file)?;
    let (from, to) = (folder.canonicalize()?, file.parent().unwrap_or(&file).canonicalize()?);
    let shared = from.components().zip(to.components()).take_while(|(a, b)| a == b).count();
    let up = from.components().skip(shared).map(|_| std::path::Component::ParentDir);
    let path: PathBuf = up.chain(to.components().skip(shared)).chain(file.components().next_back()).collect();
    Ok(path.to_string_lossy().into_owned())
}

/// Other users of the machine cannot read it, since it may hold a design.
pub fn temporary_folder() -> Result<tempfile::TempDir, Failure> {
    let folder = tempfile::Builder::new().prefix("lusproof-").permissions(Permissions::from_mode(0o700)).tempdir();
    folder.map_err(Failure::io("write in", &std::env::temp_dir()))
}

/// Creates `folder`, and keeps other runs out of it until the result is dropped.
pub fn lock(folder: &Path) -> Result<File, Failure> {
    loop {
        create_folder(folder)?;
        let handle = match File::open(folder) {
            Err(error) if error.kind() == ErrorKind::NotFound => continue,
            handle => handle.map_err(Failure::io("open", folder))?,
        };
        // Some network file systems lock no folders. Renaming still keeps each certificate whole there.
        let _ = handle.lock();
        // The run that held it may have removed the folder.
        if handle.metadata().ok().map(|held| held.ino()) == fs::metadata(folder).ok().map(|now| now.ino()) {
            return Ok(handle);
        }
    }
}

/// Whether `name` stays within the folder that it is joined to.
pub fn is_inside(name: &Path) -> bool {
    name.components().all(|part| matches!(part, Component::Normal(_)))
}

/// The names in `folder`, in order and without the hidden ones.
pub fn names_in(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut names: Vec<String> = entries.map(|entry| entry.file_name().to_string_lossy().into_owned()).collect();
    names.retain(|name| !name.starts_with('.'));
    names.sort();
    names
}

/// The files below `folder`, from there and in order. Links to folders are not followed.
pub fn list(folder: &Path) -> Vec<PathBuf> {
    let mut found = Vec::new();
    let mut pending = vec![PathBuf::new()];
    while let Some(below) = pending.pop() {
        for entry in fs::read_dir(folder.join(&below)).into_iter().flatten().flatten() {
            let is_folder = entry.file_type().is_ok_and(|kind| kind.is_dir());
            if is_folder { &mut pending } else { &mut found }.push(below.join(entry.file_name()));
        }
    }
    found.sort();
    found
}

/// A short file name that resembles `text`, and that make, the shell and Rocq all take as it is.
pub fn plain_name(text: &str) -> String {
    let words = text.split(|c: char| !(c.is_ascii_alphanumeric() || c == '_')).filter(|word| !word.is_empty());
    let name: String = words.collect::<Vec<_>>().join("_").chars().take(100).collect();
    if name.is_empty() { "unnamed".into() } else { name }
}

/// Hands out plain names that differ even on a file system that ignores case.
#[derive(Default)]
pub struct Names(BTreeMap<String, usize>);

impl Names {
    pub fn fresh(&mut self, text: &str) -> String {
        let name = plain_name(text);
        let uses = self.0.entry(name.to_lowercase()).or_default();
        *uses += 1;
        if *uses == 1 { name } else { format!("{name}-{uses}") }
    }
}
