//! Reads the parts of a prompt, and decides what each of their terms counts for.

use super::Query;
use super::prompt::Prompt;
use super::reader::Reader;
use crate::text::filler;
use crate::text::script::is_latin;

/// How soon the repeats of a word in a query stop counting: BM25's `k3`.
const REPEAT_SATURATION: f32 = 8.0;
/// All that was pasted counts at most this many times as much as what was typed.
const PASTED_WEIGHT: f32 = 2.0;
/// Up to this much prose is one question, however it is broken into lines.
const MAX_PARAGRAPH_BYTES: usize = 3_000;
/// "Why does this fail?" names no subject, and what was pasted with it must still count.
const MIN_SUBJECTS: f32 = 2.0;

pub(super) fn read(prompt: &Prompt) -> Query {
    let mut reader = Reader::default();
    let typed = reader.part(&prompt.typed);
    let letters = || prompt.typed.chars().filter(|c| c.is_alphabetic());
    let is_mostly_latin = 2 * letters().filter(|&c| is_latin(c)).count() >= letters().count();
    reader.query.is_english = is_mostly_latin && reader.foreign_filler.is_empty();
    let subjects = reader.query.terms.iter().filter(|term| !filler::is_everyday(&term.text));
    let subjects: f32 = subjects.map(|term| term.single_weight).sum();

    let (trouble, pasted) = (reader.part(&prompt.trouble), reader.part(&prompt.pasted));
    let mut query = reader.query;
    for (term, count) in query.terms.iter_mut().zip(typed) {
        (term.is_typed, term.weight) = (true, with_repeats(count));
    }
    for (term, count) in query.terms.iter_mut().zip(&trouble) {
        term.reports_trouble = *count > 0.0;
    }
    for (counts, is_prose) in [(trouble, false), (pasted, prompt.is_pasted_prose)] {
        let total: f32 = counts.iter().map(|count| count.min(1.0)).sum();
        let scale = match is_prose && prompt.pasted.len() <= MAX_PARAGRAPH_BYTES {
            true => 1.0,
            false => (PASTED_WEIGHT * subjects.max(MIN_SUBJECTS) / total).min(1.0),
        };
        for (term, count) in query.terms.iter_mut().zip(counts) {
            term.weight += scale * if is_prose { with_repeats(count) } else { count.min(1.0) };
        }
    }
    query
}

fn with_repeats(count: f32) -> f32 {
    count.min(count * (REPEAT_SATURATION + 1.0) / (REPEAT_SATURATION + count))
}
