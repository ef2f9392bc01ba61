//! An excerpt keeps to its size, and the warnings and the mask for secrets take any text.
#![no_main]

use ziggurat_search::{Query, excerpt};

libfuzzer_sys::fuzz_target!(|body: &str| {
    let query = Query::new(body.lines().last().unwrap_or_default());
    assert!(excerpt(&query, body, 120).chars().count() <= 120);
    let _ = ziggurat_inspect::concealed(body);
    if ziggurat_inspect::secrets(body).is_empty() {
        assert_eq!(ziggurat_inspect::masked(body), body);
    }
});
