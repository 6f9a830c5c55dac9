//! Any bytes are a program, or get an error.

#![no_main]

use lusproof::source::Sources;
use lusproof::syntax::{Origin, parse_program};
use lusproof_fuzz::{dialect, files, render};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (files, mut sources) = (files(bytes), Sources::default());
    if let Err(errors) = parse_program(&files[0].0, Origin::Stored(&files), dialect(bytes), &mut sources) {
        render(&sources, &errors);
    }
});
