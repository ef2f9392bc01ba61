//! The rules for receipts of version 1 and 2, which their dates put in order.
//!
//! Such a receipt has seen no withdrawal of the history, so any of those outweighs it. Among
//! themselves, the later date wins. No code outside this module can reach a dated decision.

mod memory;
mod questions;

use std::{borrow::Cow, sync::Arc};

use serde::{Deserialize, Serialize};
use ziggurat_canon::{Sha256, Timestamp};

use crate::{
    KeyBytes, Ledger, Origin, PageDecisions, PageLedger, PageVersion, RefusalKind, Subject,
    fact::Fact,
    ledger::{push_exact, signers::Admit},
    signature::Presence,
    v1, v2,
};
pub(crate) use memory::admits_to_remember;
pub use memory::{Act, Decision};
pub use questions::UndoneRevocation;

/// The dated decisions on one page.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct DatedDecisions(Vec<Dated>);

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Dated {
    at: Timestamp,
    by: KeyBytes,
    /// The version admitted, or nothing for a revocation.
    version: Option<PageVersion>,
    /// False if its key had retired, so that it has no effect.
    counts: bool,
    /// Nothing for a decision that is only remembered.
    origin: Option<Arc<Origin>>,
}

/// What stands against the dated admits of one version.
struct Against {
    has_ordered_revocation: bool,
    has_ordered_replacement: bool,
    last_revocation: Option<Timestamp>,
    last_other_version: Option<Timestamp>,
}

impl Ledger {
    /// Adds a receipt, to be known by the name `file`. It adds nothing if it was verified for
    /// another vault or with another key, or if the policy has history.
    pub fn add(&mut self, file: &str, receipt: &v2::Verified) {
        let policy = self.policy();
        let applies = receipt.policy_vault_id == policy.vault_id && !policy.has_history();
        let Some(key) = policy.same_key(&receipt.key).filter(|_| applies) else { return };
        let origin = Arc::new(Origin {
            is_touched: receipt.presence == Presence::Touched,
            ..Origin::new(key, receipt.decided_at, 2, receipt.hash, file.into())
        });
        self.enter_dated(&receipt.facts, &origin, key.could_decide(receipt.decided_at));
        self.receipts.push(origin);
    }

    /// Enters the decisions of a version 2 receipt.
    pub(crate) fn enter_dated<'f>(
        &mut self,
        facts: impl IntoIterator<Item = &'f Fact>,
        origin: &Arc<Origin>,
        counts: bool,
    ) {
        let Some(key) = self.policy().key(&origin.reviewer_id, &origin.key_id) else { return };
        let (at, by) = (origin.decided_at, key.bytes);
        for fact in facts {
            let (path, version) = match fact {
                Fact::Admit { path, version, sources, .. } => {
                    self.note_sources(path, if counts { sources } else { &[] });
                    (path, Some(*version))
                }
                Fact::Revoke(path) => (path, None),
                Fact::RevokeSource(body_sha256) => {
                    self.common.revoked_sources.extend(counts.then_some(body_sha256));
                    continue;
                }
                _ => continue,
            };
            let origin = (!origin.is_remembered_only).then(|| origin.clone());
            let decision = Dated { at, by, version, counts, origin };
            push_exact(&mut self.decisions_on_mut(path).dated.0, decision);
        }
    }
}

impl<'a> PageLedger<'a> {
    /// The admits of one version that the vault holds in dated receipts of version 2.
    pub(crate) fn v2_admits(self, version: PageVersion) -> impl Iterator<Item = Admit<'a>> {
        let against = Against::version(version, self.decisions);
        let admits = self.decisions.dated.0.iter().filter(move |it| it.version == Some(version));
        admits.filter_map(move |it| {
            Some(against.admit(Cow::Borrowed(it.origin.as_ref()?), it.counts))
        })
    }

    pub(crate) fn v1_admit(self, receipt: &v1::Verified, page: &Subject<'_>) -> Option<Admit<'a>> {
        let key = self.policy.same_key(&receipt.key).filter(|_| receipt.digest == page.digest)?;
        let file = page.path.receipt_v1().to_string();
        let origin = Origin::new(key, receipt.at.instant(), 1, receipt.hash, file);
        let is_kept =
            key.retirement.is_none() || self.common.kept_v1_receipts.contains(&receipt.hash);
        let against = Against::version(PageVersion::v1(page.digest), self.decisions);
        Some(against.admit(Cow::Owned(origin), is_kept))
    }

    /// A v1 receipt does not cover the sources' contents, so it must not outvote a receipt that does.
    pub(crate) fn ignores_v1(self, page: &Subject<'_>) -> bool {
        let admits = self.decisions.admits.iter().filter(|it| it.barred.is_none());
        let has_other_evidence =
            |it: PageVersion| it.content_sha256 == page.digest && it != page.version();
        self.decisions.dated.has_v2_admit() || admits.map(|it| it.version).any(has_other_evidence)
    }
}

impl Against {
    fn version(version: PageVersion, decisions: &PageDecisions) -> Self {
        let revocations = decisions.dated.deciding().filter(|it| it.version.is_none());
        let others =
            decisions.dated.deciding().filter(|it| it.version.is_some_and(|it| it != version));
        Self {
            has_ordered_revocation: decisions.has_ordered_revocation(),
            has_ordered_replacement: decisions.replacements_of(version).next().is_some(),
            last_revocation: revocations.map(|it| it.at).max(),
            last_other_version: others.map(|it| it.at).max(),
        }
    }

    fn admit<'a>(&self, origin: Cow<'a, Origin>, key_counts: bool) -> Admit<'a> {
        let at = Some(origin.decided_at);
        let objections = [
            (self.has_ordered_revocation || self.last_revocation >= at, RefusalKind::Revoked),
            (self.has_ordered_replacement || self.last_other_version > at, RefusalKind::Superseded),
            (!key_counts, RefusalKind::KeyRetired),
        ];
        let objections =
            objections.into_iter().filter_map(|(applies, kind)| applies.then_some(kind));
        Admit { origin, objections: objections.collect() }
    }
}

impl DatedDecisions {
    pub(crate) fn ends_in_revocation(&self) -> bool {
        let last = self.deciding().max_by_key(|it| (it.at, it.version.is_none()));
        last.is_some_and(|it| it.version.is_none())
    }

    /// Whether this text was admitted, and another text later.
    pub(crate) fn has_later_text_than(&self, digest: Sha256) -> bool {
        let last_admit = |of_this: bool| {
            let is_this = |version: PageVersion| version.content_sha256 == digest;
            self.deciding()
                .filter(|it| it.version.map(is_this) == Some(of_this))
                .map(|it| it.at)
                .max()
        };
        last_admit(true).is_some_and(|this| last_admit(false) > Some(this))
    }

    pub(crate) fn versions_in_vault(&self) -> impl Iterator<Item = PageVersion> {
        self.0.iter().filter(|it| it.origin.is_some()).filter_map(|it| it.version)
    }

    fn in_effect(&self) -> impl Iterator<Item = &Dated> {
        self.0.iter().filter(|decision| decision.counts)
    }

    fn has_v2_admit(&self) -> bool {
        self.in_effect().any(Dated::is_v2_admit)
    }

    /// Those in effect. Once a v2 receipt has admitted the page, its v1 admits are left out.
    fn deciding(&self) -> impl Iterator<Item = &Dated> {
        let ignores_v1 = self.has_v2_admit();
        self.in_effect().filter(move |it| !ignores_v1 || it.version.is_none() || it.is_v2_admit())
    }
}

impl Dated {
    fn is_v2_admit(&self) -> bool {
        self.version.is_some_and(|version| version.binds_sources())
    }
}
