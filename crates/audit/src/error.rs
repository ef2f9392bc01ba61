use ziggurat_cmdline::{Advice, Diagnostic};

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
    fn advice(&self) -> Advice {
        match self {
            Self::NotFound(_) => Advice::new(
                "audit.not-found",
                "give a path from the top of the vault, such as knowledge/watering.md",
            ),
            Self::Judgements { .. } | Self::NothingJudged => Advice::new(
                "eval.judgements",
                "queries are JSON lines with `_id` and `text`; judgements are lines of query ID, \
                 page name and grade",
            ),
            Self::Index(error) => error.advice(),
            Self::Review(error) => error.advice(),
        }
    }
}
