//! What accepting sends to the team, and the two ways to choose otherwise: a redacted copy of a
//! note, and confirming a contradiction without settling it.

use ziggurat_bronze::{Ingester, Labels};
use ziggurat_canon::{Clock, InboxPath, Sha256, slug};
use ziggurat_inspect::{Warning, WarningKind, secrets};
use ziggurat_review::{PageFile, RedactedCopy, reason_for_redacted, redacted_copy_in};
use ziggurat_state::Period;
use ziggurat_sync::Usage;
use ziggurat_vault::{Cause, FileError, Root, layout};

use crate::{AgendaKind, Card, Choice, Error, Triage, answers::Answer, entries::Origin};

impl Triage<'_> {
    /// Has the next sync put the card's contradiction on main with its evidence, which takes its
    /// page offline for everyone until a reviewer settles it. Then it moves on.
    ///
    /// # Errors
    ///
    /// Fails unless the card is a contradiction, and the vault syncs.
    pub fn confirm_contradiction(&mut self) -> Result<(), Error> {
        let can_confirm = self.shown().ok_or(Error::NothingShown)?.can_confirm;
        let (Origin::Proposal(proposal), true) = (&self.entries[self.cursor()].origin, can_confirm)
        else {
            return Err(Error::NothingToConfirm);
        };
        ziggurat_sync::ask_to_send(self.survey.snapshot.site(), &proposal.summary.path)?;
        self.skip()
    }

    /// Moves the cursor to the note with this hash, if it waits.
    pub fn go_to_note(&mut self, note: Sha256) {
        let is_it =
            |entry: &crate::AgendaItem<'_>| entry.records().iter().any(|it| it.sha256() == note);
        self.entries.iter().position(is_it).into_iter().for_each(|entry| self.go_to(entry));
    }

    /// Captures a redacted copy of the card's text, and rejects the original in its favour.
    pub(crate) fn redact(&mut self, root: &Root, clock: &Clock) -> Result<Sha256, Error> {
        let (card, entry) = (self.shown().ok_or(Error::NothingShown)?, self.cursor());
        let shown = card.page.clone().filter(|_| card.can_redact).ok_or(Error::NothingToRedact)?;
        // After a merge, the card shows another page's text as well.
        let own = self.first_draft(entry)?;
        let page = if own.path() == shown.path() { shown } else { own.clone() };
        let mut claims = card.claims.clone();
        let (records, is_unedited) = (self.entries[entry].records(), page.body() == own.body());
        if is_unedited
            && records.iter().any(|it| self.advisor.is_personal(it))
            && secrets(page.body()).is_empty()
        {
            return Err(Error::EditFirst);
        }
        claims.about = claims.about.or(card.replaces.map(|_| page.path().clone()));
        let original = records.first().map_or(self.entries[entry].id, |record| record.sha256());

        let copy = RedactedCopy::of(&page, original, &claims, self.settings.now);
        let file = format!(
            "{}/{}-{:.8}.md",
            layout::AGENT_INBOX,
            slug(&copy.title),
            Sha256::of(&copy.text)
        );
        let unwritten = |error: FileError| Error::Vault(error.into());
        let file: InboxPath =
            file.parse().map_err(|_| unwritten(FileError::new(&file, Cause::BadName)))?;
        root.inbox_writer().create(&file, copy.text.as_bytes()).map_err(unwritten)?;
        let site = self.survey.snapshot.site().reopen().map_err(unwritten)?;
        let copy = Ingester::new(&site, root, Labels::default(), clock.clone()).file(&file)?.sha256;
        let reason = Some(reason_for_redacted(copy));
        self.decide(Answer { reason, ..self.answer(entry, Choice::Rejected, None) })?;
        Ok(copy)
    }

    /// The notes that this triage has rejected in favour of the entry's note.
    pub(crate) fn originals_of(&self, entry: usize) -> Vec<Sha256> {
        let own = self.entries[entry].records().first().map(|record| record.sha256());
        let names_it = |answer: &Answer| {
            own.is_some() && answer.reason.as_deref().and_then(redacted_copy_in) == own
        };
        let originals = self.answers.all().filter(|(_, answer)| names_it(answer));
        originals
            .flat_map(|(entry, _)| self.entries[entry].records())
            .map(|it| it.sha256())
            .collect()
    }

    /// Says what would reach the team, and for a renewal, whether the page is used.
    pub(crate) fn describe_sharing(&self, entry: usize, card: &mut Card) {
        let (Some(page), ledger) = (&card.page, self.survey.snapshot.ledger()) else { return };
        if card.kind == AgendaKind::Renewal {
            let (site, days) = (self.survey.snapshot.site(), Usage::LONGEST);
            let usage = self.usage.get_or_init(|| Usage::of(site, days, self.settings.now));
            card.remarks.push(use_in(days, &usage.of_page(page.path())));
        }
        let cited = page.fields().sources.iter().filter_map(|it| self.survey.catalog.cited(it));
        let new = Vec::from_iter(cited.filter(|it| ledger.page_signed_on(&it.sha256()).is_none()));
        let sensitive = new.iter().find(|record| self.is_sensitive(record));
        let is_cut = !new.is_empty()
            && card.kind.is_new_text()
            && self.first_draft(entry).is_ok_and(|draft| has_less_than(page, &draft));
        card.can_redact = is_cut || sensitive.is_some() && card.kind.is_new_text();
        card.can_confirm = self.syncs && card.kind == AgendaKind::Contradiction;
        match sensitive {
            _ if !self.syncs || new.is_empty() => {}
            None if is_cut => {
                let message = "Accepting publishes its whole source, with what you have cut. A redacted copy can take its place.";
                card.warnings.insert(0, Warning::new(WarningKind::Evidence, message));
            }
            None => card.remarks.push("Accepting publishes its whole source to the team.".into()),
            Some(record) => {
                let (kind, what) = match self.advisor.is_personal(record) {
                    true => (WarningKind::PersonalData, "personal data"),
                    false => (WarningKind::Secret, "a secret"),
                };
                let offer =
                    if card.can_redact { " A redacted copy can take its place." } else { "" };
                let message = format!(
                    "Accepting publishes its whole source, with {what}, whatever you edit.{offer}"
                );
                card.warnings.insert(0, Warning::new(kind, message));
            }
        }
    }
}

/// Whether an edit of the draft took out more words than it put in, which mending a typo does not.
fn has_less_than(edited: &PageFile, draft: &PageFile) -> bool {
    let words = |page: &PageFile| {
        [&*page.fields().title, page.body()].iter().flat_map(|it| it.split_whitespace()).count()
    };
    edited.path() == draft.path() && words(edited) < words(draft)
}

fn use_in(days: Period, page: &ziggurat_sync::PageUse) -> String {
    format!("In the last {days}: {page}.")
}
