use std::io;

use ziggurat_canon::Limit;
use ziggurat_cmdline::{Advice, Diagnostic};

/// Why Git did not do its job. Git's own words may come from the remote, so they are untrusted.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message states its case")]
pub enum Error {
    #[error("the git program cannot be started: {0}")]
    NoProgram(String),
    #[error("this is no address of a repository: {0}")]
    BadRemote(&'static str),
    #[error("the remote cannot be reached: {0}")]
    Unreachable(String),
    #[error("the remote did not answer for {0} s")]
    Silent(u64),
    #[error("the sync took longer than its limit of {0} s")]
    TooSlow(u64),
    #[error("the remote sent more than {0}")]
    TooLarge(Limit),
    #[error("the remote refused the push: {0}")]
    Refused(String),
    #[error("git failed on this machine: {0}")]
    Local(String),
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Self::Local(error.to_string())
    }
}

impl Diagnostic for Error {
    fn advice(&self) -> Advice {
        let (code, hint) = match self {
            Self::NoProgram(_) => {
                ("sync.no-git", "install Git; if it has moved, give the remote's address again")
            }
            Self::BadRemote(_) => {
                ("sync.bad-remote", "give the SSH or HTTPS address that `git clone` takes")
            }
            Self::Unreachable(_) => (
                "sync.unreachable",
                "nothing is lost; check the network, and that Git can reach it with no password",
            ),
            Self::Silent(_) | Self::TooSlow(_) => {
                ("sync.timeout", "nothing is lost; check the network, and try again")
            }
            Self::TooLarge(_) => {
                ("sync.too-large", "have whoever runs the repository remove what was pushed")
            }
            Self::Refused(_) => {
                ("sync.refused", "nothing is lost; ask for the right to push to the repository")
            }
            Self::Local(_) => ("sync.git-failed", "check the free space, and try again"),
        };
        Advice::new(code, hint)
    }
}
