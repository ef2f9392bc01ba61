use std::ops::Range;

use serde::Serialize;
use ziggurat_canon::{PagePath, Sha256, Timestamp, project::Scope};
use ziggurat_checkout::Workplace;
use ziggurat_gold::GoldText;
use ziggurat_index::{Error, GoldReader, review_date};

use crate::{
    Conversation, Notice, files,
    frame::{Frame, Size},
    occasion, opening, passages, stale_sentence,
};

const OPENING_BUDGET: usize = 6_000;
const PROMPT_BUDGET: usize = 1_800;
/// All that a conversation is given, until it starts over.
const CONVERSATION_BUDGET: usize = 40_000;
/// Files bring no page once this much is spent, so that wide globs cannot starve the prompts.
const FILES_BUDGET: usize = 24_000;

/// What to recall. The default asks for the opening of a conversation, with shared pages only.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Request<'a> {
    /// The prompt to find passages for. It may be of any length.
    pub prompt: Option<&'a str>,
    /// The prompt before it, which counts only if this one is short.
    pub previous_prompt: Option<&'a str>,
    /// With no prompt: the files that the agent has just read or edited, from the project's top.
    pub files: &'a [String],
    /// The agent's checkout. With it, a page whose code has changed there says so.
    pub workplace: Option<&'a Workplace>,
    /// The project whose pages are given too, by name.
    pub project: Option<&'a str>,
    /// The projects of the agent's folder, which count unless `project` names another.
    pub folder_projects: &'a [String],
    /// The most characters in the text: by default 6,000 for the opening, and otherwise 1,800.
    pub budget: Option<usize>,
    /// The most bytes in the text, for a client that counts those.
    pub max_bytes: Option<usize>,
    /// Keeps the news of a revocation for the next prompt. It is told only once, and what follows
    /// a tool call, or a start in some clients, may be dropped.
    pub(crate) defers_withdrawals: bool,
}

/// What an agent should be given.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Recall {
    /// The notices for the agent, then the framed pages. It is empty if there is nothing to say.
    pub text: String,
    /// The pages in the text, in order.
    pub pages: Vec<GivenPage>,
    /// How many pages did not fit.
    pub omitted: usize,
    /// What the person should be told.
    pub notices: Vec<Notice>,
    /// Whether a page was left out because it was given before.
    pub(crate) has_repeats: bool,
}

/// A page in a [`Recall`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct GivenPage {
    /// The page.
    pub path: PagePath,
    /// How much of it is given.
    pub given: Extent,
    /// The hash of the page that was verified.
    #[serde(skip)]
    pub content_sha256: Sha256,
}

impl GivenPage {
    pub(crate) fn of(text: &GoldText, given: Extent) -> Self {
        let page = text.gold().page();
        Self { path: page.path().clone(), given, content_sha256: page.digest() }
    }
}

ziggurat_canon::words! {
    /// How much of a page is given.
    #[non_exhaustive]
    pub enum Extent { Whole = "whole", Passage = "passage", Title = "title" }
}

/// The choice of pages, as it is being made.
pub(crate) struct Selection<'a> {
    pub(crate) reader: &'a GoldReader,
    pub(crate) scope: Scope<'a>,
    pub(crate) workplace: Option<&'a Workplace>,
    pub(crate) now: Timestamp,
    pub(crate) conversation: &'a mut Conversation,
    pub(crate) frame: Frame,
    pub(crate) recall: Recall,
}

impl Recall {
    /// Chooses what this conversation has not yet been given, and records it there.
    ///
    /// # Errors
    ///
    /// Fails on a vault-wide error, or if there is no usable index. The conversation is then
    /// left as it was.
    pub fn gather(
        reader: &GoldReader,
        request: &Request<'_>,
        conversation: &mut Conversation,
        now: Timestamp,
    ) -> Result<Self, Error> {
        let mut after = conversation.clone();
        let scope = Scope::for_agent(request.project, request.folder_projects);
        let is_opening = request.prompt.is_none() && request.files.is_empty();
        let is_spent = after.spent + PROMPT_BUDGET > CONVERSATION_BUDGET;
        let mut holding = Notice::about(&reader.freshness(scope, now)?);
        holding.extend(is_spent.then_some(Notice::BudgetSpent));
        let mut notices = match request.defers_withdrawals {
            true => Vec::new(),
            false => Vec::from_iter(after.take_withdrawn(reader, now)?),
        };
        notices.extend(after.keep_new(holding));

        let usual = if is_opening { OPENING_BUDGET } else { PROMPT_BUDGET };
        let chars = request.budget.unwrap_or(usual);
        let mut room = Size { chars, bytes: request.max_bytes.unwrap_or(usize::MAX) };
        let mut text = String::new();
        for sentence in notices.iter().filter_map(Notice::for_agent).map(|it| it + "\n") {
            if let Some(left) = room.less(&sentence) {
                room = left;
                text += &sentence;
            }
        }

        let (frame, recall) = (Frame::new(room), Self { text, notices, ..Self::default() });
        let mut selection = Selection {
            reader,
            scope,
            workplace: request.workplace,
            now,
            conversation: &mut after,
            frame,
            recall,
        };
        match request.prompt {
            _ if is_spent => {}
            Some(prompt) => passages::add(&mut selection, prompt, request.previous_prompt)?,
            None if is_opening => opening::add(&mut selection)?,
            None if conversation.spent > FILES_BUDGET => {}
            None => files::add(&mut selection, request.files)?,
        }
        let Selection { mut recall, frame, .. } = selection;
        if recall.omitted > 0 && !frame.has_room() {
            recall.notices.push(Notice::BudgetTooSmall { pages: recall.omitted });
        }
        recall.text += &frame.finish(recall.omitted);
        after.spent += recall.text.chars().count();
        after.spent_on_opening += if is_opening { recall.text.chars().count() } else { 0 };
        (!is_opening).then(|| after.note_frame(frame.tag(), conversation));
        *conversation = after;
        Ok(recall)
    }

    /// The opening and then the passages for the request's prompt, for a caller that puts memory
    /// into each call to its model anew, and so keeps no [`Conversation`].
    ///
    /// # Errors
    ///
    /// As for [`gather`](Self::gather).
    pub fn for_model_call(
        reader: &GoldReader,
        request: &Request<'_>,
        now: Timestamp,
    ) -> Result<Self, Error> {
        let (mut conversation, opening) =
            (Conversation::default(), Request { prompt: None, ..request.clone() });
        let mut all = Self::gather(reader, &opening, &mut conversation, now)?;
        let Some(prompt) = request.prompt else { return Ok(all) };
        let Self { text, pages, omitted, notices, .. } =
            Self::gather(reader, request, &mut conversation, now)?;
        all.text += &text;
        all.text.extend(occasion::is_teaching(prompt).then_some(occasion::ASK_FOR_A_NOTE));
        all.pages.extend(pages);
        all.omitted += omitted;
        all.notices.extend(notices);
        Ok(all)
    }

    /// The pages of which it gives more than the title. These count as used.
    pub fn pages_with_text(&self) -> impl Iterator<Item = &str> {
        self.pages.iter().filter(|it| it.given != Extent::Title).map(|it| it.path.as_str())
    }

    /// Only a notice, as when the vault cannot be served.
    pub fn of_notice(notice: Notice) -> Self {
        let text = notice.for_agent().map(|sentence| sentence + "\n").unwrap_or_default();
        Self { text, notices: vec![notice], ..Self::default() }
    }
}

impl Selection<'_> {
    /// Adds `text`, which gives this range of a page's body, if it fits. The headings above a
    /// passage are not recorded as given, as the next passage below them needs them too.
    pub(crate) fn add_text(&mut self, page: &GoldText, range: Range<usize>, text: &str) -> bool {
        let given = if range.len() == page.body().len() { Extent::Whole } else { Extent::Passage };
        let fits = self.frame.add(Some(&self.heading(page, given)), Some(text));
        if fits {
            self.conversation.record(page, range);
            self.recall.pages.push(GivenPage::of(page, given));
        }
        fits
    }

    /// A page's path, title and date, and a sentence if its code has changed.
    pub(crate) fn heading(&self, text: &GoldText, given: Extent) -> String {
        let (page, part) =
            (text.gold().page(), if given == Extent::Passage { " (part)" } else { "" });
        let mut heading = format!("{}: {}{part}", page.path(), text.title());
        heading.extend(review_date(page).map(|date| format!(" ({date})")));
        heading.extend(
            self.workplace.and_then(|it| stale_sentence(page, it)).map(|it| format!(" {it}")),
        );
        heading
    }
}
