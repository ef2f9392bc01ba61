use ziggurat_canon::{Diagnostic, Finding, Setting, Step};
use ziggurat_state::StateError;

/// Why something could not be shown, dismissed or drafted.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message states its case")]
pub enum Error {
    #[error("no {0} has that ID or path")]
    NotFound(&'static str),
    #[error("{0} items match that ID")]
    Ambiguous(usize),
    #[error("this cursor belongs to another list or order")]
    Cursor,
    #[error("a contradiction cannot be dismissed: only a signed page resolves it")]
    Contradiction,
    #[error("{}: {}", .0.path, .0.detail)]
    Unverified(Finding),
    #[error("this would not make a valid page: {0}")]
    InvalidPage(String),
    #[error(transparent)]
    State(#[from] StateError),
    #[error("{0} changed while it was being read")]
    Changed(String),
    #[error("proposal {0} is not a contradiction on this page")]
    NotAContradiction(String),
    #[error("this record holds an instruction file, which cannot become a page")]
    InstructionFile,
}

impl Error {
    /// The only match, or the error that says how many there are.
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
            Self::Changed(_) => "review.changed",
            Self::NotAContradiction(_) => "review.not-a-contradiction",
            Self::InstructionFile => "review.instruction-file",
        }
    }

    fn hint(&self) -> String {
        match self {
            Self::NotFound(_) | Self::NotAContradiction(_) => "see what waits",
            Self::Ambiguous(_) => "type more of the ID",
            Self::Cursor => "start again without the cursor",
            Self::Contradiction => {
                "sign the page with this ID in its `resolved_proposals`; rejecting the \
                 contradiction in triage does that"
            }
            Self::Unverified(_) => {
                "restore the file, or write the page by hand from evidence that verifies"
            }
            Self::InvalidPage(_) => "draft from fewer or shorter records, or one page for each",
            Self::State(error) => return error.hint(),
            Self::Changed(_) => "find out what changed it, then try again",
            Self::InstructionFile => "review it as a file",
        }
        .into()
    }

    fn next_step(&self) -> Option<Step> {
        match self {
            Self::NotFound("record") => Some(Step::ListNotes),
            Self::NotFound(_) | Self::NotAContradiction(_) => Some(Step::ListProposals),
            Self::Cursor => Some(Step::Retry(Setting::Cursor)),
            Self::Contradiction | Self::InstructionFile => Some(Step::Triage),
            Self::InvalidPage(_) => Some(Step::Retry(Setting::PagePerRecord)),
            Self::State(error) => error.next_step(),
            _ => None,
        }
    }
}
