//! What a note says of a page, or submits for signing, is the same after it is written again.
#![no_main]

use ziggurat_canon::Amendment;
use ziggurat_guard::Submission;
use ziggurat_review::Claims;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let _ = Claims::of(text);
    if let Some((page, amendment)) = Amendment::parse(text) {
        let again = Amendment::parse(&amendment.to_note(&page, ""));
        assert_eq!(again.map(|(page, _)| page), Some(page));
    }
    if let Some(submission) = Submission::parse(text) {
        let again = Submission::parse(&submission.to_note());
        assert_eq!(again.map(|it| it.to_sign()), Some(submission.to_sign()));
    }
});
