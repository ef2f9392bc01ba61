//! Turns a row's text into the terms that tantivy stores.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::inverter::{Inverter, TermId};
use crate::text::fold::normalize;
use crate::text::identifier::{humps, without_version_mark, words_and_links};
use crate::text::script::characters_and_pairs;
use crate::text::units::{Unit, units};
use crate::text::{filler, term};

/// Remembers the terms of each short word, as stemming is the dearest step.
#[derive(Default)]
pub(super) struct Analyzer {
    pub(super) inverter: Inverter,
    /// Each word's place in `known_terms`. Inline keys spare every word a cache miss.
    known: FxHashMap<[u8; 16], Range<u32>>,
    known_terms: Vec<TermId>,
}

impl Analyzer {
    /// Adds a row, and returns its number of words.
    pub(super) fn row(&mut self, text: &str) -> u32 {
        for unit in units(&normalize(text)) {
            match unit {
                Unit::Word(word) => self.word(word),
                Unit::Compound(compound) => self.compound(without_version_mark(compound)),
                Unit::Run(run) => {
                    for (character, pair) in characters_and_pairs(run) {
                        self.inverter.advance();
                        [character].into_iter().chain(pair).for_each(|term| self.add(term));
                    }
                }
            }
        }
        self.inverter.end_row()
    }

    fn word(&mut self, word: &str) {
        self.inverter.advance();
        let mut key = [0; 16];
        let Some(start) = key.get_mut(..word.len()) else {
            return terms_of(word).for_each(|term| self.add(&term));
        };
        start.copy_from_slice(word.as_bytes());
        let place = self.known.entry(key).or_insert_with(|| {
            let start = self.known_terms.len() as u32;
            self.known_terms.extend(terms_of(word).map(|term| self.inverter.id_of(&term)));
            start..self.known_terms.len() as u32
        });
        place.clone().for_each(|at| self.inverter.add(self.known_terms[at as usize]));
    }

    fn compound(&mut self, compound: &str) {
        for (word, link) in words_and_links(compound) {
            self.word(word);
            link.into_iter().for_each(|link| self.add(&term::stemmed(&link)));
        }
        self.add(&term::exact(compound));
    }

    fn add(&mut self, term: &str) {
        let id = self.inverter.id_of(term);
        self.inverter.add(id);
    }
}

fn terms_of(word: &str) -> impl Iterator<Item = String> {
    let humps = humps(word);
    let exact = (!humps.is_empty() || filler::is_acronym(word)).then(|| term::exact(word));
    [term::stemmed(word)].into_iter().chain(exact).chain(humps.into_iter().map(term::stemmed))
}
