//! What lusproof tells people and tools about a run.

pub mod trace;
