//! Receipt version 2: a readable file of decisions, signed as it is.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use uuid::Uuid;
use ziggurat_canon::{Limit, PagePath, ParseError, Sha256, Timestamp, json};

use crate::{
    Act, Decision, PageVersion, Policy, Refusal, RefusalKind, Source, Subject, TrustedKey,
    fact::Fact,
    signature::{Detached, Presence},
};

const DOMAIN: &str = "ziggurat-authorization-receipt-v2";

/// A well-formed version 2 receipt. It decides nothing until [`verify`] has seen its signature.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Receipt {
    pub(crate) domain: String,
    pub(crate) vault_id: String,
    /// Who decides.
    pub reviewer_id: String,
    /// With which of their keys.
    pub key_id: String,
    /// When.
    pub decided_at: Timestamp,
    /// What.
    #[serde(deserialize_with = "json::objects")]
    pub decisions: Vec<Entry>,
}

/// One item of `decisions`. The format fixes these three.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "decision", rename_all = "kebab-case", deny_unknown_fields)]
#[allow(missing_docs, reason = "the fields are those of the file format")]
pub enum Entry {
    /// Lets one version of a page in.
    Admit {
        target_path: PagePath,
        title: String,
        content_sha256: Sha256,
        #[serde(deserialize_with = "json::objects")]
        sources: Vec<Source>,
    },
    /// Shuts a page out until it is admitted again.
    Revoke { target_path: PagePath, reason: String },
    /// Shuts out, for good, every page that cites a record with this body.
    RevokeSource { body_sha256: Sha256, reason: String },
}

/// A receipt whose signature verified. Only [`verify`] makes one.
#[derive(Clone, Debug)]
pub struct Verified {
    pub(crate) policy_vault_id: Option<Uuid>,
    pub(crate) key: TrustedKey,
    pub(crate) presence: Presence,
    pub(crate) decided_at: Timestamp,
    pub(crate) hash: Sha256,
    pub(crate) facts: Vec<Fact>,
}

impl Receipt {
    /// A receipt for someone else to sign.
    pub fn new(
        vault_id: Uuid,
        key: &TrustedKey,
        decided_at: Timestamp,
        decisions: Vec<Entry>,
    ) -> Self {
        Self {
            domain: DOMAIN.into(),
            vault_id: vault_id.to_string(),
            reviewer_id: key.reviewer_id.clone(),
            key_id: key.key_id.clone(),
            decided_at,
            decisions,
        }
    }

    /// Reads the bytes of a receipt file.
    ///
    /// # Errors
    /// If the file is too large or malformed.
    pub fn parse(bytes: &[u8]) -> Result<Self, Refusal> {
        let malformed = |rule: &str| Err(ParseError::schema(rule).into());
        if !Limit::RECEIPT_V2.allows(bytes.len()) {
            return malformed(&format!("it is over {}", Limit::RECEIPT_V2));
        }
        let receipt: Self = json::parse(bytes)?;
        if receipt.domain != DOMAIN {
            return malformed(&format!("`domain` must be `{DOMAIN}`"));
        }
        let mut seen = HashSet::new();
        if !receipt.paths().all(|path| seen.insert(path)) {
            return malformed("a path occurs more than once");
        }
        Ok(receipt)
    }

    /// The pages that the receipt names.
    pub(crate) fn paths(&self) -> impl Iterator<Item = &PagePath> {
        self.decisions.iter().filter_map(|entry| match entry {
            Entry::Admit { target_path, .. } | Entry::Revoke { target_path, .. } => {
                Some(target_path)
            }
            Entry::RevokeSource { .. } => None,
        })
    }

    /// The key that must sign.
    pub(crate) fn key_in<'p>(&self, policy: &'p Policy) -> Result<&'p TrustedKey, Refusal> {
        policy.require_vault(&self.vault_id)?;
        policy.key(&self.reviewer_id, &self.key_id).ok_or(RefusalKind::KeyUntrusted.into())
    }
}

impl Entry {
    /// The decision to admit a page as it is now.
    pub fn admit(page: &Subject<'_>) -> Self {
        Self::Admit {
            target_path: page.path.clone(),
            title: page.title.into(),
            content_sha256: page.digest,
            sources: page.sources.to_vec(),
        }
    }

    /// The decision without its title or reason.
    pub fn act(&self) -> Act {
        match self {
            Self::Admit { target_path, title, content_sha256, sources } => {
                Act::Admit(target_path.clone(), PageVersion::v2(*content_sha256, title, sources))
            }
            Self::Revoke { target_path, .. } => Act::Revoke(target_path.clone()),
            Self::RevokeSource { body_sha256, .. } => Act::RevokeSource(*body_sha256),
        }
    }
}

/// Checks that `signature`, an SSH signature or 64 raw bytes, signs exactly `file`.
///
/// # Errors
/// If the receipt is malformed or for another vault, or no key of the policy signed it.
pub fn verify(file: &[u8], signature: &[u8], policy: &Policy) -> Result<Verified, Refusal> {
    let receipt = Receipt::parse(file)?;
    let key = receipt.key_in(policy)?;
    Ok(Verified {
        policy_vault_id: policy.vault_id(),
        presence: Detached::parse(signature)?.verify(&key.public_key, file)?,
        key: key.clone(),
        decided_at: receipt.decided_at,
        hash: Sha256::of(file),
        facts: receipt.decisions.into_iter().map(|entry| Fact::of(entry.into())).collect(),
    })
}

impl Verified {
    /// The key that signed.
    pub fn key(&self) -> &TrustedKey {
        &self.key
    }

    /// The revocations of pages and of sources, in the form that is remembered.
    pub fn revocations(&self) -> impl Iterator<Item = Decision> {
        self.facts.iter().filter_map(Fact::revocation).map(|act| Decision {
            public_key: self.key.public_key.bytes(),
            decided_at: self.decided_at,
            act,
        })
    }
}
