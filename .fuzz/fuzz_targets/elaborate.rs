//! A program that elaborates can be normalized and stated in Rocq, and its core reads back as Lustre.

#![no_main]

use lusproof::core::{Instances, print, uninitialized};
use lusproof::elaborate::{Options, load_stored, load_text};
use lusproof::source::Sources;
use lusproof::{certificate, nlustre};
use lusproof_fuzz::{dialect, files, render};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut sources = Sources::default();
    let plain = Options { properties_optional: true, ..Options::default() };
    let options = Options { dialect: dialect(bytes), runtime_errors: bytes.len() % 4 == 0, ..plain.clone() };
    let program = match load_stored(&files(bytes), &options, &mut sources) {
        Ok(elaborated) => elaborated.program,
        Err(errors) => return render(&sources, &errors),
    };
    for &main in &program.mains {
        let instances = match Instances::new(&program, main) {
            Ok(instances) => instances,
            Err(error) => return render(&sources, &[error]),
        };
        uninitialized(&instances);
        let node = nlustre::normalize(&instances, &nlustre::Options::default());
        assert_eq!(certificate::statement(&instances).claims.len(), node.properties.len());
    }
    let core = print(&program);
    if let Err(errors) = load_text(&core, &plain, &mut Sources::default()) {
        panic!("{core}\n{errors:?}");
    }
});
