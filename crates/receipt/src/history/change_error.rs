use ziggurat_canon::{Diagnostic, Step};

use crate::PolicyError;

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
}

impl Diagnostic for ChangeError {
    fn code(&self) -> &'static str {
        match self {
            Self::NeedsHistory => "history.off",
            Self::Unchanged | Self::KnownKey(_) => "trust.unchanged",
            Self::HistoryStaysOn | Self::UnknownSetting | Self::InvalidValue(_) => "trust.setting",
            Self::UnknownKey => "trust.unknown-key",
            Self::NotMissing => "trust.not-missing",
            Self::TooFewKeys { .. } => "trust.too-few-keys",
            Self::SignatureNotNeeded => "trust.signature-not-needed",
            Self::Invalid(error) => error.code(),
        }
    }

    fn next_step(&self) -> Option<Step> {
        match self {
            Self::NeedsHistory => Some(Step::TurnOnHistory),
            Self::UnknownKey | Self::TooFewKeys { .. } => Some(Step::ShowPolicy),
            _ => None,
        }
    }

    fn hint(&self) -> String {
        match self {
            Self::NeedsHistory => "turn history on first",
            Self::HistoryStaysOn => "without it, a revocation could be undone by accident",
            Self::Unchanged | Self::KnownKey(_) => "there is nothing to sign",
            Self::UnknownSetting | Self::InvalidValue(_) => "give a setting's name, then its value",
            Self::UnknownKey => "the trust policy lists each key's ID",
            Self::NotMissing => "give the hash that the error about the history names",
            Self::TooFewKeys { .. } => {
                "add a key first. A retired key cannot sign a change, nor can one with a \
                 `retired_at`, nor any but a hardware key where a touch is required"
            }
            Self::SignatureNotNeeded => {
                "a reviewer who has not signed it must do so, with a key that both policies accept"
            }
            Self::Invalid(_) => "choose another value",
        }
        .into()
    }
}
