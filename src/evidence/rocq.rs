//! Runs the user's Rocq, on a copy of the library that is compiled once and then kept.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::time::Duration;
use std::{env, fs};

use super::process::{self, INSTALL, Output, Stopped};
use super::{Library, files};
use crate::report::{Failure, Status};

/// How Rocq is run. `COQBIN` or the PATH says which.
#[derive(Clone, Debug)]
pub struct RocqSetup {
    /// An absolute path, where compiled libraries are kept.
    pub cache: PathBuf,
    /// For each run of Rocq.
    pub limit: Duration,
    /// Raised from outside to stop whatever runs at that moment.
    pub interrupts: Arc<AtomicUsize>,
}

impl Default for RocqSetup {
    fn default() -> Self {
        Self { cache: cache_folder(), limit: Duration::from_secs(3600), interrupts: Arc::default() }
    }
}

/// An installed Rocq, with a compiled library.
pub struct Rocq<'a> {
    pub version: String,
    /// The library with its rules and `.vo` files.
    pub compiled: PathBuf,
    library: &'a Library,
    setup: RocqSetup,
    _uncached: Option<tempfile::TempDir>,
}

/// Where lusproof keeps what it can make again.
fn cache_folder() -> PathBuf {
    let setting = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let shared = || setting("XDG_CACHE_HOME").or_else(|| env::home_dir().map(|home| home.join(".cache")));
    let folder = setting("LUSPROOF_CACHE").unwrap_or_else(|| shared().unwrap_or_default().join("lusproof"));
    std::path::absolute(&folder).unwrap_or(folder)
}

fn coqbin() -> Option<PathBuf> {
    std::path::absolute(env::var_os("COQBIN")?).ok()
}

fn search_path() -> Vec<PathBuf> {
    env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect()
}

/// The program that `rocq.sh` will run.
pub fn locate() -> Result<PathBuf, Failure> {
    let folders = coqbin().map_or_else(search_path, |folder| vec![folder]);
    let mut candidates = ["coqc", "rocq"].iter().flat_map(|name| folders.iter().map(move |folder| folder.join(name)));
    candidates.find(|path| path.is_file()).ok_or_else(|| {
        let place = coqbin().map_or("the PATH".into(), |folder| format!("COQBIN, {}", folder.display()));
        Failure::new(
            Status::Missing,
            format!("Rocq (Coq) is not installed: there is no coqc or rocq in {place}"),
            format!("{INSTALL}, or set COQBIN to its folder;\n`lusproof prove --no-check` gives verdicts without it"),
        )
    })
}

impl<'a> Rocq<'a> {
    /// Compiles `library` unless the cache has it, after a call to `on_compile`. With a warm cache, starts nothing.
    pub fn new(library: &'a Library, setup: RocqSetup, on_compile: &dyn Fn()) -> Result<Self, Stopped> {
        let program = locate()?;
        let stamp = fs::metadata(&program).map_err(Failure::io("read", &program))?;
        let identity = format!("{program:?} {} {} {}", stamp.len(), stamp.mtime(), stamp.mtime_nsec());
        let mut rocq = Self { version: String::new(), compiled: PathBuf::new(), library, setup, _uncached: None };

        let cache = rocq.setup.cache.clone();
        let note_name = format!("rocq-{}.txt", &files::sha256(identity.as_bytes())[..16]);
        let description = match fs::read_to_string(cache.join(&note_name)) {
            Ok(description) => description,
            Err(_) => {
                let description = rocq.describe(&program)?;
                let _ = files::replace(&cache.join(note_name), description.as_bytes());
                description
            }
        };
        rocq.version = description.lines().next().unwrap_or_default().into();

        let name = format!("library-{}", &files::sha256((library.digest() + &description).as_bytes())[..16]);
        rocq.compiled = cache.join(&name);
        if !rocq.compiled.is_dir() {
            if files::create_folder(&cache).is_err() || tempfile::tempfile_in(&cache).is_err() {
                rocq.compiled = rocq._uncached.insert(files::temporary_folder()?).path().join(name);
            }
            on_compile();
            let _lock = files::lock(rocq.cache())?;
            if !rocq.compiled.is_dir() {
                rocq.compile_library()?;
            }
        }
        Ok(rocq)
    }

    fn cache(&self) -> &Path {
        self.compiled.parent().expect("a library lies in a cache folder")
    }

    /// Its version, then the place of its standard library: programs that agree on both can share `.vo` files.
    fn describe(&self, program: &Path) -> Result<String, Stopped> {
        let subcommand = program.ends_with("rocq").then_some("compile");
        let mut description = String::new();
        for question in ["--version", "-where"] {
            let output = self.run(Command::new(program).args(subcommand).arg(question))?;
            if !output.success {
                let message = format!("{} does not run:\n{}", program.display(), output.last_lines());
                return Err(Failure::new(Status::Missing, message, INSTALL).into());
            }
            description += &output.text;
        }
        Ok(description)
    }

    /// The result takes its place by a rename, so no other run finds it half built. The cache must be locked.
    fn compile_library(&self) -> Result<(), Stopped> {
        let cache = self.cache();
        let entries = fs::read_dir(cache).into_iter().flatten().flatten();
        for abandoned in entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(files::DRAFT)) {
            let _ = fs::remove_dir_all(abandoned.path());
        }
        let scratch = tempfile::TempDir::with_prefix_in(files::DRAFT, cache).map_err(Failure::io("write in", cache))?;
        let draft = scratch.path().join("new");
        self.library.install(&draft)?;
        let mut make = Command::new("make");
        make.arg("library").current_dir(&draft).env_remove("MAKEFLAGS");
        let output = self.run_within(&mut make, self.setup.limit * self.library.sources().count() as u32)?;
        if output.text.contains("Cannot find a physical path") {
            let message = format!("{} is installed without its standard library", self.version);
            return Err(Failure::new(Status::Missing, message, INSTALL).into());
        }
        if !output.success {
            let message = format!("{} cannot compile the library:\n{}", self.version, output.last_lines());
            let help = format!("lusproof needs Coq 8.16 or later, and room in {}", cache.display());
            return Err(Failure::new(Status::Internal, message, help).into());
        }
        let _ = fs::rename(&self.compiled, scratch.path().join("old"));
        match fs::rename(&draft, &self.compiled) {
            Err(error) if !self.compiled.is_dir() => Err(Failure::io("write", &self.compiled)(error).into()),
            _ => Ok(()),
        }
    }

    /// One of the library's scripts, to be run in `folder`.
    pub(super) fn script(&self, name: &str, folder: &Path) -> Command {
        let mut command = Command::new("/bin/sh");
        command.arg(self.compiled.join(name)).current_dir(folder);
        command
    }

    /// Checks the proofs of `file` in `folder`, and writes no `.vo`.
    fn verify(&self, folder: &Path, file: &str) -> Result<Output, Stopped> {
        let output = self.run(self.script("rocq.sh", folder).args(["compile", "-vok", file]));
        let _ = fs::remove_file(folder.join(file).with_extension("vok"));
        output
    }

    fn probe(&self, text: &str) -> Result<Output, Stopped> {
        let folder = files::temporary_folder()?;
        files::write(&folder.path().join("Probe.v"), text.as_bytes())?;
        self.verify(folder.path(), "Probe.v")
    }

    /// Whether Rocq accepts `text`.
    pub fn accepts(&self, text: &str) -> Result<bool, Stopped> {
        Ok(self.probe(text)?.success)
    }

    pub fn require_smtcoq(&self) -> Result<(), Stopped> {
        let has_verit = search_path().iter().any(|folder| folder.join("veriT").is_file());
        let missing = match self.accepts("Require SMTCoq.SMTCoq.")? {
            true if has_verit => return Ok(()),
            true => "veriT is not on the PATH".into(),
            false => format!("SMTCoq is not installed for {}", self.version),
        };
        let help = "docs/smtcoq.md says how to install SMTCoq and veriT; `--backend builtin` needs neither";
        Err(Failure::new(Status::Missing, missing, help).into())
    }

    /// Makes `attempt`. If that fails and the library no longer loads, as after an update of Rocq's standard
    /// library, compiles it again and makes a second one.
    pub(super) fn with_sound_library(&self, attempt: impl Fn() -> Result<Output, Stopped>) -> Result<Output, Stopped> {
        let built = || fs::metadata(&self.compiled).ok().map(|folder| folder.ino());
        let (before, output) = (built(), attempt()?);
        if output.success {
            return Ok(output);
        }
        let lock = files::lock(self.cache())?;
        if built() == before {
            let modules = self.library.sources().map(|name| name.trim_end_matches(".v").replace('/', "."));
            let requires: String = modules.map(|module| format!("Require Lusproof.{module}.\n")).collect();
            let probe = self.probe(&requires)?;
            // A Rocq that was killed says nothing about the library.
            let is_whole = self.library.sums.changed(&self.compiled).next().is_none();
            if is_whole && (probe.success || !probe.text.contains("Error")) {
                return Ok(output);
            }
            self.compile_library()?;
        }
        drop(lock);
        attempt()
    }

    /// Checks the certificate whose Proof.v is in `folder`.
    pub fn check(&self, folder: &Path) -> Result<(), Stopped> {
        let output = self.with_sound_library(|| self.verify(folder, "Proof.v"))?;
        if output.success {
            return Ok(());
        }
        Err(Stopped::Failed(if output.text.contains("Error") {
            Failure::bug(format!("Rocq rejected the certificate:\n{}", output.last_lines()))
        } else {
            let message = format!("Rocq died while it checked the certificate\n{}", output.last_lines());
            Failure::new(Status::Internal, message.trim_end(), "it may have run out of memory, or been killed")
        }))
    }

    pub(super) fn run(&self, command: &mut Command) -> Result<Output, Stopped> {
        self.run_within(command, self.setup.limit)
    }

    fn run_within(&self, command: &mut Command, limit: Duration) -> Result<Output, Stopped> {
        process::run(command.envs(coqbin().map(|folder| ("COQBIN", folder))), limit, &self.setup.interrupts)
    }
}
