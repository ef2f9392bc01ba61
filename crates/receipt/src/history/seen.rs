//! Which receipts each receipt has seen, in about linear time and space.
//!
//! A depth-first walk numbers each receipt after all that it follows. What a receipt has seen is
//! then a few runs of consecutive numbers, and for a plain chain just one.

use std::{collections::HashMap, ops::Range};

use ziggurat_canon::Sha256;

/// A receipt's number.
pub(super) type Place = usize;

#[derive(Debug, Default)]
pub(super) struct SeenSets {
    places: HashMap<Sha256, Place>,
    /// For each place, the places that it has seen, itself included. Sorted, and never touching.
    runs: Vec<Vec<Range<Place>>>,
}

impl SeenSets {
    /// Numbers `starts` and all that they reach. `follows` gives nothing for a missing receipt.
    pub(super) fn of<'a>(
        starts: impl IntoIterator<Item = Sha256>,
        follows: impl Fn(&Sha256) -> Option<&'a [Sha256]>,
    ) -> Self {
        let mut sets = Self::default();
        // A stack of our own, because a chain may be far deeper than the call stack. There is no
        // cycle to guard against: a receipt cannot hold the hash of one that holds its own.
        let mut stack = Vec::new();
        for start in starts {
            stack.push((start, false));
            while let Some((hash, is_ready)) = stack.pop() {
                let unnumbered = follows(&hash).filter(|_| sets.place(&hash).is_none());
                let Some(followed) = unnumbered else { continue };
                if is_ready {
                    sets.number(hash, followed);
                } else {
                    stack.push((hash, true));
                    stack.extend(followed.iter().map(|hash| (*hash, false)));
                }
            }
        }
        sets
    }

    /// Nothing for a receipt that is missing, or that no start reaches.
    pub(super) fn place(&self, hash: &Sha256) -> Option<Place> {
        self.places.get(hash).copied()
    }

    /// How many of the `sorted` places the receipt at `place` has not seen.
    pub(super) fn count_missed(&self, place: Place, sorted: &[Place]) -> usize {
        let below = |bound| sorted.partition_point(|other| *other < bound);
        let seen: usize =
            self.runs[place].iter().map(|run| below(run.end) - below(run.start)).sum();
        sorted.len() - seen
    }

    fn number(&mut self, hash: Sha256, followed: &[Sha256]) {
        let place = self.runs.len();
        let inherited = followed.iter().filter_map(|hash| self.place(hash));
        let mut runs: Vec<_> = inherited.flat_map(|it| self.runs[it].iter().cloned()).collect();
        runs.push(place..place + 1);
        runs.sort_by_key(|run| run.start);
        runs.dedup_by(|next, merged| {
            let touches = next.start <= merged.end;
            if touches {
                merged.end = merged.end.max(next.end);
            }
            touches
        });
        runs.shrink_to_fit();
        self.runs.push(runs);
        self.places.insert(hash, place);
    }
}
