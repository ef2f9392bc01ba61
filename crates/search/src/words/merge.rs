//! Keeps segments few, and mostly live.

use super::inverter::Inverter;
use super::postings::Place;
use super::segment::Segment;
use crate::Error;

pub(super) const MAX_SMALL_SEGMENTS: usize = 8;
/// Larger segments are rewritten only to shed dropped documents.
const SMALL_BYTES: usize = 4 << 20;

/// Takes from `segments` a group that should become one segment, if there is one.
pub(super) fn take_group(segments: &mut Vec<Segment>) -> Option<Vec<Segment>> {
    let is_stale = |segment: &Segment| segment.live_rows() * 4 < segment.table.rows() * 3;
    if let Some(stale) = segments.iter().position(is_stale) {
        return Some(vec![segments.remove(stale)]);
    }
    let small = segments.iter().filter(|segment| segment.bytes() < SMALL_BYTES).count();
    if small <= MAX_SMALL_SEGMENTS {
        return None;
    }
    // Stopping at a much larger segment keeps a run of small edits from rewriting it each time.
    segments.sort_by_key(|segment| segment.bytes());
    let (mut count, mut bytes) = (0, 0);
    while count < small && (count < 3 || segments[count].bytes() <= 2 * bytes) {
        bytes += segments[count].bytes();
        count += 1;
    }
    Some(segments.drain(..count).collect())
}

/// The payload of one segment with the live documents of `group`.
pub(super) fn merge(group: &[Segment]) -> Result<Vec<u8>, Error> {
    let mut inverter = Inverter::default();
    group.iter().try_for_each(|segment| copy(segment, &mut inverter)).ok_or(Error::Damaged)?;
    inverter.finish()
}

fn copy(segment: &Segment, inverter: &mut Inverter) -> Option<()> {
    let mut new_rows = Vec::new();
    for ((lengths, live), id) in segment.documents().zip(segment.all_ids()?) {
        new_rows.extend((inverter.rows()..).take(lengths.len()).map(|row| live.then_some(row)));
        if live {
            inverter.add_document(id, lengths);
        }
    }
    let mut terms = Vec::new();
    segment.scan_terms(|term, entry| terms.push((term.to_vec(), entry)))?;
    terms.is_sorted_by(|a, b| a.0 < b.0).then_some(())?;
    for (term, entry) in terms {
        let places = segment.places(&entry, |row| new_rows[row as usize].is_some())?;
        let term = str::from_utf8(&term).ok().filter(|_| places.is_sorted())?;
        let mut id = None;
        for place in places {
            let id = *id.get_or_insert_with(|| inverter.id_of(term));
            inverter.add(id, Place { row: new_rows[place.row as usize]?, ..place });
        }
    }
    Some(())
}
