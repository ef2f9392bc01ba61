use std::num::NonZeroU32;

use serde::Deserialize;
use uuid::Uuid;
use ziggurat_canon::{
    Diagnostic, Limit, ParseError, Sha256, Timestamp, Truth, json, text,
    yaml::{self, Number},
};

use crate::{KeyError, PublicKey};

const DEFAULT_MAX_AGE_DAYS: u32 = 90;

/// The contents of `config/trust.yaml`: whose signatures count, and how.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Policy {
    keys: Vec<TrustedKey>,
    vault_id: Option<Uuid>,
    threshold: u32,
    max_verification_age_days: u32,
    min_receipt_version: u8,
    require_user_presence: bool,
}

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
    /// Entries that share a reviewer or a key are one party, and count once toward a threshold.
    pub(crate) party: usize,
}

/// Why a trust policy was refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message states its case")]
pub enum PolicyError {
    #[error(transparent)]
    Parse(#[from] ParseError),
    #[error("reviewer entry {entry}: {source}")]
    Key { entry: usize, source: KeyError },
    #[error("reviewer entry {entry}: {rule}")]
    Entry { entry: usize, rule: &'static str },
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    trust: Trust,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Trust {
    reviewers: Option<Vec<Entry>>,
    vault_id: Option<String>,
    threshold: Option<Number<NonZeroU32>>,
    max_verification_age_days: Option<Number<NonZeroU32>>,
    min_receipt_version: Option<Number<u8>>,
    require_user_presence: Option<Truth>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    reviewer_id: String,
    key_id: String,
    #[serde(rename = "algorithm")]
    _algorithm: Algorithm,
    public_key_pem: Option<String>,
    ssh_public_key: Option<String>,
    retired_at: Option<Timestamp>,
}

ziggurat_canon::words! {
    enum Algorithm { Ed25519 = "ed25519" }
}

impl Policy {
    /// Reads the bytes of a `trust.yaml`.
    pub fn parse(bytes: &[u8]) -> Result<Self, PolicyError> {
        let File { trust } = yaml::parse(&text::decode(bytes)?, Limit::CONFIG)?;
        let min_receipt_version = trust.min_receipt_version.map_or(1, |it| it.0);
        if !(1..=2).contains(&min_receipt_version) {
            return Err(ParseError::schema("`min_receipt_version` is 1 or 2").into());
        }
        let vault_id = trust.vault_id.as_deref().map(Uuid::try_parse).transpose();
        let mut keys = Vec::new();
        for entry in trust.reviewers.unwrap_or_default() {
            entry.join(&mut keys)?;
        }
        Ok(Self {
            keys,
            vault_id: vault_id.map_err(|_| ParseError::schema("`vault_id` is not a UUID"))?,
            threshold: trust.threshold.map_or(1, |it| it.0.get()),
            max_verification_age_days: trust
                .max_verification_age_days
                .map_or(DEFAULT_MAX_AGE_DAYS, |it| it.0.get()),
            min_receipt_version,
            require_user_presence: trust.require_user_presence == Some(Truth::True),
        })
    }

    /// A hash of every value. Comments, order and line ends do not change it.
    pub fn fingerprint(&self) -> Sha256 {
        let mut keys: Vec<_> = (self.keys.iter())
            .map(|key| (&key.key_id, &key.reviewer_id, key.public_key.to_openssh(), key.retired_at))
            .collect();
        keys.sort();
        Sha256::of(json::compact(&(
            "ziggurat-trust-policy-v1",
            keys,
            self.vault_id,
            self.threshold,
            self.max_verification_age_days,
            self.min_receipt_version,
            self.require_user_presence,
        )))
    }

    /// Every key, retired ones included.
    pub fn keys(&self) -> &[TrustedKey] {
        &self.keys
    }

    /// The key with this name, if it is this reviewer's own.
    pub fn key(&self, reviewer_id: &str, key_id: &str) -> Option<&TrustedKey> {
        self.keys.iter().find(|key| key.key_id == key_id && key.reviewer_id == reviewer_id)
    }

    /// The reviewer, if there is just one.
    pub fn sole_reviewer(&self) -> Option<&str> {
        let first = &self.keys.first()?.reviewer_id;
        self.keys.iter().all(|key| key.reviewer_id == *first).then_some(first)
    }

    /// The vault that version 2 receipts must name.
    pub fn vault_id(&self) -> Option<Uuid> {
        self.vault_id
    }

    /// How many different reviewers must admit a page.
    pub fn threshold(&self) -> u32 {
        self.threshold
    }

    /// How long a page is served after it was last verified.
    pub fn max_verification_age_days(&self) -> u32 {
        self.max_verification_age_days
    }

    /// The oldest receipt version that admits.
    pub fn min_receipt_version(&self) -> u8 {
        self.min_receipt_version
    }

    /// Whether only a touched hardware key admits.
    pub fn require_user_presence(&self) -> bool {
        self.require_user_presence
    }
}

impl Entry {
    fn join(self, keys: &mut Vec<TrustedKey>) -> Result<(), PolicyError> {
        let entry = keys.len() + 1;
        let refuse = |rule| Err(PolicyError::Entry { entry, rule });
        if self.reviewer_id.is_empty() || self.key_id.is_empty() {
            return refuse("`reviewer_id` and `key_id` must not be empty");
        }
        if keys.iter().any(|key| key.key_id == self.key_id) {
            return refuse("an earlier entry has the same `key_id`");
        }
        let Some(written) = self.public_key_pem.as_ref().xor(self.ssh_public_key.as_ref()) else {
            return refuse("give either `public_key_pem` or `ssh_public_key`");
        };
        let public_key =
            PublicKey::parse(written).map_err(|source| PolicyError::Key { entry, source })?;

        let linked: Vec<usize> = (keys.iter())
            .filter(|key| {
                key.reviewer_id == self.reviewer_id || key.public_key.bytes() == public_key.bytes()
            })
            .map(|key| key.party)
            .collect();
        keys.iter_mut().filter(|key| linked.contains(&key.party)).for_each(|key| key.party = entry);
        let Self { reviewer_id, key_id, retired_at, .. } = self;
        keys.push(TrustedKey { reviewer_id, key_id, public_key, retired_at, party: entry });
        Ok(())
    }
}

impl TrustedKey {
    /// Whether the key has stopped admitting by `now`.
    pub fn is_retired(&self, now: Timestamp) -> bool {
        self.retired_at.is_some_and(|retired_at| retired_at <= now)
    }

    /// Whether a decision of this key, dated `at`, has any effect.
    pub fn could_decide(&self, at: Timestamp) -> bool {
        self.retired_at.is_none_or(|retired_at| at <= retired_at)
    }

    /// Whether the two entries count once toward a threshold: they share a reviewer or a key.
    pub fn is_same_party(&self, other: &Self) -> bool {
        self.party == other.party
    }
}

impl Diagnostic for PolicyError {
    fn code(&self) -> &'static str {
        match self {
            Self::Key { source, .. } => source.code(),
            Self::Parse(_) | Self::Entry { .. } => "config.invalid",
        }
    }

    fn hint(&self) -> String {
        match self {
            Self::Key { source, .. } => source.hint(),
            _ => "mend the file; `ziggurat trust entry` prints a valid reviewer entry".into(),
        }
    }
}
