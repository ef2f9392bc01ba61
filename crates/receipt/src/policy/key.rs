use ziggurat_canon::{Sha256, Timestamp, slug};

use crate::{KeyBytes, PublicKey};

/// One entry under `reviewers`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TrustedKey {
    /// The person.
    pub reviewer_id: String,
    /// The key's name, unique in the policy.
    pub key_id: String,
    /// The key.
    pub public_key: PublicKey,
    /// From this time the key admits nothing.
    pub retired_at: Option<Timestamp>,
    pub(crate) retirement: Option<Retirement>,
    /// `public_key.bytes()`, which takes time to work out for a P-256 key.
    pub(crate) bytes: KeyBytes,
    /// Entries that share a reviewer or a key are one party, and count once toward a threshold.
    pub(crate) party: usize,
}

/// A key's retirement by a signed change. Only the listed receipts still count, whatever their
/// dates.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Retirement {
    pub(crate) cause: RetirementCause,
    /// The hash of the list.
    pub(crate) kept_receipts: Sha256,
}

ziggurat_canon::words! {
    /// Why a key was retired.
    pub enum RetirementCause { Planned = "planned", Stolen = "stolen" }
}

impl TrustedKey {
    /// An entry that is in no policy yet. The default `key_id` is the reviewer and the start of
    /// the key.
    pub fn new(reviewer_id: &str, key_id: Option<&str>, public_key: PublicKey) -> Self {
        let bytes = public_key.bytes();
        Self {
            reviewer_id: reviewer_id.into(),
            key_id: key_id.map_or_else(|| format!("{}-{bytes:.8}", slug(reviewer_id)), Into::into),
            public_key,
            retired_at: None,
            retirement: None,
            bytes,
            party: 0,
        }
    }

    /// Whether a signature that the key makes at `now` can no longer admit anything.
    pub fn is_retired(&self, now: Timestamp) -> bool {
        self.retirement.is_some() || self.is_past_retired_at(now)
    }

    /// Whether a signed change of policy retired the key.
    pub fn is_retired_by_change(&self) -> bool {
        self.retirement.is_some()
    }

    /// Whether the key was retired as stolen, so that none of its admits counts.
    pub fn is_stolen(&self) -> bool {
        self.retirement.is_some_and(|it| it.cause == RetirementCause::Stolen)
    }

    /// Whether a decision dated `at` is no later than the key's `retired_at`.
    pub(crate) fn could_decide(&self, at: Timestamp) -> bool {
        self.retired_at.is_none_or(|retired_at| at <= retired_at)
    }

    /// Whether the two entries count once toward a threshold: they share a reviewer or a key.
    pub fn is_same_party(&self, other: &Self) -> bool {
        self.party == other.party
    }

    pub(crate) fn is_past_retired_at(&self, now: Timestamp) -> bool {
        self.retired_at.is_some_and(|retired_at| retired_at <= now)
    }
}
