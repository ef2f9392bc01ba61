//! What the ledger knows of one page or one instruction file.
//!
//! All of it is plain data. The order of receipts is already worked into each [`OrderedAdmit`], so
//! judging a page needs its record, the policy and the time, and no other receipt.

use std::{collections::HashSet, sync::Arc};

use serde::{Deserialize, Serialize};
use ziggurat_canon::{Sha256, Timestamp};

use crate::{KeyBytes, PageVersion, RefusalKind};

/// The verified receipt that a decision comes from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Origin {
    /// Who signed.
    pub reviewer_id: String,
    /// With which key.
    pub key_id: String,
    /// The date that the receipt gives.
    pub decided_at: Timestamp,
    /// 1, 2 or 3.
    pub receipt_version: u8,
    /// The receipt's hash.
    pub hash: Sha256,
    /// The name of the receipt's file. The signature does not cover it.
    pub file: String,
    /// Whether the receipt is gone from the vault, and only this machine remembers it.
    pub is_remembered_only: bool,
    pub(crate) is_touched: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct PageRecord {
    /// Decisions from before history. Their dates order them, and they come before all others.
    pub(crate) dated: Vec<DatedDecision>,
    pub(crate) admits: Vec<OrderedAdmit<PageVersion>>,
    pub(crate) withdrawals: Vec<Withdrawal>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct FileRecord {
    /// Each is for the text with this hash.
    pub(crate) admits: Vec<OrderedAdmit<Sha256>>,
    pub(crate) revoked: Vec<Sha256>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct DatedDecision {
    pub(crate) at: Timestamp,
    pub(crate) by: KeyBytes,
    /// The version admitted, or nothing for a revocation.
    pub(crate) version: Option<PageVersion>,
    /// False if its key had retired, so that it has no effect on other decisions.
    pub(crate) shuts_out: bool,
    /// Nothing for a decision that is only remembered.
    pub(crate) origin: Option<Arc<Origin>>,
}

/// An admit of the text `version`, under the rules of history.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct OrderedAdmit<V> {
    pub(crate) version: V,
    pub(crate) origin: Arc<Origin>,
    /// Why its receipt can admit nothing at all.
    pub(crate) barred: Option<RefusalKind>,
    pub(crate) missed_revocation: bool,
    pub(crate) missed_replacement: bool,
}

/// A revocation of a page, or a replacement of its text, under the rules of history.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Withdrawal {
    pub(crate) origin: Arc<Origin>,
    /// Nothing for a revocation.
    pub(crate) replacement: Option<Replacement>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Replacement {
    pub(crate) digests: Box<[Sha256]>,
    pub(crate) by: PageVersion,
}

impl PageRecord {
    pub(crate) fn dated_in_effect(&self) -> impl Iterator<Item = &DatedDecision> {
        self.dated.iter().filter(|decision| decision.shuts_out)
    }

    /// Whether a v2 receipt has admitted the page, after which its v1 decisions are ignored.
    pub(crate) fn has_v2_admit(&self) -> bool {
        self.dated_in_effect().any(DatedDecision::is_v2_admit)
    }

    /// The dated decisions that have an effect on others, less the v1 admits that are ignored.
    pub(crate) fn deciding(&self) -> impl Iterator<Item = &DatedDecision> {
        let ignores_v1 = self.has_v2_admit();
        self.dated_in_effect()
            .filter(move |it| !ignores_v1 || it.version.is_none() || it.is_v2_admit())
    }

    pub(crate) fn has_ordered_revocation(&self) -> bool {
        self.withdrawals.iter().any(|withdrawal| withdrawal.replacement.is_none())
    }

    pub(crate) fn replacements_of(&self, version: PageVersion) -> impl Iterator<Item = &Origin> {
        let withdraws = move |it: &&Withdrawal| {
            it.replacement.as_ref().is_some_and(|replacement| {
                replacement.by != version && replacement.digests.contains(&version.content_sha256)
            })
        };
        self.withdrawals.iter().filter(withdraws).map(|withdrawal| &*withdrawal.origin)
    }

    /// The receipts whose admits count only from a future date, and were not signed again.
    pub(crate) fn admits_ahead_of(&self, now: Timestamp) -> impl Iterator<Item = Sha256> {
        let standing = self.admits.iter().filter(|it| it.stands());
        let (ahead, due): (Vec<_>, Vec<_>) =
            standing.partition(|it| it.origin.decided_at.is_future(now));
        let signed: HashSet<_> =
            due.into_iter().map(|it| (it.version, &it.origin.reviewer_id)).collect();
        let unfixed = ahead
            .into_iter()
            .filter(move |it| !signed.contains(&(it.version, &it.origin.reviewer_id)));
        unfixed.map(|it| it.origin.hash)
    }

    /// Whether the last decision on the page is a revocation.
    pub(crate) fn is_revoked(&self) -> bool {
        let last_dated = self.deciding().max_by_key(|it| (it.at, it.version.is_none()));
        let was_revoked =
            self.has_ordered_revocation() || last_dated.is_some_and(|it| it.version.is_none());
        was_revoked && self.admits.iter().all(|it| it.barred.is_some() || it.missed_revocation)
    }
}

impl DatedDecision {
    pub(crate) fn is_v2_admit(&self) -> bool {
        self.version.is_some_and(|version| version.binds_sources())
    }

    pub(crate) fn revokes(&self, admitted_at: Timestamp) -> bool {
        self.version.is_none() && self.at >= admitted_at
    }

    pub(crate) fn supersedes(&self, admitted: PageVersion, admitted_at: Timestamp) -> bool {
        self.version.is_some_and(|version| version != admitted) && self.at > admitted_at
    }
}

impl<V> OrderedAdmit<V> {
    /// The reasons against it that depend on neither the time nor the policy's settings.
    pub(crate) fn objections(&self) -> impl Iterator<Item = RefusalKind> + use<V> {
        let revoked = self.missed_revocation.then_some(RefusalKind::Revoked);
        let replaced = self.missed_replacement.then_some(RefusalKind::Superseded);
        [self.barred, revoked, replaced].into_iter().flatten()
    }

    pub(crate) fn stands(&self) -> bool {
        self.objections().next().is_none()
    }
}
