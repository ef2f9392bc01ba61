//! Questions about dated decisions, for those who prepare receipts or explain a verdict.

use ziggurat_canon::{PagePath, Sha256, Timestamp};

use super::{Dated, DatedDecisions};
use crate::{Act, KeyBytes, Ledger, Origin, PageVersion, PageWithdrawal, Subject, TrustedKey};

/// A revocation that another reviewer's later admit undid. Without history, nothing shows whether
/// that reviewer had seen it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct UndoneRevocation {
    /// Who revoked the page.
    pub revoked_by: String,
    /// When.
    pub revoked_at: Timestamp,
    /// The first admit after it.
    pub admit: Origin,
}

impl Ledger {
    /// The date of the last decision on the page that has any effect and is ordered by its date.
    pub fn latest(&self, path: &PagePath) -> Option<Timestamp> {
        self.dated(path).in_effect().map(|decision| decision.at).max()
    }

    /// Whether a v2 receipt has admitted the page, after which its v1 receipt is ignored.
    pub fn has_v2_admit(&self, path: &PagePath) -> bool {
        self.dated(path).has_v2_admit()
    }

    /// Whether a v2 decision dated `at` would have no effect, because a later one undoes it.
    pub fn overrules(&self, act: &Act, at: Timestamp) -> bool {
        match act {
            Act::Admit(path, admitted) => self.dated(path).in_effect().any(|it| match it.version {
                Some(version) => version != *admitted && it.at > at,
                None => it.at >= at,
            }),
            Act::Revoke(path) => {
                self.dated(path).in_effect().any(|it| it.version.is_some() && it.at > at)
            }
            Act::RevokeSource(_) => false,
        }
    }

    /// The date of a newer text of the page that this machine remembers from a receipt of version 1
    /// or 2, if the vault has no such receipt.
    pub fn remembered_newer_text(&self, page: &Subject<'_>) -> Option<Timestamp> {
        let last =
            self.dated(page.path).deciding().max_by_key(|it| (it.at, it.origin.is_some()))?;
        let is_other_text = last.version?.content_sha256 != page.digest;
        (is_other_text && last.origin.is_none()).then_some(last.at)
    }

    /// The page's last revocation, if dates alone let other reviewers' admits undo it.
    pub fn undone_revocation(&self, path: &PagePath) -> Option<UndoneRevocation> {
        let revocations = self.dated(path).deciding().filter(|it| it.version.is_none());
        let revocation = revocations.max_by_key(|it| (it.at, it.by))?;

        let revoker = self.key_with(revocation.by)?;
        let later = || self.dated(path).deciding().filter(|it| it.at > revocation.at);
        // The one who revoked has seen the revocation, so their own admit settles it.
        if later().filter_map(|it| self.key_with(it.by)).any(|key| key.is_same_party(revoker)) {
            return None;
        }
        let admits = later().filter_map(|it| it.origin.as_deref());
        Some(UndoneRevocation {
            revoked_by: revoker.reviewer_id.clone(),
            revoked_at: revocation.at,
            admit: admits.min_by_key(|it| (it.decided_at, it.hash))?.clone(),
        })
    }

    /// The v2 receipts that changed a page's text. The upgrade to history follows them.
    pub fn dated_replacements(&self) -> Vec<Sha256> {
        let mut replacements = Vec::new();
        for page in self.pages.values() {
            let in_vault = |it: &&Dated| it.version.is_some() && it.origin.is_some();
            let mut admits = Vec::from_iter(page.dated.in_effect().filter(in_vault));
            admits.sort_by_key(|it| it.at);
            admits.dedup_by_key(|it| it.version);
            replacements.extend(admits.iter().skip(1).flat_map(|it| &it.origin).map(|it| it.hash));
        }
        replacements
    }

    pub(crate) fn dated_revocations(
        &self,
        path: &PagePath,
    ) -> impl Iterator<Item = PageWithdrawal> {
        self.dated(path).deciding().filter(|it| it.version.is_none()).filter_map(|it| {
            let reviewer_id = self.key_with(it.by)?.reviewer_id.clone();
            let receipt = it.origin.as_ref().map(|origin| origin.file.clone());
            Some(PageWithdrawal { decided_at: it.at, decision: "revoke", reviewer_id, receipt })
        })
    }

    fn dated(&self, path: &PagePath) -> &DatedDecisions {
        &self.decisions_on(path).dated
    }

    fn key_with(&self, bytes: KeyBytes) -> Option<&TrustedKey> {
        self.policy().keys().iter().find(|key| key.bytes == bytes)
    }
}

impl DatedDecisions {
    pub(crate) fn versions_in_effect(&self) -> impl Iterator<Item = PageVersion> {
        self.in_effect().filter_map(|it| it.version)
    }

    pub(crate) fn admit_dates(&self) -> impl Iterator<Item = (PageVersion, Timestamp)> {
        self.0.iter().filter_map(|it| Some((it.version?, it.at)))
    }
}
