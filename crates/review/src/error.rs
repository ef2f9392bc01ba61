use ziggurat_canon::Finding;
use ziggurat_cmdline::{Advice, Diagnostic, Setting, Step};
use ziggurat_state::StateError;
use ziggurat_vault::{ConfigError, FileError, OutputError};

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
    #[error("{0}: {1}")]
    About(String, Box<Error>),
    #[error("another of these notes also gives the text of {0}")]
    SamePage(String),
    #[error("{0} holds another draft")]
    EditedDraft(camino::Utf8PathBuf),
    #[error(transparent)]
    Output(#[from] OutputError),
    #[error(transparent)]
    File(#[from] FileError),
    #[error(transparent)]
    Config(#[from] ConfigError),
}

impl Error {
    pub(crate) fn about(self, subject: impl ToString) -> Self {
        Self::About(subject.to_string(), self.into())
    }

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

impl From<ziggurat_bronze::RecordFault> for Error {
    fn from(fault: ziggurat_bronze::RecordFault) -> Self {
        Self::Unverified(fault.into())
    }
}

impl Diagnostic for Error {
    fn advice(&self) -> Advice {
        let see = |code, list| Advice::new(code, "see what waits").then(list);
        match self {
            Self::About(_, error) => error.advice(),
            Self::SamePage(_) => Advice::new("page.same-page", "choose between them in triage"),
            Self::EditedDraft(_) => {
                Advice::new("page.exists", "sign it or move it away, or replace it")
                    .retry(Setting::Force)
            }
            Self::Output(error) => error.advice(),
            Self::File(error) => error.advice(),
            Self::Config(error) => error.advice(),
            Self::NotFound("record") => see("review.not-found", Step::ListNotes),
            Self::NotFound(_) => see("review.not-found", Step::ListProposals),
            Self::NotAContradiction(_) => see("review.not-a-contradiction", Step::ListProposals),
            Self::Ambiguous(_) => Advice::new("review.ambiguous", "type more of the ID"),
            Self::Cursor => Advice::new("review.cursor", "start again without the cursor")
                .retry(Setting::Cursor),
            Self::Contradiction => {
                let hint = "sign the page with this ID in its `resolved_proposals`; rejecting the \
                            contradiction in triage does that";
                Advice::new("review.contradiction", hint).then(Step::Triage)
            }
            Self::Unverified(finding) => Advice::new(
                finding.code,
                "restore the file, or write the page by hand from evidence that verifies",
            ),
            Self::InvalidPage(_) => {
                let hint = "draft from fewer or shorter records, or one page for each";
                Advice::new("page.schema-invalid", hint).retry(Setting::PagePerRecord)
            }
            Self::State(error) => error.advice(),
            Self::Changed(_) => {
                Advice::new("review.changed", "find out what changed it, then try again")
            }
            Self::InstructionFile => {
                Advice::new("review.instruction-file", "review it as a file").then(Step::Triage)
            }
        }
    }
}
