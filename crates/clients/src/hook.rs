//! A client's events, and the answers that it accepts.

use camino::{Utf8Path, Utf8PathBuf};
use serde_json::Value;
use ziggurat_canon::{Limit, text};

use crate::{
    Client, Error,
    table::{Quirk, Resume},
    tool_call::use_common_names,
    without_lone_surrogates,
};
pub use crate::{
    answer::Answer,
    tool_call::{FOLDER_ARGUMENTS, PATH_ARGUMENTS},
    turn::Turn,
};

/// The largest event. It leaves room for a long pasted prompt.
pub const EVENT_LIMIT: Limit = Limit::new(16 << 20, "a client's event");

const EARLIER_IN_PROCESS: &str = "earlier_in_process";

/// When a client runs a hook.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Moment {
    /// A conversation starts, is resumed or forked, or starts over after compaction.
    Start,
    /// The person has sent a prompt, which the model has not yet seen.
    Prompt,
    /// The agent is about to call a tool.
    ToolCall,
    /// A tool call has ended, and the model has not yet seen its result.
    ToolResult,
    /// The same for a call that failed, in a client that has an event for that.
    ToolFailure,
    /// A subagent starts.
    Subagent,
    /// The conversation is about to be compacted, and no [`Start`](Self::Start) will follow.
    Compaction,
    /// The agent has answered, and waits for the next prompt.
    End,
}

impl Moment {
    /// Whether the guard checks files then. At the other moments it is too late to stop anything.
    pub fn is_guarded(self) -> bool {
        !matches!(self, Self::ToolResult | Self::ToolFailure | Self::Subagent | Self::End)
    }
}

/// What has become of the text that hooks added to a conversation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EarlierText {
    /// The conversation is new.
    None,
    /// The model still has it.
    Kept,
    /// The model still has all but what it was given at a start.
    KeptButOpening,
    /// The conversation goes on without it, though perhaps with a summary.
    Dropped,
}

/// What a client wrote to a hook's standard input. None of it is trusted.
#[derive(Clone, Debug)]
pub struct Event {
    client: Client,
    moment: Moment,
    fields: Value,
}

impl Event {
    /// Reads an event for a hook that was installed for `client`. Cursor also runs the hooks in
    /// Claude Code's settings, so an event with one of its names is Cursor's.
    ///
    /// # Errors
    ///
    /// Fails if it is too large, is not a JSON object, or is not one of the events that Ziggurat handles.
    pub fn parse(client: Client, input: &[u8]) -> Result<Self, Error> {
        client.facts().hooks.as_ref().ok_or(Error::NoHooks(client))?;
        if !EVENT_LIMIT.allows(input.len()) {
            return Err(Error::EventTooLarge);
        }
        let input = text::decode(input).map_err(|_| Error::MalformedEvent)?;
        let fields = serde_json::from_str(&without_lone_surrogates(&input));
        let mut fields: Value =
            fields.ok().filter(Value::is_object).ok_or(Error::MalformedEvent)?;
        let sent_by = |client: Client| {
            let mut events = client.facts().hooks.as_ref()?.events.iter();
            Some((client, events.find(|event| fields["hook_event_name"] == event.name)?.moment))
        };
        let borrower = (client == Client::ClaudeCode).then_some(Client::Cursor);
        let known = sent_by(client).or_else(|| sent_by(borrower?));
        let (client, mut moment) = known.ok_or(Error::UnknownEvent(client))?;
        use_common_names(&mut fields);
        // Copilot CLI gives each subagent a session, and sends its task as a prompt.
        if let Some(parent) = fields.get("parent_agent_id").filter(|it| it.is_string()).cloned() {
            fields["session_id"] = parent;
            moment = if moment == Moment::Prompt { Moment::Subagent } else { moment };
        }
        Ok(Self { client, moment, fields })
    }

    /// The client that sent it.
    pub fn client(&self) -> Client {
        self.client
    }

    /// What is happening.
    pub fn moment(&self) -> Moment {
        self.moment
    }

    /// The client's ID for the conversation.
    pub fn conversation(&self) -> Option<&str> {
        self.text("/conversation_id").or_else(|| self.text("/session_id"))
    }

    /// The client's ID for the subagent that the event is from, if it is from one and says so.
    pub fn subagent(&self) -> Option<&str> {
        self.text("/agent_id")
    }

    /// Whether the prompt is the client's own, as when a task in the background has ended.
    pub fn is_notification(&self) -> bool {
        self.prompt().trim_start().starts_with("<task-notification>")
    }

    /// Whether the client only asks if it may go on with the files that it has loaded, as after a
    /// round of tool calls. Nobody reads any other answer.
    pub fn is_only_for_guard(&self) -> bool {
        self.fields["only_for_guard"] == true
            || self.client.has(Quirk::PromptsAfterTools)
                && self.moment == Moment::Prompt
                && self.fields["prompt"] == ""
                && self.fields.get("submitted_prompt").is_none()
    }

    /// The folder that the agent works in.
    pub fn folder(&self) -> Option<Utf8PathBuf> {
        self.text("/cwd")
            .or_else(|| self.text("/workspace_roots/0"))
            .map(|it| Utf8Path::new(it).into())
    }

    /// The person's prompt, or a subagent's task.
    pub fn prompt(&self) -> &str {
        // Qwen Code's `prompt` also holds the files that it mentions.
        let prompt = self.text("/submitted_prompt").or(self.text("/prompt")).unwrap_or_default();
        // With no interactive screen, Gemini CLI puts the opening text before the first prompt.
        let opening = prompt.strip_prefix("<hook_context>");
        opening.and_then(|it| it.split_once("</hook_context>")).map_or(prompt, |(_, rest)| rest)
    }

    /// What has become of the text that hooks added to this conversation before.
    pub fn earlier_text(&self) -> EarlierText {
        match (self.moment, self.text("/source")) {
            (Moment::Start, Some("resume")) => match self.resume() {
                Resume::KeepsAll => EarlierText::Kept,
                Resume::LosesOpening => EarlierText::KeptButOpening,
                Resume::LosesAll => EarlierText::Dropped,
            },
            (Moment::Start, Some("fork" | "compact")) | (Moment::Compaction, _) => {
                EarlierText::Dropped
            }
            (Moment::Start, _) => EarlierText::None,
            _ => EarlierText::Kept,
        }
    }

    /// Whether what a hook adds now stays in the conversation, also when that is resumed.
    pub fn keeps_added_text(&self) -> bool {
        match self.moment {
            Moment::ToolResult | Moment::ToolFailure => false,
            Moment::Start => self.resume() != Resume::LosesOpening,
            _ => true,
        }
    }

    /// Whether the client has just started with the text of an earlier conversation. A fork has
    /// an ID of its own, and its transcript says where it came from.
    pub fn continues_another(&self) -> bool {
        let source = self.text("/source").filter(|_| self.moment == Moment::Start);
        matches!(source, Some("resume" | "fork"))
            || source == Some("clear") && self.client.has(Quirk::LoadsFilesEarly)
    }

    /// The conversations whose files the client still holds, as they ran in the same process.
    pub fn earlier_in_process(&self) -> impl Iterator<Item = &str> {
        let named = self.fields[EARLIER_IN_PROCESS].as_array().into_iter().flatten();
        named.filter_map(Value::as_str).filter(|id| Some(*id) != self.conversation())
    }

    pub(crate) fn set_earlier_in_process(&mut self, id: String) {
        self.fields[EARLIER_IN_PROCESS] = vec![id].into();
    }

    /// The whole event, for fields such as `tool_input`.
    pub fn fields(&self) -> &Value {
        &self.fields
    }

    fn resume(&self) -> Resume {
        self.client.facts().hooks.as_ref().map_or(Resume::LosesAll, |hooks| hooks.resume)
    }

    pub(crate) fn text(&self, pointer: &str) -> Option<&str> {
        self.fields.pointer(pointer)?.as_str().filter(|text| !text.is_empty())
    }
}
