use ziggurat_canon::{Diagnostic, Step};

/// Why a question has no answer.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message states its case")]
pub enum Error {
    #[error("that path or ID matches no {0}, or more than one")]
    NotFound(&'static str),
    #[error("the {file} file, line {line}: {cause}")]
    Judgements { file: &'static str, line: usize, cause: String },
    #[error("no query has a judgement above zero")]
    NothingJudged,
    #[error(transparent)]
    Index(#[from] ziggurat_index::Error),
    #[error(transparent)]
    Review(#[from] ziggurat_review::Error),
}

impl Diagnostic for Error {
    fn code(&self) -> &'static str {
        match self {
            Self::NotFound(_) => "audit.not-found",
            Self::Judgements { .. } | Self::NothingJudged => "eval.judgements",
            Self::Index(error) => error.code(),
            Self::Review(error) => error.code(),
        }
    }

    fn hint(&self) -> String {
        match self {
            Self::NotFound(_) => "give a path from the top of the vault, such as knowledge/watering.md".into(),
            Self::Judgements { .. } | Self::NothingJudged => {
                "queries are JSON lines with `_id` and `text`; judgements are lines of query ID, page name and grade".into()
            }
            Self::Index(error) => error.hint(),
            Self::Review(error) => error.hint(),
        }
    }

    fn next_step(&self) -> Option<Step> {
        match self {
            Self::Index(error) => error.next_step(),
            Self::Review(error) => error.next_step(),
            _ => None,
        }
    }
}
