use std::io;

use ziggurat_cmdline::{Advice, Diagnostic, Step};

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
    #[error("the prepared copy of the model is damaged")]
    DamagedCopy,
    #[error("the model could not be run: {0}")]
    Run(String),
    #[error("{folder}: {cause}")]
    InFolder { folder: camino::Utf8PathBuf, cause: Box<Error> },
    #[error(transparent)]
    File(#[from] ziggurat_vault::FileError),
}

impl Error {
    pub(crate) fn run(cause: impl ToString) -> Self {
        Self::Run(cause.to_string())
    }
}

impl Diagnostic for Error {
    fn advice(&self) -> Advice {
        let download = |code| Advice::new(code, "download the model's files again");
        match self {
            Self::InFolder { cause, .. } => cause.advice().then(Step::AddModel),
            Self::File(error) => error.advice(),
            Self::Missing { .. } => download("model.missing"),
            Self::Unreadable { .. } => {
                Advice::new("model.unreadable", "check the file's permissions")
            }
            Self::Pointer { .. } | Self::WrongSize { .. } | Self::WrongHash { .. } => {
                download("model.wrong-file")
            }
            Self::DamagedCopy | Self::Run(_) => download("model.failed"),
        }
    }
}
