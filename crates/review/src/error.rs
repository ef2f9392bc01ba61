use ziggurat_canon::{Diagnostic, Finding};
use ziggurat_state::StateError;

/// Why something could not be shown, dismissed or drafted.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message states its case")]
pub enum Error {
    #[error("no {0} has that ID or path")]
    NotFound(&'static str),
    #[error("{0} items start like that")]
    Ambiguous(usize),
    #[error("this is not a cursor for this list and order")]
    Cursor,
    #[error("a contradiction cannot be dismissed: only a signed page resolves it")]
    Contradiction,
    #[error("{}: {}", .0.path, .0.detail)]
    Unverified(Finding),
    #[error("these would not make a valid page: {0}")]
    InvalidPage(String),
    #[error(transparent)]
    State(#[from] StateError),
}

impl Error {
    /// The one item that was meant.
    pub(crate) fn only<T>(found: Vec<T>, kind: &'static str) -> Result<T, Self> {
        match <[T; 1]>::try_from(found) {
            Ok([only]) => Ok(only),
            Err(none) if none.is_empty() => Err(Self::NotFound(kind)),
            Err(several) => Err(Self::Ambiguous(several.len())),
        }
    }
}

impl From<Finding> for Error {
    fn from(finding: Finding) -> Self {
        Self::Unverified(finding)
    }
}

impl From<ziggurat_bronze::Fault> for Error {
    fn from(fault: ziggurat_bronze::Fault) -> Self {
        Self::Unverified(fault.into())
    }
}

impl Diagnostic for Error {
    fn code(&self) -> &'static str {
        match self {
            Self::NotFound(_) => "review.not-found",
            Self::Ambiguous(_) => "review.ambiguous",
            Self::Cursor => "review.cursor",
            Self::Contradiction => "review.contradiction",
            Self::Unverified(finding) => finding.code,
            Self::InvalidPage(_) => "page.schema-invalid",
            Self::State(error) => error.code(),
        }
    }

    fn hint(&self) -> String {
        match self {
            Self::NotFound(_) => {
                "`ziggurat review` and `ziggurat review --notes` list what there is"
            }
            Self::Ambiguous(_) => "type more of it",
            Self::Cursor => "start again without --cursor",
            Self::Contradiction => {
                "add its ID to the page's `resolved_proposals`, as `ziggurat page --proposal ID \
                 --resolve` does, and sign the page"
            }
            Self::Unverified(_) => {
                "restore the file, or write the page by hand from evidence that verifies"
            }
            Self::InvalidPage(_) => "draft from fewer records, or use --each",
            Self::State(error) => return error.hint(),
        }
        .into()
    }
}
