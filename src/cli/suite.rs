//! The files that a command line names.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::evidence::{Reading, files};
use crate::pipeline::Model;
use crate::source::Sources;
use crate::syntax::{Origin, parse_program};

/// One of `count` parts of a suite, from 1.
#[derive(Clone, Copy)]
pub struct Shard {
    number: usize,
    count: usize,
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let numbers =
            text.split_once('/').and_then(|(number, count)| Some((number.parse().ok()?, count.parse().ok()?)));
        let shard = numbers.map(|(number, count)| Self { number, count });
        shard
            .filter(|shard| (1..=shard.count).contains(&shard.number))
            .ok_or("expected I/N with I from 1 to N, as in 2/8")
    }
}

pub struct Member {
    pub path: PathBuf,
    /// Whether another file of the whole suite would give its certificate the same name.
    pub shares_stem: bool,
}

/// The Lustre files below `folder`, without hidden ones and the copies that certificates keep.
fn sources_in(folder: &Path) -> Vec<PathBuf> {
    let is_hidden = |name: &Path| name.iter().any(|part| part.as_encoded_bytes().starts_with(b"."));
    let is_copy = |path: &Path| {
        path.parent().is_some_and(|parent| parent.ends_with("source") && parent.with_file_name("SHA256SUMS").exists())
    };
    let is_lustre = |name: &Path| name.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("lus"));
    let names = files::list(folder).into_iter().filter(|name| is_lustre(name) && !is_hidden(name));
    names.map(|name| folder.join(name)).filter(|path| !is_copy(path)).collect()
}

/// Leaves out the files that others include, and that cannot be checked alone: they have no property, or are fragments.
fn without_libraries(mut paths: Vec<PathBuf>, reading: &Reading) -> Vec<PathBuf> {
    let includes = |path: &PathBuf| {
        let mut sources = Sources::default();
        let _ = parse_program(path, Origin::Disk, reading.dialect, &mut sources);
        sources.files.into_iter().skip(1).filter_map(|file| file.path.canonicalize().ok())
    };
    let mut included = FxHashSet::default();
    // Files that include each other must not all vanish, so one that is included already cannot rule out others.
    for path in &paths {
        if path.canonicalize().is_ok_and(|path| !included.contains(&path)) {
            included.extend(includes(path));
        }
    }
    let is_included = |path: &Path| path.canonicalize().is_ok_and(|path| included.contains(&path));
    paths.retain(|path| !is_included(path) || Model::load(path, reading).is_ok());
    paths
}

pub fn stem(path: &Path) -> String {
    files::plain_name(&path.file_stem().unwrap_or_default().to_string_lossy())
}

pub fn members(arguments: &[PathBuf], shard: Option<Shard>, reading: &Reading) -> Vec<Member> {
    let mut paths = Vec::new();
    for argument in arguments {
        let found = without_libraries(sources_in(argument), reading);
        paths.extend(found.is_empty().then(|| argument.clone()).into_iter().chain(found));
    }
    let mut seen = FxHashSet::default();
    paths.retain(|path| seen.insert(std::path::absolute(path).unwrap_or_else(|_| path.clone())));
    if shard.is_some() {
        // Every shard must count alike, whatever order its shell gave.
        paths.sort();
    }
    let mut uses: FxHashMap<String, usize> = FxHashMap::default();
    paths.iter().for_each(|path| *uses.entry(stem(path).to_lowercase()).or_default() += 1);
    let Shard { number, count } = shard.unwrap_or(Shard { number: 1, count: 1 });
    let own = paths.into_iter().skip(number - 1).step_by(count);
    own.map(|path| Member { shares_stem: uses[&stem(&path).to_lowercase()] > 1, path }).collect()
}
