//! Sorts the terms of a segment's rows into tantivy's postings.
//!
//! tantivy's own writer would look every word up a second time, which made it the largest cost of
//! a build. The analyzer already has a number for each term, so a counting sort does the work.

use rustc_hash::FxHashMap;
use tantivy::directory::{Directory, RamDirectory};
use tantivy::index::SegmentComponent::{Positions, Postings, Terms};
use tantivy::postings::{FieldSerializer, InvertedIndexSerializer};
use tantivy::{Index, IndexSettings, SingleSegmentIndexWriter, TantivyDocument};

use super::segment::{FIELD, schema};

#[derive(Clone, Copy)]
pub(super) struct TermId(u32);

#[derive(Clone, Copy, Default)]
struct Place {
    row: u32,
    position: u32,
}

#[derive(Default)]
pub(super) struct Inverter {
    ids: FxHashMap<Box<str>, TermId>,
    occurrences: Vec<(TermId, Place)>,
    current: Place,
}

impl Inverter {
    pub(super) fn id_of(&mut self, term: &str) -> TermId {
        let next = TermId(self.ids.len() as u32);
        self.ids.get(term).copied().unwrap_or_else(|| *self.ids.entry(term.into()).or_insert(next))
    }

    /// Moves on to the row's next word.
    pub(super) fn advance(&mut self) {
        self.current.position += 1;
    }

    /// Adds a term at the current word.
    pub(super) fn add(&mut self, term: TermId) {
        self.occurrences.push((term, self.current));
    }

    /// Begins the next row, and returns the number of words in the last.
    pub(super) fn end_row(&mut self) -> u32 {
        let next = Place { row: self.current.row + 1, position: 0 };
        std::mem::replace(&mut self.current, next).position
    }

    pub(super) fn occurrences(&self) -> usize {
        self.occurrences.len()
    }

    /// Writes an index of one segment.
    pub(super) fn write(self, files: &RamDirectory) -> tantivy::Result<Index> {
        let index = empty_rows(files, self.current.row)?;
        for segment in index.searchable_segments()? {
            for component in [Terms, Postings, Positions] {
                files.delete(&segment.relative_path(component)).map_err(std::io::Error::other)?;
            }
            let mut serializer = InvertedIndexSerializer::open(&segment)?;
            self.write_field(serializer.new_field(FIELD, self.occurrences() as u64, None)?)?;
            serializer.close()?;
        }
        Ok(index)
    }

    fn write_field(&self, mut field: FieldSerializer) -> std::io::Result<()> {
        let (places, starts) = self.by_term();
        let mut terms: Vec<(&str, usize)> =
            self.ids.iter().map(|(term, id)| (&**term, id.0 as usize)).collect();
        terms.sort_unstable();
        let mut gaps = Vec::new();
        for (term, id) in terms {
            let rows = || places[starts[id]..starts[id + 1]].chunk_by(|a, b| a.row == b.row);
            field.new_term(term.as_bytes(), rows().count() as u32, true)?;
            for row in rows() {
                gaps.clear();
                gaps.push(row[0].position);
                gaps.extend(row.windows(2).map(|pair| pair[1].position - pair[0].position));
                field.write_doc(row[0].row, row.len() as u32, &gaps);
            }
            field.close_term()?;
        }
        field.close()
    }

    /// Every place, grouped by term and in order within each, and where each term's group starts.
    fn by_term(&self) -> (Vec<Place>, Vec<usize>) {
        let mut bounds = vec![0; self.ids.len() + 1];
        self.occurrences.iter().for_each(|(term, _)| bounds[term.0 as usize] += 1);
        (1..bounds.len()).for_each(|id| bounds[id] += bounds[id - 1]);
        let mut places = vec![Place::default(); self.occurrences.len()];
        for (term, place) in self.occurrences.iter().rev() {
            let bound = &mut bounds[term.0 as usize];
            *bound -= 1;
            places[*bound] = *place;
        }
        (places, bounds)
    }
}

/// All that a segment needs beside its postings.
fn empty_rows(files: &RamDirectory, rows: u32) -> tantivy::Result<Index> {
    const WRITER_BYTES: usize = 1 << 16;
    let settings =
        IndexSettings { docstore_compress_dedicated_thread: false, ..Default::default() };
    let builder = Index::builder().schema(schema()).settings(settings);
    let mut writer: SingleSegmentIndexWriter =
        builder.single_segment_index_writer(files.clone(), WRITER_BYTES)?;
    (0..rows).try_for_each(|_| writer.add_document(TantivyDocument::with_capacity(0)))?;
    writer.finalize()
}
