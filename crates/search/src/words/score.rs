//! Scores every document by BM25F, as a whole and by its best passage.
//!
//! tantivy's own scorer cannot do this: it ranks rows, adds fields up after saturation, and counts
//! dropped documents in its statistics, so that two replicas would disagree.

use super::layout::{Layout, Row};
use super::postings::Postings;
use crate::Query;
use crate::query::Literal;

/// How soon repeats of a word stop counting: BM25's `k1`.
const SATURATION: f32 = 1.5;
/// The share of the higher of a document's two scores. The lower has the rest.
const HIGHER_SHARE: f32 = 0.75;

pub(crate) struct Scores {
    pub(crate) by_document: Vec<f32>,
    /// The documents that have, as written, a quoted phrase or the query's only identifier.
    pub(crate) verbatim: Vec<u32>,
}

pub(super) fn score(query: &Query, layout: &Layout, postings: &Postings) -> Option<Scores> {
    let mut tally = Tally::new(layout);
    let mut ceilings = Vec::new();
    for term in &query.terms {
        let is_scored = term.weight > 0.0;
        ceilings.push(if is_scored { tally.add(&term.text, term.weight, postings)? } else { 0.0 });
    }
    let mut scores = Scores { by_document: tally.into_scores(), verbatim: Vec::new() };
    for literal in &query.literals {
        let holders = holders(literal, layout, postings)?;
        let pieces: f32 = literal.pieces.iter().map(|&piece| ceilings[piece]).sum();
        let bonus = literal.strength * pieces.max(rarity(holders.len(), layout));
        holders.iter().for_each(|&document| scores.by_document[document as usize] += bonus);
        if literal.strength >= 1.0 {
            scores.verbatim.extend(holders);
        }
    }
    Some(scores)
}

fn holders(literal: &Literal, layout: &Layout, postings: &Postings) -> Option<Vec<u32>> {
    let mut holders = Vec::new();
    postings.for_sequence(&literal.sequence, |row| holders.push(layout.rows[row].document))?;
    holders.retain(|&document| document != Row::DEAD);
    holders.dedup();
    Some(holders)
}

/// Inverse document frequency.
fn rarity(holders: usize, layout: &Layout) -> f32 {
    ((layout.ids.len() as f32 + 1.0) / (holders as f32 + 0.5)).ln()
}

/// From zero towards one.
fn saturate(occurrences: f32) -> f32 {
    occurrences / (occurrences + SATURATION)
}

/// The sums over the terms so far.
struct Tally<'a> {
    layout: &'a Layout,
    wholes: Vec<f32>,
    /// The score of title and headings alone, which every passage starts from.
    labels: Vec<f32>,
    /// For each row, what it adds to the labels' score.
    gains: Vec<f32>,
    found: Vec<(u32, u32)>,
}

impl<'a> Tally<'a> {
    fn new(layout: &'a Layout) -> Self {
        let (wholes, labels) = (vec![0.0; layout.ids.len()], vec![0.0; layout.ids.len()]);
        Self { layout, wholes, labels, gains: vec![0.0; layout.rows.len()], found: Vec::new() }
    }

    /// Adds a term, and returns a score that no document can reach with it.
    fn add(&mut self, term: &str, weight: f32, postings: &Postings) -> Option<f32> {
        let rows = &self.layout.rows;
        let (mut holders, mut previous) = (0, Row::DEAD);
        self.found.clear();
        postings.for_term(term, |row, count| {
            let document = rows[row].document;
            if document != Row::DEAD {
                holders += usize::from(document != previous);
                previous = document;
                self.found.push((row as u32, count));
            }
        })?;
        let ceiling = weight * rarity(holders, self.layout) * (SATURATION + 1.0);
        let document_of = |found: &(u32, u32)| rows[found.0 as usize].document as usize;
        for found in self.found.chunk_by(|a, b| document_of(a) == document_of(b)) {
            let (mut in_labels, mut in_body, mut base) = (0.0, 0.0, 0.0);
            for &(place, count) in found {
                let (row, count) = (rows[place as usize], count as f32);
                if row.is_label {
                    in_labels += count * row.weight;
                    base = saturate(in_labels);
                } else {
                    in_body += count;
                    self.gains[place as usize] +=
                        ceiling * (saturate(in_labels + count * row.weight) - base);
                }
            }
            let document = document_of(&found[0]);
            self.labels[document] += ceiling * base;
            self.wholes[document] +=
                ceiling * saturate(in_labels + in_body * self.layout.body_weights[document]);
        }
        Some(if holders == 0 { 0.0 } else { ceiling })
    }

    fn into_scores(mut self) -> Vec<f32> {
        let mut best_gains = vec![0.0_f32; self.wholes.len()];
        for (row, &gain) in self.layout.rows.iter().zip(&self.gains) {
            if let Some(best) = best_gains.get_mut(row.document as usize) {
                *best = best.max(gain);
            }
        }
        for ((score, label), gain) in self.wholes.iter_mut().zip(self.labels).zip(best_gains) {
            let (whole, passage) = (*score, label + gain);
            *score = HIGHER_SHARE * whole.max(passage) + (1.0 - HIGHER_SHARE) * whole.min(passage);
        }
        self.wholes
    }
}
