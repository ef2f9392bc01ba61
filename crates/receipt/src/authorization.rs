use serde::Serialize;
use ziggurat_canon::Timestamp;

use crate::Decision;

/// Proof that enough reviewers admit a page. Only [`Ledger::authorize`] makes one.
///
/// [`Ledger::authorize`]: crate::Ledger::authorize
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Authorization {
    pub(crate) signers: Vec<Signer>,
    pub(crate) renewed_at: Option<Timestamp>,
    pub(crate) decisions: Vec<Decision>,
}

/// A reviewer's latest admit that counts.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Signer {
    /// Who signed.
    pub reviewer_id: String,
    /// With which key.
    pub key_id: String,
    /// When.
    pub decided_at: Timestamp,
    /// 1, 2 or 3.
    pub receipt_version: u8,
    /// The name of the receipt. The signature does not cover it.
    #[serde(skip)]
    pub file: String,
}

impl Authorization {
    /// Who admits the page, newest first.
    pub fn signers(&self) -> &[Signer] {
        &self.signers
    }

    /// When admits of version 2 or 3 last met the threshold. The page's age runs from here,
    /// unless its `last_verified` is later.
    pub fn renewed_at(&self) -> Option<Timestamp> {
        self.renewed_at
    }

    /// Whether a version 1 receipt counts toward it. Such a receipt does not sign the sources' text.
    pub fn rests_on_v1(&self) -> bool {
        self.signers.iter().any(|signer| signer.receipt_version == 1)
    }

    /// The admits of version 1 or 2 to remember, so that no older text can come back. Version 3
    /// needs none, because it names the text that it replaces.
    pub fn decisions(&self) -> &[Decision] {
        &self.decisions
    }
}
