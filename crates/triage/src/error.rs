use ziggurat_cmdline::{Advice, Diagnostic};
use ziggurat_state::StateError;

/// Why an action was not taken. The answers are as they were before it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message states its case")]
pub enum Error {
    #[error("no item is being shown")]
    NothingShown,
    #[error("this item has a warning")]
    HasWarning,
    #[error("this cannot be signed: {0}")]
    NotSignable(String),
    #[error("only a note or a proposal can go into another page")]
    NotNewText,
    #[error("this item is not a page, so it cannot be changed")]
    NotAPage,
    #[error("this is neither a note that was imported on this machine nor a renewal")]
    NotInBatch,
    #[error("only a note can be erased")]
    NotANote,
    #[error("it has no invisible characters")]
    NothingToStrip,
    #[error(
        "only a note or a proposal can be redacted, and unless it holds a secret, you must first cut what is to stay here"
    )]
    NothingToRedact,
    #[error("first edit the personal data out of the page; the copy then has only that text")]
    EditFirst,
    #[error("only a contradiction can be confirmed, and only in a vault that syncs")]
    NothingToConfirm,
    #[error("there is nothing to undo")]
    NothingToUndo,
    #[error("your edit is kept, but it is not a valid page: {0}")]
    InvalidEdit(String),
    #[error(transparent)]
    Review(#[from] ziggurat_review::Error),
    #[error(transparent)]
    State(#[from] StateError),
    #[error(transparent)]
    Capture(#[from] ziggurat_bronze::CaptureError),
    #[error(transparent)]
    Sync(#[from] ziggurat_sync::Error),
    #[error("{0} is already triaging this vault")]
    Busy(String),
    #[error(transparent)]
    Vault(#[from] ziggurat_loader::Fault),
    #[error(transparent)]
    Request(#[from] ziggurat_request::RequestError),
}

impl Diagnostic for Error {
    fn advice(&self) -> Advice {
        match self {
            Self::Busy(_) => Advice::new("triage.busy", "finish or stop the other triage first"),
            Self::Vault(fault) => fault.advice(),
            Self::Request(error) => error.advice(),
            Self::HasWarning => {
                Advice::new("triage.has-warning", "read the warning, then accept it explicitly")
            }
            Self::NotSignable(_) => Advice::new("request.ineligible", "edit it, or skip it"),
            Self::InvalidEdit(_) => Advice::new("page.schema-invalid", "edit it, or skip it"),
            Self::Review(error) => error.advice(),
            Self::State(error) => error.advice(),
            Self::Capture(error) => error.advice(),
            Self::Sync(error) => error.advice(),
            _ => Advice::new("triage.not-applicable", "choose another action"),
        }
    }
}
