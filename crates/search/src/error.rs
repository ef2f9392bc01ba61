use std::io;

/// Why a cache could not be brought up to date, or searched.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The cache's folder cannot be read or written.
    #[error("cannot use the search cache: {0}")]
    Io(#[from] io::Error),
    /// The cache changed after it was opened, or was forged.
    #[error("the search cache is damaged")]
    Damaged,
    /// Another process held the cache's lock for too long.
    #[error("another process is writing the search cache")]
    Busy,
    /// The documents could not be indexed.
    #[error("cannot build the search index: {0}")]
    Indexing(String),
    /// The [`Embedder`](crate::Embedder) failed.
    #[error("cannot embed: {0}")]
    Embedder(Box<dyn std::error::Error + Send + Sync>),
    /// The caller stopped the embedding. What was done is kept.
    #[error("embedding was stopped before it finished")]
    Stopped,
    /// A vector cannot be used, for the reason given.
    #[error("the embedding model gave {0}")]
    BadVector(&'static str),
}
