//! `search_context`.

use rmcp::model::{JsonObject, Tool};
use serde::Deserialize;
use serde_json::{Value, json};
use ziggurat_index::MAX_QUERY_CHARS;

use super::{Call, Reply, count_fitting, read_only};
use crate::{
    Event,
    tool::{self, Refusal},
};

pub(crate) const NAME: &str = "search_context";

const DEFAULT_LIMIT: usize = 10;
const MAX_LIMIT: usize = 20;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Arguments {
    query: String,
    limit: Option<usize>,
}

pub(super) fn describe() -> Tool {
    let description = "Search the memory that people have reviewed and signed. Gives the best \
                       pages first, each with an excerpt and a citation_id for read_context.";
    let properties = json!({
        "query": {"type": "string", "minLength": 1, "maxLength": MAX_QUERY_CHARS,
            "description": "Plain words or a question. Quotes favour a phrase."},
        "limit": {"type": "integer", "minimum": 1, "maximum": MAX_LIMIT, "default": DEFAULT_LIMIT,
            "description": "The most pages to return."},
    });
    tool::define(NAME, description, properties, &["query"], read_only("Search approved memory"))
}

pub(crate) fn run(call: &Call<'_>, arguments: Option<JsonObject>) -> Result<Reply, Refusal> {
    let Arguments { query, limit } = tool::arguments(arguments)?;
    let limit = match limit.unwrap_or(DEFAULT_LIMIT) {
        _ if query.is_empty() => return Err(Refusal::arguments("`query` is empty")),
        limit @ 1..=MAX_LIMIT => limit,
        _ => return Err(Refusal::arguments(format!("`limit` is from 1 to {MAX_LIMIT}"))),
    };
    let answer = call.reader.search(&query, limit, call.now).map_err(|it| call.refuse(it))?;
    answer.withheld.iter().for_each(|path| (call.observer)(Event::Withheld { path }));
    answer.notice.iter().for_each(|text| (call.observer)(Event::Notice { text }));
    call.metrics.withheld.inc_by(answer.withheld.len() as u64);

    let hits = &answer.hits[..count_fitting(&answer.hits, call.options.result_bytes())];
    hits.iter().for_each(|hit| call.report_served(&hit.path, hit.content_sha256));
    let mut reply = Reply::of(&hits);
    // Parsed from the text, so that each score keeps its short form.
    reply.structured =
        serde_json::from_str::<Value>(&reply.json).ok().map(|it| json!({"hits": it}));
    Ok(reply)
}
