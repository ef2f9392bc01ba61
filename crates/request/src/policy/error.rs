use ziggurat_cmdline::{Advice, Diagnostic, Step};
use ziggurat_receipt::PolicyError;

/// Why a change of policy cannot be proposed or signed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message states its case")]
pub enum ChangeError {
    #[error("this vault has no history, so its policy cannot be changed by signing")]
    NeedsHistory,
    #[error("history cannot be turned off")]
    HistoryStaysOn,
    #[error("the policy already says this")]
    Unchanged,
    #[error(
        "the settings are `history`, `threshold`, `max_verification_age_days`, \
         `min_receipt_version` and `require_user_presence`"
    )]
    UnknownSetting,
    #[error("this setting takes {0}")]
    InvalidValue(&'static str),
    #[error("the policy has no key with that ID")]
    UnknownKey,
    #[error("the policy already has this key, as {0}")]
    KnownKey(String),
    #[error("nothing in the vault needs a missing receipt with that hash")]
    NotMissing,
    #[error(
        "the {policy} policy needs {threshold} different reviewers to sign, and has too few keys \
         that can"
    )]
    TooFewKeys { policy: &'static str, threshold: u32 },
    #[error("this key's signature would add nothing to the change")]
    SignatureNotNeeded,
    #[error("the new policy would be invalid: {0}")]
    Invalid(#[from] PolicyError),
    #[error("{key_id} has signed no withdrawal with the hash {hash}")]
    UnknownWithdrawal { key_id: String, hash: ziggurat_canon::Sha256 },
}

impl Diagnostic for ChangeError {
    fn advice(&self) -> Advice {
        let setting = |hint| Advice::new("trust.setting", hint);
        match self {
            Self::UnknownWithdrawal { .. } => {
                Advice::new("trust.unknown-receipt", "name none, to see them all")
            }
            Self::NeedsHistory => {
                Advice::new("history.off", "turn history on first").then(Step::TurnOnHistory)
            }
            Self::Unchanged | Self::KnownKey(_) => {
                Advice::new("trust.unchanged", "there is nothing to sign")
            }
            Self::HistoryStaysOn => setting("without it, a revocation could be undone by accident"),
            Self::UnknownSetting | Self::InvalidValue(_) => {
                setting("give a setting's name, then its value")
            }
            Self::UnknownKey => {
                Advice::new("trust.unknown-key", "the trust policy lists each key's ID")
                    .then(Step::ShowPolicy)
            }
            Self::NotMissing => Advice::new(
                "trust.not-missing",
                "give the hash that the error about the history names",
            ),
            Self::TooFewKeys { .. } => {
                let hint = "add a key first. A retired key cannot sign a change, nor can one with a \
                            `retired_at`, nor any but a hardware key where a touch is required";
                Advice::new("trust.too-few-keys", hint).then(Step::ShowPolicy)
            }
            Self::SignatureNotNeeded => Advice::new(
                "trust.signature-not-needed",
                "a reviewer who has not signed it must do so, with a key that both policies accept",
            ),
            Self::Invalid(error) => Advice::new(error.code(), "choose another value"),
        }
    }
}
