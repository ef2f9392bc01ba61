//! Turns the text of a query into terms, literals and the needles of its excerpts.

use super::{Literal, Query, WeightedTerm};
use crate::excerpt::Needle;
use crate::text::fold::{fold, normalize};
use crate::text::identifier::{humps, is_prose, without_version_mark, words_and_links};
use crate::text::script::{characters_and_pairs, is_han};
use crate::text::units::{Unit, units};
use crate::text::{filler, term};

const QUOTES: [char; 10] = ['"', '“', '”', '„', '«', '»', '「', '」', '『', '』'];

/// A word of a compound, which also counts through its links and as a whole.
const PART_WEIGHT: f32 = 0.7;
/// A link, a hump or a single Han character: another reading of text that is already counted.
const HINT_WEIGHT: f32 = 0.3;

pub(super) fn read(text: &str) -> Query {
    let text = normalize(text);
    let all: Vec<_> = units(&text).collect();
    let word = |unit: &Unit| if let Unit::Word(word) = unit { Some(fold(word)) } else { None };
    let words: Vec<_> = all.iter().filter_map(word).collect();
    let mut reader = Reader {
        foreign_filler: filler::foreign(&words),
        case_matters: all.len() == 1 || text.contains(char::is_lowercase),
        ..Reader::default()
    };
    let stretches: Vec<_> = text.split(QUOTES).collect();
    for (place, stretch) in stretches.iter().enumerate() {
        if place % 2 == 1 && place + 1 < stretches.len() {
            reader.phrase(stretch);
        } else {
            let mut rest = units(stretch).peekable();
            let mut is_opening = place == 0;
            while let Some(unit) = rest.next() {
                reader.unit(unit, is_opening && rest.peek().is_some());
                is_opening = false;
            }
        }
    }
    reader.finish()
}

#[derive(Default)]
struct Reader<'a> {
    query: Query,
    foreign_filler: Vec<&'a str>,
    /// False for a sentence in capitals.
    case_matters: bool,
    /// The place in `query.terms` of every term added, in order.
    added: Vec<usize>,
    /// How many units were not filler.
    subjects: usize,
    phrases: Vec<Literal>,
    identifiers: Vec<Literal>,
    /// Literals that prose also writes in other ways: `long-term`, `GitHub`, unspaced text.
    spellings: Vec<Literal>,
}

impl Reader<'_> {
    fn finish(mut self) -> Query {
        // The more else a query says, the less one spelling should decide.
        let share = 1.0 / self.subjects.max(1) as f32;
        let shares = [(self.spellings, share), (self.identifiers, (2.0 * share).min(1.0))];
        for (literals, strength) in shares.into_iter().chain([(self.phrases, 1.0)]) {
            self.query.literals.extend(literals.into_iter().map(|it| Literal { strength, ..it }));
        }
        self.query
    }

    fn phrase(&mut self, text: &str) {
        let (first, mut sequence) = (self.added.len(), Vec::new());
        for unit in units(text) {
            self.unit(unit, false);
            match unit {
                Unit::Word(word) => sequence.push(term::stemmed(word)),
                Unit::Run(run) => sequence.extend(run.chars().map(String::from)),
                Unit::Compound(compound) => {
                    let words = words_and_links(without_version_mark(compound));
                    sequence.extend(words.map(|(word, _)| term::stemmed(word)));
                }
            }
        }
        if self.added.len() == first {
            // The quotes say that the filler is meant. It scores only as the phrase.
            sequence.iter().for_each(|filler| self.term(filler.clone(), 0.0));
        }
        if !sequence.is_empty() {
            self.query.needles.push(Needle::literal(text));
            let phrase = self.literal_since(first, sequence);
            self.phrases.push(phrase);
        }
    }

    fn unit(&mut self, unit: Unit, opens_sentence: bool) {
        let first = self.added.len();
        match unit {
            Unit::Word(word) if self.case_matters && filler::is_acronym(word) => {
                self.term(term::exact(word), 1.0);
                self.query.needles.push(Needle::literal(word));
            }
            // A month and two names.
            Unit::Word(word @ ("May" | "Will" | "Can")) if !opens_sentence => self.stem(word, 1.0),
            Unit::Word(word) if self.foreign_filler.contains(&fold(word).as_str()) => {}
            Unit::Word(word) => self.word(word, 1.0),
            Unit::Compound(compound) => self.compound(without_version_mark(compound)),
            Unit::Run(run) => self.run(run),
        }
        self.subjects += usize::from(self.added.len() > first);
    }

    fn word(&mut self, word: &str, weight: f32) {
        let first = self.added.len();
        self.unless_filler(word, weight);
        let humps = humps(word);
        if !humps.is_empty() {
            humps.iter().for_each(|hump| self.unless_filler(hump, HINT_WEIGHT));
            self.identifier(first, word);
        }
    }

    fn compound(&mut self, compound: &str) {
        let first = self.added.len();
        for (word, link) in words_and_links(compound) {
            self.word(word, PART_WEIGHT);
            if let Some(link) = link {
                self.unless_filler(&link, HINT_WEIGHT);
            }
        }
        self.identifier(first, compound);
    }

    fn identifier(&mut self, first: usize, identifier: &str) {
        if self.added.len() == first {
            self.term(term::exact(identifier), 1.0);
        }
        self.query.needles.push(Needle::literal(identifier));
        let literal = self.literal_since(first, vec![term::exact(identifier)]);
        if is_prose(identifier) { &mut self.spellings } else { &mut self.identifiers }
            .push(literal);
    }

    fn run(&mut self, run: &str) {
        let first = self.added.len();
        let is_filler = filler::mask(run);
        let meant = is_filler.iter().filter(|&&is_filler| !is_filler).count();
        for (place, (character, pair)) in characters_and_pairs(run).enumerate() {
            if !is_filler[place] && meant == 1 {
                self.characters(character, 1.0);
            } else if !is_filler[place] && character.starts_with(is_han) {
                self.characters(character, HINT_WEIGHT);
            }
            if let Some(pair) = pair.filter(|_| !is_filler[place] || !is_filler[place + 1]) {
                self.characters(pair, 1.0);
            }
        }
        if meant > 0 && is_filler.len() > 1 {
            let sequence = characters_and_pairs(run).filter_map(|(_, pair)| pair).map(String::from);
            let literal = self.literal_since(first, sequence.collect());
            self.spellings.push(literal);
        }
    }

    fn characters(&mut self, characters: &str, weight: f32) {
        self.query.needles.push(Needle::characters(characters, weight));
        self.term(characters.to_owned(), weight);
    }

    fn unless_filler(&mut self, word: &str, weight: f32) {
        if !filler::is_english(&fold(word)) {
            self.stem(word, weight);
        }
    }

    fn stem(&mut self, word: &str, weight: f32) {
        let stem = term::stemmed(word);
        if !self.query.terms.iter().any(|term| term.text == stem) {
            self.query.needles.push(Needle::word(word, &stem, weight));
        }
        self.term(stem, weight);
    }

    /// A term that is repeated counts once, at its highest weight.
    fn term(&mut self, text: String, weight: f32) {
        let terms = &mut self.query.terms;
        let place = terms.iter().position(|term| term.text == text).unwrap_or_else(|| {
            terms.push(WeightedTerm { text, weight });
            terms.len() - 1
        });
        terms[place].weight = terms[place].weight.max(weight);
        self.added.push(place);
    }

    fn literal_since(&self, first: usize, sequence: Vec<String>) -> Literal {
        Literal { sequence, pieces: self.added[first..].to_vec(), strength: 1.0 }
    }
}
