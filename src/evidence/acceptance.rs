//! The record of which Rocq accepted a certificate. `certify.sh` writes it too.
//!
//! It names the certificate by its hash, so it does not pass to another one that is copied over the first.

use std::fs;
use std::path::Path;

use super::files;
use super::folder::SUMS;
use crate::report::Failure;
use crate::report::findings::Node;

pub(super) const FILE: &str = "checked.txt";

fn identity(certificate: &Path) -> String {
    format!("{}  {SUMS}", files::sha256(&fs::read(certificate.join(SUMS)).unwrap_or_default()))
}

/// The version of Rocq that accepted the theorems of `node`, as they now are in the folder `certificate`.
pub fn read(certificate: &Path, node: &Node) -> Option<String> {
    let record = fs::read_to_string(certificate.join(node.file(FILE))).ok()?;
    let mut lines = record.lines();
    let version = lines.next()?;
    (lines.next()? == identity(certificate)).then(|| version.into())
}

pub fn write(certificate: &Path, node: &Node, version: &str) -> Result<(), Failure> {
    if read(certificate, node).as_deref() == Some(version) {
        return Ok(());
    }
    files::replace(&certificate.join(node.file(FILE)), format!("{version}\n{}\n", identity(certificate)).as_bytes())
}
