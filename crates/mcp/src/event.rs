use ziggurat_canon::{Sha256, Timestamp, VaultPath};
use ziggurat_index::Error;

/// What an operator may want to log. No event holds a query or a page's text.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields name themselves")]
pub enum ServerEvent<'a> {
    /// A page was verified and sent to the client.
    Served { at: Timestamp, tool: &'static str, path: &'a VaultPath, content_sha256: Sha256 },
    /// One call sent text of these pages, and not only their titles. Each was also `Served`.
    Given { paths: &'a [&'a VaultPath] },
    /// A page matched, but no longer verifies.
    Withheld { path: &'a VaultPath },
    /// A request was refused. The error may name a file, which the client is not always told.
    Refused { error: &'a Error },
    /// Search by meaning is configured, but was not used.
    Notice { text: &'a str },
}
