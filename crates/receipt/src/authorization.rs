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
    /// 1 or 2.
    pub receipt_version: u8,
    /// The name of the receipt. Its author chose it, so it is no part of what was verified.
    #[serde(skip)]
    pub file: String,
}

impl Authorization {
    /// Who admits the page, newest first.
    pub fn signers(&self) -> &[Signer] {
        &self.signers
    }

    /// When version 2 admits last met the threshold. The page's age can run from here.
    pub fn renewed_at(&self) -> Option<Timestamp> {
        self.renewed_at
    }

    /// The admits to remember, so that no older version can come back.
    pub fn decisions(&self) -> &[Decision] {
        &self.decisions
    }
}
