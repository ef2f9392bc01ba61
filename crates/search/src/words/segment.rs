//! A tantivy segment and the table of its documents, packed as one payload.

use std::collections::HashMap;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tantivy::directory::{Directory, FileSlice, RamDirectory};
use tantivy::schema::{Field, IndexRecordOption, Schema, TextFieldIndexing, TextOptions};
use tantivy::{HasLen, InvertedIndexReader, SegmentReader};

use super::directory::ReadOnlyDirectory;
use crate::{DocId, Error};

/// Change this with the layout or with the terms that any text yields.
pub(super) const FORMAT: &[u8; 16] = b"ziggurat-words-2";
pub(super) const FIELD: Field = Field::from_field_id(0);
/// The title and the headings come before a document's passages.
pub(super) const LABEL_ROWS: usize = 2;

pub(super) fn schema() -> Schema {
    let indexing = TextFieldIndexing::default()
        .set_fieldnorms(false)
        .set_index_option(IndexRecordOption::WithFreqsAndPositions);
    let mut schema = Schema::builder();
    schema.add_text_field("terms", TextOptions::default().set_indexing_options(indexing));
    schema.build()
}

/// Which rows belong to which document.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Table {
    /// Each document's id and number of rows.
    documents: Vec<(DocId, u32)>,
    /// Each row's number of words.
    lengths: Vec<u32>,
}

impl Table {
    pub(super) fn push(&mut self, id: DocId, lengths: &[u32]) {
        self.documents.push((id, lengths.len() as u32));
        self.lengths.extend(lengths);
    }

    /// Each document, with the lengths of its rows.
    pub(super) fn documents(&self) -> impl Iterator<Item = (&DocId, &[u32])> {
        let mut rest = self.lengths.as_slice();
        self.documents
            .iter()
            .map_while(move |(id, rows)| Some((id, rest.split_off(..*rows as usize)?)))
    }

    pub(super) fn rows(&self) -> usize {
        self.lengths.len()
    }

    fn is_sound(&self) -> bool {
        let rows = self.documents.iter().map(|&(_, rows)| rows as usize);
        rows.clone().all(|rows| rows >= LABEL_ROWS) && rows.sum::<usize>() == self.rows()
    }
}

type Contents = (Table, Vec<(PathBuf, Range<usize>)>);

/// The payload: tantivy's files, the contents, and the offset of the contents.
pub(super) fn pack(
    index: &tantivy::Index,
    files: &RamDirectory,
    table: Table,
) -> tantivy::Result<Vec<u8>> {
    let mut payload = Vec::with_capacity(files.total_mem_usage() + table.rows() * 16);
    let mut ranges = Vec::new();
    for path in index.directory().list_managed_files() {
        let start = payload.len();
        payload.extend_from_slice(&files.open_read(&path)?.read_bytes()?);
        ranges.push((path, start..payload.len()));
    }
    let offset = payload.len() as u64;
    let contents: Contents = (table, ranges);
    postcard::to_io(&contents, &mut payload).map_err(std::io::Error::other)?;
    payload.extend(offset.to_le_bytes());
    Ok(payload)
}

pub(super) struct Segment {
    /// The file's name, or nothing for a segment in memory.
    pub(super) name: String,
    pub(super) bytes: usize,
    pub(super) table: Table,
    /// For each document of the table, whether it is wanted and no other segment serves it.
    pub(super) live: Vec<bool>,
    pub(super) stored: tantivy::Segment,
    pub(super) reader: SegmentReader,
    pub(super) terms: Arc<InvertedIndexReader>,
}

impl Segment {
    pub(super) fn open(name: String, payload: &FileSlice) -> Result<Self, Error> {
        guarded(|| {
            let end = payload.len().checked_sub(8)?;
            let offset = payload.read_bytes_slice(end..end + 8).ok()?.read_u64();
            let offset = usize::try_from(offset).ok().filter(|&offset| offset <= end)?;
            let contents = payload.read_bytes_slice(offset..end).ok()?;
            let (table, ranges): Contents = postcard::from_bytes(&contents).ok()?;
            let file = |(path, range): (PathBuf, Range<usize>)| {
                (range.start < range.end && range.end <= offset)
                    .then(|| (path, payload.slice(range)))
            };
            let files = ranges.into_iter().map(file).collect::<Option<HashMap<_, _>>>()?;
            let index = tantivy::Index::open(ReadOnlyDirectory(Arc::new(files))).ok()?;
            let stored = index.searchable_segments().ok()?.pop()?;
            let reader = SegmentReader::open(&stored).ok()?;
            let rows = reader.max_doc() as usize;
            (index.schema() == schema() && table.is_sound() && table.rows() == rows)
                .then_some(())?;
            let terms = reader.inverted_index(FIELD).ok()?;
            let live = vec![true; table.documents.len()];
            Some(Self { name, bytes: payload.len(), table, live, stored, reader, terms })
        })
    }

    /// Each document's id, the lengths of its rows, and whether it is live.
    pub(super) fn documents(&self) -> impl Iterator<Item = (&DocId, &[u32], bool)> {
        self.table.documents().zip(&self.live).map(|((id, lengths), &live)| (id, lengths, live))
    }

    pub(super) fn live_rows(&self) -> usize {
        self.documents().map(|(_, lengths, live)| if live { lengths.len() } else { 0 }).sum()
    }
}

/// Runs a read of stored data. Checksums stop accidents before tantivy sees them, but it may
/// panic on a file that was forged along with its checksums.
pub(super) fn guarded<T>(read: impl FnOnce() -> Option<T>) -> Result<T, Error> {
    catch_unwind(AssertUnwindSafe(read)).ok().flatten().ok_or(Error::Damaged)
}
