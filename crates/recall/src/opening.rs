//! What a conversation starts with: the `always` pages, then the titles of the others.

use ziggurat_gold::GoldText;
use ziggurat_index::{Error, Listing};

use crate::{Extent, GivenPage, Notice, frame::one_line, recall::Selection};

const TITLES_HEADING: &str =
    "Other pages. Read one with read_context {path}, or list all with list_context.";
/// How many pages are verified at a time, so that few are verified only to be left out.
const BATCH: usize = 32;
/// A short line of the list, which says how many pages are worth verifying for it.
const TITLE_CHARS: usize = 30;

pub(crate) fn add(selection: &mut Selection<'_>) -> Result<(), Error> {
    let (mut too_long, listing) = (Vec::new(), Listing::new(BATCH).project(selection.scope));
    let unseen = visit(selection, listing.always(true), |selection, page| {
        let whole = 0..page.body().len();
        let is_new = selection.conversation.new_text_around(page, 0).is_some();
        if is_new && !selection.add_text(page, whole, page.body()) {
            too_long.push(page.clone());
        }
        too_long.len() < BATCH
    })?;
    let pages = too_long.len() + unseen;
    selection.recall.notices.extend((pages > 0).then_some(Notice::AlwaysTooLong { pages }));
    if std::mem::replace(&mut selection.conversation.has_titles, true) {
        return Ok(());
    }

    selection.recall.omitted += unseen;
    too_long.iter().for_each(|page| add_title(selection, page.gold().page().path().as_str(), page));
    let room = selection.frame.room_under("").map_or(0, |room| room.chars);
    let others = selection.reader.headlines(selection.scope, room / TITLE_CHARS, selection.now)?;
    others.pages.iter().for_each(|(name, page)| add_title(selection, name, page));
    selection.recall.omitted += others.remaining;
    Ok(())
}

/// Adds a title, or counts it as left out.
fn add_title(selection: &mut Selection<'_>, name: &str, page: &GoldText) {
    let Selection { frame, recall, .. } = selection;
    let is_first = recall.pages.last().is_none_or(|last| last.given != Extent::Title);
    let fits = frame.add(
        is_first.then_some(TITLES_HEADING),
        Some(&one_line(&format!("{name}: {}", page.title()))),
    );
    if fits {
        recall.pages.push(GivenPage::of(page, Extent::Title));
    } else {
        recall.omitted += 1;
    }
}

/// Shows the listed pages to `take`, a batch at a time, until a batch ends with it returning
/// false. Returns how many pages it was not shown.
fn visit(
    selection: &mut Selection<'_>,
    listing: Listing<'_>,
    mut take: impl FnMut(&mut Selection<'_>, &GoldText) -> bool,
) -> Result<usize, Error> {
    let mut after = String::new();
    loop {
        let batch = selection.reader.list(&listing.after(&after), selection.now)?;
        let goes_on = batch.pages.iter().fold(false, |_, page| take(selection, page));
        match batch.pages.last().filter(|_| goes_on && batch.remaining > 0) {
            Some(last) => after = last.gold().page().path().to_string(),
            None => return Ok(batch.remaining),
        }
    }
}
