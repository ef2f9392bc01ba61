use std::{
    num::NonZeroU32,
    time::{Duration, Instant},
};

use rmcp::{
    ErrorData, RoleServer, ServerHandler,
    model::{
        CallToolRequestParams, CallToolResponse, JsonObject, ListToolsResult,
        PaginatedRequestParams, ServerConfig, ToolAnnotations,
    },
    service::RequestContext,
};
use serde::Deserialize;
use serde_json::json;
use ziggurat_mcp::{
    Clock, RateLimit,
    tool::{self, Refusal},
};

use crate::{
    Intake,
    note::{MAX_TITLE_CHARS, TEXT_LIMIT},
};

const SUBMIT: &str = "submit_note";
const DESCRIPTION: &str = "Suggest something for long-term memory. A person reviews the note; no \
    agent can recall it until they have signed it.";
const INSTRUCTIONS: &str = "Use submit_note when you learn a lasting fact, decision or preference \
    that later conversations should know. Write one self-contained note for each, say how you know \
    it, and leave out secrets. A note is not memory until a person approves it.";

/// The MCP server with the one tool `submit_note`.
pub struct IntakeServer {
    intake: Intake,
    clock: Clock,
    rate: RateLimit,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Note {
    title: String,
    text: String,
}

impl IntakeServer {
    /// A server that takes at most `notes_per_minute`.
    pub fn new(intake: Intake, clock: Clock, notes_per_minute: NonZeroU32) -> Self {
        Self { intake, clock, rate: RateLimit::new(notes_per_minute, Duration::from_secs(60)) }
    }

    fn submit(&self, arguments: Option<JsonObject>) -> Result<String, Refusal> {
        let Note { title, text } = tool::arguments(arguments)?;
        self.rate.take(Instant::now()).map_err(|wait| {
            let hint = format!("try again in {} s", wait.as_secs() + 1);
            Refusal::new("intake.rate-limit", "too many notes in the last minute", hint)
        })?;
        self.intake.submit(&title, &text, (self.clock)())?;
        let message = "The note awaits review. It is not memory until a person signs it.";
        Ok(json!({"status": "awaiting-review", "message": message}).to_string())
    }
}

impl ServerHandler for IntakeServer {
    fn get_info(&self) -> ServerConfig {
        tool::server_config("ziggurat-intake", INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        request: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let properties = json!({
            "title": {"type": "string", "minLength": 1, "maxLength": MAX_TITLE_CHARS,
                "description": "What the note is about, in one line."},
            "text": {"type": "string", "minLength": 1, "maxLength": TEXT_LIMIT.bytes(),
                "description": "The note, in Markdown."},
        });
        let annotations =
            ToolAnnotations::with_title("Suggest a note").read_only(false).idempotent(false);
        let submit =
            tool::describe((SUBMIT, DESCRIPTION), properties, &["title", "text"], annotations);
        tool::list(request, vec![submit])
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        if request.name != SUBMIT {
            return Err(tool::unknown());
        }
        Ok(tool::result(self.submit(request.arguments)).into())
    }
}

impl std::fmt::Debug for IntakeServer {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("IntakeServer").finish_non_exhaustive()
    }
}
