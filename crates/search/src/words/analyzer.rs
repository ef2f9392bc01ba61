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
    /// Each word's place in `known_terms`. Inline keys spare every word a cache miss.
    known: FxHashMap<[u8; 16], Range<u32>>,
    known_terms: Vec<TermId>,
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
        let mut key = [0; 16];
        let Some(start) = key.get_mut(..word.len()) else {
            return term::of_word(word).for_each(|term| self.add_term(&term, place));
        };
        start.copy_from_slice(word.as_bytes());
        let terms = self.known.entry(key).or_insert_with(|| {
            let start = self.known_terms.len() as u32;
            self.known_terms.extend(term::of_word(word).map(|term| self.inverter.id_of(&term)));
            start..self.known_terms.len() as u32
        });
        terms.clone().for_each(|at| self.inverter.add(self.known_terms[at as usize], place));
    }

    fn add_term(&mut self, term: &str, place: Place) {
        let id = self.inverter.id_of(term);
        self.inverter.add(id, place);
    }
}
