//! Questions about a page's other versions, for those who prepare receipts or explain a verdict.

use std::collections::BTreeSet;

use serde::Serialize;
use ziggurat_canon::{PagePath, Sha256, Timestamp};

use super::{record::PageRecord, rules::admits_of};
use crate::{KeyBytes, Ledger, Origin, PageVersion, Signer, Subject, TrustedKey};

/// A version of a page that at least one admit of version 2 or 3 counts for.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SignedVersion {
    /// The version.
    pub version: PageVersion,
    /// Its digest.
    pub content_sha256: Sha256,
    /// The reviewers whose admits count, newest first.
    pub signers: Vec<Signer>,
    /// Whether they are enough.
    pub is_authorized: bool,
}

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

/// A revocation of a page or, under history, a replacement of its text.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[non_exhaustive]
pub struct PageWithdrawal {
    /// The date that its receipt gives.
    pub decided_at: Timestamp,
    /// `revoke` or `replace`.
    pub decision: &'static str,
    /// Who signed it.
    pub reviewer_id: String,
    /// The receipt's file, or nothing if only this machine remembers it.
    pub receipt: Option<String>,
}

impl Ledger {
    /// Every withdrawal of the page that counts, oldest first, even if it was admitted again since.
    pub fn page_withdrawals(&self, path: &PagePath) -> Vec<PageWithdrawal> {
        let record = self.record(path);
        let dated = record.deciding().filter(|it| it.version.is_none()).filter_map(|it| {
            let reviewer_id = self.key_with(it.by)?.reviewer_id.clone();
            let receipt = it.origin.as_ref().map(|origin| origin.file.clone());
            Some(PageWithdrawal { decided_at: it.at, decision: "revoke", reviewer_id, receipt })
        });
        let ordered = record.withdrawals.iter().map(|it| PageWithdrawal {
            decided_at: it.origin.decided_at,
            decision: if it.replacement.is_some() { "replace" } else { "revoke" },
            reviewer_id: it.origin.reviewer_id.clone(),
            receipt: (!it.origin.is_remembered_only).then(|| it.origin.file.clone()),
        });
        let mut all: Vec<PageWithdrawal> = dated.chain(ordered).collect();
        // A v2 revocation can be both in the vault and remembered.
        all.sort_by(|a, b| (a.decided_at, b).cmp(&(b.decided_at, a)));
        all.dedup_by_key(|it| (it.decided_at, it.decision, it.reviewer_id.clone()));
        all
    }

    fn key_with(&self, bytes: KeyBytes) -> Option<&TrustedKey> {
        self.policy.keys().iter().find(|key| key.bytes == bytes)
    }

    /// The versions of the page that an admit counts for, whatever the page's file holds.
    pub fn versions(&self, path: &PagePath, now: Timestamp) -> Vec<SignedVersion> {
        let record = self.record(path);
        let weigh = |version: PageVersion| {
            let signers = self.tally(admits_of(record, version), now).signers();
            (!signers.is_empty()).then_some(SignedVersion {
                version,
                content_sha256: version.content_sha256,
                is_authorized: signers.len() >= self.policy.threshold as usize,
                signers,
            })
        };
        open_versions(record).into_iter().filter_map(weigh).collect()
    }

    /// The digests that a receipt must list in `replaces`, so that no version but this one stands.
    pub fn other_digests(&self, page: &Subject<'_>) -> BTreeSet<Sha256> {
        let own = [page.version(), PageVersion::v1(page.digest)];
        let others = open_versions(self.record(page.path)).into_iter();
        others.filter(|version| !own.contains(version)).map(|it| it.content_sha256).collect()
    }

    /// The withdrawals of the history that an admit of this version must have seen.
    pub fn withdrawals_of(&self, page: &Subject<'_>) -> impl Iterator<Item = &Origin> + use<'_> {
        let record = self.record(page.path);
        let revocations = record.withdrawals.iter().filter(|it| it.replacement.is_none());
        revocations.map(|it| &*it.origin).chain(record.replacements_of(page.version()))
    }

    /// The date of a newer text of the page that this machine remembers from a receipt of version 1
    /// or 2, if the vault has no such receipt.
    pub fn remembered_newer_text(&self, page: &Subject<'_>) -> Option<Timestamp> {
        let record = self.record(page.path);
        let last = record.deciding().max_by_key(|it| (it.at, it.origin.is_some()))?;
        let is_other_text = last.version?.content_sha256 != page.digest;
        (is_other_text && last.origin.is_none()).then_some(last.at)
    }

    /// The page's last revocation, if dates alone let other reviewers' admits undo it.
    pub fn undone_revocation(&self, path: &PagePath) -> Option<UndoneRevocation> {
        let record = self.record(path);
        let revocations = record.deciding().filter(|it| it.version.is_none());
        let revocation = revocations.max_by_key(|it| (it.at, it.by))?;

        let revoker = self.key_with(revocation.by)?;
        let later = || record.deciding().filter(|it| it.at > revocation.at);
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
}

/// The versions with an admit that no withdrawal of the history has taken back.
fn open_versions(record: &PageRecord) -> BTreeSet<PageVersion> {
    let mut versions: BTreeSet<PageVersion> =
        record.dated_in_effect().filter_map(|it| it.version).collect();
    let is_revoked = record.has_ordered_revocation();
    versions.retain(|version| !is_revoked && record.replacements_of(*version).next().is_none());
    versions.extend(record.admits.iter().filter(|it| it.stands()).map(|it| it.version));
    versions
}
