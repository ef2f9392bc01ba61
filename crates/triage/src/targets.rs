//! Finding the page that a note belongs in, or that a reviewer is looking for.

use std::collections::HashSet;

use ziggurat_canon::PagePath;
use ziggurat_inspect::masked;
use ziggurat_review::{Known, Neighbour, PageFile};

use crate::Triage;

/// From this score on, a page is suggested for a note. It is far below the score for a warning,
/// as a wrong suggestion costs nothing.
const RELATED: f32 = 0.15;
const MAX_FOUND: usize = 50;

/// A page that is served, or that an earlier answer would add.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MergeTarget {
    /// Where it is.
    pub path: PagePath,
    /// Its title, which is untrusted.
    pub title: String,
    /// Whether the note says that it is about this page.
    pub is_claimed: bool,
    /// Whether replacing the page by the note would lose much, so that merging is the better way.
    pub is_much_longer: bool,
}

impl Triage<'_> {
    /// The pages with all these words in their title or path, and then those with similar text.
    pub fn find(&self, words: &str) -> Vec<MergeTarget> {
        let wanted: Vec<String> = words.split_whitespace().map(str::to_lowercase).collect();
        let matches = |path: &PagePath, title: &str| {
            let names = format!("{title} {}", path.name()).to_lowercase();
            wanted.iter().all(|word| names.contains(word))
        };
        let answered = self.answers.changes().filter_map(|(path, entries)| {
            let title = self.entries[*entries.last()?].title();
            matches(path, &title).then(|| target(path, &title))
        });
        let served = (self.survey.gold.iter().map(|gold| gold.page()))
            .filter(|page| matches(page.path(), &page.fields().title))
            .map(|page| target(page.path(), &page.fields().title));
        let similar =
            self.advisor.neighbours("", words).into_iter().filter_map(|it| self.page_of(&it));
        let mut seen = HashSet::new();
        let found = answered.chain(served).chain(similar);
        found.filter(|it| seen.insert(it.path.clone())).take(MAX_FOUND).collect()
    }

    /// The page that the note says it is about, or else the most similar one.
    pub(crate) fn target_for(
        &self,
        entry: usize,
        page: &PageFile,
        about: Option<&PagePath>,
    ) -> Option<MergeTarget> {
        let claimed = about.and_then(|path| {
            let page = self.answers.before(entry, path)?.parse(path)?;
            Some(MergeTarget { is_claimed: true, ..target(path, &page.fields().title) })
        });
        let found = claimed.or_else(|| {
            let neighbours = self.advisor.neighbours(&page.fields().title, page.body());
            let close = neighbours.iter().filter(|neighbour| neighbour.score >= RELATED);
            close.filter_map(|it| self.page_of(it)).find(|it| it.path != *page.path())
        })?;
        let old = self.answers.before(entry, &found.path).and_then(|it| it.parse(&found.path));
        Some(MergeTarget {
            is_much_longer: old.is_some_and(|old| old.loss_by(page).is_some()),
            ..found
        })
    }

    /// A waiting note has a page once it is accepted.
    fn page_of(&self, neighbour: &Neighbour<'_>) -> Option<MergeTarget> {
        let path = match neighbour.known {
            Known::Page(page) => page.path(),
            Known::Waiting(record) => {
                let mut works = self.answers.changes().flat_map(|(_, entries)| entries);
                let entry = works.find(|entry| self.entries[**entry].stands_for(record))?;
                &self.answers.get(*entry)?.work.as_ref()?.path
            }
            _ => return None,
        };
        Some(target(path, &neighbour.title))
    }
}

fn target(path: &PagePath, title: &str) -> MergeTarget {
    MergeTarget {
        path: path.clone(),
        title: masked(title).into(),
        is_claimed: false,
        is_much_longer: false,
    }
}
