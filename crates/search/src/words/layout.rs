//! What an occurrence of a term counts for in each row, by its field and its length (BM25F).

use std::ops::Range;

use super::segment::{LABEL_ROWS, Segment};

/// How far length discounts an occurrence: BM25's usual `b`.
const LENGTH_EFFECT: f32 = 0.75;
/// A word of the title, and of a heading on top of what it counts in the body.
const LABEL_WEIGHTS: [f32; LABEL_ROWS] = [3.0, 1.0];

/// The rows of all segments, end to end.
#[derive(Default)]
pub(super) struct Layout {
    /// The rows of each live document. Documents are numbered by their place here.
    pub(super) spans: Vec<Range<u32>>,
    pub(super) rows: Vec<Row>,
}

/// What an occurrence here counts for the document's labels, its whole body, and this passage.
#[derive(Clone, Copy)]
pub(super) struct Row {
    /// The document's number, or [`Row::DEAD`].
    pub(super) document: u32,
    pub(super) for_labels: f32,
    pub(super) for_body: f32,
    pub(super) for_passage: f32,
}

impl Row {
    pub(super) const DEAD: u32 = u32::MAX;
}

impl Layout {
    pub(super) fn new(segments: &[Segment]) -> Self {
        let documents = || segments.iter().flat_map(Segment::documents);
        let live = || documents().filter_map(|(lengths, live)| live.then_some(lengths));
        let labels = [0, 1].map(|row| typical(live().map(|lengths| lengths[row])));
        let body = typical(live().map(body_length));
        let passage = typical(live().flat_map(|lengths| &lengths[LABEL_ROWS..]).copied());

        let mut layout = Self::default();
        layout.rows.reserve_exact(segments.iter().map(|segment| segment.table.rows()).sum());
        for (lengths, live) in documents() {
            let document = if live { layout.len() as u32 } else { Row::DEAD };
            let blank = Row { document, for_labels: 0.0, for_body: 0.0, for_passage: 0.0 };
            let for_body = discount(body_length(lengths), body);
            let row = |(row, &length): (usize, &u32)| match LABEL_WEIGHTS.get(row) {
                Some(weight) => Row { for_labels: weight * discount(length, labels[row]), ..blank },
                // A passage is short only because of where it was cut, so it gets no bonus.
                None => Row { for_body, for_passage: discount(length, passage).min(1.0), ..blank },
            };
            let first_row = layout.rows.len() as u32;
            layout.rows.extend(lengths.iter().enumerate().map(row));
            if live {
                layout.spans.push(first_row..layout.rows.len() as u32);
            }
        }
        layout
    }

    /// How many documents are live.
    pub(super) fn len(&self) -> usize {
        self.spans.len()
    }
}

fn body_length(lengths: &[u32]) -> u32 {
    lengths[LABEL_ROWS..].iter().copied().fold(0, u32::saturating_add)
}

/// The median, where BM25 has the mean: one huge page must not make every other page short.
fn typical(lengths: impl Iterator<Item = u32>) -> f32 {
    let mut lengths: Vec<_> = lengths.filter(|&length| length > 0).collect();
    match lengths.len() {
        0 => 1.0,
        count => *lengths.select_nth_unstable((count - 1) / 2).1 as f32,
    }
}

fn discount(length: u32, typical: f32) -> f32 {
    1.0 / (1.0 - LENGTH_EFFECT + LENGTH_EFFECT * length as f32 / typical)
}
