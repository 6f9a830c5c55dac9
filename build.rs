//! Embeds the Rocq library and its rules in the binary: the sources only, whatever else lies in `coq/`.

use std::path::Path;
use std::{env, fs, io};

const RULES: [&str; 8] =
    ["Makefile", "_CoqProject", "audit.sh", "certify.sh", "rocq.sh", "smtcoq-axioms.txt", "theorems.sh", "verdicts.sh"];

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=coq/_CoqProject");
    let project = fs::read_to_string("coq/_CoqProject")?;
    let entries: String = (RULES.into_iter().chain(project.lines().filter(|line| line.ends_with(".v"))))
        .map(|name| format!("({name:?}, include_str!(concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/coq/\", {name:?}))),"))
        .collect();
    let out = env::var_os("OUT_DIR").expect("cargo sets OUT_DIR");
    fs::write(Path::new(&out).join("library.rs"), format!("&[{entries}]"))
}
