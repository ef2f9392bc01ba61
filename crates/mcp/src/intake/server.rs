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
        PaginatedRequestParams, ServerConfig, Tool, ToolAnnotations,
    },
    service::RequestContext,
};
use serde::Deserialize;
use serde_json::json;
use ziggurat_canon::{Clock, Cues};
use ziggurat_checkout::CodeLines;

use super::{
    Intake, SubmittedNote,
    note::{MAX_PROJECT_CHARS, MAX_TITLE_CHARS, TEXT_LIMIT},
};

pub(crate) const SUBMIT: &str = "submit_note";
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
    title: Option<String>,
    text: Option<String>,
    about: Option<String>,
    project: Option<String>,
    when: Option<Vec<String>>,
    files: Option<Vec<String>>,
    code: Option<Vec<CodeLines>>,
    wrong: Option<bool>,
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

    pub(crate) fn submit(&self, arguments: Option<JsonObject>) -> Result<String, ToolRefusal> {
        self.0.submit(arguments)
    }
}

impl Shared {
    fn submit(&self, arguments: Option<JsonObject>) -> Result<String, ToolRefusal> {
        let Arguments { title, text, about, project, when, files, code, wrong } =
            tool::arguments(arguments)?;
        let not_a_page =
            |_| ToolRefusal::arguments("`about` is a page's path, such as knowledge/deploys.md");
        let about = tool::given(&about).map(str::parse).transpose().map_err(not_a_page)?;
        let note = SubmittedNote {
            title: title.unwrap_or_default(),
            text: text.unwrap_or_default(),
            about,
            project: tool::given(&project).map(Into::into),
            when: when.unwrap_or_default(),
            files: files.unwrap_or_default(),
            code: code.unwrap_or_default(),
            is_report: wrong == Some(true),
            based_on: None,
        };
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

pub(crate) fn describe() -> Tool {
    let properties = json!({
        "title": {"type": "string", "minLength": 1, "maxLength": MAX_TITLE_CHARS,
            "description": "What the note is about, in one line. A note needs this and `text`."},
        "text": {"type": "string", "minLength": 1, "maxLength": TEXT_LIMIT.bytes(),
            "description": "The note, in Markdown."},
        "about": {"type": "string",
            "description": "The path of the signed page that this note corrects, if any. The note will replace that page, so `text` must be its whole corrected text: read the page first, and keep all that still holds."},
        "project": {"type": "string", "maxLength": MAX_PROJECT_CHARS,
            "description": "The repository that the note is for, such as acme/api. If you work in one, the note is for that one."},
        "when": {"type": "array", "items": {"type": "string"}, "maxItems": Cues::MOST_PHRASES,
            "description": "Please give three to five short phrases for the tasks, questions or error messages that should bring this up, in words that someone who does not know it would use, such as \"add a dependency\". With `about` and no `text`, they are only added to that page."},
        "files": {"type": "array", "items": {"type": "string"}, "maxItems": Cues::MOST_FILES,
            "description": "Paths or globs, from the project's top, of the files that the note applies to. An agent is given it on opening one."},
        "code": {"type": "array", "maxItems": Cues::MOST_QUOTES,
            "items": {"type": "object", "required": ["path", "line_start", "line_end"], "additionalProperties": false,
                "properties": {"path": {"type": "string"}, "line_start": {"type": "integer", "minimum": 1}, "line_end": {"type": "integer", "minimum": 1}}},
            "description": "The few committed lines that the note rests on. When they change, readers are warned."},
        "wrong": {"type": "boolean",
            "description": "With `about`: report that page as wrong when you cannot correct it. `text` is then the reason."},
    });
    let annotations =
        ToolAnnotations::with_title("Suggest a note").read_only(false).idempotent(false);
    tool::define(SUBMIT, DESCRIPTION, properties, &[], annotations)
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
        tool::list(request, vec![describe()])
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
