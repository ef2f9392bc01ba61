//! A note that says which page it is `about` takes that page's place.

use std::collections::BTreeMap;

use ziggurat_bronze::Record;
use ziggurat_canon::{PagePath, Sha256};

use crate::{
    Claims, Drafter, Error, Note, PageDraft, PageFile,
    past::{Loss, page_at},
};

/// Replacing a page loses much if it leaves under half of the words, and drops at least this many.
const MANY_WORDS: usize = 25;

impl PageFile {
    /// This page with the other's text and fields. What reviewers chose for this page stays.
    ///
    /// # Errors
    ///
    /// Fails if the result is not a valid page.
    pub fn replaced_by(&self, new: &Self) -> Result<Self, Error> {
        self.with(new.body(), |fields| {
            let kept = std::mem::replace(fields, new.fields().clone());
            fields.resolved_proposals.retain(|id| !kept.resolved_proposals.contains(id));
            fields.resolved_proposals.splice(0..0, kept.resolved_proposals);
            fields.always |= kept.always;
            fields.cues.inherit(&kept.cues);
            if fields.projects.is_empty() {
                fields.projects = kept.projects;
            }
        })
    }

    /// The same for a note that was not written as this page, so the page keeps its projects.
    ///
    /// # Errors
    ///
    /// Fails if the result is not a valid page.
    pub fn corrected_by(&self, note: &Self) -> Result<Self, Error> {
        self.replaced_by(&note.with(note.body(), |fields| fields.projects.clear())?)
    }

    /// A sentence that says so, if a note was made by editing another text than this page has now.
    pub fn changed_under(&self, note: &Claims) -> Option<String> {
        let has_changed = note.based_on.is_some_and(|hash| hash != Sha256::of(self.body()));
        has_changed.then(|| {
            let path = self.path();
            format!("It edits an earlier text of {path}, so it may undo a later change.")
        })
    }

    /// A sentence that says so, if much of this page would be lost by giving it the other's text.
    pub fn loss_by(&self, new: &Self) -> Option<String> {
        let [old, new] = [self, new].map(|page| page.body().split_whitespace().count());
        (new * 2 < old && old - new >= MANY_WORDS).then(|| {
            let path = self.path();
            format!("It leaves {new} words in place of the {old} that {path} has now.")
        })
    }
}

impl Drafter<'_> {
    /// The records for each page: all together, or else each by itself. Notes that correct the same
    /// page are never parted, as their drafts would have one name.
    pub(crate) fn group<'r>(&self, records: &[&'r Record], is_each: bool) -> Vec<Vec<&'r Record>> {
        if !is_each {
            return Vec::from_iter((!records.is_empty()).then(|| records.to_vec()));
        }
        let (mut groups, mut places) = (Vec::new(), BTreeMap::new());
        for record in records {
            let place = match self.page_corrected_by(record) {
                Some((page, _)) => *places.entry(page).or_insert(groups.len()),
                None => groups.len(),
            };
            groups.resize_with(groups.len().max(place + 1), Vec::new);
            groups[place].push(*record);
        }
        groups
    }

    /// Like [`from_records`](Self::from_records). If they all correct one page, the draft replaces
    /// that page by the newest of them.
    pub(crate) fn of_notes(&self, records: &[&Record]) -> Result<PageDraft, Error> {
        let claims: Option<Vec<_>> =
            records.iter().map(|it| Some((self.page_corrected_by(it)?, *it))).collect();
        let mut claims = claims.unwrap_or_default();
        claims.sort_by_key(|((_, note), record)| written_at(record, note));
        let is_one_page = claims.windows(2).all(|pair| pair[0].0.0 == pair[1].0.0);
        let Some((((page, note), newest), older)) = claims.split_last().filter(|_| is_one_page)
        else {
            let mut draft = self.from_records(records)?;
            let unmet = records.iter().filter_map(|record| self.note_of(record)?.claims.about);
            draft.warnings.extend(unmet.map(|page| format!(
                "A note says that it corrects {page}, but this draft replaces no page. If that text is served under another name, both will be."
            )));
            return Ok(draft);
        };
        let (old, _) = PageFile::read(self.survey.snapshot.site().vault(), page)?;
        let new = old.corrected_by(&self.from_records(&[newest])?.try_into()?)?;
        let kept = self.unsigned_sources(&old).into_iter();
        let kept: Vec<_> = kept.filter(|it| !new.fields().sources.contains(it)).collect();
        let new = new.with(new.body(), |fields| fields.sources.extend(kept))?;

        let mut warnings =
            vec![format!("Its note says that it corrects {page}, so it replaces that page.")];
        warnings.extend(old.changed_under(&note.claims));
        warnings.extend(
            old.loss_by(&new).map(|loss| format!("{loss} Add to the draft what still holds.")),
        );
        warnings.extend(
            older
                .iter()
                .map(|(_, it)| format!("An older correction is left to triage: {}", it.path())),
        );
        Ok(PageDraft { warnings, ..new.into() })
    }

    /// Whether this corrects a page that already rests on a newer correction, which it would undo.
    pub(crate) fn is_overtaken(&self, record: &Record) -> bool {
        let Some((path, note)) = self.page_corrected_by(record) else { return false };
        let sources = page_at(&path, self.survey).into_iter().flat_map(|it| &it.fields().sources);
        let mut cited = sources.filter_map(|it| self.survey.catalog.cited(it));
        cited.any(|other| {
            let correction = self.note_of(other).filter(|it| it.claims.about.is_some());
            correction.is_some_and(|it| written_at(other, &it) > written_at(record, &note))
        })
    }

    /// The page's sources that no receipt names. They would wait again if no page cited them.
    fn unsigned_sources(&self, page: &PageFile) -> Vec<String> {
        let ledger = self.survey.snapshot.ledger();
        let would_wait = |path: &&String| {
            let record = self.survey.catalog.cited(path);
            record.map(Record::sha256).is_some_and(|hash| {
                ledger.page_signed_on(&hash).is_none() && !ledger.is_source_revoked(&hash)
            })
        };
        page.fields().sources.iter().filter(would_wait).cloned().collect()
    }

    /// The page that a note is about, unless that is revoked or gone.
    fn page_corrected_by(&self, record: &Record) -> Option<(PagePath, Note)> {
        let note = self.note_of(record)?;
        let page = note.claims.about.clone()?;
        let is_there =
            self.survey.verdict(&page).is_some() && Loss::of(&page, self.survey).is_none();
        is_there.then_some((page, note))
    }

    pub(crate) fn note_of(&self, record: &Record) -> Option<Note> {
        record
            .is_agent_note()
            .then(|| Note::read(record, self.survey.snapshot.site().vault()).ok())?
    }
}

/// Orders corrections by their own word, as they are captured in no useful order. None can claim
/// a time after its capture.
fn written_at(record: &Record, note: &Note) -> impl Ord + use<> {
    let captured_at = record.captured_at();
    (
        note.claims.submitted_at.map_or(captured_at, |claimed| claimed.min(captured_at)),
        record.sha256(),
    )
}
