//! Preparing a receipt for a person to sign.
//!
//! Each job has two halves. The first reads the vault and returns what the reviewer must be
//! shown. The second saves the receipt, and returns the [`SigningRequest`] with the line that signs it.
//! Nothing here signs, or writes into the vault.

use camino::{Utf8Path, Utf8PathBuf};
use ziggurat_canon::{PagePath, Sensitivity, Sha256};
use ziggurat_inspect::DiffLine;
pub use ziggurat_loader::ChangeEffect;
use ziggurat_request::Requester;
pub use ziggurat_request::{
    Admission, Candidate, CheckedDecision, CheckedReceipt, FileCandidate, PendingChange,
    PendingFiles, PendingRevocation, PolicyEdit, RequestError, Revocation, Selection, Signing,
    SigningRequest, Standing, UnsignedV1, Withdrawal,
};
use ziggurat_review::{PageFile, notable_fields};

use crate::{Result, Vault};

impl Vault {
    /// Reads the selected pages, once each.
    ///
    /// # Errors
    ///
    /// Fails if no key fits, or a page that was named could not be served even if it were signed.
    pub fn request_admission(&self, signing: &Signing, selection: &Selection) -> Result<Admission> {
        Ok(self.requester().admission(signing, selection)?)
    }

    /// Reads a page for a version 1 receipt. An empty `signing.reviewer` means the page's own.
    ///
    /// # Errors
    ///
    /// Fails if the page could not be served, or a version 1 receipt of it would be ignored.
    pub fn request_v1(
        &self,
        signing: &Signing,
        page: &PagePath,
        allow_hidden: bool,
    ) -> Result<UnsignedV1> {
        Ok(self.requester().v1(signing, page, allow_hidden)?)
    }

    /// Works out what revoking these pages and records would take offline. A record is named by
    /// its path or its hash.
    ///
    /// It needs only the policy, so that no other problem in the vault can stop a revocation.
    ///
    /// # Errors
    ///
    /// Fails if the policy cannot be read, no key fits, or a record is unknown.
    pub fn request_revocation(
        &self,
        signing: &Signing,
        pages: &[PagePath],
        records: &[String],
        reason: &str,
    ) -> Result<PendingRevocation> {
        Ok(self.requester().revocation(signing, pages, records, reason)?)
    }

    /// Prepares the line that rejects the records and proposals with these paths or IDs, and gives
    /// their files. Each author is told the reason.
    ///
    /// # Errors
    ///
    /// Fails if an ID names no single item or names a contradiction, or if no key fits.
    pub fn request_rejection(
        &self,
        signing: &Signing,
        ids: &[String],
        reason: &str,
    ) -> Result<(Vec<String>, SigningRequest)> {
        Ok(self.requester().rejection(signing, ids, reason)?)
    }

    /// Gathers the unsigned files that a client started in each folder would load. A path that is
    /// a file stands for that file alone, and is the only way to sign a revoked text again.
    ///
    /// # Errors
    ///
    /// Fails if the vault has no history, no key fits, or a path leads to no such file.
    pub fn request_files(
        &self,
        signing: &Signing,
        paths: &[Utf8PathBuf],
        allow_hidden: bool,
    ) -> Result<PendingFiles> {
        Ok(self.requester().files(signing, paths, allow_hidden)?)
    }

    /// Gathers the files at or below each path, with the text that they have now. A path that no
    /// longer exists stands for every signed version of that name.
    ///
    /// # Errors
    ///
    /// As for [`request_files`](Self::request_files).
    pub fn request_file_revocation(
        &self,
        signing: &Signing,
        paths: &[Utf8PathBuf],
        reason: &str,
    ) -> Result<PendingFiles> {
        Ok(self.requester().file_revocation(signing, paths, reason)?)
    }

    /// Works out a change of the trust policy. It also works while a receipt is missing.
    ///
    /// # Errors
    ///
    /// Fails if the change makes no sense or could never be signed, or no key fits.
    pub fn request_change(&self, signing: &Signing, change: PolicyEdit) -> Result<PendingChange> {
        Ok(self.requester().change(signing, change)?)
    }

    /// The change that gives a setting a value, both spelled as in `trust.yaml`.
    ///
    /// # Errors
    ///
    /// Fails with `trust.setting` if there is no such setting, or it cannot have that value.
    pub fn setting(&self, name: &str, value: &str) -> Result<PolicyEdit> {
        Ok(self.requester().setting(name, value)?)
    }

    /// The change that retires a key and keeps all that it has signed, v1 receipts included.
    ///
    /// # Errors
    ///
    /// Fails if the folder of receipts cannot be listed.
    pub fn planned_retirement(&self, key_id: &str) -> Result<PolicyEdit> {
        Ok(self.requester().planned_retirement(key_id)?)
    }

    /// The change that retires a stolen key, with the key's withdrawals that count, oldest first.
    ///
    /// None of the key's admits is kept. Each withdrawal is, unless it is `disowned`: a thief's
    /// revocation only keeps a page out, but the reviewer's own may be all that keeps poison out.
    /// Its changes of policy are not listed, since only a further change can undo those.
    ///
    /// # Errors
    ///
    /// Fails with `trust.unknown-receipt` if a disowned hash is none of its withdrawals.
    pub fn stolen_retirement(
        &self,
        key_id: &str,
        disowned: &[Sha256],
    ) -> Result<(PolicyEdit, Vec<Withdrawal>)> {
        Ok(self.requester().stolen_retirement(key_id, disowned)?)
    }

    /// Compares the unsigned receipt in `file` with the vault's pages, or with `drafts` (files or
    /// folders) where those have a page of that name.
    ///
    /// # Errors
    ///
    /// Fails if the receipt or a draft does not parse, or on a vault-wide error.
    pub fn check_request(
        &self,
        file: &Utf8Path,
        drafts: &[Utf8PathBuf],
        allow_hidden: bool,
    ) -> Result<CheckedReceipt> {
        Ok(self.requester().check(file, drafts, allow_hidden)?)
    }

    /// Checks that all in a signing line's `list` is as the reviewer saw it.
    ///
    /// # Errors
    ///
    /// Fails with `request.changed` if a file has changed, appeared, gone, or now lies behind a
    /// link, or if something new speaks against a page, such as a revocation.
    pub fn require_unchanged(&self, list: &Utf8Path) -> Result<()> {
        Ok(self.requester().require_unchanged(list)?)
    }

    /// The lines of a page's frontmatter that are not the usual ones of an internal page.
    pub fn unusual_fields(&self, candidate: &Candidate) -> Option<Vec<DiffLine>> {
        let page =
            PageFile::parse(candidate.path().clone(), candidate.text().signed_text()).ok()?;
        Some(notable_fields(
            &page,
            None,
            &self.config().ok()?.default_page_type(),
            Sensitivity::Internal,
        ))
    }

    pub(crate) fn requester(&self) -> Requester {
        Requester {
            site: self.site().clone(),
            variables: self.folders().chosen(),
            guard: self.guard_store(),
            clock: self.clock.clone(),
        }
    }
}
