//! `recall_context`.

use rmcp::model::{JsonObject, Tool};
use serde::Deserialize;
use serde_json::json;
use ziggurat_recall::{Conversation, Extent, Recall, Request};

use super::{Call, Reply, labelled, list, project_property, read_only};
use crate::{
    Options,
    tool::{self, ToolRefusal},
};

pub(crate) const NAME: &str = "recall_context";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Arguments {
    prompt: Option<String>,
    project: Option<String>,
}

pub(super) fn describe(options: &Options) -> Tool {
    let description = "Get the signed passages that are relevant to a user's message, often none. \
                       With no prompt, get what a conversation should start with.";
    let properties = json!({
        "prompt": {"type": "string", "description": "The user's whole message."},
        "project": project_property(options),
    });
    tool::define(NAME, description, properties, &[], read_only("Recall approved memory"))
}

pub(crate) fn run(call: &Call<'_>, arguments: Option<JsonObject>) -> Result<Reply, ToolRefusal> {
    let Arguments { prompt, project } = tool::arguments(arguments)?;
    let mut request = Request::default();
    request.prompt = tool::given(&prompt);
    request.project = tool::given(&project).or(tool::given(&call.options.project));
    request.folder_projects = &call.options.folder_projects;
    request.workplace = call.options.workplace.as_ref();
    // In a JSON string, a quote or a line end takes two bytes.
    request.max_bytes = call.room_beside(&[]).map(|bytes| bytes / 2);

    let recall = Recall::gather(call.reader, &request, &mut Conversation::default(), call.now);
    let recall = recall.map_err(|error| call.refuse(error))?;
    for page in &recall.pages {
        // A page of which only the title is given was listed, and does not count as used.
        let tool = if page.given == Extent::Title { list::NAME } else { NAME };
        Call { tool, ..*call }.report_served([(&*page.path, page.content_sha256)]);
    }
    Ok(Reply::of(&labelled("text", &recall.text)))
}
