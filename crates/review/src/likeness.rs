//! Finds the texts that share the most rare words with a given one.
//!
//! The score is the cosine between two sets of words, each weighted by how rare it is. So the
//! wording that many notes share, as from a template, counts for almost nothing.

use std::{
    cell::RefCell,
    collections::BTreeSet,
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
};

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use ziggurat_canon::text;
use ziggurat_search::subject_words;

/// Only the start of a long text is compared, which keeps the index small.
const MAX_WORDS: usize = 128;
const MAX_CHARS: usize = 4096;
/// These two bound the work for one text, however many there are.
const MAX_TEXTS_PER_WORD: usize = 64;
const MAX_CANDIDATES: usize = 12;
/// Counted as if they existed, so that a shared word is not common just because there are few texts.
const IMAGINED_TEXTS: f32 = 10.0;

/// The hashes of a text's words, sorted.
#[derive(Clone, Debug)]
pub(crate) struct Words(Box<[u32]>);

/// Texts, numbered from 0 in the order that they were given.
#[derive(Debug)]
pub(crate) struct Likeness {
    /// Each text's words, with the sum of their weights.
    texts: Vec<(Words, f32)>,
    words: FxHashMap<u32, Word>,
}

#[derive(Debug, Default)]
struct Word {
    /// How many texts have it.
    count: usize,
    /// The numbers of the first of them.
    texts: Vec<u32>,
}

impl Words {
    pub(crate) fn of(title: &str, body: &str) -> Self {
        let words = subject_words(
            &format!(
                "{title}
{}",
                text::first_chars(body, MAX_CHARS)
            ),
            MAX_WORDS,
        );
        let hash = |word| BuildHasherDefault::<DefaultHasher>::default().hash_one(word) as u32;
        Self(BTreeSet::from_iter(words.iter().map(hash)).into_iter().collect())
    }
}

impl Likeness {
    pub(crate) fn new(texts: Vec<Words>) -> Self {
        let mut words: FxHashMap<u32, Word> = FxHashMap::default();
        for (text, number) in texts.iter().zip(0..) {
            for word in &text.0 {
                let word = words.entry(*word).or_default();
                word.texts.extend((word.count < MAX_TEXTS_PER_WORD).then_some(number));
                word.count += 1;
            }
        }
        let count = texts.len();
        let total = |text: &Words| text.0.iter().map(|it| weight(words.get(it), count)).sum();
        let texts = texts.into_par_iter().map(|text| (total(&text), text));
        Self { texts: texts.map(|(total, text)| (text, total)).collect(), words }
    }

    /// The numbers of the closest texts, best first, each with a score from 0 to 1.
    pub(crate) fn closest(&self, words: &Words) -> Vec<(usize, f32)> {
        let known = Vec::from_iter(words.0.iter().map(|word| self.words.get(word)));
        let weights = Vec::from_iter(known.iter().map(|word| weight(*word, self.texts.len())));
        let best_first =
            |a: &(usize, f32), b: &(usize, f32)| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0));
        let mut scores = self.rough_scores(&known, &weights);
        if scores.len() > MAX_CANDIDATES {
            scores.select_nth_unstable_by(MAX_CANDIDATES, best_first);
            scores.truncate(MAX_CANDIDATES);
        }

        let own: f32 = weights.iter().sum();
        for (number, score) in &mut scores {
            let (other, total) = &self.texts[*number];
            let shared =
                words.0.iter().zip(&weights).filter(|it| other.0.binary_search(it.0).is_ok());
            *score = shared.map(|(_, weight)| weight).sum::<f32>() / (own * total).sqrt();
        }
        scores.sort_by(best_first);
        scores
    }

    /// For each text that is listed under any of the words, the sum of those words' weights.
    fn rough_scores(&self, words: &[Option<&Word>], weights: &[f32]) -> Vec<(usize, f32)> {
        // A sum for every text, and all zero between calls. A hash table is much slower.
        thread_local!(static SUMS: RefCell<Vec<f32>> = const { RefCell::new(Vec::new()) });
        SUMS.with_borrow_mut(|sums| {
            sums.resize(self.texts.len(), 0.0);
            let mut listed = Vec::new();
            for (word, weight) in words.iter().zip(weights) {
                for number in word.iter().flat_map(|word| &word.texts).map(|it| *it as usize) {
                    listed.extend((sums[number] == 0.0).then_some(number));
                    sums[number] += weight;
                }
            }
            listed.into_iter().map(|number| (number, std::mem::take(&mut sums[number]))).collect()
        })
    }
}

/// How much a word counts among so many texts. The rarer, the more.
fn weight(word: Option<&Word>, texts: usize) -> f32 {
    ((texts as f32 + IMAGINED_TEXTS) / word.map_or(1, |word| word.count) as f32).ln().powi(2)
}
