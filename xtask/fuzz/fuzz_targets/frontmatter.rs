//! A page either fails with a message that is safe to print, or is shown as all that was hashed.
#![no_main]

use ziggurat_canon::{ParseErrorKind, hidden};
use ziggurat_gold::PageText;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let parse = |bytes: &[u8]| PageText::parse("knowledge/a.md".parse().unwrap(), bytes);
    match parse(bytes) {
        Ok(text) => match parse(text.signed_text().as_bytes()) {
            Ok(shown) => assert_eq!(shown.page().digest(), text.page().digest()),
            // Escapes and spelled-out aliases take room.
            Err(error) => assert_eq!(error.kind(), ParseErrorKind::Limit),
        },
        Err(error) => {
            assert!(error.message().is_ascii() && hidden::find(error.message()).next().is_none());
        }
    }
});
