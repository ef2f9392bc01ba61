use std::{
    num::NonZeroU32,
    sync::Arc,
    time::{Duration, Instant},
};

use crate::{
    RateLimit,
    tool::{self, ToolRefusal},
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
use ziggurat_canon::Clock;

use super::{
    Intake, SubmittedNote,
    note::{MAX_PROJECT_CHARS, MAX_TITLE_CHARS, TEXT_LIMIT},
};

const SUBMIT: &str = "submit_note";
const DESCRIPTION: &str = "Suggest something for long-term memory. Worth keeping: a lasting fact, \
    a decision with its reason, or a correction, whether of you or of a page. Write one to a note, \
    so that it makes sense with no other context. Not worth keeping: progress on the current task, \
    what the code or its history already shows, guesses, and secrets. A person reviews every note, \
    and no agent can recall it until they have signed it.";
const INSTRUCTIONS: &str = "Use submit_note when you learn a lasting fact, decision or preference \
    that later conversations should know. Write one self-contained note for each, say how you know \
    it, and leave out secrets. A note is not memory until a person approves it.";

/// The MCP server with the one tool `submit_note`.
pub struct IntakeServer(Arc<Shared>);

struct Shared {
    intake: Intake,
    clock: Clock,
    rate: RateLimit,
    after_note: Box<dyn Fn() + Send + Sync>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Arguments {
    title: String,
    text: String,
    about: Option<String>,
    project: Option<String>,
}

impl IntakeServer {
    /// A server that takes at most `notes_per_minute`.
    pub fn new(intake: Intake, clock: Clock, notes_per_minute: NonZeroU32) -> Self {
        Self::observed(intake, clock, notes_per_minute, || ())
    }

    /// Like [`new`](Self::new), and calls `after_note` each time that a note is in the inbox.
    pub fn observed(
        intake: Intake,
        clock: Clock,
        notes_per_minute: NonZeroU32,
        after_note: impl Fn() + Send + Sync + 'static,
    ) -> Self {
        let rate = RateLimit::new(notes_per_minute, Duration::from_secs(60));
        Self(Arc::new(Shared { intake, clock, rate, after_note: Box::new(after_note) }))
    }
}

impl Shared {
    fn submit(&self, arguments: Option<JsonObject>) -> Result<String, ToolRefusal> {
        let Arguments { title, text, about, project } = tool::arguments(arguments)?;
        let not_a_page =
            |_| ToolRefusal::arguments("`about` is a page's path, such as knowledge/deploys.md");
        let about = tool::given(&about).map(str::parse).transpose().map_err(not_a_page)?;
        let note =
            SubmittedNote { title, text, about, project: tool::given(&project).map(Into::into) };
        self.rate.take(Instant::now()).map_err(|wait| {
            let hint = format!("try again in {} s", wait.as_secs() + 1);
            ToolRefusal::new("intake.rate-limit", "too many notes in the last minute", hint)
        })?;
        self.intake.add(&note, self.clock.now())?;
        (self.after_note)();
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
            "about": {"type": "string",
                "description": "The path of the signed page that this note corrects, if any. The note will replace that page, so `text` must be its whole corrected text: read the page first, and keep all that still holds."},
            "project": {"type": "string", "maxLength": MAX_PROJECT_CHARS,
                "description": "The repository that the note is for, such as acme/api. If you work in one, the note is for that one."},
        });
        let annotations =
            ToolAnnotations::with_title("Suggest a note").read_only(false).idempotent(false);
        let submit = tool::define(SUBMIT, DESCRIPTION, properties, &["title", "text"], annotations);
        tool::list(request, vec![submit])
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        if request.name != SUBMIT {
            return Err(tool::unknown());
        }
        let shared = self.0.clone();
        let outcome =
            tool::run_blocking(&context, move || shared.submit(request.arguments)).await?;
        Ok(tool::result(outcome).into())
    }
}

impl std::fmt::Debug for IntakeServer {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("IntakeServer").finish_non_exhaustive()
    }
}
