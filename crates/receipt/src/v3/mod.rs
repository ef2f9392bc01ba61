//! Receipt version 3: a file of decisions that also names the withdrawals its signer had seen.
//!
//! [`History`](crate::History) explains how these receipts are weighed.

mod entry;

use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use uuid::Uuid;
use ziggurat_canon::{Limit, PagePath, ParseError, Sha256, Timestamp, json};

use crate::{Policy, Refusal, RefusalKind, TrustedKey, v2};
pub use entry::Entry;

const DOMAIN: &str = "ziggurat-authorization-receipt-v3";
const MAX_FOLLOWS: usize = 100_000;

/// The most bytes that a receipt file may have.
pub const LIMIT: Limit = Limit::new(Limit::RECEIPT_V2.bytes(), "a receipt");

/// A well-formed version 3 receipt. It decides nothing until its signature is verified.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Receipt {
    domain: String,
    pub(crate) vault_id: String,
    /// Who decides.
    pub reviewer_id: String,
    /// With which of their keys.
    pub key_id: String,
    /// When. This decides a page's age, and never the order of decisions.
    pub decided_at: Timestamp,
    /// The hashes of the newest withdrawals in the signer's vault.
    pub follows: Vec<Sha256>,
    /// What is decided.
    #[serde(deserialize_with = "json::objects")]
    pub decisions: Vec<Entry>,
}

impl Receipt {
    /// A receipt for someone else to sign.
    pub fn new(
        vault_id: Uuid,
        key: &TrustedKey,
        decided_at: Timestamp,
        follows: Vec<Sha256>,
        decisions: Vec<Entry>,
    ) -> Self {
        Self {
            domain: DOMAIN.into(),
            vault_id: vault_id.to_string(),
            reviewer_id: key.reviewer_id.clone(),
            key_id: key.key_id.clone(),
            decided_at,
            follows,
            decisions,
        }
    }

    /// Reads the bytes of a version 3 receipt.
    ///
    /// # Errors
    /// If the file is too large or malformed.
    pub fn parse(bytes: &[u8]) -> Result<Self, Refusal> {
        require_size(bytes)?;
        let receipt: Self = json::parse(bytes)?;
        receipt.broken_rule().map_or(Ok(receipt), |rule| Err(ParseError::schema(rule).into()))
    }

    /// Reads a receipt of version 2 or 3. One of version 2 follows nothing.
    ///
    /// # Errors
    /// If the file is too large or malformed.
    pub fn parse_v2_or_v3(bytes: &[u8]) -> Result<Self, Refusal> {
        #[derive(Deserialize)]
        struct Labelled {
            domain: String,
        }
        require_size(bytes)?;
        match json::parse::<Labelled>(bytes) {
            Ok(Labelled { domain }) if domain == DOMAIN => Self::parse(bytes),
            _ => v2::Receipt::parse(bytes).map(Self::from),
        }
    }

    /// 3, or 2 if it was read from a version 2 file.
    pub fn version(&self) -> u8 {
        if self.domain == DOMAIN { 3 } else { 2 }
    }

    /// The pages that the receipt names.
    pub fn paths(&self) -> impl Iterator<Item = &PagePath> {
        self.decisions.iter().filter_map(Entry::page)
    }

    /// The key that must sign.
    ///
    /// # Errors
    /// If the receipt is for another vault, or names a key that the policy lacks.
    pub fn key_in<'p>(&self, policy: &'p Policy) -> Result<&'p TrustedKey, Refusal> {
        policy.require_vault(&self.vault_id)?;
        policy.key(&self.reviewer_id, &self.key_id).ok_or(RefusalKind::KeyUntrusted.into())
    }

    fn broken_rule(&self) -> Option<String> {
        let (mut pages, mut files) = (HashSet::new(), HashSet::new());
        let has_repeat = !self.decisions.iter().all(|entry| match entry {
            Entry::AdmitFile { path, content_sha256 }
            | Entry::RevokeFile { path, content_sha256, .. } => {
                files.insert((path, content_sha256))
            }
            _ => entry.page().is_none_or(|page| pages.insert(page)),
        });
        let is_policy = |entry: &Entry| matches!(entry, Entry::Policy { .. });
        if self.domain != DOMAIN {
            Some(format!("`domain` must be `{DOMAIN}`"))
        } else if self.follows.len() > MAX_FOLLOWS {
            Some("`follows` is over the limit of 100,000 hashes".into())
        } else if has_repeat {
            Some("a page, or one text of a file, occurs more than once".into())
        } else if self.decisions.iter().any(is_policy) && !self.decisions.iter().all(is_policy) {
            Some("a change of policy shares its receipt with another kind of decision".into())
        } else {
            None
        }
    }
}

fn require_size(bytes: &[u8]) -> Result<(), ParseError> {
    let fits = LIMIT.allows(bytes.len());
    fits.then_some(()).ok_or_else(|| ParseError::schema(format!("it is over {LIMIT}")))
}

impl From<v2::Receipt> for Receipt {
    fn from(receipt: v2::Receipt) -> Self {
        Self {
            domain: receipt.domain,
            vault_id: receipt.vault_id,
            reviewer_id: receipt.reviewer_id,
            key_id: receipt.key_id,
            decided_at: receipt.decided_at,
            follows: Vec::new(),
            decisions: receipt.decisions.into_iter().map(Entry::from).collect(),
        }
    }
}
