use std::fmt;

use cap_std::fs::Dir;

use super::score::{Scorer, Scores};
use super::segment::guarded;
use super::sync;
use crate::hit::best;
use crate::{DocId, Document, Error, Hit, Query};

/// An immutable snapshot of the words of some documents.
///
/// Scores depend on those documents alone, and not on how the cache came to hold them.
pub struct Index {
    scorer: Scorer,
    missing: Vec<DocId>,
}

impl Index {
    /// Opens the cache in `dir`, or one in memory, and brings it to exactly `wanted`.
    ///
    /// `fetch` is called only for documents that the cache lacks. Files that are damaged or of
    /// another format are replaced. If the cache is up to date, nothing is written or locked.
    pub fn sync(
        dir: Option<&Dir>,
        wanted: &[DocId],
        fetch: &(dyn Fn(&DocId) -> Option<Document> + Sync),
    ) -> Result<Self, Error> {
        let mut segments = match dir {
            Some(dir) => sync::on_disk(sync::shelf(dir), wanted, fetch)?,
            None => sync::in_memory(wanted, fetch)?,
        };
        let missing = sync::mark_live(&mut segments, wanted);
        Ok(Self { scorer: Scorer::new(segments), missing })
    }

    /// Removes the cache of words from `dir`. Vectors stay, and open snapshots go on working.
    pub fn discard(dir: &Dir) -> Result<(), Error> {
        sync::shelf(dir).clear()
    }

    /// The documents that were wanted and could not be fetched, in order.
    pub fn missing(&self) -> &[DocId] {
        &self.missing
    }

    /// The best `limit` documents, best first and ties by id.
    ///
    /// After [`Error::Damaged`], [`discard`](Self::discard) the cache and sync again.
    pub fn search(&self, query: &Query, limit: usize) -> Result<Vec<Hit>, Error> {
        let hit = |(place, score)| Hit { id: self.ids()[place as usize], score, passage: None };
        Ok(best(self.scores(query, limit)?.scored.into_iter().map(hit).collect(), limit))
    }

    /// The documents, at the places by which [`Scores`] name them.
    pub(crate) fn ids(&self) -> &[DocId] {
        &self.scorer.layout.ids
    }

    pub(crate) fn scores(&self, query: &Query, limit: usize) -> Result<Scores, Error> {
        guarded(|| self.scorer.score(query, limit))
    }
}

impl fmt::Debug for Index {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Index").field("documents", &self.ids().len()).finish_non_exhaustive()
    }
}
