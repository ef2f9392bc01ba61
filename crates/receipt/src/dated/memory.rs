//! What a machine remembers of dated receipts, so that deleting one brings nothing back.

use serde::{Deserialize, Serialize};
use ziggurat_canon::{PagePath, Sha256, Timestamp};

use super::Dated;
use crate::{
    History, KeyBytes, Ledger, PageLedger, PageVersion, Subject, VerifiedReceipt,
    fact::Fact,
    ledger::{push_exact, signers::Tally},
    v1,
};

/// A decision of version 1 or 2 without its signature, as a machine remembers it.
///
/// Anyone can make one, so a [`Ledger`] lets it shut pages out and never admit.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Decision {
    /// The key that signed it.
    pub public_key: KeyBytes,
    /// When it was made.
    pub decided_at: Timestamp,
    /// What was decided.
    pub act: Act,
}

/// What a reviewer decided.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
#[non_exhaustive]
pub enum Act {
    /// This version of the page may be served.
    Admit(PagePath, PageVersion),
    /// No version signed until now may be served.
    Revoke(PagePath),
    /// No page may rest on a record with this body.
    RevokeSource(Sha256),
}

impl Ledger {
    /// Adds a remembered decision. It only shuts out, and only while its key is in the policy and
    /// not retired as stolen.
    pub fn remember(&mut self, decision: &Decision) {
        let Decision { public_key: by, decided_at: at, ref act } = *decision;
        let mut keys = self.policy().keys().iter();
        if !keys.any(|key| key.bytes == by && key.could_decide(at) && !key.is_stolen()) {
            return;
        }
        let (path, version) = match act {
            Act::Admit(path, version) => (path, Some(*version)),
            Act::Revoke(path) => (path, None),
            Act::RevokeSource(body_sha256) => {
                return self.common.revoked_sources.extend([body_sha256]);
            }
        };
        let decision = Dated { at, by, version, counts: true, origin: None };
        push_exact(&mut self.decisions_on_mut(path).dated.0, decision);
    }
}

impl PageLedger<'_> {
    /// Whether this admit of the page was given to [`Ledger::remember`].
    pub fn remembers(self, Decision { public_key, decided_at, act }: &Decision) -> bool {
        let Act::Admit(_, version) = act else { return false };
        let mut remembered = self.decisions.dated.0.iter().filter(|it| it.origin.is_none());
        remembered
            .any(|it| (it.by, it.at, it.version) == (*public_key, *decided_at, Some(*version)))
    }
}

impl History {
    /// The revocations that a machine must keep in a vault without history, for
    /// [`Inputs::remembered_decisions`](crate::Inputs::remembered_decisions).
    pub fn decisions_to_remember(&self) -> impl Iterator<Item = Decision> {
        let policy = self.policy();
        let dated = self.receipts().filter(|it| it.is_dated && !policy.has_history());
        dated.flat_map(|VerifiedReceipt { receipt, origin, .. }| {
            let key = policy.key(&origin.reviewer_id, &origin.key_id);
            receipt.facts.iter().filter_map(Fact::revocation).filter_map(move |act| {
                Some(Decision { public_key: key?.bytes, decided_at: origin.decided_at, act })
            })
        })
    }
}

impl Fact {
    /// The decision as a vault without history remembers it, if it is a revocation.
    pub(crate) fn revocation(&self) -> Option<Act> {
        match self {
            Self::Revoke(path) => Some(Act::Revoke(path.clone())),
            Self::RevokeSource(body_sha256) => Some(Act::RevokeSource(*body_sha256)),
            _ => None,
        }
    }
}

/// The dated admits that count, and that are not dated in the future.
pub(crate) fn admits_to_remember(
    tally: &Tally<'_>,
    page: &Subject<'_>,
    v1: Option<&v1::Outcome>,
    now: Timestamp,
) -> Vec<Decision> {
    let remembered = tally.counting.iter().filter_map(|(origin, key)| {
        let version = match origin.receipt_version {
            // A date without a time starts at midnight in UTC+14, before `decided_at`.
            1 if !v1?.as_ref().ok()?.at.earliest().is_future(now) => PageVersion::v1(page.digest),
            2 => page.version(),
            _ => return None,
        };
        let act = Act::Admit(page.path.clone(), version);
        Some(Decision { public_key: key.bytes, decided_at: origin.decided_at, act })
    });
    remembered.collect()
}
