use ziggurat_canon::{Diagnostic, Step};
use ziggurat_gold::Fault;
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
    fn code(&self) -> &'static str {
        match self {
            Self::Vault(fault) => fault.code(),
            Self::Missing(_) => "index.missing",
            Self::Corrupt(_) => "index.corrupt",
            Self::PolicyChanged(_) => "index.policy-changed",
            Self::Search(_) => "search.failed",
            Self::QueryTooLong | Self::SearchTooLong => "query.too-long",
            Self::UnknownCitation => "citation.unknown",
            Self::Withheld => "citation.withheld",
        }
    }

    fn hint(&self) -> String {
        match self {
            Self::Vault(fault) => return fault.hint(),
            Self::Missing(_) | Self::Corrupt(_) => "build the indexes",
            Self::Search(_) => "build the indexes again; if that fails too, report a bug",
            Self::PolicyChanged(_) => "if a person meant to change it, build the indexes again",
            Self::QueryTooLong | Self::SearchTooLong => "ask in fewer words",
            Self::UnknownCitation => "search again, and use a `citation_id` from the result",
            Self::Withheld => "search again; the vault's status tells an operator why",
        }
        .into()
    }

    fn next_step(&self) -> Option<Step> {
        match self {
            Self::Vault(fault) => fault.next_step(),
            Self::Missing(_) | Self::Corrupt(_) | Self::Search(_) | Self::PolicyChanged(_) => {
                Some(Step::Build)
            }
            Self::Withheld => Some(Step::Status),
            Self::QueryTooLong | Self::SearchTooLong | Self::UnknownCitation => None,
        }
    }
}
