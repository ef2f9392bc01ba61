//! Gives a word that matches nothing a second chance, with the terms that are nearly the same.
//!
//! A term is near a word if it contains the word, is most of the word, differs only in its last
//! letters, or is a typo away. That covers prefixes, parts of compounds, attached articles and
//! endings in any language, with no table for each.

use std::collections::BTreeSet;

use memchr::memmem;

use super::corpus::Corpus;
use crate::query::{SecondChance, Term};
use crate::text::script::omits_vowels;

/// More words than this get no second chance, which bounds the time for a long query.
const MAX_WORDS: usize = 8;
const MAX_NEAR_TERMS: usize = 32;
/// Fewer shared letters than this are too often an accident.
const TELLING_LETTERS: usize = 5;
/// At the start of a term, or as the last part of a compound, this many are enough.
const EDGE_LETTERS: usize = 4;
/// The most letters in an ending, or in an attached article.
const AFFIX_LETTERS: usize = 3;
/// A word of this many letters may have two typos.
const LONG_WORD_LETTERS: usize = 9;

/// Fills in [`Term::near`]. `None` means that a segment is damaged.
pub(super) fn find(corpus: &Corpus, terms: &mut [Term]) -> Option<()> {
    let mut seekers: Vec<Seeker> =
        terms.iter_mut().filter_map(Seeker::new).take(MAX_WORDS).collect();
    if seekers.is_empty() {
        return Some(());
    }
    for (segment, _) in corpus.segments() {
        segment.scan_terms(|other, _| {
            let bytes = byte_set(other);
            seekers.iter_mut().for_each(|seeker| seeker.consider(other, bytes));
        })?;
    }
    for Seeker { term, candidates, .. } in seekers {
        let mut closest_kind = None;
        for (Distance { kind, .. }, other) in candidates {
            if term.near.len() == MAX_NEAR_TERMS || closest_kind.is_some_and(|best| kind > best) {
                break;
            }
            if corpus.count_holders(&corpus.find(&other)?)? > 0 {
                closest_kind = Some(kind);
                term.near.push(other);
            }
        }
    }
    Some(())
}

/// Only the terms of the closest kind are used.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    SameLettersOrOneTypo,
    TwoTypos,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Distance {
    kind: Kind,
    letters: usize,
}

struct Seeker<'a> {
    term: &'a mut Term,
    word: SecondChance,
    stem_bytes: u64,
    candidates: BTreeSet<(Distance, String)>,
}

impl<'a> Seeker<'a> {
    fn new(term: &'a mut Term) -> Option<Self> {
        let word =
            term.second_chance.clone().filter(|it| it.is_prefix || term.share == Some(0.0))?;
        let stem_bytes = byte_set(term.text.as_bytes());
        Some(Self { term, word, stem_bytes, candidates: BTreeSet::new() })
    }

    fn consider(&mut self, other: &[u8], other_bytes: u64) {
        // Nearly all terms end here: in a near pair, one has few bytes that the other lacks.
        let (stem, word) = (self.term.text.as_bytes(), self.word.folded.as_bytes());
        let lacks = |a: u64, b: u64| (a & !b).count_ones();
        let (missing, extra) =
            (lacks(self.stem_bytes, other_bytes), lacks(other_bytes, self.stem_bytes));
        let may_be_near = missing == 0
            || missing <= 2 && extra <= 2
            || other.first_chunk::<2>() == stem.first_chunk()
            || word.ends_with(other)
            || !stem.is_ascii() && missing <= 3;
        if may_be_near
            && let Ok(other) = str::from_utf8(other)
            && other != self.term.text
            && other.starts_with(char::is_alphabetic)
            && let Some(kind) = self.kind_of(other)
        {
            let letters = size(other).abs_diff(size(&self.term.text));
            self.candidates.insert((Distance { kind, letters }, other.to_owned()));
        }
    }

    fn kind_of(&self, other: &str) -> Option<Kind> {
        let (word, stem) = (self.word.folded.as_str(), self.term.text.as_str());
        // A stem may be shorter than the prefix that was typed: "irrig" for `irriga*`.
        let begins_word = size(other) >= TELLING_LETTERS && word.starts_with(other);
        if self.word.is_prefix {
            return (other.starts_with(word) || begins_word).then_some(Kind::SameLettersOrOneTypo);
        }
        if other.contains(char::is_numeric) {
            return None;
        }
        let shares_letters = begins_word
            || size(word) >= EDGE_LETTERS && other.starts_with(word)
            || is_part_of(other, stem)
            || [word, stem].iter().any(|it| it.ends_with(other) && is_part_of(it, other))
            || differ_in_affix(stem, other);
        match typos(word, stem, other) {
            _ if shares_letters => Some(Kind::SameLettersOrOneTypo),
            Some(1) => Some(Kind::SameLettersOrOneTypo),
            Some(2) if word.chars().count() >= LONG_WORD_LETTERS => Some(Kind::TwoTypos),
            _ => None,
        }
    }
}

/// The number of letters. Those of a script that leaves out its vowels say twice as much.
fn size(text: &str) -> usize {
    text.chars().map(|c| 1 + usize::from(omits_vowels(c))).sum()
}

fn is_part_of(whole: &str, part: &str) -> bool {
    let Some(before) = memmem::rfind(whole.as_bytes(), part.as_bytes()) else { return false };
    let is_last_part = whole.ends_with(part)
        && (size(&whole[..before]) >= EDGE_LETTERS || whole.starts_with(omits_vowels));
    size(part) >= if is_last_part { EDGE_LETTERS } else { TELLING_LETTERS }
}

/// Whether the two are the same but for a short ending, or for a letter attached in front.
fn differ_in_affix(a: &str, b: &str) -> bool {
    let differ_in_ending = |a: &str, b: &str| {
        let same = a.chars().zip(b.chars()).take_while(|(a, b)| a == b);
        let shared: usize = same.map(|(c, _)| c.len_utf8()).sum();
        let is_ending = |text: &str| text[shared..].chars().count() <= AFFIX_LETTERS;
        size(&a[..shared]) >= TELLING_LETTERS && is_ending(a) && is_ending(b)
    };
    let [a, b] = [a, b].map(|it| [it, it.strip_prefix(omits_vowels).unwrap_or(it)]);
    a.iter().any(|a| b.iter().any(|b| differ_in_ending(a, b)))
}

/// The edits between a word and a term, if the word is long enough to be corrected.
fn typos(word: &str, stem: &str, other: &str) -> Option<usize> {
    let letters = other.chars().count();
    let is_alike = |form: &&str| form.chars().count().abs_diff(letters) <= 2;
    let can_tell = word.chars().count() >= TELLING_LETTERS && letters >= EDGE_LETTERS;
    let forms = [word, stem].into_iter().filter(|_| can_tell).filter(is_alike);
    forms.map(|form| strsim::osa_distance(form, other)).min()
}

/// One bit for each byte that occurs. Some bytes share a bit.
fn byte_set(bytes: &[u8]) -> u64 {
    bytes.iter().fold(0, |set, byte| set | 1 << (byte % 64))
}
