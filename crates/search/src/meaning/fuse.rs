//! Joins the ranking by words and the ranking by meaning.

use super::Vectors;
use crate::hit::best;
use crate::{Error, Hit, Index, Query};

/// Words have the rest, and so the last say: a small model is the weaker ranker of the two.
const MEANING_SHARE: f32 = 0.4;
/// Cosines are scaled so that the best is one, and the one at this rank is zero.
const DEPTH: usize = 100;
/// A document with none of the query's words needs this cosine to be a hit.
const MIN_COSINE: f32 = 0.25;
/// Among a few documents that are all about as close, a hair's difference decides nothing.
const MIN_SPREAD: f32 = 0.1;

impl Index {
    /// As [`search`](Self::search), with closeness to `query_vector` counted in.
    ///
    /// Only documents of this index are returned. One with no vectors is ranked by its words.
    /// Fails with [`Error::BadVector`] if `query_vector` cannot be compared with `vectors`.
    pub fn search_fused(
        &self,
        query: &Query,
        vectors: &Vectors,
        query_vector: &[f32],
        limit: usize,
    ) -> Result<Vec<Hit>, Error> {
        let query_vector = vectors.comparable(query_vector)?;
        if query.is_empty() {
            return Ok(Vec::new());
        }
        let scores = self.scores(query, usize::MAX)?;
        let top_score = scores.scored.iter().map(|&(_, score)| score).fold(0.0, f32::max);
        let mut by_words = vec![0.0; self.ids().len()];
        for (document, score) in scores.scored {
            by_words[document as usize] = score / top_score;
        }
        let closest: Vec<_> =
            self.ids().iter().map(|id| vectors.closest(id, &query_vector)).collect();
        let scale = scale(closest.iter().flatten().map(|&(cosine, _)| cosine).collect());

        let mut hits = Vec::with_capacity(closest.len());
        for ((&id, words), closest) in self.ids().iter().zip(by_words).zip(closest) {
            let (meaning, passage) = match closest {
                Some((cosine, _)) if words == 0.0 && cosine < MIN_COSINE => (0.0, None),
                Some((cosine, passage)) => (scale(cosine), Some(passage)),
                None => (words, None),
            };
            let (words, meaning) = ((1.0 - MEANING_SHARE) * words, MEANING_SHARE * meaning);
            hits.push(Hit {
                id,
                score: words + meaning,
                passage: passage.filter(|_| meaning > words),
            });
        }
        // A model cannot tell OPS-42 from OPS-43, so it must not overrule what was asked for.
        for document in scores.verbatim {
            let hit = &mut hits[document as usize];
            (hit.score, hit.passage) = (hit.score + 1.0, None);
        }
        Ok(best(hits, limit))
    }
}

/// Maps cosines to the range from zero to one, as each model has a range of its own.
fn scale(mut cosines: Vec<f32>) -> impl Fn(f32) -> f32 {
    let highest = cosines.iter().copied().fold(0.0, f32::max);
    let lowest = match cosines.len() {
        0 | 1 => 0.0,
        count => *cosines.select_nth_unstable_by(DEPTH.min(count - 1), |a, b| b.total_cmp(a)).1,
    };
    let lowest = lowest.min(highest - MIN_SPREAD);
    move |cosine| ((cosine - lowest) / (highest - lowest)).max(0.0)
}
