//! Turns the text of a query into terms, literals and the needles of its excerpts.

use super::{Literal, Query, SecondChance, Term};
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

/// In a query with more words than this, quotes are more likely punctuation than a demand.
const MAX_PHRASE_QUERY_WORDS: f32 = 12.0;
/// Each literal costs a search of its own.
const MAX_LITERALS: usize = 32;

#[derive(Default)]
pub(super) struct Reader {
    pub(super) query: Query,
    pub(super) foreign_filler: Vec<&'static str>,
    /// False for a sentence in capitals.
    case_matters: bool,
    /// How many units were not filler.
    subjects: usize,
    phrases: Vec<Literal>,
    identifiers: Vec<Literal>,
    /// Literals that prose also writes in other ways: `long-term`, `GitHub`, unspaced text.
    spellings: Vec<Literal>,
}

impl Reader {
    /// Reads one part of a prompt, and returns how often it has each term of the query so far.
    pub(super) fn part(&mut self, text: &str) -> Vec<f32> {
        let text = normalize(text);
        let all: Vec<_> = units(&text).collect();
        let word = |unit: &Unit| if let Unit::Word(word) = unit { Some(fold(word)) } else { None };
        self.foreign_filler = filler::foreign(&all.iter().filter_map(word).collect::<Vec<_>>());
        self.case_matters = all.len() == 1 || text.contains(char::is_lowercase);

        let stretches: Vec<_> = text.split(QUOTES).collect();
        let mut unquoted = self.subjects;
        for (place, stretch) in stretches.iter().enumerate() {
            if place % 2 == 1 && place + 1 < stretches.len() {
                self.phrase(stretch);
            } else {
                let before = self.subjects;
                self.unquoted(stretch, place == 0);
                unquoted += self.subjects - before;
            }
        }
        // The more else a query says, the less one spelling should decide.
        let share = 1.0 / self.subjects.max(1) as f32;
        let others = (unquoted + self.phrases.len()) as f32;
        for (literals, strength) in [
            (&mut self.phrases, (MAX_PHRASE_QUERY_WORDS / others).powi(2).min(1.0)),
            (&mut self.identifiers, (2.0 * share).min(1.0)),
            (&mut self.spellings, share),
        ] {
            self.query.literals.extend(literals.drain(..).map(|it| Literal { strength, ..it }));
        }
        self.query.literals.truncate(MAX_LITERALS);
        self.query.terms.iter_mut().map(|term| std::mem::take(&mut term.weight)).collect()
    }

    fn unquoted(&mut self, text: &str, opens_query: bool) {
        let mut rest = units(text).peekable();
        let mut is_first = opens_query;
        while let Some(unit) = rest.next() {
            let first = self.query.order.len();
            self.unit(unit, std::mem::take(&mut is_first) && rest.peek().is_some());
            if let (Unit::Word(word), &[place]) = (unit, &self.query.order[first..]) {
                describe_word(&mut self.query.terms[place], word, text);
            }
        }
    }

    fn phrase(&mut self, text: &str) {
        let (first, mut sequence) = (self.query.order.len(), Vec::new());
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
        if self.query.order.len() == first {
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
        let first = self.query.order.len();
        match unit {
            Unit::Word(word) if self.case_matters && filler::is_acronym(word) => {
                self.term(term::exact(word), 1.0);
                self.query.needles.push(Needle::literal(word));
            }
            // With a capital, these filler words are a month and two names.
            Unit::Word(word @ ("May" | "Will" | "Can")) if !opens_sentence => self.stem(word, 1.0),
            Unit::Word(word) if self.foreign_filler.contains(&fold(word).as_str()) => {}
            Unit::Word(word) => self.word(word, 1.0),
            Unit::Compound(compound) => self.compound(without_version_mark(compound)),
            Unit::Run(run) => self.run(run),
        }
        self.subjects += usize::from(self.query.order.len() > first);
    }

    fn word(&mut self, word: &str, weight: f32) {
        let first = self.query.order.len();
        self.unless_filler(word, weight);
        let humps = humps(word);
        if !humps.is_empty() {
            humps.iter().for_each(|hump| self.unless_filler(hump, HINT_WEIGHT));
            self.identifier(first, word);
        }
    }

    fn compound(&mut self, compound: &str) {
        let first = self.query.order.len();
        for (word, link) in words_and_links(compound) {
            self.word(word, PART_WEIGHT);
            if let Some(link) = link {
                self.unless_filler(&link, HINT_WEIGHT);
            }
        }
        self.identifier(first, compound);
    }

    fn identifier(&mut self, first: usize, identifier: &str) {
        if self.query.order.len() == first {
            self.term(term::exact(identifier), 1.0);
        }
        if self.identifiers.len() + self.spellings.len() < MAX_LITERALS {
            self.query.needles.push(Needle::literal(identifier));
        }
        let literal = self.literal_since(first, vec![term::exact(identifier)]);
        if is_prose(identifier) { &mut self.spellings } else { &mut self.identifiers }
            .push(literal);
    }

    fn run(&mut self, run: &str) {
        let first = self.query.order.len();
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
        if !self.query.places.contains_key(characters) {
            self.query.needles.push(Needle::characters(characters, weight));
        }
        self.term(characters.to_owned(), weight);
    }

    fn unless_filler(&mut self, word: &str, weight: f32) {
        if !filler::is_english(&fold(word)) {
            self.stem(word, weight);
        }
    }

    fn stem(&mut self, word: &str, weight: f32) {
        let stem = term::stemmed(word);
        if !self.query.places.contains_key(&stem) {
            self.query.needles.push(Needle::word(word, &stem, weight));
        }
        self.term(stem, weight);
    }

    fn term(&mut self, text: String, weight: f32) {
        let Query { terms, places, order, .. } = &mut self.query;
        let place = *places.entry(text).or_insert_with_key(|text| {
            terms.push(Term { text: text.clone(), ..Term::default() });
            terms.len() - 1
        });
        terms[place].weight += weight;
        terms[place].single_weight = terms[place].single_weight.max(weight);
        order.push(place);
    }

    fn literal_since(&self, first: usize, sequence: Vec<String>) -> Literal {
        Literal { sequence, pieces: self.query.order[first..].to_vec(), strength: 1.0 }
    }
}

/// Notes what the text around a plain `word`, which is a slice of `text`, says about it.
fn describe_word(term: &mut Term, word: &str, text: &str) {
    // The "not" of "isn't" is no slice of the text.
    let Some(start) = word.as_ptr().addr().checked_sub(text.as_ptr().addr()) else { return };
    let Some((before, rest)) = text.split_at_checked(start) else { return };
    let is_mid_sentence = before.trim_end_matches(' ').ends_with(char::is_lowercase);
    term.is_name |= is_mid_sentence && word.starts_with(char::is_uppercase);

    let after = rest.strip_prefix(word).unwrap_or_default();
    let is_prefix = after.starts_with('*') && !before.ends_with('*') && word.chars().count() > 1;
    // A short word in capitals is an abbreviation, and so an identifier.
    let is_abbreviation = word.len() <= 6 && word.bytes().all(|byte| byte.is_ascii_uppercase());
    let is_plain = !word.contains(char::is_numeric) && !is_abbreviation;
    if is_prefix || is_plain && !filler::is_everyday(&term.text) && term.second_chance.is_none() {
        term.second_chance = Some(SecondChance { folded: fold(word), is_prefix });
    }
}
