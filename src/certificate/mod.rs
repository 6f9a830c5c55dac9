//! Certificates: the Rocq files that back each verdict.

pub mod digits;
