use std::cmp::Ordering;

use serde::{Deserialize, Serialize};

use crate::DocId;

/// A document that matched.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ScoredDocument {
    /// The document.
    pub id: DocId,
    /// Above zero, and comparable only within one search.
    pub score: f32,
    /// Where the document matched, if it was found more by meaning than by words.
    pub passage: Option<Passage>,
}

/// A range of bytes in a body.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Passage {
    /// The first byte.
    pub start: usize,
    /// One past the last byte.
    pub end: usize,
}

/// The best `limit` hits that scored at all, in order.
pub(crate) fn best(mut hits: Vec<ScoredDocument>, limit: usize) -> Vec<ScoredDocument> {
    hits.retain(|hit| hit.score > 0.0);
    if hits.len() > limit {
        hits.select_nth_unstable_by(limit, ranking);
        hits.truncate(limit);
    }
    hits.sort_unstable_by(ranking);
    hits
}

fn ranking(a: &ScoredDocument, b: &ScoredDocument) -> Ordering {
    b.score.total_cmp(&a.score).then_with(|| a.id.cmp(&b.id))
}
