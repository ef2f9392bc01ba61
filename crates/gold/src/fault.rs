use ziggurat_canon::{Diagnostic, Finding};
use ziggurat_state::StateError;
use ziggurat_vault::{ConfigError, FileError};

/// A fault of the whole vault, which shuts out every page until it is mended.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Fault {
    /// The trust policy is unusable, or not the pinned one.
    #[error(transparent)]
    Config(#[from] ConfigError),
    /// The memory of decisions cannot be relied on.
    #[error(transparent)]
    State(#[from] StateError),
    /// Something that may hold a revocation or a contradiction cannot be read.
    #[error(transparent)]
    File(#[from] FileError),
    /// A file among the proposals is not one, and might be a contradiction.
    #[error("{} is not a valid proposal, and might be a contradiction: {}", .0.path, .0.detail)]
    MalformedProposal(Finding),
}

impl Diagnostic for Fault {
    fn code(&self) -> &'static str {
        match self {
            Self::Config(error) => error.code(),
            Self::State(error) => error.code(),
            Self::File(error) => error.code(),
            Self::MalformedProposal(finding) => finding.code,
        }
    }

    fn hint(&self) -> String {
        match self {
            Self::Config(error) => error.hint(),
            Self::State(error) => error.hint(),
            Self::File(error) => error.hint(),
            Self::MalformedProposal(_) => {
                "have a person read the file, then restore it or move it out of the vault".into()
            }
        }
    }
}
