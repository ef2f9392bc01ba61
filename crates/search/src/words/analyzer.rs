//! Turns the text of a document's rows into terms.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::inverter::{Inverter, TermId};
use super::postings::Place;
use crate::DocId;
use crate::text::term::{self, Token};

/// Remembers the terms of each short word, since stemming is the slowest step.
#[derive(Default)]
pub(super) struct Analyzer {
    pub(super) inverter: Inverter,
    /// Each word's stem, and the place of its few other terms in `other_terms`. Keeping the word
    /// and its stem inline spares two cache misses.
    known: FxHashMap<u128, (TermId, Range<u32>)>,
    other_terms: Vec<TermId>,
}

impl Analyzer {
    pub(super) fn add_document<'a>(&mut self, id: DocId, rows: impl Iterator<Item = &'a str>) {
        let numbered = rows.zip(self.inverter.rows()..);
        let lengths: Vec<u32> = numbered.map(|(text, row)| self.add_row(row, text)).collect();
        self.inverter.add_document(id, &lengths);
    }

    /// Returns the row's number of words.
    fn add_row(&mut self, row: u32, text: &str) -> u32 {
        term::for_each_token(text, |position, token| {
            let place = Place { row, position: position.try_into().unwrap_or(u16::MAX) };
            match token {
                Token::Word(word) => self.add_word(word, place),
                Token::Term(term) => self.add_term(term, place),
            }
        })
    }

    fn add_word(&mut self, word: &str, place: Place) {
        if word.len() > size_of::<u128>() {
            self.add_term(&term::stemmed(word), place);
            return term::besides_stem(word).for_each(|term| self.add_term(&term, place));
        }
        let key = word.bytes().fold(0, |key, byte| key << 8 | u128::from(byte));
        let (stem, others) = self.known.entry(key).or_insert_with(|| {
            let (stem, start) = (self.inverter.id_of(&term::stemmed(word)), self.other_terms.len());
            self.other_terms.extend(term::besides_stem(word).map(|it| self.inverter.id_of(&it)));
            (stem, start as u32..self.other_terms.len() as u32)
        });
        self.inverter.add(*stem, place);
        others.clone().for_each(|at| self.inverter.add(self.other_terms[at as usize], place));
    }

    fn add_term(&mut self, term: &str, place: Place) {
        let id = self.inverter.id_of(term);
        self.inverter.add(id, place);
    }
}
