//! Plain BM25 with stemming and stop words, to compare the product's ranking with.

use std::collections::HashMap;

use frostem::{Algorithm, Stemmer};

use super::collection::Collection;

/// The defaults of the bm25s library.
const K1: f64 = 1.5;
const B: f64 = 0.75;
/// Lucene's English list, which bm25s also uses.
const STOP_WORDS: &str = "a an and are as at be but by for if in into is it no not of on or such \
    that the their then there these they this to was will with";

/// The mean nDCG@10 over the collection's queries.
pub(super) fn ndcg_at_10(Collection { documents, queries }: &Collection) -> f64 {
    let (mut postings, mut lengths) = (HashMap::<String, HashMap<usize, f64>>::new(), Vec::new());
    for (number, document) in documents.iter().enumerate() {
        let terms = terms(&format!("{} {}", document.title, document.text));
        lengths.push(terms.len() as f64);
        for term in terms {
            *postings.entry(term).or_default().entry(number).or_default() += 1.0;
        }
    }
    let (total, mut sum) = (documents.len() as f64, 0.0);
    let mean_length = lengths.iter().sum::<f64>() / total;
    for query in queries {
        let mut scores: Vec<(usize, f64)> = (0..documents.len()).map(|it| (it, 0.0)).collect();
        for holders in terms(&query.text).iter().filter_map(|term| postings.get(term)) {
            let rarity = ((total + 1.0) / (holders.len() as f64 + 0.5)).ln();
            for (&number, count) in holders {
                let norm = K1 * (1.0 - B + B * lengths[number] / mean_length);
                scores[number].1 += rarity * count / (count + norm);
            }
        }
        scores.sort_by(|a, b| b.1.total_cmp(&a.1));
        let grade =
            |(number, _): &(usize, f64)| *query.grades.get(&documents[*number].id).unwrap_or(&0);
        let mut ideal: Vec<i64> = query.grades.values().copied().collect();
        ideal.sort_by(|a, b| b.cmp(a));
        sum += gain(scores.iter().map(grade)) / gain(ideal.into_iter());
    }
    sum / queries.len() as f64
}

fn gain(grades: impl Iterator<Item = i64>) -> f64 {
    grades.zip(2..12).map(|(grade, rank)| grade as f64 / f64::from(rank).log2()).sum()
}

fn terms(text: &str) -> Vec<String> {
    let (text, stemmer) = (text.to_lowercase(), Stemmer::new(Algorithm::English));
    let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| word.chars().count() > 1);
    let meant = words.filter(|word| !STOP_WORDS.split(' ').any(|stop| stop == *word));
    meant.map(|word| stemmer.stem(word).into_owned()).collect()
}
