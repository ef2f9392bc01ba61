//! Which of the selected pages and drafts are offered for signing, and which are passed over.

use std::collections::HashSet;

use ziggurat_canon::PagePath;
use ziggurat_gold::Rejection;
use ziggurat_loader::Survey;

use crate::{Candidate, Examiner, Objection, RequestError, Selection, draft_files};

pub(crate) struct Chooser<'a, 's> {
    pub(crate) examiner: Examiner<'a, 's>,
    pub(crate) selection: &'a Selection,
    pub(crate) candidates: Vec<Candidate>,
    pub(crate) passed_over: Vec<RequestError>,
}

impl Chooser<'_, '_> {
    /// A page or draft that was named must be signable. A folder's drafts may be passed over.
    pub(crate) fn add_named(&mut self) -> Result<(), RequestError> {
        let (allow_hidden, mut refused) = (self.selection.allow_hidden, Vec::new());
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
                Err(error) => refused.push(error),
            }
        }
        let mut unusable = Vec::new();
        for draft_files::DraftFile { path, is_named } in draft_files::list(&self.selection.drafts)?
        {
            let examined = draft_files::read(&path)
                .and_then(|draft| self.examiner.examine_draft(draft, allow_hidden));
            match examined {
                Ok(candidate) => match self.objection_to(&candidate).filter(|_| !is_named) {
                    None => self.candidates.push(candidate),
                    Some(objection) => {
                        let error = RequestError::MustBeNamed { file: path, objection };
                        self.passed_over.push(error);
                    }
                },
                // One pasted character must not hold back the other drafts, named or not.
                Err(error) if !is_named || matches!(error, RequestError::HiddenInDraft { .. }) => {
                    unusable.push(error)
                }
                Err(error) => refused.push(error),
            }
        }
        let is_all = !self.selection.pending && self.selection.expiring.is_none();
        let has_nothing_else = self.candidates.is_empty() && is_all;
        if has_nothing_else { &mut refused } else { &mut self.passed_over }.append(&mut unusable);
        match <[_; 1]>::try_from(refused) {
            Ok([only]) => Err(only),
            Err(none) if none.is_empty() => Ok(()),
            Err(several) => Err(RequestError::Several(several)),
        }
    }

    fn objection_to(&self, draft: &Candidate) -> Option<Objection> {
        draft.objection.or_else(|| {
            self.examiner.advisor.queue().turned_down(draft.text()).map(|_| Objection::TurnedDown)
        })
    }

    /// Of several texts that wait for one page, one receipt can admit only the first.
    pub(crate) fn add_waiting(&mut self) {
        let mut taken: HashSet<_> = self.candidates.iter().map(|it| it.path().clone()).collect();
        for draft in self.examiner.waiting() {
            match self.examiner.examine_draft(draft, self.selection.allow_hidden) {
                Ok(it) if !taken.insert(it.path().clone()) => {
                    self.passed_over.push(RequestError::AnotherTextWaits(it.path().clone()));
                }
                Ok(candidate) => self.candidates.push(candidate),
                Err(error) => self.passed_over.push(error),
            }
        }
    }

    /// Returns the unsigned pages that were not taken, if pending ones were asked for.
    pub(crate) fn add_unnamed(&mut self, survey: &Survey, paths: &[PagePath]) -> Vec<Rejection> {
        let mut taken: HashSet<_> = self.candidates.iter().map(|it| it.path().clone()).collect();
        for path in paths.iter().filter(|path| taken.insert((*path).clone())) {
            let text = self.examiner.read_as_surveyed(path);
            match text.and_then(|text| self.examiner.examine(text, self.selection.allow_hidden)) {
                Ok(candidate) => self.candidates.push(candidate),
                Err(error) => self.passed_over.push(error),
            }
        }
        let is_left =
            |it: &Rejection| it.authorization.is_none() && !taken.contains(it.page.path());
        survey.rejected.iter().filter(|it| self.selection.pending && is_left(it)).cloned().collect()
    }
}
