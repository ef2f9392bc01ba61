//! `list_context`.

use rmcp::model::{JsonObject, Tool};
use serde::Deserialize;
use serde_json::json;
use ziggurat_canon::PagePath;
use ziggurat_index::Listing;

use super::{Call, Reply, count_fitting, labelled, notices, project_property, read_only};
use crate::{
    Options,
    tool::{self, ToolRefusal},
};

pub(crate) const NAME: &str = "list_context";

const MAX_PAGES: usize = 100;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Arguments {
    project: Option<String>,
    cursor: Option<String>,
}

pub(super) fn describe(options: &Options) -> Tool {
    let description = "List the titles and paths of the signed pages, to see what is known. A long \
                       list comes in parts: pass next_cursor as cursor.";
    let properties = json!({
        "project": project_property(options),
        "cursor": {"type": "string", "description": "Where to continue: the last part's next_cursor."},
    });
    tool::define(NAME, description, properties, &[], read_only("List approved pages"))
}

pub(crate) fn run(call: &Call<'_>, arguments: Option<JsonObject>) -> Result<Reply, ToolRefusal> {
    let Arguments { project, cursor } = tool::arguments(arguments)?;
    // The cursor is the last path that was listed, so it holds across builds and replicas.
    let (scope, cursor) = (call.scope(&project), tool::given(&cursor));
    if cursor.is_some_and(|cursor| cursor.parse::<PagePath>().is_err()) {
        return Err(ToolRefusal::arguments("`cursor` is not a next_cursor from this tool"));
    }
    let listing = Listing::new(MAX_PAGES).project(scope).after(cursor.unwrap_or_default());
    let list = call.reader.list(&listing, call.now).map_err(|error| call.refuse(error))?;
    call.metrics.withheld.inc_by(list.withheld as u64);

    let pages: Vec<_> = list.pages.iter().map(|text| text.gold().page()).collect();
    let entry =
        |page: &&ziggurat_gold::Page| json!({"path": page.path(), "title": page.fields().title});
    let (mut entries, notices) = (
        pages.iter().map(entry).collect::<Vec<_>>(),
        notices(call.reader.freshness(scope, call.now).ok()),
    );
    entries.truncate(count_fitting(&entries, call.room_beside(&notices)));
    let (given, left) = pages.split_at(entries.len());
    call.report_served(given.iter().map(|page| (&**page.path(), page.digest())));

    let mut result = labelled("pages", &entries);
    if let Some(last) = given.last().filter(|_| left.len() + list.remaining > 0) {
        result["next_cursor"] = last.path().as_str().into();
    }
    Ok(Reply { notices, ..Reply::of(&result) })
}
