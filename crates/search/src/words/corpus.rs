//! The live documents of all segments, seen as one collection.
//!
//! A method that gives `None` has found a segment damaged.

use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::dictionary::Entry;
use super::layout::{Layout, Row};
use super::segment::Segment;
use crate::DocId;

/// Up to this many ids are read one by one. For more, all are read at once.
const FEW_IDS: usize = 256;
/// Reading the ids of this many documents at once takes no longer than reading ten of them.
const FEW_DOCUMENTS: usize = 2048;
const MAX_RECENT_TERMS: usize = 1024;

pub(super) struct Corpus {
    pub(super) layout: Layout,
    parts: Vec<Part>,
    ids: OnceLock<Option<Vec<DocId>>>,
    /// A search looks each term up twice: to prepare the query, and to score it.
    recent_terms: Mutex<FxHashMap<Box<str>, Found>>,
}

struct Part {
    segment: Segment,
    /// The place in the layout of the segment's first row.
    first_row: u32,
    /// The number of its first live document.
    first_document: usize,
    /// The places of its documents that are no longer wanted, in order.
    dead: Vec<usize>,
}

/// Where a term's postings are: the place of each segment that has it, with its entry there.
#[derive(Clone)]
pub(super) struct Found(Arc<[(usize, Entry)]>);

impl Corpus {
    pub(super) fn new(segments: Vec<Segment>) -> Self {
        let (layout, mut rows, mut documents) = (Layout::new(&segments), 0, 0);
        let part = |segment: Segment| {
            let dead: Vec<_> = (0..segment.live.len()).filter(|&at| !segment.live[at]).collect();
            let (first_row, first_document) = (rows, documents);
            rows += segment.table.rows() as u32;
            documents += segment.live.len() - dead.len();
            Part { segment, first_row, first_document, dead }
        };
        let parts = segments.into_iter().map(part).collect();
        Self { layout, parts, ids: OnceLock::new(), recent_terms: Mutex::default() }
    }

    /// Each segment, with the places of its dead documents.
    pub(super) fn segments(&self) -> impl Iterator<Item = (&Segment, &[usize])> {
        self.parts.iter().map(|part| (&part.segment, &*part.dead))
    }

    /// The id of every live document, by its number.
    pub(super) fn all_ids(&self) -> Option<&[DocId]> {
        let read = || {
            let mut ids = Vec::with_capacity(self.layout.len());
            for Part { segment, .. } in &self.parts {
                let all = segment.all_ids()?.into_iter().zip(&segment.live);
                ids.extend(all.filter_map(|(id, live)| live.then_some(id)));
            }
            Some(ids)
        };
        self.ids.get_or_init(read).as_deref()
    }

    /// The ids of the documents with these numbers.
    pub(super) fn ids(&self, documents: &[usize]) -> Option<Vec<DocId>> {
        let is_small = self.layout.len() <= FEW_DOCUMENTS;
        if is_small || documents.len() > FEW_IDS || self.ids.get().is_some() {
            let ids = self.all_ids()?;
            return Some(documents.iter().map(|&document| ids[document]).collect());
        }
        let read = |&document: &usize| {
            let part = self.parts.iter().rfind(|part| part.first_document <= document)?;
            let skip_dead = |place, &dead| place + usize::from(dead <= place);
            let place = part.dead.iter().fold(document - part.first_document, skip_dead);
            part.segment.ids(place, 1)?.pop()
        };
        documents.iter().map(read).collect()
    }

    pub(super) fn find(&self, term: &str) -> Option<Found> {
        if let Some(found) = self.recent_terms.lock().get(term) {
            return Some(found.clone());
        }
        let mut entries = Vec::new();
        for (place, part) in self.parts.iter().enumerate() {
            entries.extend(part.segment.entry(term)?.map(|entry| (place, entry)));
        }
        let (found, mut recent) = (Found(entries.into()), self.recent_terms.lock());
        if recent.len() >= MAX_RECENT_TERMS {
            recent.clear();
        }
        recent.insert(term.into(), found.clone());
        Some(found)
    }

    /// How many live documents hold a term.
    pub(super) fn count_holders(&self, Found(found): &Found) -> Option<usize> {
        let mut holders = 0;
        for (place, entry) in found.iter() {
            let Part { segment, first_row, dead, .. } = &self.parts[*place];
            if dead.is_empty() {
                holders += segment.live.len().min(entry.sizes.documents as usize);
                continue;
            }
            let mut previous = Row::DEAD;
            segment.rows(entry, |rows, _| {
                for row in rows {
                    let document = self.layout.rows[(first_row + row) as usize].document;
                    holders +=
                        usize::from(document != previous) & usize::from(document != Row::DEAD);
                    previous = document;
                }
            })?;
        }
        Some(holders)
    }

    /// Visits each row that holds a term, in order, with the number of occurrences.
    pub(super) fn for_rows(&self, found: &Found, mut visit: impl FnMut(usize, u32)) -> Option<()> {
        self.for_blocks(found, |first_row, rows, counts| {
            for (row, &count) in rows.iter().zip(counts) {
                visit((first_row + row) as usize, count);
            }
        })
    }

    /// As [`Self::for_rows`], but only for the rows of `documents`, which are in order.
    pub(super) fn for_rows_of(
        &self,
        mut documents: &[u32],
        found: &Found,
        mut visit: impl FnMut(usize, u32),
    ) -> Option<()> {
        self.for_blocks(found, |first_row, rows, counts| {
            while let Some((document, later)) = documents.split_first() {
                let span = &self.layout.spans[*document as usize];
                let mut at = rows.partition_point(|row| first_row + row < span.start);
                while let Some(row) = rows.get(at).filter(|&row| first_row + row < span.end) {
                    visit((first_row + row) as usize, counts[at]);
                    at += 1;
                }
                if at == rows.len() {
                    // The next block may have more of this document.
                    return;
                }
                documents = later;
            }
        })
    }

    /// The live documents in which the terms of `sequence` follow one another, in order.
    pub(super) fn holders_of(&self, sequence: &[String]) -> Option<Vec<u32>> {
        let mut holders = Vec::new();
        for Part { segment, first_row, .. } in &self.parts {
            let rows = segment.rows_with(sequence)?.into_iter();
            holders.extend(rows.map(|row| self.layout.rows[(first_row + row) as usize].document));
        }
        holders.retain(|&document| document != Row::DEAD);
        holders.dedup();
        Some(holders)
    }

    fn for_blocks(
        &self,
        Found(found): &Found,
        mut visit: impl FnMut(u32, &[u32], &[u32]),
    ) -> Option<()> {
        found.iter().try_for_each(|(place, entry)| {
            let Part { segment, first_row, .. } = &self.parts[*place];
            segment.rows(entry, |rows, counts| visit(*first_row, rows, counts))
        })
    }
}
