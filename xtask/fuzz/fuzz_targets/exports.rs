//! Any bytes as a chat or memory export give documents or skips, and never a panic or a hang.
#![no_main]

use std::{fs, ops::ControlFlow};

use ziggurat_import::{Importer, Item};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let file = tempfile::Builder::new().suffix(".json").tempfile().unwrap();
    fs::write(file.path(), bytes).unwrap();
    let _ = Importer::in_process().read(file.path(), &mut |item| {
        if let Item::Document(document) = item {
            assert!(!document.text.is_empty());
        }
        ControlFlow::Continue(())
    });
});
