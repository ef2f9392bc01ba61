//! Turns a row's text into the terms that tantivy stores.

use rustc_hash::FxHashMap;
use tantivy::tokenizer::{Token, TokenStream, Tokenizer};

use crate::text::fold::normalize;
use crate::text::identifier::{humps, without_version_mark, words_and_links};
use crate::text::script::characters_and_pairs;
use crate::text::units::{Unit, units};
use crate::text::{filler, term};

/// Begins a term at the next position.
const NEXT: char = '\n';
/// Begins another term at the same position.
const ALSO: char = '\t';

/// A row's terms, as [`TermTokenizer`] reads them.
#[derive(Default)]
pub(super) struct Row {
    pub(super) terms: String,
    pub(super) positions: u32,
}

/// Remembers the terms of each word, as stemming is the dearest step.
#[derive(Default)]
pub(super) struct Analyzer {
    known: FxHashMap<Box<str>, Box<str>>,
}

impl Analyzer {
    pub(super) fn row(&mut self, text: &str) -> Row {
        let mut row = Row { terms: String::with_capacity(text.len() * 5 / 4), positions: 0 };
        for unit in units(&normalize(text)) {
            match unit {
                Unit::Word(word) => self.word(word, &mut row),
                Unit::Compound(compound) => self.compound(without_version_mark(compound), &mut row),
                Unit::Run(run) => {
                    for (character, pair) in characters_and_pairs(run) {
                        row.next(character);
                        pair.into_iter().for_each(|pair| also(&mut row.terms, pair));
                    }
                }
            }
        }
        row
    }

    fn word(&mut self, word: &str, row: &mut Row) {
        if let Some(terms) = self.known.get(word) {
            return row.next(terms);
        }
        let (mut terms, humps) = (term::stemmed(word), humps(word));
        if !humps.is_empty() || filler::is_acronym(word) {
            also(&mut terms, &term::exact(word));
        }
        humps.iter().for_each(|hump| also(&mut terms, &term::stemmed(hump)));
        row.next(&terms);
        self.known.insert(word.into(), terms.into());
    }

    fn compound(&mut self, compound: &str, row: &mut Row) {
        for (word, link) in words_and_links(compound) {
            self.word(word, row);
            link.into_iter().for_each(|link| also(&mut row.terms, &term::stemmed(&link)));
        }
        also(&mut row.terms, &term::exact(compound));
    }
}

impl Row {
    fn next(&mut self, terms: &str) {
        self.terms.push(NEXT);
        self.terms.push_str(terms);
        self.positions += 1;
    }
}

fn also(terms: &mut String, term: &str) {
    terms.push(ALSO);
    terms.push_str(term);
}

/// Hands tantivy the terms of a [`Row`].
#[derive(Clone, Default)]
pub(super) struct TermTokenizer(Token);

pub(super) struct TermStream<'a> {
    rest: &'a str,
    token: &'a mut Token,
}

impl Tokenizer for TermTokenizer {
    type TokenStream<'a> = TermStream<'a>;

    fn token_stream<'a>(&'a mut self, terms: &'a str) -> TermStream<'a> {
        self.0.position = 0;
        TermStream { rest: terms, token: &mut self.0 }
    }
}

impl TokenStream for TermStream<'_> {
    fn advance(&mut self) -> bool {
        let Some((mark, rest)) = self.rest.split_at_checked(1) else { return false };
        let length = rest.bytes().position(|byte| matches!(char::from(byte), NEXT | ALSO));
        let term;
        (term, self.rest) = rest.split_at(length.unwrap_or(rest.len()));
        self.token.position += usize::from(mark.starts_with(NEXT));
        term.clone_into(&mut self.token.text);
        true
    }

    fn token(&self) -> &Token {
        self.token
    }

    fn token_mut(&mut self) -> &mut Token {
        self.token
    }
}
