use ziggurat_canon::Finding;
use ziggurat_cmdline::{Advice, Diagnostic};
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
    fn advice(&self) -> Advice {
        match self {
            Self::Config(error) => error.advice(),
            Self::State(error) => error.advice(),
            Self::File(error) => error.advice(),
            Self::History(error) => error.advice(),
            Self::MalformedProposal(finding) => Advice::new(
                finding.code,
                "have a person read the file, then restore it or move it out of the vault",
            ),
        }
    }
}
