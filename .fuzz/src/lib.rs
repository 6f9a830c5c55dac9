//! What the fuzz targets share.

use std::path::PathBuf;

use lusproof::report::Failure;
use lusproof::source::{Diagnostic, Sources};
use lusproof::syntax::Dialect;

/// The input as the only file there is, so that an `include` never reads the disk.
pub fn files(bytes: &[u8]) -> [(PathBuf, Vec<u8>); 1] {
    [("input.lus".into(), bytes.into())]
}

/// Picked by the input's length, so that every input stays an ordinary Lustre file.
pub fn dialect(bytes: &[u8]) -> Option<Dialect> {
    [Dialect::Kind2, Dialect::JKind, Dialect::Velus, Dialect::V6].get(bytes.len() % 7).copied()
}

/// Every refusal has a message, and a place that can be shown.
pub fn render(sources: &Sources, errors: &[Diagnostic]) {
    assert!(!Failure::refused(sources, errors).to_string().is_empty());
}
