//! Brings the segments of a cache in line with the documents that are wanted.

use std::cmp::Reverse;

use cap_std::fs::Dir;
use rustc_hash::FxHashSet;

use super::build::build;
use super::merge::{merge, take_group};
use super::segment::{FORMAT, Segment};
use crate::cache::Shelf;
use crate::{DocId, Error, Fetch, sorted_set};

/// The segments that serve the wanted documents, and the documents that none of them has.
pub(super) struct Selection {
    pub(super) segments: Vec<Segment>,
    pub(super) lacking: Vec<DocId>,
}

pub(super) fn shelf(dir: &Dir) -> Shelf<'_> {
    Shelf::new(dir, "words", FORMAT)
}

pub(super) fn in_memory(wanted: &[DocId], fetch: Fetch) -> Result<Selection, Error> {
    let store =
        |payload: Vec<u8>| Segment::open(String::new(), payload.into()).ok_or(Error::Damaged);
    Ok(select(build(&sorted_set(wanted), fetch, &store)?, wanted))
}

pub(super) fn on_disk(shelf: Shelf, wanted: &[DocId], fetch: Fetch) -> Result<Selection, Error> {
    let names = shelf.stems()?;
    let Selection { mut segments, lacking } = select(open(shelf, &names, Vec::new()), wanted);
    let group = take_group(&mut segments);
    if lacking.is_empty() && group.is_none() && segments.len() == names.len() {
        return Ok(Selection { segments, lacking });
    }
    segments.extend(group.into_iter().flatten());

    let _lock = shelf.lock()?;
    // Whoever held the lock before may have done the work.
    let segments = open(shelf, &shelf.stems()?, segments);
    match update(shelf, segments, wanted, fetch) {
        Err(Error::Damaged) => update(shelf, Vec::new(), wanted, fetch),
        outcome => outcome,
    }
}

/// The intact segments among `names`. Those in `opened` are not read again.
fn open(shelf: Shelf, names: &[String], mut opened: Vec<Segment>) -> Vec<Segment> {
    let open = |name: &String| match opened.iter().position(|segment| segment.name == *name) {
        Some(place) => Some(opened.swap_remove(place)),
        None => Segment::open(name.clone(), shelf.open(name).filter(|it| it.is_intact())?),
    };
    names.iter().filter_map(open).collect()
}

fn update(
    shelf: Shelf,
    segments: Vec<Segment>,
    wanted: &[DocId],
    fetch: Fetch,
) -> Result<Selection, Error> {
    let store = |payload: Vec<u8>| {
        let name = shelf.add(&payload)?;
        shelf.open(&name).and_then(|stored| Segment::open(name, stored)).ok_or(Error::Damaged)
    };
    let Selection { mut segments, lacking } = select(segments, wanted);
    segments.extend(build(&lacking, fetch, &store)?);
    while let Some(group) = take_group(&mut segments) {
        segments.push(store(merge(&group)?)?);
    }
    shelf.keep_only(&segments.iter().map(|segment| segment.name.as_str()).collect::<Vec<_>>())?;
    Ok(select(segments, wanted))
}

/// Makes each wanted document live in one segment, and drops the segments that have none.
fn select(mut segments: Vec<Segment>, wanted: &[DocId]) -> Selection {
    // A merge that was killed leaves its inputs behind. Its output is larger, and wins.
    segments.sort_by_key(|segment| Reverse(segment.bytes()));
    let mut lacking: FxHashSet<&DocId> = wanted.iter().collect();
    segments.retain_mut(|segment| {
        segment.live = segment.all_ids().iter().flatten().map(|id| lacking.remove(id)).collect();
        segment.live.contains(&true)
    });
    Selection { segments, lacking: sorted_set(&lacking.into_iter().copied().collect::<Vec<_>>()) }
}
