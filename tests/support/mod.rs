//! Runs the binary and the real Rocq for the integration tests, which all share one compiled library.

#![allow(dead_code, reason = "each test binary uses a part of this")]

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use lusproof::evidence::{Library, Rocq, RocqSetup};

pub const ROOT: &str = env!("CARGO_MANIFEST_DIR");
pub const BINARY: &str = env!("CARGO_BIN_EXE_lusproof");

/// The one just built, unless `LUSPROOF` names another build of the same sources, such as an optimized one.
pub fn binary() -> String {
    std::env::var("LUSPROOF").unwrap_or(BINARY.into())
}

/// In place of the user's cache, unless the user names one.
pub fn cache() -> PathBuf {
    std::env::var_os("LUSPROOF_CACHE").map_or(Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache"), PathBuf::from)
}

/// Rocq, with the library compiled. `rocq().check(folder)` checks the Proof.v in `folder`.
pub fn rocq() -> &'static Rocq<'static> {
    static ROCQ: LazyLock<Rocq> = LazyLock::new(|| {
        let setup = RocqSetup { cache: cache(), ..RocqSetup::default() };
        Rocq::new(Library::own(), setup, &|| ()).expect("Rocq is installed, and compiles the library")
    });
    &ROCQ
}

/// A command that has ended.
#[derive(Debug)]
pub struct Run {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        Self { status: output.status.code().unwrap_or(-1), stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }

    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, status, "{}{}", self.stdout, self.stderr);
        self
    }

    /// Asserts that `text` was printed, on either stream.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        let all = format!("{}{}", self.stdout, self.stderr);
        assert!(all.contains(text), "`{text}` is not in:\n{all}");
        self
    }

    /// The first line of `--json`.
    #[track_caller]
    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(self.stdout.lines().next().unwrap_or_default()).unwrap_or_else(|_| panic!("{self:?}"))
    }
}

/// An empty folder to work in, with a space in its name.
pub struct Sandbox(tempfile::TempDir);

impl Sandbox {
    pub fn new() -> Self {
        Self(tempfile::TempDir::with_prefix("lusproof test ").unwrap())
    }

    /// With a copy of each of these files of `examples/`.
    pub fn with_examples(names: &[&str]) -> Self {
        let sandbox = Self::new();
        for name in names {
            sandbox.write(name, fs::read(Path::new(ROOT).join("examples").join(name)).unwrap());
        }
        sandbox
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> &Self {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
        self
    }

    #[track_caller]
    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    /// Replaces the first `old` in a file, which must have one.
    #[track_caller]
    pub fn edit(&self, name: &str, old: &str, new: &str) -> &Self {
        let text = self.read(name);
        assert!(text.contains(old), "`{old}` is not in {name}");
        self.write(name, text.replacen(old, new, 1))
    }

    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.0).env("LUSPROOF_CACHE", cache()).env_remove("CLICOLOR_FORCE");
        command.env_remove("MAKEFLAGS").env_remove("MAKELEVEL");
        command
    }

    pub fn lusproof(&self, arguments: &[&str]) -> Run {
        Run::of(self.command(&binary()).args(arguments))
    }

    /// Runs a line of the shell, which finds `lusproof` on its PATH.
    pub fn shell(&self, line: &str) -> Run {
        let path = format!("{}:{}", Path::new(BINARY).parent().unwrap().display(), std::env::var("PATH").unwrap());
        Run::of(self.command("sh").args(["-c", line]).env("PATH", path))
    }

    pub fn make(&self, folder: &str, goals: &[&str]) -> Run {
        Run::of(self.make_command(folder).args(goals))
    }

    /// `make` in a folder that `gen` wrote, which is lent the compiled library.
    pub fn make_command(&self, folder: &str) -> Command {
        let objects = self.read(&format!("{folder}/_CoqProject"));
        let objects = objects.lines().filter(|line| line.ends_with(".v")).map(|source| format!("{source}o"));
        for object in [".rocq-version".to_owned()].into_iter().chain(objects) {
            let copy = self.path(folder).join(&object);
            if !copy.exists() {
                fs::copy(rocq().compiled.join(&object), copy).unwrap();
            }
        }
        let mut command = self.command("make");
        command.args(["-C", folder]);
        command
    }

    /// Compiles one Rocq file against the library, from its own folder.
    pub fn coqc(&self, name: &str) -> Run {
        let path = self.path(name);
        let mut command = self.command("sh");
        command.arg(rocq().compiled.join("rocq.sh")).arg("compile").arg(path.file_name().unwrap());
        Run::of(command.current_dir(path.parent().unwrap()))
    }
}
