//! Scores documents by a query's literals and terms. `None` means that a segment is damaged.

use super::contenders::Contenders;
use super::corpus::{Corpus, Found};
use super::layout::Row;
use super::tally::{Tally, ceiling};
use crate::Query;
use crate::query::Term;

/// For a term in this many documents, it pays to skip those that cannot reach the top.
const COMMON_HOLDERS: usize = 256;
/// What a near match is worth, against an exact one.
const NEAR_WEIGHT: f32 = 0.5;

pub(crate) struct Scores {
    /// The numbers of documents, with their scores.
    pub(crate) scored: Vec<(u32, f32)>,
    /// The documents that have, as written, a quoted phrase or the identifier of a short query.
    pub(crate) verbatim: Vec<u32>,
    /// Whether any document has a term of the query itself, and not only a near one.
    pub(crate) has_exact_match: bool,
}

/// One term of the query, looked up.
struct Step {
    found: Found,
    holders: usize,
    /// The most that it can add to a score.
    ceiling: f32,
}

/// Scores the best `limit` documents, and perhaps others.
pub(super) fn score(
    corpus: &Corpus,
    query: &Query,
    limit: usize,
    tally: &mut Tally,
) -> Option<Scores> {
    let steps = query.terms.iter().map(|term| step(corpus, term));
    let mut steps: Vec<_> = steps.collect::<Option<_>>()?;
    tally.reset(&corpus.layout);

    let mut verbatim = Vec::new();
    for literal in &query.literals {
        let holders = corpus.holders_of(&literal.sequence)?;
        let pieces: f32 = literal.pieces.iter().map(|&piece| steps[piece].ceiling).sum();
        let bonus = literal.strength * pieces.max(ceiling(holders.len(), &corpus.layout));
        holders.iter().for_each(|&document| tally.add_bonus(document, bonus));
        if literal.strength >= 1.0 {
            verbatim.extend(holders);
        }
    }
    steps.retain(|step| step.ceiling > 0.0);
    steps.sort_by(|a, b| b.ceiling.total_cmp(&a.ceiling));

    let has_near = query.terms.iter().any(|term| !term.near.is_empty());
    let exact = add_terms(corpus, &steps, if has_near { usize::MAX } else { limit }, tally)?;
    let has_exact_match = !exact.is_empty();
    let scored = if has_near { add_near_terms(corpus, query, &exact, tally)? } else { exact };
    Some(Scores { scored, verbatim, has_exact_match })
}

fn step(corpus: &Corpus, term: &Term) -> Option<Step> {
    let found = corpus.find(&term.text)?;
    let holders = corpus.count_holders(&found)?;
    let ceiling = if holders > 0 { term.weight * ceiling(holders, &corpus.layout) } else { 0.0 };
    Some(Step { found, holders, ceiling })
}

/// Rare terms come first, so that common ones need be scored only where they can still matter.
fn add_terms(
    corpus: &Corpus,
    steps: &[Step],
    limit: usize,
    tally: &mut Tally,
) -> Option<Vec<(u32, f32)>> {
    let mut contenders = Contenders::new(limit);
    let mut gathered = 0.0;
    for (place, step) in steps.iter().enumerate() {
        if step.holders >= COMMON_HOLDERS.max(corpus.layout.len() / 16) {
            let headroom = steps[place..].iter().map(|step| step.ceiling).sum();
            // Until then, a document that has matched nothing yet could still win.
            if gathered > headroom {
                contenders.narrow(tally, headroom);
            }
        }
        gathered += step.ceiling;
        let add = tally.adder(&corpus.layout, step.ceiling);
        match contenders.known().filter(|known| known.len() < step.holders / 2) {
            Some(known) => corpus.for_rows_of(known, &step.found, add)?,
            None => corpus.for_rows(&step.found, add)?,
        }
    }
    Some(contenders.winners(tally))
}

/// Adds the near matches. A document that has nothing else stays below all of `exact`, which holds
/// every document with an exact match, in order.
fn add_near_terms(
    corpus: &Corpus,
    query: &Query,
    exact: &[(u32, f32)],
    tally: &mut Tally,
) -> Option<Vec<(u32, f32)>> {
    for term in query.terms.iter().filter(|term| !term.near.is_empty()) {
        // All of a word's near terms count as one term, so that a page cannot win by having many.
        let mut rows = Vec::new();
        for near in &term.near {
            corpus.for_rows(&corpus.find(near)?, |row, count| rows.push((row, count)))?;
        }
        rows.retain(|&(row, _)| corpus.layout.rows[row].document != Row::DEAD);
        rows.sort_unstable();
        let document = |&(row, _): &(usize, u32)| corpus.layout.rows[row].document;
        let holders = rows.chunk_by(|a, b| document(a) == document(b)).count();
        let ceiling = NEAR_WEIGHT * term.weight * ceiling(holders, &corpus.layout);
        let mut add = tally.adder(&corpus.layout, ceiling);
        for same in rows.chunk_by(|a, b| a.0 == b.0) {
            add(same[0].0, same.iter().map(|&(_, count)| count).fold(0, u32::saturating_add));
        }
    }
    let all = Contenders::new(usize::MAX).winners(tally);
    let is_exact = |scored: &(u32, f32)| exact.binary_search_by_key(&scored.0, |it| it.0).is_ok();
    let (mut scored, near): (Vec<_>, Vec<_>) = all.into_iter().partition(is_exact);
    let lowest_exact = scored.iter().map(|it| it.1).fold(f32::INFINITY, f32::min);
    let highest_near = near.iter().map(|it| it.1).fold(0.0, f32::max);
    let scale = (0.9 * lowest_exact / highest_near).min(1.0);
    scored.extend(near.into_iter().map(|(document, score)| (document, score * scale)));
    Some(scored)
}
