//! Taking up the answers of an earlier triage, in a vault that may have changed since.
//!
//! An item can be missing for a passing reason, such as `git stash`, so its answer is kept for a
//! while. Typed text is kept until it is signed or discarded, and meanwhile is an entry of its own.
//! An answer whose item has a new warning or a new decision is asked again.

use std::collections::{BTreeSet, HashMap, HashSet};

use rayon::prelude::*;
use ziggurat_canon::{Sha256, Timestamp};
use ziggurat_inspect::WarningKind;
use ziggurat_review::{Advisor, PageFile};

use crate::{
    AgendaItem, AgendaKind, Choice, Error, Triage, answers::Answer, edit_file, entries::Origin,
};

/// How long an answer with no typed text waits for its item to come back.
const KEPT_DAYS: i64 = 30;

impl Triage<'_> {
    pub(crate) fn resume(&mut self) -> Result<(), Error> {
        for other in self.folder.from_elsewhere()? {
            self.journal.take_over(&other)?;
            edit_file::take_over(self.folder, &other)?;
        }
        edit_file::remove_untouched(self.folder)?;
        self.mark_typed();

        let looked_up: Vec<_> =
            self.journal.answers().filter_map(|it| it.looked_up.clone()).collect();
        looked_up.iter().for_each(|page| _ = self.entry_of_page(page));
        let listed: HashSet<_> = self.entries.iter().map(|entry| entry.id).collect();
        let (signed, typed) = self.missing_items(&listed);
        let now = self.settings.now;
        let is_recent = |at: Option<Timestamp>| at.is_some_and(|at| at.plus_days(KEPT_DAYS) > now);
        self.journal.retain(|Answer { item, .. }, at| {
            listed.contains(item)
                || typed.contains_key(item)
                || !signed.contains(item) && is_recent(at)
        })?;

        let mut saved: Vec<_> = typed.into_iter().filter(|(_, it)| !self.is_in_vault(it)).collect();
        saved.sort_by_cached_key(|(id, page)| (page.path().clone(), *id));
        self.entries.extend(saved.into_iter().map(|(id, page)| {
            let title = page.fields().title.as_str().into();
            AgendaItem {
                kind: AgendaKind::SavedEdit,
                title,
                id,
                origin: Origin::Saved(page.into()),
            }
        }));
        self.entries.sort_by_key(|entry| entry.kind);
        self.numbers = self.entries.iter().zip(0..).map(|(it, number)| (it.id, number)).collect();
        self.mark_outdated();
        self.replay();
        Ok(())
    }

    /// An answer that does not say whether its text was typed counts as typed if it follows an edit.
    fn mark_typed(&mut self) {
        let mut edited = HashSet::new();
        for answer in self.journal.answers_mut().filter(|it| it.is_typed.is_none()) {
            if answer.work.is_none() {
                edited.remove(&answer.item);
            } else if answer.verdict == Choice::Open {
                edited.insert(answer.item);
            }
            answer.is_typed = Some(edited.contains(&answer.item));
        }
    }

    /// Of the answered items that are not `listed`, those that were signed, and the typed text of
    /// the others.
    fn missing_items(
        &self,
        listed: &HashSet<Sha256>,
    ) -> (HashSet<Sha256>, HashMap<Sha256, PageFile>) {
        let (mut signed, mut typed) = (HashSet::new(), HashMap::new());
        let (mut met, mut built_on) = (listed.clone(), HashSet::new());
        for answer in self.journal.answers().rev().filter(|it| met.insert(it.item)) {
            let Some(work) = &answer.work else { continue };
            let Ok(page) = work.page() else { continue };
            let (ledger, digest) = (self.survey.snapshot.ledger(), page.parsed().page().digest());
            // A later answer may have changed this text further, and only its result was signed.
            if ledger.first_admit(&work.path, digest).is_some()
                || built_on.contains(&(&work.path, Sha256::of(&work.text)))
            {
                signed.insert(answer.item);
                built_on.extend(work.replaces.map(|earlier| (&work.path, earlier)));
            } else if answer.is_typed == Some(true) {
                typed.insert(answer.item, page);
            }
        }
        (signed, typed)
    }

    /// A line that was stopped may have moved the page in. It is then offered as that page.
    fn is_in_vault(&self, page: &PageFile) -> bool {
        self.answers.in_vault(page.path()).is_some_and(|it| it.text.as_deref() == Some(page.text()))
    }

    fn mark_outdated(&mut self) {
        let kind_of = |answer: &Answer| Some(self.entries[*self.numbers.get(&answer.item)?].kind);
        let decided = self.journal.answers_mut().filter(|answer| answer.decides());
        let decided: Vec<_> = decided.filter_map(|it| Some((kind_of(it)?, it))).collect();
        let advisor = &self.advisor;
        decided.into_par_iter().for_each(|(kind, answer)| {
            let was_saved_edit = answer.kind == Some(AgendaKind::SavedEdit);
            answer.is_outdated = was_saved_edit != (kind == AgendaKind::SavedEdit)
                || !concerns_of(answer, advisor).is_subset(&answer.concerns);
        });
    }
}

/// What speaks against the page that an answer would sign.
pub(crate) fn concerns_of(answer: &Answer, advisor: &Advisor<'_>) -> BTreeSet<Sha256> {
    let page = answer.work.as_ref().filter(|_| answer.decides()).and_then(|work| work.page().ok());
    page.map(|it| advisor.concerns(it.parsed(), WarningKind::Similar)).unwrap_or_default()
}
