//! Erasing a rejected note, so that its secret or personal data does not stay in the vault.

use std::collections::BTreeSet;

use ziggurat_bronze::Record;
use ziggurat_canon::Sha256;
use ziggurat_inspect::secrets;
use ziggurat_review::{Eraser, Erasure, Note, PageFile};

use crate::{Choice, Error, Triage, answers::Answer};

impl Triage<'_> {
    /// Rejects the card's note, has the line erase it, and moves on.
    ///
    /// # Errors
    ///
    /// Fails unless the card is a note or an instruction file.
    pub fn erase(&mut self) -> Result<(), Error> {
        self.shown().ok_or(Error::NothingShown)?;
        if self.entries[self.cursor()].records().is_empty() {
            return Err(Error::NotANote);
        }
        self.decide(self.erasing(self.cursor()))
    }

    /// Has the line erase every rejected note that holds a secret or personal data.
    ///
    /// # Errors
    ///
    /// Fails if the answer cannot be saved.
    pub fn erase_sensitive(&mut self) -> Result<(), Error> {
        let rejected =
            self.answers.all().filter(|(_, it)| it.verdict == Choice::Rejected && !it.erases);
        let sensitive = rejected.filter(|(entry, _)| self.has_sensitive_note(*entry));
        let answers: Vec<_> = sensitive.map(|(entry, _)| self.erasing(entry)).collect();
        if answers.is_empty() { Ok(()) } else { self.record(answers) }
    }

    /// Whether the entry with this number is a note with a secret or personal data.
    pub fn has_sensitive_note(&self, entry: usize) -> bool {
        let records = self.entries.get(entry).map(|it| it.records()).unwrap_or_default();
        records.into_iter().any(|record| self.is_sensitive(record))
    }

    pub(crate) fn is_sensitive(&self, record: &Record) -> bool {
        let note = || Note::read(record, self.survey.snapshot.site().vault());
        self.advisor.is_personal(record) || note().is_ok_and(|it| !secrets(&it.body).is_empty())
    }

    /// The notes to erase, and what goes with them. If one cannot be read, they are only rejected.
    pub(crate) fn erasure(&self) -> (BTreeSet<Sha256>, Erasure) {
        let erasing =
            self.answers.all().filter(|(_, it)| it.verdict == Choice::Rejected && it.erases);
        let records = erasing.flat_map(|(entry, _)| self.entries[entry].records());
        let hashes: BTreeSet<_> = records.map(Record::sha256).collect();
        let find = || Eraser::of_records(self.survey, hashes.iter().copied()).find().ok();
        let erasure = (!hashes.is_empty()).then(find).flatten();
        erasure.map(|erasure| (hashes, erasure)).unwrap_or_default()
    }

    /// Why the erasure keeps this page from being signed, if it does.
    pub(crate) fn undone_by(&self, erasure: &Erasure, page: &PageFile) -> Option<String> {
        let sources = page.fields().sources.iter();
        let mut records = sources.filter_map(|path| self.survey.catalog.cited(path));
        (erasure.pages.contains(page.path())
            || records.any(|it| erasure.sources.contains(&it.sha256())))
        .then(|| "it is made from a note that you erase".into())
    }

    fn erasing(&self, entry: usize) -> Answer {
        Answer { erases: true, ..self.answer(entry, Choice::Rejected, None) }
    }
}
