//! Adds up BM25F for every document, as a whole and for each of its passages.
//!
//! Only live documents count in the statistics, so two replicas agree whatever their caches held.

use std::hint::select_unpredictable;

use super::layout::{Layout, Row};

/// How soon repeats of a word stop counting: BM25's `k1`.
const SATURATION: f32 = 1.5;
/// The share of the higher of a document's two scores. The lower has the rest.
const HIGHER_SHARE: f32 = 0.75;

/// The score that repeats of a term approach, if this many documents hold it.
pub(super) fn ceiling(holders: usize, layout: &Layout) -> f32 {
    let rarity = ((layout.len() as f32 + 1.0) / (holders as f32 + 0.5)).ln();
    rarity * (SATURATION + 1.0)
}

/// From zero towards one.
fn saturate(occurrences: f32) -> f32 {
    occurrences / (occurrences + SATURATION)
}

/// The sums over the terms so far. Adding a term never lowers a score.
#[derive(Default)]
pub(super) struct Tally {
    documents: Vec<Sums>,
    /// For each passage, what it adds to the score of its document's labels.
    gains: Vec<f32>,
}

#[derive(Clone, Copy, Default)]
struct Sums {
    whole: f32,
    labels: f32,
    best_gain: f32,
}

impl Sums {
    fn score(&self) -> f32 {
        let (whole, passage) = (self.whole, self.labels + self.best_gain);
        let (higher, lower) =
            select_unpredictable(whole > passage, (whole, passage), (passage, whole));
        HIGHER_SHARE * higher + (1.0 - HIGHER_SHARE) * lower
    }
}

impl Tally {
    pub(super) fn reset(&mut self, layout: &Layout) {
        self.documents.clear();
        self.documents.resize(layout.len(), Sums::default());
        self.gains.clear();
        self.gains.resize(layout.rows.len(), 0.0);
    }

    pub(super) fn add_bonus(&mut self, document: u32, bonus: f32) {
        let sums = &mut self.documents[document as usize];
        sums.whole += bonus;
        sums.labels += bonus;
    }

    /// Takes the rows that hold one term, in order, each with its number of occurrences.
    pub(super) fn adder(&mut self, layout: &Layout, ceiling: f32) -> impl FnMut(usize, u32) {
        let (documents, gains) = (self.documents.as_mut_slice(), self.gains.as_mut_slice());
        let rows = layout.rows.as_slice();
        let (mut previous, mut in_labels, mut in_body) = (Row::DEAD, 0.0, 0.0);
        let mut before = Sums::default();
        move |place, count| {
            let (row, count) = (rows[place], count as f32);
            let Some(sums) = documents.get_mut(row.document as usize) else { return };
            // Where a document ends cannot be foreseen, and a wrong guess costs more than the
            // arithmetic. So each row writes its document's sums as if it were the last.
            let goes_on = std::mem::replace(&mut previous, row.document) == row.document;
            before = *select_unpredictable(goes_on, &before, sums);
            in_labels = in_labels * f32::from(goes_on) + count * row.for_labels;
            in_body = in_body * f32::from(goes_on) + count * row.for_body;

            let base = saturate(in_labels);
            gains[place] += ceiling * (saturate(in_labels + count * row.for_passage) - base);
            sums.best_gain = sums.best_gain.max(gains[place]);
            sums.labels = before.labels + ceiling * base;
            sums.whole = before.whole + ceiling * saturate(in_labels + in_body);
        }
    }

    pub(super) fn len(&self) -> usize {
        self.documents.len()
    }

    pub(super) fn score(&self, document: u32) -> f32 {
        self.documents[document as usize].score()
    }

    pub(super) fn scores(&self) -> impl Iterator<Item = f32> {
        self.documents.iter().map(Sums::score)
    }
}
