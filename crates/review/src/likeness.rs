//! Finds the texts that share the most rare words with a given one.
//!
//! The score is the cosine between two sets of words, each weighted by how rare it is. So the
//! wording that many notes share, as from a template, counts for almost nothing.

use std::{
    collections::{BTreeSet, HashMap},
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
};

use rayon::prelude::*;
use ziggurat_canon::text;

/// Only the start of a long text is compared, which keeps the index small.
const MAX_WORDS: usize = 128;
const MAX_CHARS: usize = 4096;
/// These two bound the work for one text, however many there are.
const MAX_TEXTS_PER_WORD: usize = 64;
const MAX_CANDIDATES: usize = 12;
/// Counted as if they existed, so that a shared word is not common just because there are few texts.
const IMAGINED_TEXTS: f32 = 10.0;
const FILLER: [&str; 36] = [
    "a", "all", "an", "and", "are", "as", "at", "be", "but", "by", "do", "for", "from", "has",
    "have", "if", "in", "is", "it", "its", "not", "now", "of", "on", "or", "our", "so", "that",
    "the", "this", "to", "use", "was", "we", "when", "with",
];

/// The hashes of a text's words, sorted.
#[derive(Clone, Debug)]
pub(crate) struct Words(Box<[u32]>);

/// Texts, numbered from 0 in the order that they were given.
#[derive(Debug)]
pub(crate) struct Likeness {
    texts: Vec<Words>,
    /// Each word with the number of a text that has it, sorted.
    occurrences: Vec<(u32, u32)>,
}

impl Words {
    pub(crate) fn of(title: &str, body: &str) -> Self {
        let text = format!("{title}\n{}", text::first_chars(body, MAX_CHARS)).to_lowercase();
        let words = text.split(|it: char| !it.is_alphanumeric()).flat_map(pieces);
        let (hasher, mut hashes) =
            (BuildHasherDefault::<DefaultHasher>::default(), BTreeSet::new());
        for word in words.filter(|word| FILLER.binary_search(word).is_err()) {
            let singular = word.strip_suffix('s').filter(|stem| stem.len() > 2).unwrap_or(word);
            if hashes.insert(hasher.hash_one(singular) as u32) && hashes.len() == MAX_WORDS {
                break;
            }
        }
        Self(hashes.into_iter().collect())
    }
}

/// A word as it is or, in scripts that are written without spaces, each pair of its characters.
fn pieces(word: &str) -> Vec<&str> {
    let is_unspaced = |it| matches!(it, '\u{E00}'..='\u{EFF}' | '\u{3040}'..='\u{9FFF}');
    if !word.contains(is_unspaced) {
        return Vec::from_iter(Some(word).filter(|word| !word.is_empty()));
    }
    let starts: Vec<usize> = word.char_indices().map(|(at, _)| at).chain([word.len()]).collect();
    starts.windows(3).map(|pair| &word[pair[0]..pair[2]]).collect()
}

impl Likeness {
    pub(crate) fn new(texts: Vec<Words>) -> Self {
        let mut occurrences: Vec<_> = (texts.iter().zip(0..))
            .flat_map(|(words, number)| words.0.iter().map(move |word| (*word, number)))
            .collect();
        occurrences.par_sort_unstable();
        Self { texts, occurrences }
    }

    /// The numbers of the closest texts, best first, each with a score from 0 to 1.
    pub(crate) fn closest(&self, words: &Words) -> Vec<(usize, f32)> {
        let mut rough: HashMap<u32, f32> = HashMap::new();
        for word in &words.0 {
            let weight = self.weight(*word);
            for (_, number) in self.having(*word).iter().take(MAX_TEXTS_PER_WORD) {
                *rough.entry(*number).or_default() += weight;
            }
        }
        let best_first = |scores: &mut Vec<(usize, f32)>| {
            scores.sort_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
        };
        let mut scores: Vec<_> =
            rough.into_iter().map(|(it, score)| (it as usize, score)).collect();
        best_first(&mut scores);
        scores.truncate(MAX_CANDIDATES);

        let own = self.total(words.0.iter());
        for (number, score) in &mut scores {
            let other = &self.texts[*number].0;
            let shared = words.0.iter().filter(|word| other.binary_search(word).is_ok());
            *score = self.total(shared) / (own * self.total(other.iter())).sqrt();
        }
        best_first(&mut scores);
        scores
    }

    fn total<'a>(&self, words: impl Iterator<Item = &'a u32>) -> f32 {
        words.map(|word| self.weight(*word)).sum()
    }

    fn weight(&self, word: u32) -> f32 {
        let having = self.having(word).len().max(1) as f32;
        ((self.texts.len() as f32 + IMAGINED_TEXTS) / having).ln().powi(2)
    }

    fn having(&self, word: u32) -> &[(u32, u32)] {
        let from = &self.occurrences[self.occurrences.partition_point(|it| it.0 < word)..];
        &from[..from.partition_point(|it| it.0 == word)]
    }
}
