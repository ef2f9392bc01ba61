//! Scores documents by a query's literals and terms.

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::contenders::Contenders;
use super::layout::{Layout, Row};
use super::postings::Postings;
use super::segment::Segment;
use super::tally::{Tally, ceiling};
use crate::Query;
use crate::query::Literal;

/// A term in this many documents is worth remembering, and worth trying to skip.
const COMMON_HOLDERS: usize = 256;

pub(crate) struct Scores {
    /// Documents, as places in the layout, with their scores.
    pub(crate) scored: Vec<(u32, f32)>,
    /// The documents that have, as written, a quoted phrase or the identifier of a short query.
    pub(crate) verbatim: Vec<u32>,
}

pub(super) struct Scorer {
    pub(super) layout: Layout,
    postings: Postings,
    /// How many live documents hold each common term that was asked for.
    common: Mutex<FxHashMap<String, usize>>,
    /// Fresh memory for each search would cost more than the search.
    spare: Mutex<Tally>,
}

struct Step<'a> {
    term: &'a str,
    holders: usize,
    ceiling: f32,
}

impl Scorer {
    pub(super) fn new(segments: Vec<Segment>) -> Self {
        let (layout, postings) = (Layout::new(&segments), Postings::new(segments));
        Self { layout, postings, common: Mutex::default(), spare: Mutex::default() }
    }

    /// Scores the best `limit` documents, and perhaps others. `None` means that a read failed.
    pub(super) fn score(&self, query: &Query, limit: usize) -> Option<Scores> {
        let steps = query.terms.iter().map(|term| self.step(&term.text, term.weight));
        let mut steps: Vec<_> = steps.collect::<Option<_>>()?;
        let mut tally = std::mem::take(&mut *self.spare.lock());
        tally.reset(&self.layout);

        let mut verbatim = Vec::new();
        for literal in &query.literals {
            let holders = self.holders(literal)?;
            let pieces: f32 = literal.pieces.iter().map(|&piece| steps[piece].ceiling).sum();
            let bonus = literal.strength * pieces.max(ceiling(holders.len(), &self.layout));
            holders.iter().for_each(|&document| tally.add_bonus(document, bonus));
            if literal.strength >= 1.0 {
                verbatim.extend(holders);
            }
        }
        steps.retain(|step| step.ceiling > 0.0);
        steps.sort_by(|a, b| b.ceiling.total_cmp(&a.ceiling));
        let scored = self.add_terms(&steps, limit, &mut tally)?;
        *self.spare.lock() = tally;
        Some(Scores { scored, verbatim })
    }

    /// Rare terms come first, so that common ones need be read only where they can still matter.
    fn add_terms(
        &self,
        steps: &[Step],
        limit: usize,
        tally: &mut Tally,
    ) -> Option<Vec<(u32, f32)>> {
        let mut contenders = Contenders::new(limit);
        for (place, step) in steps.iter().enumerate() {
            if place > 0 && step.holders >= COMMON_HOLDERS.max(self.layout.ids.len() / 16) {
                contenders.narrow(tally, steps[place..].iter().map(|step| step.ceiling).sum());
            }
            let add = tally.adder(&self.layout, step.ceiling);
            match contenders.known().filter(|known| known.len() < step.holders / 2) {
                Some(known) => {
                    let spans = known.iter().map(|&it| self.layout.spans[it as usize].clone());
                    self.postings.for_term_within(step.term, spans, add)?;
                }
                None => self.postings.for_term(step.term, add)?,
            }
        }
        Some(contenders.winners(tally))
    }

    fn step<'a>(&self, term: &'a str, weight: f32) -> Option<Step<'a>> {
        let holders = if weight > 0.0 { self.count_holders(term)? } else { 0 };
        let ceiling = if holders > 0 { weight * ceiling(holders, &self.layout) } else { 0.0 };
        Some(Step { term, holders, ceiling })
    }

    fn count_holders(&self, term: &str) -> Option<usize> {
        if let Some(&holders) = self.common.lock().get(term) {
            return Some(holders);
        }
        let (mut holders, mut previous) = (0, Row::DEAD);
        self.postings.for_term(term, |row, _| {
            let document = self.layout.rows[row].document;
            holders += usize::from(document != previous) & usize::from(document != Row::DEAD);
            previous = document;
        })?;
        if holders >= COMMON_HOLDERS {
            self.common.lock().insert(term.to_owned(), holders);
        }
        Some(holders)
    }

    fn holders(&self, literal: &Literal) -> Option<Vec<u32>> {
        let (rows, mut holders) = (&self.layout.rows, Vec::new());
        self.postings.for_sequence(&literal.sequence, |row| holders.push(rows[row].document))?;
        holders.retain(|&document| document != Row::DEAD);
        holders.dedup();
        Some(holders)
    }
}
