//! What an import yields.

use std::ops::ControlFlow;

use serde::{Deserialize, Serialize};

use crate::limits::{PART_LIMIT, TITLE_LIMIT};
use crate::skip::Skip;
use crate::split::split;
use crate::text::tidy_line_ends;

/// One note, page, conversation or memory, or one part of a long one.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct SourceDocument {
    /// Where it came from, and its identity from one import to the next: a file's absolute path,
    /// or the kind of export and the item's id. All parts share it.
    pub origin: String,
    /// What to name it after: the file's name without what its tool added, or the title.
    pub name: String,
    /// One line, never empty, of at most [`TITLE_LIMIT`] characters.
    pub title: String,
    /// Which part this is, from 1.
    pub part: usize,
    /// How many parts there are.
    pub parts: usize,
    /// Markdown with LF, of at most [`PART_LIMIT`] bytes. The parts joined give the whole text.
    pub text: String,
    /// Whether an agent's client keeps it for one person, so that it may not suit a team.
    pub is_personal: bool,
    /// Where its file was found. An item of an export has none.
    pub place: Option<Place>,
}

/// The files that one was found among, which another machine may hold at another path.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Place {
    pub(crate) folder: String,
    pub(crate) kind: PlaceKind,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum PlaceKind {
    /// The folder or zip that the person named.
    Folder,
    /// The folder of a file that the person named. Its other files were not read.
    Single,
    /// A folder of an agent's memory. The path to it differs from machine to machine.
    Memory,
}

/// One result of [`Importer::read`](crate::Importer::read).
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Item {
    /// Text for the inbox.
    Document(SourceDocument),
    /// Something left out.
    Skip(Skip),
}

pub(crate) type Sink<'a> = dyn FnMut(Item) -> ControlFlow<()> + 'a;

/// A document before it is split.
pub(crate) struct Record {
    pub origin: String,
    pub name: String,
    pub title: String,
    pub text: String,
}

impl Record {
    pub(crate) fn send(self, sink: &mut Sink) -> ControlFlow<()> {
        self.send_from(None, false, sink)
    }

    pub(crate) fn send_from(
        self,
        place: Option<Place>,
        is_personal: bool,
        sink: &mut Sink,
    ) -> ControlFlow<()> {
        let text = tidy_line_ends(self.text);
        let parts = split(&text, PART_LIMIT);
        parts.iter().zip(1..).try_for_each(|(text, part)| {
            sink(Item::Document(SourceDocument {
                origin: self.origin.clone(),
                name: self.name.clone(),
                title: self.title.clone(),
                part,
                parts: parts.len(),
                text: (*text).to_owned(),
                is_personal,
                place: place.clone(),
            }))
        })
    }
}

/// The first candidate with anything to show, as one short line.
pub(crate) fn first_title<'a>(candidates: impl IntoIterator<Item = &'a str>) -> String {
    let mut lines = candidates.into_iter().map(one_line);
    lines.find(|line| !line.is_empty()).unwrap_or_else(|| "Untitled".to_owned())
}

/// The opening words of a text, to stand in for a title that it lacks.
pub(crate) fn opening(text: &str) -> &str {
    const LENGTH: usize = 80;
    let line = text.trim().split(['\n', '\r']).next().unwrap_or_default();
    match line.char_indices().nth(LENGTH) {
        Some((end, _)) => line[..end].rsplit_once(' ').map_or(&line[..end], |(words, _)| words),
        None => line,
    }
}

/// Drops line breaks and whatever else could act on a terminal or reorder the text around it.
pub(crate) fn one_line(text: &str) -> String {
    let is_gap = |c: char| {
        c.is_whitespace()
            || c.is_control()
            || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{200b}' | '\u{feff}')
    };
    let words = text.split(is_gap).filter(|word| !word.is_empty());
    let line: String = words.flat_map(|word| word.chars().chain([' '])).take(TITLE_LIMIT).collect();
    line.trim_end().to_owned()
}
