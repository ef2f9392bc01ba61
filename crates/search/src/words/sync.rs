//! Brings the segments of a cache to the documents that are wanted.

use std::cmp::Reverse;

use cap_std::fs::Dir;
use rustc_hash::FxHashSet;
use tantivy::directory::FileSlice;

use super::build::build;
use super::merge::{merge, take_group};
use super::segment::{FORMAT, Segment};
use crate::cache::Shelf;
use crate::{DocId, Error, Fetch, sorted_set};

pub(super) fn shelf(dir: &Dir) -> Shelf<'_> {
    Shelf { dir, kind: "words", format: FORMAT }
}

pub(super) fn in_memory(wanted: &[DocId], fetch: Fetch) -> Result<Vec<Segment>, Error> {
    let store = |payload| Segment::open(String::new(), &FileSlice::from(payload));
    build(&sorted_set(wanted), fetch, &store)
}

pub(super) fn on_disk(shelf: Shelf, wanted: &[DocId], fetch: Fetch) -> Result<Vec<Segment>, Error> {
    let names = shelf.names()?;
    let mut segments = open(shelf, &names, Vec::new());
    let lacking = mark_live(&mut segments, wanted);
    let group = take_group(&mut segments);
    if lacking.is_empty() && group.is_none() && segments.len() == names.len() {
        return Ok(segments);
    }
    segments.extend(group.into_iter().flatten());

    let _lock = shelf.lock()?;
    // Whoever held the lock before may have done the work.
    let segments = open(shelf, &shelf.names()?, segments);
    match update(shelf, segments, wanted, fetch) {
        Err(Error::Damaged) => update(shelf, Vec::new(), wanted, fetch),
        outcome => outcome,
    }
}

/// The valid segments among `names`, taken from `opened` where they are there.
fn open(shelf: Shelf, names: &[String], mut opened: Vec<Segment>) -> Vec<Segment> {
    let open = |name: &String| match opened.iter().position(|segment| segment.name == *name) {
        Some(place) => Some(opened.swap_remove(place)),
        None => Segment::open(name.clone(), &shelf.open(name)?).ok(),
    };
    names.iter().filter_map(open).collect()
}

fn update(
    shelf: Shelf,
    mut segments: Vec<Segment>,
    wanted: &[DocId],
    fetch: Fetch,
) -> Result<Vec<Segment>, Error> {
    let store = |payload: Vec<u8>| {
        let name = shelf.add(&payload)?;
        let stored = shelf.open(&name).ok_or(Error::Damaged)?;
        Segment::open(name, &stored)
    };
    let lacking = mark_live(&mut segments, wanted);
    segments.extend(build(&lacking, fetch, &store)?);
    while let Some(group) = take_group(&mut segments) {
        segments.push(store(merge(&group)?)?);
    }
    shelf.keep_only(&segments.iter().map(|segment| segment.name.as_str()).collect::<Vec<_>>())?;
    Ok(segments)
}

/// Makes each wanted document live in one segment, drops the segments that have none, and returns
/// the documents that no segment has.
pub(super) fn mark_live(segments: &mut Vec<Segment>, wanted: &[DocId]) -> Vec<DocId> {
    // A merge that was killed leaves its inputs behind. Its output is larger, and wins.
    segments.sort_by_key(|segment| Reverse(segment.bytes));
    let mut lacking: FxHashSet<&DocId> = wanted.iter().collect();
    segments.retain_mut(|segment| {
        segment.live = segment.table.documents().map(|(id, _)| lacking.remove(id)).collect();
        segment.live.contains(&true)
    });
    sorted_set(&lacking.into_iter().copied().collect::<Vec<_>>())
}
