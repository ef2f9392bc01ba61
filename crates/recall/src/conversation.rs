use std::{collections::BTreeMap, ops::Range};

use serde::{Deserialize, Serialize};
use uuid::Uuid;
use ziggurat_canon::{PagePath, Timestamp};
use ziggurat_gold::GoldText;
use ziggurat_index::{Chunk, Error, GoldReader, Profile};

use crate::Notice;

/// What an agent has been given so far. It holds no prompt, and none of a page's text.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Conversation {
    /// By citation ID, which changes with a page's text.
    pages: BTreeMap<Uuid, GivenRanges>,
    /// The notices that held last time, so that none is repeated on every prompt.
    notices: Vec<String>,
    pub(crate) has_titles: bool,
    has_started: bool,
    /// How many characters it was given since it last started over.
    #[serde(default)]
    pub(crate) spent: usize,
    #[serde(default)]
    pub(crate) spent_on_opening: usize,
    /// What was given after the opening, by the tag of its frame.
    #[serde(default)]
    frames: BTreeMap<String, Vec<(Uuid, Range<usize>)>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct GivenRanges {
    path: PagePath,
    /// In bytes of the page's body.
    ranges: Vec<Range<usize>>,
}

impl Conversation {
    /// Marks that the agent holds no page's text, as at the start or after compaction. A summary may
    /// still rest on a page that was given, so a later revocation is still reported.
    pub(crate) fn start_over(&mut self) {
        self.pages.values_mut().for_each(|page| page.ranges.clear());
        (self.notices, self.has_titles, self.has_started) = (Vec::new(), false, true);
        (self.spent, self.spent_on_opening, self.frames) = (0, 0, BTreeMap::new());
    }

    /// Marks that the agent no longer holds the opening, but still has all that came after it.
    pub(crate) fn lose_opening(&mut self) {
        let spent = self.spent.saturating_sub(self.spent_on_opening);
        let frames = std::mem::take(&mut self.frames);
        self.start_over();
        for (id, range) in frames.values().flatten() {
            self.pages.get_mut(id).into_iter().for_each(|page| page.ranges.push(range.clone()));
        }
        (self.spent, self.frames) = (spent, frames);
    }

    /// Takes over the pages that another conversation was given, as a fork does, so that it hears
    /// when one is revoked. A fork may hold only part of that text, so any of it may be given again.
    pub(crate) fn inherit(&mut self, parent: Self) {
        for (id, page) in parent.pages {
            self.pages.entry(id).or_insert(GivenRanges { ranges: Vec::new(), ..page });
        }
    }

    /// Whether it has started over, and not yet been given the opening pages again.
    pub(crate) fn awaits_opening(&self) -> bool {
        self.has_started && !self.has_titles
    }

    pub(crate) fn record(&mut self, page: &GoldText, range: Range<usize>) {
        let new = || GivenRanges { path: page.gold().page().path().clone(), ranges: Vec::new() };
        self.pages.entry(id_of(page)).or_insert_with(new).ranges.push(range);
    }

    /// Notes that all which it was given since it was as `before` stands in the frame with this tag.
    pub(crate) fn note_frame(&mut self, tag: String, before: &Self) {
        let new = self.pages.iter().flat_map(|(id, page)| {
            let known = before.pages.get(id).map_or(0, |it| it.ranges.len());
            page.ranges.iter().skip(known).map(|range| (*id, range.clone()))
        });
        let new = Vec::from_iter(new);
        self.frames.extend((!new.is_empty()).then_some((tag, new)));
    }

    pub(crate) fn frame_tags(&self) -> impl Iterator<Item = &str> {
        self.frames.keys().map(String::as_str)
    }

    /// Marks that the agent no longer holds a frame, so that its text may be given again.
    pub(crate) fn lose_frame(&mut self, tag: &str) {
        for (id, lost) in self.frames.remove(tag).into_iter().flatten() {
            self.pages
                .get_mut(&id)
                .into_iter()
                .for_each(|page| page.ranges.retain(|it| *it != lost));
        }
    }

    /// Whether the start of the page with this citation ID has been given.
    pub(crate) fn holds_start_of(&self, id: Uuid) -> bool {
        self.pages.get(&id).is_some_and(|page| page.ranges.iter().any(|it| it.start == 0))
    }

    /// The longest stretch of a page around the byte `at` that has not been given, if `at` has not.
    pub(crate) fn new_text_around(&self, page: &GoldText, at: usize) -> Option<Range<usize>> {
        let mut new = 0..page.body().len();
        for given in self.pages.get(&id_of(page)).iter().flat_map(|it| &it.ranges) {
            if given.end <= at {
                new.start = new.start.max(given.end);
            } else if given.start > at {
                new.end = new.end.min(given.start);
            } else {
                return None;
            }
        }
        page.body().get(new.clone()).map(|_| new)
    }

    /// Verifies each page that was given again, and forgets those that are no longer served.
    pub(crate) fn take_withdrawn(
        &mut self,
        reader: &GoldReader,
        now: Timestamp,
    ) -> Result<Option<Notice>, Error> {
        let mut withdrawn = Vec::new();
        for id in self.pages.keys() {
            match reader.read(*id, now) {
                Ok(_) => {}
                Err(Error::UnknownCitation | Error::Withheld) => withdrawn.push(*id),
                Err(error) => return Err(error),
            }
        }
        let pages = withdrawn.iter().filter_map(|id| self.pages.remove(id));
        let paths: Vec<PagePath> = pages.map(|page| page.path).collect();
        Ok((!paths.is_empty()).then_some(Notice::Withdrawn { paths }))
    }

    /// Of the notices that hold now, those that did not hold last time.
    pub(crate) fn keep_new(&mut self, mut notices: Vec<Notice>) -> Vec<Notice> {
        let holding = notices.iter().filter_map(Notice::for_agent).collect();
        let told = std::mem::replace(&mut self.notices, holding);
        notices.retain(|notice| notice.for_agent().is_none_or(|it| !told.contains(&it)));
        notices
    }
}

fn id_of(page: &GoldText) -> Uuid {
    Chunk::of_page(Profile::Gold, page.gold()).citation_id()
}
