//! Reads from tantivy which rows hold a term or a phrase. `None` means that a read failed.

use std::ops::Range;
use std::sync::Arc;

use tantivy::postings::Postings as _;
use tantivy::query::{EnableScoring, PhraseQuery, Query};
use tantivy::schema::IndexRecordOption;
use tantivy::{DocSet, InvertedIndexReader, SegmentReader, Term};

use super::segment::{FIELD, Segment};

pub(super) struct Postings(Vec<Source>);

struct Source {
    /// The place in the layout of this segment's first row.
    first_row: u32,
    reader: SegmentReader,
    terms: Arc<InvertedIndexReader>,
}

impl Postings {
    pub(super) fn new(segments: Vec<Segment>) -> Self {
        let mut rows = 0;
        let source = |Segment { reader, terms, .. }| {
            let first_row = rows;
            rows += SegmentReader::max_doc(&reader);
            Source { first_row, reader, terms }
        };
        Self(segments.into_iter().map(source).collect())
    }

    /// Visits each row that holds `term`, in order, with the number of occurrences.
    pub(super) fn for_term(&self, term: &str, mut visit: impl FnMut(usize, u32)) -> Option<()> {
        let term = Term::from_field_text(FIELD, term);
        for Source { first_row, terms, .. } in &self.0 {
            let blocks = terms.read_block_postings(&term, IndexRecordOption::WithFreqs).ok()?;
            let Some(mut blocks) = blocks else { continue };
            while !blocks.docs().is_empty() {
                for (row, &count) in blocks.docs().iter().zip(blocks.freqs()) {
                    visit((first_row + row) as usize, count);
                }
                blocks.advance();
            }
        }
        Some(())
    }

    /// As [`Self::for_term`], but skips what lies outside `spans`, which are in order.
    pub(super) fn for_term_within(
        &self,
        term: &str,
        spans: impl Iterator<Item = Range<u32>>,
        mut visit: impl FnMut(usize, u32),
    ) -> Option<()> {
        let (term, mut spans) = (Term::from_field_text(FIELD, term), spans.peekable());
        for Source { first_row, reader, terms } in &self.0 {
            let is_here = |span: &Range<u32>| span.start < first_row + reader.max_doc();
            if !spans.peek().is_some_and(is_here) {
                continue;
            }
            let mut rows = terms.read_postings(&term, IndexRecordOption::WithFreqs).ok()?;
            while let Some(span) = spans.next_if(is_here) {
                let Some(rows) = &mut rows else { continue };
                if rows.doc() < span.start - first_row {
                    rows.seek(span.start - first_row);
                }
                while rows.doc() < span.end - first_row {
                    visit((first_row + rows.doc()) as usize, rows.term_freq());
                    rows.advance();
                }
            }
        }
        Some(())
    }

    /// Visits each row in which the terms of `sequence` follow one another, in order.
    pub(super) fn for_sequence(
        &self,
        sequence: &[String],
        mut visit: impl FnMut(usize),
    ) -> Option<()> {
        if sequence.len() < 2 {
            return self.for_term(sequence.first()?, |row, _| visit(row));
        }
        let terms = sequence.iter().map(|term| Term::from_field_text(FIELD, term));
        let phrase = PhraseQuery::new(terms.collect());
        for Source { first_row, reader, .. } in &self.0 {
            let weight =
                phrase.weight(EnableScoring::disabled_from_schema(reader.schema())).ok()?;
            let mut visit_all =
                |rows: &[u32]| rows.iter().for_each(|row| visit((first_row + row) as usize));
            weight.for_each_no_score(reader, &mut visit_all).ok()?;
        }
        Some(())
    }
}
