//! The sorted terms of a segment, in blocks, so that a lookup reads only one block.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::cache::StoredPayload;

const BLOCK_TERMS: usize = 32;

/// How much there is of one term.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Sizes {
    pub(super) documents: u32,
    pub(super) rows: u32,
    pub(super) row_bytes: u32,
    pub(super) occurrences: u32,
}

/// A term's sizes, and where its postings begin in the segment.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub(super) sizes: Sizes,
    start: usize,
}

impl Entry {
    pub(super) fn row_bytes(&self) -> Range<usize> {
        self.start..self.start.saturating_add(self.sizes.row_bytes as usize)
    }

    pub(super) fn position_bytes(&self) -> Range<usize> {
        let start = self.row_bytes().end;
        start..start.saturating_add((self.sizes.occurrences as usize).saturating_mul(2))
    }
}

/// The first term of each block, and where the blocks are. It is all that is held in memory.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Dictionary {
    first_terms: String,
    blocks: Vec<Block>,
}

#[derive(Serialize, Deserialize)]
struct Block {
    first_term: Range<usize>,
    bytes: Range<usize>,
    postings_start: usize,
}

impl Dictionary {
    /// Appends the sorted `terms` to `payload`, which so far holds their postings in that order.
    pub(super) fn write(terms: &[(&str, Sizes)], payload: &mut Vec<u8>) -> postcard::Result<Self> {
        let (mut dictionary, mut start) = (Self::default(), 0);
        for terms in terms.chunks(BLOCK_TERMS) {
            let (name_start, block_start) = (dictionary.first_terms.len(), payload.len());
            let postings_start = start;
            dictionary.first_terms.push_str(terms[0].0);
            for &(term, sizes) in terms {
                postcard::to_io(&(term, sizes), &mut *payload)?;
                start = Entry { sizes, start }.position_bytes().end;
            }
            dictionary.blocks.push(Block {
                first_term: name_start..dictionary.first_terms.len(),
                bytes: block_start..payload.len(),
                postings_start,
            });
        }
        Ok(dictionary)
    }

    /// The outer `None` means that the payload is damaged, and the inner that the term is absent.
    pub(super) fn get(&self, payload: &StoredPayload, term: &str) -> Option<Option<Entry>> {
        let first_term = |block: &Block| self.first_terms.get(block.first_term.clone());
        let after = self.blocks.partition_point(|block| first_term(block) <= Some(term));
        let Some(block) = self.blocks[..after].last() else { return Some(None) };
        let (bytes, mut found) = (payload.read(block.bytes.clone())?, None);
        walk(&bytes, block.postings_start, |other, entry| {
            let order = other.cmp(term.as_bytes());
            found = order.is_eq().then_some(entry);
            order.is_lt()
        })?;
        Some(found)
    }

    /// Visits every term, in order. `None` means that the payload is damaged.
    pub(super) fn scan(
        &self,
        payload: &StoredPayload,
        mut visit: impl FnMut(&[u8], Entry),
    ) -> Option<()> {
        self.blocks.chunks(256).try_for_each(|blocks| {
            let bytes = payload.read(blocks[0].bytes.start..blocks.last()?.bytes.end)?;
            walk(&bytes, blocks[0].postings_start, |term, entry| {
                visit(term, entry);
                true
            })
        })
    }
}

/// Visits the entries in `bytes` for as long as `goes_on` says so.
fn walk(
    mut bytes: &[u8],
    mut start: usize,
    mut goes_on: impl FnMut(&[u8], Entry) -> bool,
) -> Option<()> {
    while !bytes.is_empty() {
        let (term, sizes): (&[u8], _);
        ((term, sizes), bytes) = postcard::take_from_bytes(bytes).ok()?;
        let entry = Entry { sizes, start };
        if !goes_on(term, entry) {
            break;
        }
        start = entry.position_bytes().end;
    }
    Some(())
}
