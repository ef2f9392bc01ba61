//! Collects the occurrences of terms, and sorts them into a segment.

use rustc_hash::FxHashMap;

use super::dictionary::{Dictionary, Sizes};
use super::postings::{Place, write_rows};
use super::segment::{self, Table};
use crate::{DocId, Error};

#[derive(Clone, Copy)]
pub(super) struct TermId(u32);

#[derive(Default)]
pub(super) struct Inverter {
    term_ids: FxHashMap<Box<str>, TermId>,
    /// Those of each term are in order.
    occurrences: Vec<(TermId, Place)>,
    ids: Vec<DocId>,
    table: Table,
}

impl Inverter {
    pub(super) fn id_of(&mut self, term: &str) -> TermId {
        let (known, next) = (self.term_ids.get(term).copied(), TermId(self.term_ids.len() as u32));
        known.unwrap_or_else(|| *self.term_ids.entry(term.into()).or_insert(next))
    }

    pub(super) fn add(&mut self, term: TermId, place: Place) {
        self.occurrences.push((term, place));
    }

    /// Gives the next rows to a document. `lengths` has the number of words in each.
    pub(super) fn add_document(&mut self, id: DocId, lengths: &[u32]) {
        self.ids.push(id);
        self.table.push(lengths);
    }

    pub(super) fn rows(&self) -> u32 {
        self.table.rows() as u32
    }

    pub(super) fn occurrences(&self) -> usize {
        self.occurrences.len()
    }

    /// The payload of the segment.
    pub(super) fn finish(self) -> Result<Vec<u8>, Error> {
        let ((places, starts), sorted) = rayon::join(|| self.by_term(), || self.sorted_terms());
        let documents = self.table.documents().zip(0_u32..);
        let document_of: Vec<u32> =
            documents.flat_map(|(rows, place)| rows.iter().map(move |_| place)).collect();

        let mut payload = Vec::with_capacity(4 * places.len() + 16 * self.term_ids.len());
        let (mut terms, mut rows, mut counts) = (Vec::new(), Vec::new(), Vec::new());
        for (term, TermId(id)) in sorted {
            let places = &places[starts[id as usize]..starts[id as usize + 1]];
            rows.clear();
            counts.clear();
            for row in places.chunk_by(|a, b| a.row == b.row) {
                rows.push(row[0].row);
                counts.push(row.len() as u32);
            }
            let start = payload.len();
            write_rows(&rows, &counts, &mut payload);
            let same = |a: &u32, b: &u32| document_of[*a as usize] == document_of[*b as usize];
            let sizes = Sizes {
                documents: rows.chunk_by(same).count() as u32,
                rows: rows.len() as u32,
                row_bytes: (payload.len() - start) as u32,
                occurrences: places.len() as u32,
            };
            terms.push((term, sizes));
            payload.extend(places.iter().flat_map(|place| place.position.to_le_bytes()));
        }
        let failed = |error: postcard::Error| Error::Indexing(error.to_string());
        let dictionary = Dictionary::write(&terms, &mut payload).map_err(failed)?;
        segment::finish(payload, &self.ids, self.table, dictionary).map_err(failed)
    }

    fn sorted_terms(&self) -> Vec<(&str, TermId)> {
        // Most comparisons end at the first eight bytes, and then follow no pointer.
        let start = |term: &str| {
            u64::from_be_bytes(std::array::from_fn(|at| *term.as_bytes().get(at).unwrap_or(&0)))
        };
        let mut terms: Vec<_> =
            self.term_ids.iter().map(|(term, id)| (start(term), &**term, *id)).collect();
        terms.sort_unstable_by_key(|&(start, term, _)| (start, term));
        terms.into_iter().map(|(_, term, id)| (term, id)).collect()
    }

    /// Every place, grouped by term and in order within each, and where each term's group starts.
    fn by_term(&self) -> (Vec<Place>, Vec<usize>) {
        let mut bounds = vec![0; self.term_ids.len() + 1];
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
