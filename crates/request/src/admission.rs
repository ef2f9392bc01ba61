//! Choosing the pages for a receipt that admits.

use camino::Utf8PathBuf;
use ziggurat_canon::PagePath;
use ziggurat_gold::Rejection;
use ziggurat_loader::{Fault, KnownDecisions, Survey};
use ziggurat_receipt::v1::Payload;
use ziggurat_review::Advisor;

use crate::{
    Candidate, Decisions, Examiner, PendingChange, RequestError, Requester, Signatory, Signing,
    SigningRequest, chooser::Chooser, expiring, standing::pending,
};

/// Which pages to sign.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Selection {
    /// These pages of the vault.
    pub pages: Vec<PagePath>,
    /// These drafts, and the drafts in these folders. A draft that would undo a reviewer's
    /// decision or replace unsigned text is taken only if its file is named.
    pub drafts: Vec<Utf8PathBuf>,
    /// The pages that are new, and the pages, waiting texts and changes of policy that lack this
    /// reviewer's co-signature.
    pub pending: bool,
    /// The pages that have expired, or will within this many days.
    pub expiring: Option<u32>,
    /// Whether a page may have invisible characters.
    pub allow_hidden: bool,
}

/// Pages to show to a reviewer before a receipt is prepared for them.
#[derive(Debug)]
pub struct Admission {
    known: KnownDecisions,
    signatory: Signatory,
    /// The pages. Remove those that the reviewer turns down.
    pub candidates: Vec<Candidate>,
    /// Why each other page of the selection was left out.
    pub passed_over: Vec<RequestError>,
    /// If pending pages were asked for, the unsigned pages that must be named instead.
    pub not_pending: Vec<Rejection>,
    /// The changes of policy to co-sign. Keep at most one: signing two would fork the policy.
    pub changes: Vec<PendingChange>,
}

/// What a version 1 receipt signs, for a signer that is not `ssh-keygen`.
#[derive(Debug)]
#[non_exhaustive]
pub struct UnsignedV1 {
    /// The page.
    pub candidate: Candidate,
    /// The exact text to sign.
    pub payload: String,
}

impl Requester {
    /// Reads the selected pages, once each.
    ///
    /// # Errors
    ///
    /// Fails if no key fits, or a page that was named could not be served even if it were signed.
    pub fn admission(
        &self,
        signing: &Signing,
        selection: &Selection,
    ) -> Result<Admission, RequestError> {
        let (snapshot, now) = (self.loader()?.snapshot_for_repair()?, self.clock.now());
        let changes = if selection.pending {
            self.changes_to_co_sign(&snapshot, signing)?
        } else {
            Vec::new()
        };
        let (known, history) = (KnownDecisions::from(&snapshot), snapshot.history());
        // Such changes decide whether a receipt for pages could count, so they are signed first.
        let changes_come_first =
            !changes.is_empty() && (!known.policy().has_history() || !history.gaps().is_empty());
        if !changes_come_first {
            history.require_complete().map_err(Fault::from)?;
            known.policy().vault_id().ok_or(RequestError::NoVaultId)?;
        }
        let signatory = match changes.first() {
            Some(change) => change.signatory.clone(),
            None => self.signatory(signing, known.policy())?,
        };
        let (candidates, passed_over, not_pending) = Default::default();
        let mut admission =
            Admission { known, signatory, candidates, passed_over, not_pending, changes };
        if changes_come_first {
            return Ok(admission);
        }

        let (survey, key) = (Survey::take(snapshot, now), &admission.signatory.key);
        let advisor = Advisor::new(&survey)?;
        let examiner = Examiner::new(&advisor, Some(key), now);
        let mut chooser =
            Chooser { examiner, selection, candidates: Vec::new(), passed_over: Vec::new() };
        chooser.add_named()?;
        let mut unnamed = Vec::new();
        if selection.pending {
            chooser.add_waiting();
            unnamed = pending(&survey, key, now);
        }
        unnamed
            .extend(selection.expiring.into_iter().flat_map(|days| expiring(&survey, days, now)));
        admission.not_pending = chooser.add_unnamed(&survey, &unnamed);
        chooser.candidates.iter_mut().for_each(|it| chooser.examiner.add_warnings(it));
        (admission.candidates, admission.passed_over) = (chooser.candidates, chooser.passed_over);
        admission.signatory.require_signable(&admission.decisions(), &admission.known)?;
        Ok(admission)
    }

    /// Reads a page for a version 1 receipt. An empty `signing.reviewer` means the page's own.
    ///
    /// # Errors
    ///
    /// Fails if the page could not be served, or a version 1 receipt of it would be ignored.
    pub fn v1(
        &self,
        signing: &Signing,
        page: &PagePath,
        allow_hidden: bool,
    ) -> Result<UnsignedV1, RequestError> {
        let survey = self.survey()?;
        let (advisor, ledger) = (Advisor::new(&survey)?, survey.snapshot.ledger());
        let mut examiner = Examiner::new(&advisor, None, self.clock.now());
        let mut candidate = examiner.examine(examiner.read(page)?, allow_hidden)?;
        examiner.add_warnings(&mut candidate);
        let reviewer = candidate.text().page().fields().reviewed_by.clone().unwrap_or_default();
        if !signing.reviewer.is_empty() && signing.reviewer != reviewer {
            return Err(RequestError::V1ByAnother);
        }
        if ledger.policy().min_receipt_version() > 1 {
            return Err(RequestError::V1NotAllowed);
        }
        if ledger.has_v2_admit(page) {
            return Err(RequestError::V1Outranked);
        }
        let key = self.signatory(&Signing { reviewer, ..signing.clone() }, ledger.policy())?.key;
        let payload =
            Payload::for_page(&candidate.subject(), &key.key_id).ok_or(RequestError::NoKey)?;
        Ok(UnsignedV1 { payload: payload.to_json(), candidate })
    }
}

impl Admission {
    /// Saves the receipt that admits the [`candidates`](Self::candidates). The first of the
    /// [`changes`](Self::changes) gets a receipt of its own, which the same line signs afterwards.
    ///
    /// # Errors
    ///
    /// Fails with `request.nothing` if there is neither, or if the state folder cannot be written.
    pub fn save(&self) -> Result<SigningRequest, RequestError> {
        let decisions = Some(self.decisions()).filter(|it| !it.is_empty());
        let pages = decisions.map(|it| self.signatory.request(&it, &self.known)).transpose()?;
        let change = self.changes.first().map(PendingChange::save).transpose()?;
        pages
            .into_iter()
            .chain(change)
            .reduce(SigningRequest::and_then)
            .ok_or(RequestError::NoPages)
    }

    fn decisions(&self) -> Decisions {
        Decisions { admitted: self.candidates.clone(), ..Decisions::default() }
    }
}
