//! The two written forms of a policy: YAML in `trust.yaml`, and JSON in a version 3 receipt.

use std::{collections::BTreeSet, num::NonZeroU32};

use serde::{Deserialize, Serialize};
use uuid::Uuid;
use ziggurat_canon::{
    Limit, ParseError, Sha256, Timestamp, Truth, json, text,
    yaml::{self, Number, quote},
};

use super::{DEFAULT_MAX_AGE_DAYS, HistorySettings, Retirement, key::RetirementCause};
use crate::{KeyAlgorithm, KeyForm, Policy, PolicyError, PublicKey, TrustedKey};

/// More keys than fit in a `trust.yaml`. Comparing keys takes quadratic time.
const MAX_KEYS: usize = 2_500;
const HEADER: &str = "\
# Whose signatures admit a page. Reviewers change this file by signing its successor;
# every machine refuses a version that was edited by hand.
trust:
";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    trust: InYaml,
}

/// As people write it: settings may be missing, and values may be in quotes.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct InYaml {
    reviewers: Option<Vec<PolicyEntry>>,
    vault_id: Option<String>,
    threshold: Option<Number<NonZeroU32>>,
    max_verification_age_days: Option<Number<NonZeroU32>>,
    min_receipt_version: Option<Number<u8>>,
    require_user_presence: Option<Truth>,
    history: Option<Truth>,
    generation: Option<Number<u64>>,
    earlier_receipts: Option<Sha256>,
    waived: Option<BTreeSet<Sha256>>,
}

/// A policy as a receipt spells it. Change one, and [`Policy::try_from`] checks the result.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields are those of the file format")]
pub struct WrittenPolicy {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub vault_id: Option<String>,
    pub history: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub generation: Option<u64>,
    pub threshold: u32,
    pub max_verification_age_days: u32,
    pub min_receipt_version: u8,
    pub require_user_presence: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub earlier_receipts: Option<Sha256>,
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub waived: BTreeSet<Sha256>,
    #[serde(deserialize_with = "json::objects")]
    pub reviewers: Vec<PolicyEntry>,
}

/// A reviewer's key, as a policy lists it.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields are those of the file format")]
pub struct PolicyEntry {
    pub reviewer_id: String,
    pub key_id: String,
    pub algorithm: KeyAlgorithm,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub public_key_pem: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ssh_public_key: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub retired_at: Option<Timestamp>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub retired: Option<RetirementCause>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kept_receipts: Option<Sha256>,
}

pub(super) fn parse_yaml(bytes: &[u8]) -> Result<Policy, PolicyError> {
    let File { trust } = yaml::parse(&text::decode(bytes)?, Limit::CONFIG)?;
    let or_default = |number: Option<Number<NonZeroU32>>, default| {
        number.map_or(default, |number| number.0.get())
    };
    Policy::try_from(WrittenPolicy {
        vault_id: trust.vault_id,
        history: trust.history == Some(Truth::True),
        generation: trust.generation.map(|it| it.0),
        threshold: or_default(trust.threshold, 1),
        max_verification_age_days: or_default(
            trust.max_verification_age_days,
            DEFAULT_MAX_AGE_DAYS,
        ),
        min_receipt_version: trust.min_receipt_version.map_or(1, |it| it.0),
        require_user_presence: trust.require_user_presence == Some(Truth::True),
        earlier_receipts: trust.earlier_receipts,
        waived: trust.waived.unwrap_or_default(),
        reviewers: trust.reviewers.unwrap_or_default(),
    })
}

pub(super) fn to_yaml(policy: &Policy) -> String {
    let mut yaml = String::from(HEADER);
    for (name, value) in policy.settings() {
        yaml.extend(value.map(|value| format!("  {name}: {value}\n")));
    }
    let written = WrittenPolicy::from(policy.clone());
    yaml.extend(written.earlier_receipts.map(|list| format!("  earlier_receipts: \"{list}\"\n")));
    yaml.extend((!written.waived.is_empty()).then_some("  waived:\n"));
    yaml.extend(written.waived.iter().map(|hash| format!("    - \"{hash}\"\n")));
    yaml.push_str("  reviewers:\n");
    yaml.extend(written.reviewers.iter().map(PolicyEntry::to_yaml));
    yaml
}

impl WrittenPolicy {
    fn broken_rule(&self) -> Option<&'static str> {
        let uses_history = self.generation.is_some()
            || self.earlier_receipts.is_some()
            || !self.waived.is_empty()
            || self.reviewers.iter().any(|entry| entry.retired.is_some());
        let newest_version = if self.history { 3 } else { 2 };
        if uses_history && !self.history {
            Some("`generation`, `earlier_receipts`, `waived` and `retired` need `history: true`")
        } else if self.history && self.vault_id.is_none() {
            Some("`history: true` needs a `vault_id`")
        } else if !(1..=newest_version).contains(&self.min_receipt_version) {
            Some("`min_receipt_version` is 1 or 2, or with history 3")
        } else if self.threshold == 0 || self.max_verification_age_days == 0 {
            Some("`threshold` and `max_verification_age_days` are whole numbers from 1 up")
        } else if self.reviewers.len() > MAX_KEYS {
            Some("a policy has at most 2,500 keys")
        } else {
            None
        }
    }
}

impl TryFrom<WrittenPolicy> for Policy {
    type Error = PolicyError;

    fn try_from(written: WrittenPolicy) -> Result<Self, PolicyError> {
        if let Some(rule) = written.broken_rule() {
            return Err(ParseError::schema(rule).into());
        }
        let vault_id = written.vault_id.as_deref().map(Uuid::try_parse).transpose();
        let mut policy = Self {
            keys: Vec::new(),
            vault_id: vault_id.map_err(|_| ParseError::schema("`vault_id` is not a UUID"))?,
            threshold: written.threshold,
            max_verification_age_days: written.max_verification_age_days,
            min_receipt_version: written.min_receipt_version,
            require_user_presence: written.require_user_presence,
            history: written.history.then_some(HistorySettings {
                generation: written.generation.unwrap_or(1),
                earlier_receipts: written.earlier_receipts,
                waived: written.waived,
            }),
        };
        for (entry, number) in written.reviewers.into_iter().zip(1..) {
            policy.add_key(entry.into_key(number)?)?;
        }
        Ok(policy)
    }
}

impl From<Policy> for WrittenPolicy {
    fn from(policy: Policy) -> Self {
        let (history, generation) = (policy.has_history(), policy.generation());
        let HistorySettings { earlier_receipts, waived, .. } = policy.history.unwrap_or_default();
        Self {
            vault_id: policy.vault_id.map(|id| id.to_string()),
            history,
            generation,
            threshold: policy.threshold,
            max_verification_age_days: policy.max_verification_age_days,
            min_receipt_version: policy.min_receipt_version,
            require_user_presence: policy.require_user_presence,
            earlier_receipts,
            waived,
            reviewers: policy.keys.into_iter().map(PolicyEntry::from).collect(),
        }
    }
}

impl From<TrustedKey> for PolicyEntry {
    fn from(key: TrustedKey) -> Self {
        let is_pem = *key.public_key.form() == KeyForm::Pem;
        Self {
            algorithm: key.public_key.algorithm(),
            public_key_pem: is_pem.then(|| key.public_key.to_pem()),
            ssh_public_key: (!is_pem).then(|| key.public_key.to_openssh()),
            retired_at: key.retired_at,
            retired: key.retirement.map(|it| it.cause),
            kept_receipts: key.retirement.map(|it| it.kept_receipts),
            reviewer_id: key.reviewer_id,
            key_id: key.key_id,
        }
    }
}

impl PolicyEntry {
    /// The lines to add below `reviewers:`.
    pub fn to_yaml(&self) -> String {
        let mut yaml = format!("    - reviewer_id: {}\n", quote(&self.reviewer_id));
        let fields = [
            ("key_id", Some(quote(&self.key_id))),
            ("algorithm", Some(self.algorithm.to_string())),
            ("public_key_pem", self.public_key_pem.as_deref().map(quote)),
            ("ssh_public_key", self.ssh_public_key.as_deref().map(quote)),
            ("retired_at", self.retired_at.map(|at| at.to_string())),
            ("retired", self.retired.map(|cause| cause.to_string())),
            ("kept_receipts", self.kept_receipts.map(|list| format!("\"{list}\""))),
        ];
        for (name, value) in fields {
            yaml.extend(value.map(|value| format!("      {name}: {value}\n")));
        }
        yaml
    }

    fn into_key(self, entry: usize) -> Result<TrustedKey, PolicyError> {
        let refuse = |rule| Err(PolicyError::Entry { entry, rule });
        let Some(written) = self.public_key_pem.xor(self.ssh_public_key) else {
            return refuse("give either `public_key_pem` or `ssh_public_key`");
        };
        let public_key =
            PublicKey::parse(&written).map_err(|source| PolicyError::Key { entry, source })?;
        if public_key.algorithm() != self.algorithm {
            return refuse("`algorithm` is `ed25519`, or for a P-256 key `ecdsa-sha2-nistp256`");
        }
        let retirement = match (self.retired, self.kept_receipts) {
            (Some(cause), Some(kept_receipts)) => Some(Retirement { cause, kept_receipts }),
            (None, None) => None,
            _ => return refuse("`retired` and `kept_receipts` go together"),
        };
        let key = TrustedKey::new(&self.reviewer_id, Some(&self.key_id), public_key);
        Ok(TrustedKey { retired_at: self.retired_at, retirement, ..key })
    }
}
