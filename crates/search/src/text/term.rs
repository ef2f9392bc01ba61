//! The terms under which words are indexed.

use frostem::{Algorithm, Stemmer};

use super::filler;
use super::fold::fold;

/// Longer terms are cut. A SHA-512 in hex still fits.
const MAX_TERM_BYTES: usize = 128;

/// The term shared by all forms of `word`.
pub(crate) fn stemmed(word: &str) -> String {
    let word = cut(word);
    let folded = fold(word);
    let stem = |algorithm, word: &str| Stemmer::new(algorithm).stem(word).into_owned();
    match folded.chars().next() {
        // Marked, so that "willing" does not find every "will".
        _ if filler::is_english(&folded) => format!("~{folded}"),
        Some('a'..='z') if folded.is_ascii() => stem(Algorithm::English, &folded),
        Some('α'..='ω') => fold(&stem(Algorithm::Greek, &folded)),
        // Russian endings tell й from и, and folding does not.
        Some('а'..='я') => fold(&stem(Algorithm::Russian, &word.to_lowercase())),
        Some('\u{0621}'..='\u{064A}') => stem(Algorithm::Arabic, &folded),
        _ => folded,
    }
}

/// The term for just this spelling of `identifier`, in any case.
pub(crate) fn exact(identifier: &str) -> String {
    format!("={}", fold(cut(identifier)))
}

fn cut(word: &str) -> &str {
    &word[..word.floor_char_boundary(MAX_TERM_BYTES)]
}
