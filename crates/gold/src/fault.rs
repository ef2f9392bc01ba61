use ziggurat_canon::{Diagnostic, Finding, Step};
use ziggurat_receipt::HistoryError;
use ziggurat_state::StateError;
use ziggurat_vault::{ConfigError, FileError};

/// A vault-wide error. No page is served until it is fixed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Fault {
    /// The trust policy is unusable, or not the pinned one.
    #[error(transparent)]
    Config(#[from] ConfigError),
    /// The remembered decisions cannot be relied on.
    #[error(transparent)]
    State(#[from] StateError),
    /// Something that may hold a revocation or a contradiction cannot be read.
    #[error(transparent)]
    File(#[from] FileError),
    /// A file among the proposals is not one, and might be a contradiction.
    #[error("{} is not a valid proposal, and might be a contradiction: {}", .0.path, .0.detail)]
    MalformedProposal(Finding),
    /// A withdrawal is missing, or the policy has forked.
    #[error(transparent)]
    History(HistoryError),
}

impl From<HistoryError> for Fault {
    fn from(error: HistoryError) -> Self {
        match error {
            HistoryError::PinMismatch { .. } => ConfigError::PinMismatch.into(),
            _ => Self::History(error),
        }
    }
}

impl Diagnostic for Fault {
    fn code(&self) -> &'static str {
        match self {
            Self::Config(error) => error.code(),
            Self::State(error) => error.code(),
            Self::File(error) => error.code(),
            Self::History(error) => error.code(),
            Self::MalformedProposal(finding) => finding.code,
        }
    }

    fn hint(&self) -> String {
        match self {
            Self::Config(error) => error.hint(),
            Self::State(error) => error.hint(),
            Self::File(error) => error.hint(),
            Self::History(error) => error.hint(),
            Self::MalformedProposal(_) => {
                "have a person read the file, then restore it or move it out of the vault".into()
            }
        }
    }

    fn next_step(&self) -> Option<Step> {
        match self {
            Self::Config(error) => error.next_step(),
            Self::State(error) => error.next_step(),
            Self::History(error) => error.next_step(),
            Self::File(_) | Self::MalformedProposal(_) => None,
        }
    }
}
