//! The counts in another machine's ref are refused, or are the same after they are written again.
#![no_main]

use ziggurat_canon::json;
use ziggurat_state::Counts;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(counts) = json::parse::<Counts>(bytes) {
        let again = json::parse::<Counts>(&serde_json::to_vec(&counts).unwrap());
        assert_eq!(again.ok(), Some(counts));
    }
});
