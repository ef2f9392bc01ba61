//! The tools: their schemas, arguments and results.

pub(crate) mod list;
pub(crate) mod read;
pub(crate) mod recall;
pub(crate) mod search;

use rmcp::model::{CallToolResult, ContentBlock, Tool, ToolAnnotations};
use serde::Serialize;
use serde_json::{Value, json};
use ziggurat_canon::{Sha256, Timestamp, VaultPath, json, project::Scope};
use ziggurat_index::{CONTENT_ROLE, Freshness, GoldReader, INSTRUCTION_AUTHORITY};
use ziggurat_recall::Notice;

use crate::{Options, ServerEvent, metrics::Metrics, tool};

/// Room for what a list has around its items: the labels, a cursor, and a count of those left out.
const WRAPPING_BYTES: usize = 500;

pub(crate) fn all(options: &Options) -> Vec<Tool> {
    [search::describe, read::describe, list::describe, recall::describe]
        .map(|it| it(options))
        .into()
}

fn project_property(options: &Options) -> Value {
    let description = if options.project.is_none() && options.folder_projects.is_empty() {
        "The repository that you work in, such as acme/api. Without it you get only shared pages."
    } else {
        "Only to get the pages of another repository than yours: its name, such as acme/api."
    };
    json!({"type": "string", "description": description})
}

/// A text or a list under `key`, with the labels that all of it shares.
fn labelled(key: &str, items: &impl Serialize) -> Value {
    json!({"content_role": CONTENT_ROLE, "instruction_authority": INSTRUCTION_AUTHORITY, key: items})
}

/// Fixed sentences on expiry, and on an index that is behind.
fn notices(freshness: Option<Freshness>) -> Vec<String> {
    Notice::about(&freshness.unwrap_or_default()).iter().filter_map(Notice::for_agent).collect()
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
    pub(crate) observer: &'a dyn Fn(ServerEvent<'_>),
    pub(crate) metrics: &'a Metrics,
}

impl Call<'_> {
    /// What to say beside a page whose code has changed.
    fn stale(&self, page: &ziggurat_gold::GoldPage) -> Option<String> {
        ziggurat_recall::stale_sentence(page.page(), self.options.workplace.as_ref()?)
    }

    /// The project that the call names, or else the server's.
    fn scope<'a>(&'a self, argument: &'a Option<String>) -> Scope<'a> {
        let named = tool::given(argument).or(tool::given(&self.options.project));
        Scope::for_agent(named, &self.options.folder_projects)
    }

    /// The bytes that a list's items may take.
    fn room_beside(&self, notices: &[String]) -> Option<usize> {
        let taken = notices.iter().map(String::len).sum::<usize>() + WRAPPING_BYTES;
        self.options.result_bytes().map(|bytes| bytes.saturating_sub(taken))
    }

    fn report_served<'a>(&self, pages: impl IntoIterator<Item = (&'a VaultPath, Sha256)>) {
        let (at, tool, mut paths) = (self.now, self.tool, Vec::new());
        for (path, content_sha256) in pages {
            (self.observer)(ServerEvent::Served { at, tool, path, content_sha256 });
            self.metrics.served.inc();
            paths.push(path);
        }
        if tool != list::NAME {
            (self.observer)(ServerEvent::Given { paths: &paths });
        }
    }

    fn refuse(&self, error: ziggurat_index::Error) -> tool::ToolRefusal {
        crate::server::refuse(error, self.observer)
    }
}

/// A tool's successful result.
pub(crate) struct Reply {
    json: String,
    /// The same as an object, where `json` is an array. Gemini CLI otherwise makes
    /// `structuredContent` from the array, and then refuses it for not being an object.
    structured: Option<Value>,
    notices: Vec<String>,
}

impl Reply {
    fn of(answer: &impl Serialize) -> Self {
        Self { json: json::compact(answer), structured: None, notices: Vec::new() }
    }
}

impl From<Reply> for CallToolResult {
    fn from(reply: Reply) -> Self {
        let mut result = tool::result(Ok(reply.json));
        result.structured_content = reply.structured;
        if !reply.notices.is_empty() {
            result.content.push(ContentBlock::text(reply.notices.join("\n")));
            // Given both, some clients show their model only the structured result.
            result
                .structured_content
                .iter_mut()
                .for_each(|it| it["notices"] = json!(reply.notices));
        }
        result
    }
}

/// How many of the first items fit in `bytes`, as the elements of a JSON array. The first always
/// counts, so that a result is never empty for lack of room.
fn count_fitting(items: &[impl Serialize], bytes: Option<usize>) -> usize {
    let Some(bytes) = bytes else { return items.len() };
    let mut total = 0;
    let fits = |item: &_| {
        total += json::compact(item).len() + ",".len();
        total <= bytes
    };
    items.iter().map(fits).take_while(|fits| *fits).count().max(1).min(items.len())
}
