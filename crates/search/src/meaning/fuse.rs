//! Joins the ranking by words and the ranking by meaning.

use super::comparison::Closest;
use super::{Comparison, Vectors};
use crate::hit::best;
use crate::{Error, Index, Query, ScoredDocument};

/// The share of meaning in a score. Words get more, since a small model is the weaker of the two.
const MEANING_SHARE: f32 = 0.4;
/// MiniLM's share for a short note, which has few words for a query to match.
const SHORT_NOTE_SHARE: f32 = 0.6;
const SHORT_NOTE_BYTES: f32 = 200.0;
/// MiniLM's share falls towards this as a page gets longer: words then have more to match.
const LONG_PAGE_SHARE: f32 = 0.3;
/// What the best match by words is worth if it is only a near match.
const NEAR_ONLY_WORTH: f32 = 0.5;
/// Cosines are scaled so that the best is one, and the one at this rank is zero.
const DEPTH: usize = 100;
/// A document with none of the query's words needs this cosine to be a hit.
const MIN_COSINE: f32 = 0.25;
/// Keeps tiny differences from being stretched when all documents are about equally close.
const MIN_SPREAD: f32 = 0.1;

impl Index {
    /// As [`search`](Self::search), with closeness in meaning counted in. Only documents of this
    /// index are returned, and one with no vectors is ranked by its words.
    ///
    /// # Errors
    ///
    /// As for [`search`](Self::search).
    pub fn search_compared(
        &self,
        query: &Query,
        comparison: &Comparison,
        limit: usize,
    ) -> Result<Vec<ScoredDocument>, Error> {
        if query.is_empty() {
            return Ok(Vec::new());
        }
        let (ids, scores) = (self.ids()?, self.scores(query, usize::MAX)?);
        let top_score = scores.scored.iter().map(|&(_, score)| score).fold(0.0, f32::max);
        let top_worth = if scores.has_exact_match { 1.0 } else { NEAR_ONLY_WORTH };
        let mut by_words = vec![0.0; ids.len()];
        for (document, score) in scores.scored {
            by_words[document as usize] = top_worth * score / top_score;
        }
        let closest: Vec<_> = ids.iter().map(|id| comparison.closest(id)).collect();
        let cosines: Vec<_> = closest.iter().flatten().map(|it| it.cosine).collect();
        // The closest of a few embedded documents may be far, and must not pass all the others.
        let embedded_share = cosines.len() as f32 / ids.len() as f32;
        let scale = scale(cosines);

        let fuse = |((&id, words), closest): ((_, f32), Option<Closest>)| match closest {
            Some(closest)
                if words > 0.0 || closest.cosine.max(closest.plain_cosine) >= MIN_COSINE =>
            {
                let share = embedded_share * meaning_share(comparison.vectors, closest.bytes);
                let (words, meaning) = ((1.0 - share) * words, share * scale(closest.cosine));
                let passage = (meaning > words).then_some(closest.passage);
                ScoredDocument { id, score: words + meaning, passage }
            }
            _ => ScoredDocument { id, score: words, passage: None },
        };
        let mut hits: Vec<ScoredDocument> =
            ids.iter().zip(by_words).zip(closest).map(fuse).collect();
        // A model cannot tell OPS-42 from OPS-43, so it must not overrule what was asked for.
        for document in scores.verbatim {
            let hit = &mut hits[document as usize];
            (hit.score, hit.passage) = (hit.score + 1.0, None);
        }
        Ok(best(hits, limit))
    }
}

fn meaning_share(vectors: &Vectors, bytes: usize) -> f32 {
    let shortness = (SHORT_NOTE_BYTES / bytes as f32).min(1.0);
    match vectors.is_minilm {
        true => LONG_PAGE_SHARE + (SHORT_NOTE_SHARE - LONG_PAGE_SHARE) * shortness,
        false => MEANING_SHARE,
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
