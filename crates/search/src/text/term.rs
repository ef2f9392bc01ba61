//! The terms under which words are indexed.

use std::collections::BTreeSet;

use frostem::{Algorithm, Stemmer};

use super::filler;
use super::fold::{fold, normalize};
use super::identifier::{humps, without_version_mark, words_and_links};
use super::script::characters_and_pairs;
use super::units::{Unit, units};

/// Longer terms are cut. A SHA-512 in hex still fits.
const MAX_TERM_BYTES: usize = 128;

/// A piece of a document's text.
pub(crate) enum Token<'a> {
    /// A word as written. Its terms are [`stemmed`] and [`besides_stem`].
    Word(&'a str),
    /// A finished term.
    Term(&'a str),
}

/// Visits the tokens of a document's text with their positions, and returns its number of words.
pub(crate) fn for_each_token(text: &str, mut visit: impl FnMut(u32, Token)) -> u32 {
    let mut position = 0;
    for unit in units(&normalize(text)) {
        match unit {
            Unit::Word(word) => {
                position += 1;
                visit(position, Token::Word(word));
            }
            Unit::Compound(compound) => {
                let compound = without_version_mark(compound);
                for (word, link) in words_and_links(compound) {
                    position += 1;
                    visit(position, Token::Word(word));
                    link.into_iter().for_each(|link| visit(position, Token::Term(&stemmed(&link))));
                }
                visit(position, Token::Term(&exact(compound)));
            }
            Unit::Run(run) => {
                for (character, pair) in characters_and_pairs(run) {
                    position += 1;
                    [character]
                        .into_iter()
                        .chain(pair)
                        .for_each(|it| visit(position, Token::Term(it)));
                }
            }
        }
    }
    position
}

/// The stems of a text's first `most` different words, without filler. In scripts that are written
/// without spaces, each pair of characters counts as a word.
pub fn subject_words(text: &str, most: usize) -> BTreeSet<String> {
    let (text, mut words) = (normalize(text), BTreeSet::new());
    for unit in units(&text) {
        let found: Vec<String> = match unit {
            Unit::Word(word) => vec![stemmed(word)],
            Unit::Compound(all) => words_and_links(all).map(|(word, _)| stemmed(word)).collect(),
            Unit::Run(run) => {
                characters_and_pairs(run).filter_map(|it| it.1).map(Into::into).collect()
            }
        };
        for word in found.into_iter().filter(|word| !word.starts_with('~')) {
            if words.len() == most {
                return words;
            }
            words.insert(word);
        }
    }
    words
}

/// The terms of a word in a document besides its stem: for `camelCase`, its spelling and its parts.
pub(crate) fn besides_stem(word: &str) -> impl Iterator<Item = String> {
    let humps = humps(word);
    let exact = (!humps.is_empty() || filler::is_acronym(word)).then(|| exact(word));
    exact.into_iter().chain(humps.into_iter().map(stemmed))
}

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
