//! The passages that a prompt needs.

use std::{collections::HashSet, ops::Range};

use ziggurat_canon::text;
use ziggurat_gold::GoldText;
use ziggurat_index::{Error, Search};
use ziggurat_search::Excerpter;

use crate::{Conversation, Extent, frame::Size, occasion, recall::Selection};

pub(crate) const MAX_PASSAGES: usize = 3;
/// About how long a heading is, with its tag.
const HEADING_CHARS: usize = 123;
/// The bounds on the excerpt that a passage grows from.
const EXCERPT_CHARS: Range<usize> = 120..500;

/// A page that matched.
pub(crate) struct Match {
    page: GoldText,
    /// The text that matched best, less any that was given before.
    best: Range<usize>,
    /// The text around it that was not given before.
    new: Range<usize>,
}

/// A follow-up is searched by itself first, as it may as well start a new subject.
pub(crate) fn add(
    selection: &mut Selection<'_>,
    prompt: &str,
    previous: Option<&str>,
) -> Result<(), Error> {
    let room = selection.frame.room_under("").map_or(0, |room| room.chars);
    let share = (room / MAX_PASSAGES).saturating_sub(HEADING_CHARS);
    let previous = previous.filter(|_| occasion::is_short(prompt));
    let together = previous.map(|previous| format!("{} {prompt}", previous.trim_end()));
    let (mut matches, mut seen) = (Vec::new(), HashSet::new());
    for text in [prompt].into_iter().chain(together.as_deref()) {
        let search = (Search::prompt(text).limit(MAX_PASSAGES).project(selection.scope))
            .excerpt_chars(share.clamp(EXCERPT_CHARS.start, EXCERPT_CHARS.end));
        let hits = selection.reader.find(&search, selection.now)?.hits;
        for hit in hits.into_iter().filter(|hit| seen.insert(hit.citation_id)) {
            // The page may have changed in the instant since it matched.
            let Ok(page) = selection.reader.read(hit.citation_id, selection.now) else { continue };
            let found = Match::at(page, hit.matched, selection.conversation);
            selection.recall.has_repeats |= found.is_none();
            matches.extend(found);
        }
    }
    matches.truncate(MAX_PASSAGES);
    add_matches(selection, &matches);
    Ok(())
}

pub(crate) fn add_matches(selection: &mut Selection<'_>, matches: &[Match]) {
    for (place, found) in matches.iter().enumerate() {
        let room = selection.frame.room_under(&selection.heading(&found.page, Extent::Passage));
        if !room.is_some_and(|room| found.add_to(selection, room, matches.len() - place - 1)) {
            selection.recall.omitted += 1;
        }
    }
}

impl Match {
    /// Nothing if the middle of that text was given before.
    fn at(
        page: GoldText,
        Range { start, end }: Range<usize>,
        conversation: &Conversation,
    ) -> Option<Self> {
        let new = conversation.new_text_around(&page, start.midpoint(end))?;
        Some(Self { best: start.max(new.start)..end.min(new.end), new, page })
    }

    /// For a page that applies as a whole.
    pub(crate) fn at_start(page: GoldText, conversation: &Conversation) -> Option<Self> {
        let end = text::first_chars(page.body(), EXCERPT_CHARS.start).len();
        Self::at(page, 0..end, conversation)
    }

    /// Adds as much as leaves a fair share of the room to the `later` matches, or more if the
    /// passage needs it. Without what governs it, it could mean the opposite, so it is left out.
    fn add_to(&self, selection: &mut Selection<'_>, room: Size, later: usize) -> bool {
        let excerpter = Excerpter::new(self.page.body());
        let needed = excerpter.chars_needed(self.best.clone());
        let share = room.chars.saturating_sub(later * HEADING_CHARS) / (later + 1);
        // The smaller sizes are for when it is the room in bytes that runs out.
        let sizes = [share.max(needed), needed, room.bytes / char::MAX_LEN_UTF8];
        let sizes = sizes.into_iter().map(|chars| chars.min(room.chars));
        sizes.filter(|chars| *chars >= needed.min(EXCERPT_CHARS.start)).any(|chars| {
            let cut = excerpter.around(self.best.clone(), self.new.clone(), chars);
            cut.has_context && selection.add_text(&self.page, cut.passage, &cut.text)
        })
    }
}
