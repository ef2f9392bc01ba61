use ziggurat_canon::{Diagnostic, Setting, Sha256, Step};

/// A vault-wide error in the history of decisions. While it lasts, no page is served.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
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

impl Diagnostic for HistoryError {
    fn code(&self) -> &'static str {
        match self {
            Self::PinMismatch { .. } => "trust.pin-mismatch",
            Self::Fork { .. } => "trust.fork",
            _ => "history.incomplete",
        }
    }

    fn next_step(&self) -> Option<Step> {
        match self {
            Self::Fork { .. } => Some(Step::Retry(Setting::HistoryFloor)),
            _ => self.waivable().map(|hash| Step::Waive { hash }),
        }
    }

    fn hint(&self) -> String {
        match self {
            Self::PinMismatch { .. } => {
                "restore the policy and the receipts that changed it; pin this one only if the \
                 reviewers confirm it"
                    .into()
            }
            Self::Fork { branches } => {
                let hashes: Vec<String> = branches.iter().map(Sha256::to_string).collect();
                format!(
                    "ask the reviewers which change is theirs, and make its receipt the history \
                     floor: {}. A further signed change joins the branches",
                    hashes.join(" or ")
                )
            }
            Self::MissingReceipt { .. } | Self::MissingList { .. } => {
                "restore the receipt and its signature from Git or from another clone; if it is \
                 lost for good, the reviewers can waive it"
                    .into()
            }
            Self::BelowFloor { .. } => {
                "pull the vault's newest receipts, or restore the ones that were deleted".into()
            }
        }
    }
}
