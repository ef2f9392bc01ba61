//! Changing a card's page. A change is never an answer: the result is shown, and must be accepted.

use ziggurat_canon::PagePath;
use ziggurat_gold::PageFields;
use ziggurat_review::PageFile;

use crate::{
    Choice, Edit, Error, Triage,
    answers::{Answer, Work},
};

impl Triage<'_> {
    /// Sets the projects that the page is for. With none, it is for all.
    ///
    /// # Errors
    ///
    /// Fails if the card has no page, or a name is empty.
    pub fn set_projects(&mut self, projects: Vec<String>) -> Result<(), Error> {
        self.change_fields(|fields| fields.projects = projects)
    }

    /// How many other unanswered notes of the card's import are for the same projects as the card.
    pub fn alike_in_import(&self) -> usize {
        self.drafts_alike_in_import().len()
    }

    /// Like [`set_projects`](Self::set_projects), and for those notes too. The others, such as
    /// another repository's memories, keep their projects.
    ///
    /// # Errors
    ///
    /// As for `set_projects`.
    pub fn set_projects_of_import(&mut self, projects: Vec<String>) -> Result<(), Error> {
        let drafts =
            [(self.cursor(), self.own_page()?)].into_iter().chain(self.drafts_alike_in_import());
        let changed = drafts.map(|(entry, page)| {
            let page = page.with(page.body(), |fields| fields.projects.clone_from(&projects))?;
            Ok(self.edited(entry, &page))
        });
        self.record(changed.collect::<Result<_, Error>>()?)
    }

    fn drafts_alike_in_import(&self) -> Vec<(usize, PageFile)> {
        let Some(own) = self.shown().and_then(|card| card.page.as_ref()) else { return Vec::new() };
        let rest = self.rest_of_import(self.cursor()).into_iter();
        let drafts = rest.filter_map(|entry| Some((entry, self.current_draft(entry).ok()?)));
        drafts.filter(|(_, page)| page.fields().projects == own.fields().projects).collect()
    }

    /// Sets or clears whether the page is given to an agent at the start of each conversation.
    ///
    /// # Errors
    ///
    /// Fails if the card has no page.
    pub fn toggle_always(&mut self) -> Result<(), Error> {
        self.change_fields(|fields| fields.always = !fields.always)
    }

    /// Removes the invisible characters from the page's title and text.
    ///
    /// # Errors
    ///
    /// Fails if it has none.
    pub fn strip_invisible(&mut self) -> Result<(), Error> {
        let page = self.own_page()?;
        let stripped = page.without_invisible()?;
        if stripped == page {
            Err(Error::NothingToStrip)
        } else {
            self.show(self.cursor(), &stripped)
        }
    }

    /// Makes the card's text replace that of another page, instead of becoming a page of its own.
    ///
    /// # Errors
    ///
    /// Fails unless the card is a note or a proposal, and there is a valid page at `target`.
    pub fn replace(&mut self, target: &PagePath) -> Result<(), Error> {
        let (new, old) = self.new_text_and_page(target)?;
        self.show(self.cursor(), &old.corrected_by(&new)?)
    }

    /// Hands out the card's page for editing.
    ///
    /// # Errors
    ///
    /// Fails if the card has no page, or the file cannot be written.
    pub fn start_edit(&mut self) -> Result<Edit, Error> {
        self.hand_out(&self.own_page()?, true)
    }

    /// Hands out another page for editing, with the card's text at its end and among its sources.
    ///
    /// # Errors
    ///
    /// Fails unless the card is a note or a proposal, and there is a valid page at `target`.
    pub fn start_merge(&mut self, target: &PagePath) -> Result<Edit, Error> {
        let (new, old) = self.new_text_and_page(target)?;
        let heading = format!("# {}\n", new.fields().title);
        let added = new.body().strip_prefix(&heading).filter(|rest| !rest.trim().is_empty());
        let added = added.unwrap_or(new.body()).trim_start_matches('\n');
        let merged = old.with(&format!("{}\n\n{added}", old.body().trim_end()), |fields| {
            let sources = new.fields().sources.iter();
            fields.sources.extend(sources.filter(|it| !old.fields().sources.contains(it)).cloned());
            fields.sensitivity = fields.sensitivity.max(self.settings.share);
            self.settings.approval().stamp(fields);
        })?;
        self.hand_out(&merged, false)
    }

    /// The card's page, marked as reviewed by this reviewer now.
    fn own_page(&self) -> Result<PageFile, Error> {
        let page = self.shown().ok_or(Error::NothingShown)?.page.as_ref().ok_or(Error::NotAPage)?;
        Ok(page.with(page.body(), |fields| self.settings.approval().stamp(fields))?)
    }

    fn change_fields(&mut self, change: impl FnOnce(&mut PageFields)) -> Result<(), Error> {
        let page = self.own_page()?;
        self.show(self.cursor(), &page.with(page.body(), change)?)
    }

    /// The card's own text, and the page at `target` as earlier answers leave it.
    fn new_text_and_page(&self, target: &PagePath) -> Result<(PageFile, PageFile), Error> {
        let (shown, entry) = (self.own_page()?, self.cursor());
        if !self.entries[entry].kind.is_new_text() {
            return Err(Error::NotNewText);
        }
        // After a replacement or a merge, the card shows another page's text as well.
        let own = self.first_draft(entry)?;
        let new = if own.path() == shown.path() { shown } else { own };
        let old = self.answers.before(entry, target).and_then(|existing| existing.parse(target));
        Ok((new, old.ok_or_else(|| Error::NotSignable(format!("{target} is not a valid page")))?))
    }

    fn show(&mut self, entry: usize, page: &PageFile) -> Result<(), Error> {
        self.record(vec![self.edited(entry, page)])
    }

    pub(crate) fn edited(&self, entry: usize, page: &PageFile) -> Answer {
        let replaces = self.answers.before(entry, page.path()).map(|existing| existing.sha256);
        let work = Work::new(page, replaces, self.survey);
        self.answer(entry, Choice::Open, Some(work))
    }
}
