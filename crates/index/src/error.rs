use ziggurat_cmdline::{Advice, Diagnostic, Step};
use ziggurat_loader::{Doubt, Fault};
use ziggurat_state::Period;
use ziggurat_vault::FileError;

use crate::Profile;

/// Why a build or a request was refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message states its case")]
pub enum Error {
    #[error(transparent)]
    Vault(#[from] Fault),
    #[error("there is no {0} index")]
    Missing(Profile),
    #[error("the {0} index is damaged, or of another version or profile")]
    Corrupt(Profile),
    #[error("the trust policy changed after the {0} index was built")]
    PolicyChanged(Profile),
    #[error("the search failed: {0}")]
    Search(String),
    #[error("the query is over the limit of 1,024 characters")]
    QueryTooLong,
    #[error("no admitted page has this citation ID")]
    UnknownCitation,
    #[error("the page no longer verifies as it was built, and is withheld")]
    Withheld,
    #[error("the query is over the limit of 64 KiB")]
    SearchTooLong,
    #[error("pages are withheld, as this machine has not synced for {0} and may miss a revocation")]
    Stale(Period),
}

impl From<FileError> for Error {
    fn from(error: FileError) -> Self {
        Self::Vault(error.into())
    }
}

impl From<ziggurat_search::Error> for Error {
    fn from(error: ziggurat_search::Error) -> Self {
        Self::Search(error.to_string())
    }
}

impl Diagnostic for Error {
    fn advice(&self) -> Advice {
        let build = |code, hint| Advice::new(code, hint).then(Step::Build);
        match self {
            Self::Vault(fault) => fault.advice(),
            Self::Missing(_) => build("index.missing", "build the indexes"),
            Self::Corrupt(_) => build("index.corrupt", "build the indexes"),
            Self::PolicyChanged(_) => build(
                "index.policy-changed",
                "if a person meant to change it, build the indexes again",
            ),
            Self::Search(_) => {
                build("search.failed", "build the indexes again; if that fails too, report a bug")
            }
            Self::QueryTooLong | Self::SearchTooLong => {
                Advice::new("query.too-long", "ask in fewer words")
            }
            Self::Stale(_) => {
                Advice::new("sync.stale", "they are back once a sync succeeds").then(Step::Sync)
            }
            Self::UnknownCitation => Advice::new(
                "citation.unknown",
                "search again, and use a `citation_id` from the result",
            ),
            Self::Withheld => Advice::new(
                "citation.withheld",
                "search again; the vault's status tells an operator why",
            )
            .then(Step::Status),
        }
    }
}

/// Why one attempt at a request gave no answer.
pub(crate) enum Halt {
    /// The request must run again, after a look at every file.
    InDoubt,
    Failed(Error),
}

impl From<Doubt> for Halt {
    fn from(_: Doubt) -> Self {
        Self::InDoubt
    }
}

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}
