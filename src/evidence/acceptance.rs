//! The record of which Rocq accepted a certificate. `certify.sh` writes it too.
//!
//! It names the certificate by its hash, so it does not pass to another one that is copied over the first.

use std::fs;
use std::path::{Path, PathBuf};

use super::files;
use super::folder::SUMS;
use crate::report::Failure;
use crate::report::findings::Node;

pub(super) const FILE: &str = "checked.txt";

/// The records of a certificate as it was at one moment.
#[derive(PartialEq, Eq)]
pub struct Acceptance {
    certificate: PathBuf,
    identity: String,
}

impl Acceptance {
    pub fn of(certificate: &Path) -> Self {
        let hash = files::sha256(&fs::read(certificate.join(SUMS)).unwrap_or_default());
        Self { certificate: certificate.into(), identity: format!("{hash}  {SUMS}") }
    }

    /// The version of Rocq that accepted the theorems of `node`.
    pub fn read(&self, node: &Node) -> Option<String> {
        let record = fs::read_to_string(self.certificate.join(node.file(FILE))).ok()?;
        let mut lines = record.lines();
        let version = lines.next()?;
        (lines.next()? == self.identity).then(|| version.into())
    }

    pub fn write(&self, node: &Node, version: &str) -> Result<(), Failure> {
        if self.read(node).as_deref() == Some(version) {
            return Ok(());
        }
        files::replace(&self.certificate.join(node.file(FILE)), format!("{version}\n{}\n", self.identity).as_bytes())
    }
}
