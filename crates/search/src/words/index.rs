use std::borrow::Cow;
use std::fmt;

use cap_std::fs::Dir;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use super::corpus::Corpus;
use super::near;
use super::score::{Scores, score};
use super::segment::{FORMAT, Segment};
use super::sync::{self, Selection};
use super::tally::Tally;
use crate::cache::Shelf;
use crate::hit::best;
use crate::{DocId, Document, Error, Query, ScoredDocument};

const BOOKMARK: &str = "words";
/// In a small collection, a word in a few documents is not yet a common word.
const ASSUMED_DOCUMENTS: usize = 30;

/// An immutable snapshot of the words of some documents.
///
/// Scores depend on those documents alone, and not on how the cache came to hold them.
pub struct Index {
    corpus: Corpus,
    missing: Vec<DocId>,
    /// Fresh memory for each search would cost more than the search.
    spare_tally: Mutex<Tally>,
}

/// What a sync worked out, so that the next process need not compare every id again.
#[derive(Serialize, Deserialize)]
struct Bookmark {
    label: [u8; 32],
    /// Each segment's name, with the places of its documents that are no longer wanted.
    segments: Vec<(String, Vec<usize>)>,
    missing: Vec<DocId>,
}

impl Index {
    /// Opens the cache in `dir`, or one in memory, and makes it hold exactly `wanted`.
    ///
    /// `fetch` is called only for documents that the cache lacks. Files that are damaged or of
    /// another format are replaced. If the cache is up to date, nothing is written or locked.
    ///
    /// # Errors
    ///
    /// [`Error::Io`] if `dir` cannot be written, or [`Error::Busy`] if another process keeps it
    /// locked.
    pub fn sync(
        dir: Option<&Dir>,
        wanted: &[DocId],
        fetch: &(dyn Fn(&DocId) -> Option<Document> + Sync),
    ) -> Result<Self, Error> {
        Ok(Self::new(match dir {
            Some(dir) => sync::on_disk(sync::shelf(dir), wanted, fetch)?,
            None => sync::in_memory(wanted, fetch)?,
        }))
    }

    /// Notes in `dir`, where this index was synced, that it is the one for `label`. The label
    /// must stand for the wanted ids, as their hash does.
    ///
    /// # Errors
    ///
    /// [`Error::Io`] if `dir` cannot be written.
    pub fn bookmark(&self, dir: &Dir, label: [u8; 32]) -> Result<(), Error> {
        let segments = self.corpus.segments().map(|(it, dead)| (it.name.clone(), dead.to_vec()));
        let bookmark =
            Bookmark { label, segments: segments.collect(), missing: self.missing.clone() };
        Ok(bookmarks(dir).save(BOOKMARK, &bookmark)?)
    }

    /// Opens the index that was last bookmarked, if that was with `label` and its files are still
    /// there. This reads very little, so damage is found only by a search that meets it.
    pub fn reopen(dir: &Dir, label: [u8; 32]) -> Option<Self> {
        let bookmark = bookmarks(dir).load::<Bookmark>(BOOKMARK).filter(|it| it.label == label)?;
        let open = |(name, dead): (String, Vec<usize>)| {
            let payload = sync::shelf(dir).open(&name)?;
            let mut segment = Segment::open(name, payload)?;
            for place in dead {
                *segment.live.get_mut(place)? = false;
            }
            Some(segment)
        };
        let segments = bookmark.segments.into_iter().map(open).collect::<Option<_>>()?;
        Some(Self::new(Selection { segments, lacking: bookmark.missing }))
    }

    /// Removes the cache of words from `dir`. Vectors stay, and open snapshots go on working.
    ///
    /// # Errors
    ///
    /// As for [`sync`](Self::sync).
    pub fn discard(dir: &Dir) -> Result<(), Error> {
        sync::shelf(dir).clear()?;
        Ok(bookmarks(dir).keep_only(&[])?)
    }

    /// The documents that were wanted and could not be fetched, in order.
    pub fn missing(&self) -> &[DocId] {
        &self.missing
    }

    /// Looks the query's words up: how common each is, and which terms are near those that match
    /// nothing. A search does this itself, but excerpts and [`Relevance`](crate::Relevance) know
    /// of it only from a prepared query.
    ///
    /// # Errors
    ///
    /// As for [`search`](Self::search).
    pub fn prepare(&self, mut query: Query) -> Result<Query, Error> {
        let documents = self.len().max(ASSUMED_DOCUMENTS) as f32;
        for term in &mut query.terms {
            let holders =
                self.corpus.find(&term.text).and_then(|it| self.corpus.count_holders(&it));
            term.share = Some(holders.ok_or(Error::Damaged)? as f32 / documents);
            term.near.clear();
        }
        near::find(&self.corpus, &mut query.terms).ok_or(Error::Damaged)?;
        Ok(query.with_near_needles())
    }

    /// The best `limit` documents, best first and ties by id.
    ///
    /// # Errors
    ///
    /// [`Error::Damaged`] if a file is damaged. Then [`discard`](Self::discard) the cache and
    /// sync again.
    pub fn search(&self, query: &Query, limit: usize) -> Result<Vec<ScoredDocument>, Error> {
        let mut scored = self.scores(query, limit)?.scored;
        if scored.len() > limit {
            // Ids are read only for the top, and for those that tie with it.
            let bar = scored.select_nth_unstable_by(limit, |a, b| b.1.total_cmp(&a.1)).1.1;
            scored.retain(|&(_, score)| score >= bar);
        }
        let documents: Vec<_> = scored.iter().map(|&(document, _)| document as usize).collect();
        let ids = self.corpus.ids(&documents).ok_or(Error::Damaged)?;
        let hit = |(id, (_, score))| ScoredDocument { id, score, passage: None };
        Ok(best(ids.into_iter().zip(scored).map(hit).collect(), limit))
    }

    fn new(Selection { segments, lacking }: Selection) -> Self {
        Self { corpus: Corpus::new(segments), missing: lacking, spare_tally: Mutex::default() }
    }

    fn len(&self) -> usize {
        self.corpus.layout.len()
    }

    /// The ids of the documents, by the numbers that [`Scores`] use.
    pub(crate) fn ids(&self) -> Result<&[DocId], Error> {
        self.corpus.all_ids().ok_or(Error::Damaged)
    }

    pub(crate) fn scores(&self, query: &Query, limit: usize) -> Result<Scores, Error> {
        let query = match query.is_prepared() {
            true => Cow::Borrowed(query),
            false => Cow::Owned(self.prepare(query.clone())?),
        };
        let mut tally = std::mem::take(&mut *self.spare_tally.lock());
        let scores = score(&self.corpus, &query, limit, &mut tally);
        *self.spare_tally.lock() = tally;
        scores.ok_or(Error::Damaged)
    }
}

fn bookmarks(dir: &Dir) -> Shelf<'_> {
    Shelf::new(dir, "bookmark", FORMAT)
}

impl fmt::Debug for Index {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Index").field("documents", &self.len()).finish_non_exhaustive()
    }
}
