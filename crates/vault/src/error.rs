use std::io;

use camino::Utf8PathBuf;
use ziggurat_canon::{Finding, Limit};
use ziggurat_cmdline::{Advice, Diagnostic, Setting};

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
    #[error("is not text: {0}")]
    NotText(String),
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
    fn advice(&self) -> Advice {
        match &self.cause {
            Cause::Missing => Advice::new("file.missing", "check the path"),
            Cause::Exists => Advice::new("file.exists", "choose another name"),
            Cause::BadName => Advice::new("file.bad-name", "choose another name"),
            Cause::Link => Advice::new("file.link", "put a plain copy in its place"),
            Cause::NotRegular => Advice::new("file.not-regular", "put a plain copy in its place"),
            Cause::TooLarge(_) => Advice::new("file.too-large", "make it smaller, or split it"),
            Cause::NotText(_) => Advice::new("file.not-text", "check that this is the right file"),
            Cause::Io(cause) if cause == ziggurat_atomic::NO_HARD_LINKS => Advice::new(
                "file.io",
                "move it to a file system that has them: FAT, exFAT and some shared folders do not",
            ),
            Cause::Io(_) => {
                Advice::new("file.io", "check its permissions and the free space, then try again")
            }
        }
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
    fn advice(&self) -> Advice {
        Advice::new("vault.not-found", "create a vault there, or name another folder")
            .retry(Setting::Vault)
    }
}
