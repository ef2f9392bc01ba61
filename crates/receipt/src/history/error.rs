use ziggurat_canon::Sha256;

/// A vault-wide error in the history of decisions. While it lasts, no page is served.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "each message states its case")]
pub enum HistoryError {
    #[error("the trust policy has the fingerprint {found}, which no signed change links to a pin")]
    PinMismatch { found: Sha256 },
    #[error(
        "the trust policy was changed in {} different ways at once, and this machine has accepted \
         none of them",
        branches.len()
    )]
    Fork {
        /// For each branch, the hash of a receipt that approves its last policy.
        branches: Vec<Sha256>,
    },
    #[error("{needed_by} follows the receipt {missing}, which is missing or does not verify")]
    MissingReceipt { missing: Sha256, needed_by: String },
    #[error("the trust policy names the list of receipts {missing}, which no receipt holds")]
    MissingList { missing: Sha256 },
    #[error("the history floor is the receipt {missing}, which is missing or does not verify")]
    BelowFloor { missing: Sha256 },
}

impl HistoryError {
    /// The hash that a waiver would have to name, where one can help.
    pub fn waivable(&self) -> Option<Sha256> {
        match self {
            Self::MissingReceipt { missing, .. } | Self::MissingList { missing } => Some(*missing),
            _ => None,
        }
    }
}
