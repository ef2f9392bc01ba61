//! The terms of some documents, in one payload.
//!
//! It holds the postings, the dictionary's blocks, the documents' ids, the [`Contents`], and the
//! offset of the contents. A method that gives `None` has found the payload damaged.

use serde::{Deserialize, Serialize};

use super::dictionary::{Dictionary, Entry};
use super::postings::{Place, read_rows};
use crate::DocId;
use crate::cache::{Format, StoredPayload};

/// Change this with the layout or with the terms that any text yields.
pub(super) const FORMAT: &Format = b"ziggurat-words-3";
/// The title and the headings come before a document's passages.
pub(super) const LABEL_ROWS: usize = 2;

const ID_BYTES: usize = size_of::<DocId>();

/// Which rows belong to which document.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Table {
    /// Each document's number of rows.
    row_counts: Vec<u32>,
    /// Each row's number of words.
    lengths: Vec<u32>,
}

impl Table {
    pub(super) fn push(&mut self, lengths: &[u32]) {
        self.row_counts.push(lengths.len() as u32);
        self.lengths.extend(lengths);
    }

    /// The lengths of each document's rows.
    pub(super) fn documents(&self) -> impl Iterator<Item = &[u32]> {
        let mut rest = self.lengths.as_slice();
        self.row_counts.iter().map_while(move |&rows| rest.split_off(..rows as usize))
    }

    pub(super) fn rows(&self) -> usize {
        self.lengths.len()
    }

    fn is_sound(&self) -> bool {
        let rows = self.row_counts.iter().map(|&rows| u64::from(rows));
        rows.clone().all(|rows| rows >= LABEL_ROWS as u64)
            && rows.sum::<u64>() == self.rows() as u64
    }
}

#[derive(Serialize, Deserialize)]
struct Contents {
    table: Table,
    dictionary: Dictionary,
}

/// Completes a payload that holds the postings and the dictionary's blocks.
pub(super) fn finish(
    mut payload: Vec<u8>,
    ids: &[DocId],
    table: Table,
    dictionary: Dictionary,
) -> postcard::Result<Vec<u8>> {
    payload.extend_from_slice(ids.as_flattened());
    let offset = payload.len() as u64;
    postcard::to_io(&Contents { table, dictionary }, &mut payload)?;
    payload.extend(offset.to_le_bytes());
    Ok(payload)
}

pub(super) struct Segment {
    /// The file's stem, or nothing for a segment in memory.
    pub(super) name: String,
    pub(super) table: Table,
    /// For each document, whether it is wanted and no other segment serves it.
    pub(super) live: Vec<bool>,
    payload: StoredPayload,
    dictionary: Dictionary,
    ids_start: usize,
}

impl Segment {
    pub(super) fn open(name: String, payload: StoredPayload) -> Option<Self> {
        let end = payload.size().checked_sub(8)?;
        let offset = u64::from_le_bytes(*payload.read(end..end + 8)?.first_chunk()?);
        let offset = usize::try_from(offset).ok()?;
        let Contents { table, dictionary } = payload.parse(offset..end)?;
        let live = vec![true; table.row_counts.len()];
        let ids_start = offset.checked_sub(live.len() * ID_BYTES)?;
        table.is_sound().then_some(Self { name, table, live, payload, dictionary, ids_start })
    }

    pub(super) fn bytes(&self) -> usize {
        self.payload.size()
    }

    /// The ids of `count` documents, from the one at place `first`.
    pub(super) fn ids(&self, first: usize, count: usize) -> Option<Vec<DocId>> {
        let start = self.ids_start + first * ID_BYTES;
        Some(self.payload.read(start..start + count * ID_BYTES)?.as_chunks().0.to_vec())
    }

    pub(super) fn all_ids(&self) -> Option<Vec<DocId>> {
        self.ids(0, self.live.len())
    }

    /// The lengths of each document's rows, and whether it is live.
    pub(super) fn documents(&self) -> impl Iterator<Item = (&[u32], bool)> {
        self.table.documents().zip(self.live.iter().copied())
    }

    pub(super) fn live_rows(&self) -> usize {
        self.documents().map(|(lengths, live)| if live { lengths.len() } else { 0 }).sum()
    }

    /// The inner `None` means that no row holds the term.
    pub(super) fn entry(&self, term: &str) -> Option<Option<Entry>> {
        self.dictionary.get(&self.payload, term)
    }

    pub(super) fn scan_terms(&self, visit: impl FnMut(&[u8], Entry)) -> Option<()> {
        self.dictionary.scan(&self.payload, visit)
    }

    /// Gives `visit` the rows that hold a term with their counts, in order and a block at a time.
    pub(super) fn rows(&self, entry: &Entry, visit: impl FnMut(&[u32], &[u32])) -> Option<()> {
        let (bytes, total) = (self.payload.read(entry.row_bytes())?, entry.sizes.rows as usize);
        read_rows(&bytes, total, self.table.rows() as u32, visit)
    }

    /// The occurrences of a term in the rows that are `wanted`, in order.
    pub(super) fn places(
        &self,
        entry: &Entry,
        mut wanted: impl FnMut(u32) -> bool,
    ) -> Option<Vec<Place>> {
        let bytes = self.payload.read(entry.position_bytes())?;
        let (mut positions, mut places) = (bytes.as_chunks().0, Vec::new());
        self.rows(entry, |rows, counts| {
            for (&row, &count) in rows.iter().zip(counts) {
                let own = positions.split_off(..count as usize).filter(|_| wanted(row));
                let place = |bytes: &[u8; 2]| Place { row, position: u16::from_le_bytes(*bytes) };
                places.extend(own.into_iter().flatten().map(place));
            }
        })?;
        Some(places)
    }

    /// The rows in which the terms of `sequence` follow one another, in order.
    pub(super) fn rows_with(&self, sequence: &[String]) -> Option<Vec<u32>> {
        let mut entries = Vec::new();
        for (term, offset) in sequence.iter().zip(0..u16::MAX) {
            let Some(entry) = self.entry(term)? else { return Some(Vec::new()) };
            entries.push((entry, offset));
        }
        if let [(entry, _)] = &entries[..] {
            let mut found = Vec::new();
            return self.rows(entry, |rows, _| found.extend(rows)).map(|()| found);
        }
        // The rarest term goes first, so that the others are needed in few rows.
        entries.sort_by_key(|(entry, _)| entry.sizes.occurrences);
        let mut starts: Option<Vec<Place>> = None;
        for (entry, offset) in entries {
            let known = starts.as_deref();
            let has_row =
                |row| known.is_none_or(|it| it.binary_search_by_key(&row, |at| at.row).is_ok());
            let start =
                |at: Place| Some(Place { position: at.position.checked_sub(offset)?, ..at });
            let found = self.places(&entry, has_row)?.into_iter().filter_map(start);
            let agreed = found.filter(|at| known.is_none_or(|it| it.binary_search(at).is_ok()));
            if starts.insert(agreed.collect()).is_empty() {
                break;
            }
        }
        Some(starts.into_iter().flatten().map(|start| start.row).collect())
    }
}
