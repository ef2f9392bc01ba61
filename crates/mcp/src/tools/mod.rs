//! The tools: their schemas, arguments and results.

pub(crate) mod read;
pub(crate) mod search;

use rmcp::model::{CallToolResult, Tool, ToolAnnotations};
use serde::Serialize;
use serde_json::Value;
use ziggurat_canon::{Sha256, Timestamp, VaultPath, json};
use ziggurat_index::GoldReader;

use crate::{Event, Options, metrics::Metrics, tool};

pub(crate) fn all() -> Vec<Tool> {
    vec![search::describe(), read::describe()]
}

fn read_only(title: &str) -> ToolAnnotations {
    ToolAnnotations::with_title(title).read_only(true).idempotent(true)
}

/// What a tool works with, during one call.
pub(crate) struct Call<'a> {
    pub(crate) tool: &'static str,
    pub(crate) now: Timestamp,
    pub(crate) reader: &'a GoldReader,
    pub(crate) options: &'a Options,
    pub(crate) observer: &'a dyn Fn(Event<'_>),
    pub(crate) metrics: &'a Metrics,
}

impl Call<'_> {
    fn report_served(&self, path: &VaultPath, content_sha256: Sha256) {
        (self.observer)(Event::Served { at: self.now, tool: self.tool, path, content_sha256 });
        self.metrics.served.inc();
    }

    fn refuse(&self, error: ziggurat_index::Error) -> tool::Refusal {
        crate::server::refuse(error, self.observer)
    }
}

/// A tool's successful result.
pub(crate) struct Reply {
    json: String,
    /// The same as an object, where `json` is an array. Gemini CLI otherwise makes
    /// `structuredContent` from the array, and then refuses it for not being an object.
    structured: Option<Value>,
}

impl Reply {
    fn of(answer: &impl Serialize) -> Self {
        Self { json: json::compact(answer), structured: None }
    }
}

impl From<Reply> for CallToolResult {
    fn from(reply: Reply) -> Self {
        let mut result = tool::result(Ok(reply.json));
        result.structured_content = reply.structured;
        result
    }
}

/// How many of the first items fit in `bytes`, as the elements of a JSON array.
fn count_fitting(items: &[impl Serialize], bytes: usize) -> usize {
    if bytes == usize::MAX {
        return items.len();
    }
    let mut total = 0;
    let fits = |item: &_| {
        total += json::compact(item).len() + ",".len();
        total <= bytes
    };
    items.iter().map(fits).take_while(|fits| *fits).count()
}
