//! `search_context`.

use rmcp::model::{JsonObject, Tool};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use ziggurat_canon::{VaultPath, project::Scope};
use ziggurat_index::{Error, Hit, MAX_QUERY_CHARS, Search, SearchResults};

use super::{Call, Reply, count_fitting, labelled, notices, project_property, read_only};
use crate::{
    Options, ServerEvent,
    tool::{self, ToolRefusal},
};

pub(crate) const NAME: &str = "search_context";

const MAX_LIMIT: usize = 20;
/// More would crowd out the hits. Reading a page always says it.
const MOST_STALE_NOTICES: usize = 5;
/// Five hits with excerpts this long come to under 3,000 characters.
const COMPACT_EXCERPT_CHARS: usize = 340;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Arguments {
    query: String,
    limit: Option<usize>,
    project: Option<String>,
}

/// Only what an agent uses of a hit.
#[derive(Serialize)]
struct CompactHit<'a> {
    path: &'a VaultPath,
    title: &'a str,
    excerpt: &'a str,
    signed_at: Option<String>,
}

fn default_limit(options: &Options) -> usize {
    if options.compact { 5 } else { 10 }
}

pub(super) fn describe(options: &Options) -> Tool {
    let description = "Search the memory that people have reviewed and signed. Gives the best \
                       pages first, each with an excerpt and a path for read_context.";
    let properties = json!({
        "query": {"type": "string", "minLength": 1, "maxLength": MAX_QUERY_CHARS,
            "description": "Plain words or a question. Quotes favour a phrase."},
        "limit": {"type": "integer", "minimum": 1, "maximum": MAX_LIMIT,
            "default": default_limit(options), "description": "The most pages to return."},
        "project": project_property(options),
    });
    tool::define(NAME, description, properties, &["query"], read_only("Search approved memory"))
}

pub(crate) fn run(call: &Call<'_>, arguments: Option<JsonObject>) -> Result<Reply, ToolRefusal> {
    let arguments: Arguments = tool::arguments(arguments)?;
    let answer = find(call, &arguments, call.scope(&arguments.project))?;
    let mut notices = notices(answer.freshness);
    let stale =
        |hit: &Hit| Some(format!("Ziggurat: {}: {}", hit.path, call.stale(hit.page.as_ref()?)?));
    notices.extend(answer.hits.iter().filter_map(stale).take(MOST_STALE_NOTICES));
    let room = call.room_beside(&notices);

    let (count, mut reply) = if call.options.compact {
        let mut hits: Vec<_> = answer.hits.iter().map(CompactHit::of).collect();
        hits.truncate(count_fitting(&hits, room));
        let mut result = labelled("hits", &hits);
        answer.notice.iter().for_each(|notice| result["notice"] = notice.as_str().into());
        (hits.len(), Reply::of(&result))
    } else {
        let hits = &answer.hits[..count_fitting(&answer.hits, room)];
        let mut reply = Reply::of(&hits);
        // Parsed from the text, so that each score keeps its short form.
        let parsed = serde_json::from_str::<Value>(&reply.json);
        reply.structured = parsed.ok().map(|hits| Value::from_iter([("hits", hits)]));
        (hits.len(), reply)
    };
    call.report_served(answer.hits[..count].iter().map(|hit| (&hit.path, hit.content_sha256)));
    reply.notices = notices;
    if count < answer.hits.len() {
        reply
            .notices
            .push(format!("Ziggurat: {} more hits did not fit.", answer.hits.len() - count));
    }
    Ok(reply)
}

fn find(
    call: &Call<'_>,
    arguments: &Arguments,
    scope: Scope<'_>,
) -> Result<SearchResults, ToolRefusal> {
    let (query, limit) = (&arguments.query, arguments.limit.unwrap_or(default_limit(call.options)));
    if query.is_empty() {
        return Err(ToolRefusal::arguments("`query` is empty"));
    }
    if !(1..=MAX_LIMIT).contains(&limit) {
        return Err(ToolRefusal::arguments(format!("`limit` is from 1 to {MAX_LIMIT}")));
    }
    if query.chars().nth(MAX_QUERY_CHARS).is_some() {
        return Err(call.refuse(Error::QueryTooLong));
    }
    let mut search = Search::new(query).limit(limit).project(scope).with_freshness();
    if call.options.compact {
        search = search.excerpt_chars(COMPACT_EXCERPT_CHARS);
    }
    let answer = call.reader.find(&search, call.now).map_err(|error| call.refuse(error))?;
    answer.withheld.iter().for_each(|path| (call.observer)(ServerEvent::Withheld { path }));
    answer.notice.iter().for_each(|text| (call.observer)(ServerEvent::Notice { text }));
    call.metrics.withheld.inc_by(answer.withheld.len() as u64);
    Ok(answer)
}

impl<'a> CompactHit<'a> {
    fn of(hit: &'a Hit) -> Self {
        let signers = hit.page.iter().flat_map(|page| page.authorization().signers());
        let signed_at = signers.map(|signer| signer.decided_at).max().map(|time| time.date());
        Self { path: &hit.path, title: &hit.heading, excerpt: &hit.excerpt, signed_at }
    }
}
