use std::io;

use ziggurat_canon::Diagnostic;

use crate::NAME;

/// Why the model cannot be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message states its case")]
pub enum Error {
    #[error("the model's file {file} is missing")]
    Missing { file: &'static str },
    #[error("the model's file {file} cannot be read: {cause}")]
    Unreadable { file: &'static str, cause: io::ErrorKind },
    #[error("the model's file {file} is only a Git LFS pointer to the real file")]
    Pointer { file: &'static str },
    #[error(
        "the model's file {file} has {found} bytes instead of {expected}, so it was cut short or \
         is not from {NAME}"
    )]
    WrongSize { file: &'static str, found: u64, expected: u64 },
    #[error("the model's file {file} has the wrong hash, so it is damaged or not from {NAME}")]
    WrongHash { file: &'static str },
    #[error("the model could not be run: {0}")]
    Run(String),
}

impl Error {
    pub(crate) fn run(cause: impl ToString) -> Self {
        Self::Run(cause.to_string())
    }
}

impl Diagnostic for Error {
    fn code(&self) -> &'static str {
        match self {
            Self::Missing { .. } => "model.missing",
            Self::Unreadable { .. } => "model.unreadable",
            Self::Pointer { .. } | Self::WrongSize { .. } | Self::WrongHash { .. } => {
                "model.wrong-file"
            }
            Self::Run(_) => "model.failed",
        }
    }

    fn hint(&self) -> String {
        match self {
            Self::Unreadable { .. } => "check the file's permissions",
            _ => "download the model's files again",
        }
        .into()
    }
}
