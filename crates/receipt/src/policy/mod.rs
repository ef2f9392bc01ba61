mod differences;
mod error;
mod key;
mod written;

use std::collections::BTreeSet;

use serde::{Deserialize, Deserializer, Serialize};
use uuid::Uuid;
use ziggurat_canon::{Sha256, json};

use crate::{PublicKey, Refusal, RefusalKind};
pub use error::PolicyError;
pub(crate) use key::Retirement;
pub use key::{RetirementCause, TrustedKey};
pub use written::{PolicyEntry, WrittenPolicy};

const DEFAULT_MAX_AGE_DAYS: u32 = 90;
const DOMAIN: &str = "ziggurat-trust-policy-v1";

/// The contents of `config/trust.yaml`: whose signatures count, and how.
///
/// With serde it has the form that a version 3 receipt gives it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(into = "WrittenPolicy")]
pub struct Policy {
    pub(crate) keys: Vec<TrustedKey>,
    pub(crate) vault_id: Option<Uuid>,
    pub(crate) threshold: u32,
    pub(crate) max_verification_age_days: u32,
    pub(crate) min_receipt_version: u8,
    pub(crate) require_user_presence: bool,
    pub(crate) history: Option<HistorySettings>,
}

/// What a policy holds only with `history: true`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct HistorySettings {
    pub(crate) generation: u64,
    /// The hash of the list of version 2 receipts that the upgrade kept.
    pub(crate) earlier_receipts: Option<Sha256>,
    /// Receipts that are lost for good, and whose absence is no longer an error.
    pub(crate) waived: BTreeSet<Sha256>,
}

impl Policy {
    /// Reads the bytes of a `trust.yaml`.
    ///
    /// # Errors
    /// If the file is malformed, or one of its keys is unusable.
    pub fn parse(bytes: &[u8]) -> Result<Self, PolicyError> {
        written::parse_yaml(bytes)
    }

    /// The policy of a new vault: history, one reviewer, and no version 1 receipts.
    ///
    /// # Errors
    /// If `reviewer_id` is empty.
    pub fn first(vault_id: Uuid, reviewer_id: &str, key: PublicKey) -> Result<Self, PolicyError> {
        let mut policy = Self {
            keys: Vec::new(),
            vault_id: Some(vault_id),
            threshold: 1,
            max_verification_age_days: DEFAULT_MAX_AGE_DAYS,
            min_receipt_version: 2,
            require_user_presence: false,
            history: Some(HistorySettings { generation: 1, ..HistorySettings::default() }),
        };
        policy.add_key(TrustedKey::new(reviewer_id, None, key))?;
        Ok(policy)
    }

    /// The text of a `trust.yaml` that holds this policy.
    pub fn to_yaml(&self) -> String {
        written::to_yaml(self)
    }

    /// A hash of every value. Comments, order and line ends do not change it.
    pub fn fingerprint(&self) -> Sha256 {
        let mut sorted: Vec<&TrustedKey> = self.keys.iter().collect();
        sorted.sort_by_key(|key| &key.key_id);
        let keys: Vec<_> = (sorted.iter())
            .map(|key| (&key.key_id, &key.reviewer_id, key.public_key.to_openssh(), key.retired_at))
            .collect();
        let without_history = Sha256::of(json::compact(&(
            DOMAIN,
            keys,
            self.vault_id,
            self.threshold,
            self.max_verification_age_days,
            self.min_receipt_version,
            self.require_user_presence,
        )));
        let Some(history) = &self.history else { return without_history };
        let retired: Vec<_> = (sorted.iter())
            .filter_map(|key| key.retirement.map(|it| (&key.key_id, it.cause, it.kept_receipts)))
            .collect();
        Sha256::of(json::compact(&(
            "ziggurat-trust-history-v1",
            without_history,
            history.generation,
            history.earlier_receipts,
            &history.waived,
            retired,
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

    /// The vault that receipts of version 2 and 3 must name.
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

    /// Whether decisions are ordered by what their signers had seen, instead of by their dates.
    pub fn has_history(&self) -> bool {
        self.history.is_some()
    }

    /// The number that each change raises, if the policy has history.
    pub fn generation(&self) -> Option<u64> {
        self.history.as_ref().map(|history| history.generation)
    }

    /// The lost receipts whose absence is no longer an error.
    pub fn waived(&self) -> impl Iterator<Item = &Sha256> {
        self.history.iter().flat_map(|history| &history.waived)
    }

    /// Whether a signature of this key counts toward a change of policy.
    ///
    /// A key with a `retired_at` never does, because its holder chooses the receipt's date.
    pub fn can_change_policy(&self, key: &TrustedKey) -> bool {
        let is_in_use = key.retirement.is_none() && key.retired_at.is_none();
        is_in_use && (key.public_key.is_hardware() || !self.require_user_presence)
    }

    /// Whether these keys belong to enough different reviewers.
    pub fn is_met_by<'k>(&self, keys: impl IntoIterator<Item = &'k TrustedKey>) -> bool {
        let parties: BTreeSet<usize> = keys.into_iter().map(|key| key.party).collect();
        parties.len() >= self.threshold as usize
    }

    /// This policy's entry for a key of another policy.
    pub fn same_key(&self, key: &TrustedKey) -> Option<&TrustedKey> {
        let ours = self.key(&key.reviewer_id, &key.key_id)?;
        (ours.public_key.key_data() == key.public_key.key_data()).then_some(ours)
    }

    pub(crate) fn require_vault(&self, vault_id: &str) -> Result<(), Refusal> {
        let mismatch = |message| Err(Refusal::new(RefusalKind::TargetMismatch, message));
        match self.vault_id {
            None => mismatch("the trust policy has no `vault_id`"),
            Some(ours) if Uuid::try_parse(vault_id) == Ok(ours) => Ok(()),
            Some(_) => mismatch("the receipt is for another vault"),
        }
    }

    pub(crate) fn add_key(&mut self, new: TrustedKey) -> Result<(), PolicyError> {
        let entry = self.keys.len() + 1;
        let refuse = |rule| Err(PolicyError::Entry { entry, rule });
        if new.reviewer_id.is_empty() || new.key_id.is_empty() {
            return refuse("`reviewer_id` and `key_id` must not be empty");
        }
        if self.keys.iter().any(|key| key.key_id == new.key_id) {
            return refuse("an earlier entry has the same `key_id`");
        }
        let linked: BTreeSet<usize> = (self.keys.iter())
            .filter(|key| key.reviewer_id == new.reviewer_id || key.bytes == new.bytes)
            .map(|key| key.party)
            .collect();
        for key in self.keys.iter_mut().filter(|key| linked.contains(&key.party)) {
            key.party = entry;
        }
        self.keys.push(TrustedKey { party: entry, ..new });
        Ok(())
    }
}

impl<'de> Deserialize<'de> for Policy {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        WrittenPolicy::deserialize(from)?.try_into().map_err(json::broken_rule)
    }
}
