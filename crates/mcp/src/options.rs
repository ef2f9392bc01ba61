/// The smallest limit on a result. It leaves room for a page's details and some of its text.
pub const MIN_RESULT_BYTES: usize = 4096;

/// How an [`McpServer`](crate::McpServer) shapes its results.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// Keeps each result within this many bytes, for a client that cuts longer ones. A long page
    /// comes in more parts, and a search gives fewer hits. At least [`MIN_RESULT_BYTES`] apply.
    pub max_result_bytes: Option<usize>,
}

impl Options {
    pub(crate) fn result_bytes(&self) -> usize {
        self.max_result_bytes.map_or(usize::MAX, |bytes| bytes.max(MIN_RESULT_BYTES))
    }
}
