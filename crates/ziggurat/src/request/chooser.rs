//! Which of the selected pages and drafts are offered for signing, and which are passed over.

use std::collections::HashSet;

use ziggurat_canon::PagePath;
use ziggurat_gold::{Rejection, Survey};
use ziggurat_request::{Candidate, Examiner, Objection, RequestError};
use ziggurat_review::Queue;

use super::{Selection, drafts};
use crate::{Error, Result};

/// How many refusals one error spells out.
const MAX_LISTED: usize = 10;

pub(super) struct Chooser<'a> {
    pub(super) examiner: Examiner<'a>,
    pub(super) queue: &'a Queue<'a>,
    pub(super) selection: &'a Selection,
    pub(super) candidates: Vec<Candidate>,
    pub(super) passed_over: Vec<Error>,
}

impl Chooser<'_> {
    /// A page or draft that was named must be signable. A folder's drafts may be passed over.
    pub(super) fn add_named(&mut self) -> Result<()> {
        let (allow_hidden, mut refused) = (self.selection.allow_hidden, Vec::<Error>::new());
        for path in &self.selection.pages {
            match self
                .examiner
                .read(path)
                .and_then(|text| self.examiner.examine(text, allow_hidden))
            {
                Ok(mut candidate) => {
                    self.examiner.settle(&mut candidate);
                    self.candidates.push(candidate);
                }
                Err(error) => refused.push(error.into()),
            }
        }
        let mut unusable = Vec::new();
        for drafts::DraftFile { path, is_named } in drafts::list(&self.selection.drafts)? {
            let examined = drafts::read(&path)
                .and_then(|draft| Ok(self.examiner.examine_draft(draft, allow_hidden)?));
            match examined {
                Ok(candidate) => match self.objection_to(&candidate).filter(|_| !is_named) {
                    None => self.candidates.push(candidate),
                    Some(objection) => {
                        let error = RequestError::MustBeNamed { file: path, objection };
                        self.passed_over.push(error.into());
                    }
                },
                // One pasted character must not hold back the other drafts, named or not.
                Err(error) if !is_named || is_hidden_text(&error) => unusable.push(error),
                Err(error) => refused.push(error),
            }
        }
        let is_all = !self.selection.pending && self.selection.expiring.is_none();
        let has_nothing_else = self.candidates.is_empty() && is_all;
        if has_nothing_else { &mut refused } else { &mut self.passed_over }.append(&mut unusable);
        Error::join(refused, MAX_LISTED).map_or(Ok(()), Err)
    }

    fn objection_to(&self, draft: &Candidate) -> Option<Objection> {
        draft
            .objection
            .or_else(|| self.queue.turned_down(draft.text()).map(|_| Objection::TurnedDown))
    }

    /// Of several texts that wait for one page, one receipt can admit only the first.
    pub(super) fn add_waiting(&mut self) {
        let mut taken: HashSet<_> = self.candidates.iter().map(|it| it.path().clone()).collect();
        for draft in self.examiner.waiting() {
            match self.examiner.examine_draft(draft, self.selection.allow_hidden) {
                Ok(it) if !taken.insert(it.path().clone()) => {
                    let message = format!("another text of {} also waits", it.path());
                    let hint = "one receipt admits one text of a page; ask again for the other";
                    self.passed_over.push(Error::new("request.twice", message, hint));
                }
                Ok(candidate) => self.candidates.push(candidate),
                Err(error) => self.passed_over.push(error.into()),
            }
        }
    }

    /// Returns the unsigned pages that were not taken, if pending ones were asked for.
    pub(super) fn add_unnamed(&mut self, survey: &Survey, paths: &[PagePath]) -> Vec<Rejection> {
        let mut taken: HashSet<_> = self.candidates.iter().map(|it| it.path().clone()).collect();
        for path in paths.iter().filter(|path| taken.insert((*path).clone())) {
            let text = self.examiner.read_as_surveyed(survey, path);
            match text.and_then(|text| self.examiner.examine(text, self.selection.allow_hidden)) {
                Ok(candidate) => self.candidates.push(candidate),
                Err(error) => self.passed_over.push(error.into()),
            }
        }
        let is_left =
            |it: &Rejection| it.authorization.is_none() && !taken.contains(it.page.path());
        survey.rejected.iter().filter(|it| self.selection.pending && is_left(it)).cloned().collect()
    }
}

fn is_hidden_text(error: &Error) -> bool {
    matches!(error.downcast_ref(), Some(RequestError::HiddenInDraft { .. }))
}
