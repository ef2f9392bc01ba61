//! The documents that can still reach the top of a ranking (MaxScore).

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::tally::Tally;

/// More than rounding can add to a score.
const SLACK: f32 = 1.000_1;

pub(super) struct Contenders {
    limit: usize,
    /// In order. `None` while a document that has not matched yet could still win.
    known: Option<Vec<u32>>,
}

impl Contenders {
    pub(super) fn new(limit: usize) -> Self {
        Self { limit, known: None }
    }

    pub(super) fn known(&self) -> Option<&[u32]> {
        self.known.as_deref()
    }

    /// Drops the documents that would miss the top even with `headroom` added to their scores.
    pub(super) fn narrow(&mut self, tally: &Tally, headroom: f32) {
        let bar = self.bar(tally);
        if bar > headroom * SLACK {
            let mut known = Vec::new();
            self.for_each(tally, |document, score| {
                if (score + headroom) * SLACK >= bar {
                    known.push(document);
                }
            });
            self.known = Some(known);
        }
    }

    /// The top, with all that tie for its last place, in no order.
    pub(super) fn winners(&self, tally: &Tally) -> Vec<(u32, f32)> {
        let (bar, mut winners) = (self.bar(tally), Vec::new());
        self.for_each(tally, |document, score| {
            if score >= bar {
                winners.push((document, score));
            }
        });
        winners
    }

    /// The lowest score of the top, or just above zero while it has room.
    fn bar(&self, tally: &Tally) -> f32 {
        let mut bar = f32::MIN_POSITIVE;
        if self.limit >= tally.len() {
            return bar;
        }
        // Positive floats are ordered as their bits are.
        let mut top = BinaryHeap::new();
        self.for_each(tally, |_, score| {
            if score > bar {
                top.push(Reverse(score.to_bits()));
                if top.len() >= self.limit {
                    bar = top.pop().map_or(bar, |Reverse(lowest)| f32::from_bits(lowest));
                }
            }
        });
        bar
    }

    fn for_each(&self, tally: &Tally, mut visit: impl FnMut(u32, f32)) {
        match &self.known {
            Some(known) => known.iter().for_each(|&it| visit(it, tally.score(it))),
            None => (0..).zip(tally.scores()).for_each(|(it, score)| visit(it, score)),
        }
    }
}
