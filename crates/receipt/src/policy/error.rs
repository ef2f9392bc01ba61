use ziggurat_canon::ParseError;

use crate::KeyError;

/// Why a trust policy was refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "each message states its case")]
pub enum PolicyError {
    #[error(transparent)]
    Parse(#[from] ParseError),
    #[error("reviewer entry {entry}: {source}")]
    Key { entry: usize, source: KeyError },
    #[error("reviewer entry {entry}: {rule}")]
    Entry { entry: usize, rule: &'static str },
}
