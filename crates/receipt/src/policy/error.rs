use ziggurat_canon::{Diagnostic, ParseError, Step};

use crate::KeyError;

/// Why a trust policy was refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message states its case")]
pub enum PolicyError {
    #[error(transparent)]
    Parse(#[from] ParseError),
    #[error("reviewer entry {entry}: {source}")]
    Key { entry: usize, source: KeyError },
    #[error("reviewer entry {entry}: {rule}")]
    Entry { entry: usize, rule: &'static str },
}

impl Diagnostic for PolicyError {
    fn code(&self) -> &'static str {
        match self {
            Self::Key { source, .. } => source.code(),
            Self::Parse(_) | Self::Entry { .. } => "config.invalid",
        }
    }

    fn hint(&self) -> String {
        match self {
            Self::Key { source, .. } => source.hint(),
            _ => "fix the file".into(),
        }
    }

    fn next_step(&self) -> Option<Step> {
        matches!(self, Self::Entry { .. }).then_some(Step::AddReviewer)
    }
}
