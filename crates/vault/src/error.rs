use std::io;

use camino::Utf8PathBuf;
use ziggurat_canon::{Diagnostic, Finding, Limit, Setting, Step};

/// A file or folder that could not be read or written.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{path} {cause}")]
#[non_exhaustive]
pub struct FileError {
    /// The path, from the top of the vault if it lies inside.
    pub path: String,
    /// What went wrong.
    pub cause: Cause,
}

/// What went wrong with a file.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message states its case")]
pub enum Cause {
    #[error("does not exist")]
    Missing,
    #[error("already exists")]
    Exists,
    #[error("is a link, or lies behind one; links inside a vault are not followed")]
    Link,
    #[error("is not a regular file in a real folder")]
    NotRegular,
    #[error("is over {0}")]
    TooLarge(Limit),
    #[error(
        "has a path that is too long, is not UTF-8, or holds a backslash or a control character"
    )]
    BadName,
    #[error("could not be used: {0}")]
    Io(String),
}

impl FileError {
    /// An error about `path`.
    pub fn new(path: impl ToString, cause: impl Into<Cause>) -> Self {
        Self { path: path.to_string(), cause: cause.into() }
    }

    /// Whether the file is simply not there.
    pub fn is_missing(&self) -> bool {
        self.cause == Cause::Missing
    }

    /// Whether the system failed, so that nothing was learned about the file.
    pub fn is_io(&self) -> bool {
        matches!(self.cause, Cause::Io(_))
    }
}

impl From<io::Error> for Cause {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::NotFound => Self::Missing,
            io::ErrorKind::AlreadyExists => Self::Exists,
            io::ErrorKind::NotADirectory | io::ErrorKind::IsADirectory => Self::NotRegular,
            _ => Self::Io(error.to_string()),
        }
    }
}

impl From<FileError> for Finding {
    fn from(error: FileError) -> Self {
        Self::new(&error.path, error.code(), format_args!("the file {}", error.cause))
    }
}

impl Diagnostic for FileError {
    fn code(&self) -> &'static str {
        match self.cause {
            Cause::Missing => "file.missing",
            Cause::Exists => "file.exists",
            Cause::Link => "file.link",
            Cause::NotRegular => "file.not-regular",
            Cause::TooLarge(_) => "file.too-large",
            Cause::BadName => "file.bad-name",
            Cause::Io(_) => "file.io",
        }
    }

    fn hint(&self) -> String {
        match self.cause {
            Cause::Missing => "check the path",
            Cause::Exists | Cause::BadName => "choose another name",
            Cause::Link | Cause::NotRegular => "put a plain copy in its place",
            Cause::TooLarge(_) => "make it smaller, or split it",
            Cause::Io(ref cause) if cause == ziggurat_atomic::NO_HARD_LINKS => {
                "move it to a file system that has them: FAT, exFAT and some shared folders do not"
            }
            Cause::Io(_) => "check its permissions and the free space, then try again",
        }
        .into()
    }
}

/// No vault could be opened.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message states its case")]
pub enum OpenError {
    #[error("{0} is not a vault: it has no config/ziggurat.yaml")]
    NotAVault(Utf8PathBuf),
    #[error("there is no vault at or above {0}")]
    NoneAbove(Utf8PathBuf),
    #[error(transparent)]
    File(#[from] FileError),
}

impl Diagnostic for OpenError {
    fn code(&self) -> &'static str {
        "vault.not-found"
    }

    fn hint(&self) -> String {
        "create a vault there, or name another folder".into()
    }

    fn next_step(&self) -> Option<Step> {
        Some(Step::Retry(Setting::Vault))
    }
}
