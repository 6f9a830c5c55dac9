//! The folder that `gen` writes, and the runs of Rocq that check it.
//!
//! ```text
//! Makefile, *.sh, _CoqProject, Spec/, ...   the library
//! certs/.index/NAME                         the source that certs/NAME is for
//! certs/NAME/                               manifest.json, SHA256SUMS, source/
//! certs/NAME/[node_MAIN/]                   the four Rocq files, verdicts.tsv, traces/
//! ```

mod acceptance;
mod audit;
pub mod files;
mod folder;
mod library;
mod manifest;
mod process;
mod rocq;
mod screening;
mod settings;

pub use acceptance::Acceptance;
pub use audit::Archive;
pub use folder::{Certificate, Folder};
pub use library::Library;
pub use manifest::{Manifest, SourceCopy, local_path};
pub use process::Stopped;
pub use rocq::{Rocq, RocqSetup, locate};
pub use settings::{Goal, Method, Reading, Refinement};

/// The release of lusproof.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");
