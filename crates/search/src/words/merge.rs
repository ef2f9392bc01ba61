//! Keeps segments few, and mostly live.

use tantivy::directory::{OwnedBytes, RamDirectory};
use tantivy::fastfield::{AliveBitSet, write_alive_bitset};
use tantivy::indexer::merge_filtered_segments;
use tantivy::{BitSet, IndexSettings};

use super::segment::{Segment, Table, guarded, pack};
use crate::Error;

pub(super) const MAX_SMALL_SEGMENTS: usize = 8;
/// Larger segments are rewritten only to shed dropped documents.
const SMALL_BYTES: usize = 8 << 20;

/// Takes from `segments` a group that should become one segment, if there is one.
pub(super) fn take_group(segments: &mut Vec<Segment>) -> Option<Vec<Segment>> {
    let is_stale = |segment: &Segment| segment.live_rows() * 4 < segment.table.rows() * 3;
    if let Some(stale) = segments.iter().position(is_stale) {
        return Some(vec![segments.remove(stale)]);
    }
    let small = segments.iter().filter(|segment| segment.bytes < SMALL_BYTES).count();
    if small <= MAX_SMALL_SEGMENTS {
        return None;
    }
    // Stopping at a much larger segment keeps a run of small edits from rewriting it each time.
    segments.sort_by_key(|segment| segment.bytes);
    let (mut count, mut bytes) = (0, 0);
    while count < small && (count < 3 || segments[count].bytes <= 2 * bytes) {
        bytes += segments[count].bytes;
        count += 1;
    }
    Some(segments.drain(..count).collect())
}

/// The payload of one segment with the live documents of `group`.
pub(super) fn merge(group: &[Segment]) -> Result<Vec<u8>, Error> {
    guarded(|| {
        let mut table = Table::default();
        for (id, lengths, _) in group.iter().flat_map(Segment::documents).filter(|entry| entry.2) {
            table.push(*id, lengths);
        }
        let stored: Vec<_> = group.iter().map(|segment| segment.stored.clone()).collect();
        let filters =
            group.iter().map(|segment| live_rows(segment).map(Some)).collect::<Option<_>>()?;
        let files = RamDirectory::create();
        let merged =
            merge_filtered_segments(&stored, IndexSettings::default(), filters, files.clone());
        pack(&merged.ok()?, &files, table).ok()
    })
}

fn live_rows(segment: &Segment) -> Option<AliveBitSet> {
    let mut rows = BitSet::with_max_value(segment.reader.max_doc());
    let is_live =
        segment.documents().flat_map(|(_, lengths, live)| lengths.iter().map(move |_| live));
    for (row, _) in (0..).zip(is_live).filter(|&(_, live)| live) {
        rows.insert(row);
    }
    let mut bytes = Vec::new();
    write_alive_bitset(&rows, &mut bytes).ok()?;
    Some(AliveBitSet::open(OwnedBytes::new(bytes)))
}
