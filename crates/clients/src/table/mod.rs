//! All that differs between clients.

mod rows;

use serde_json::Value;

use self::rows::*;
use crate::hook::Moment;

ziggurat_canon::words! {
    /// A program that runs an agent.
    #[non_exhaustive]
    pub enum Client {
        ClaudeCode = "claude-code",
        ClaudeDesktop = "claude-desktop",
        Cursor = "cursor",
        Vscode = "vscode",
        Codex = "codex",
        Gemini = "gemini",
        Copilot = "copilot",
        OpenCode = "opencode",
        Qwen = "qwen",
    }
}

pub(crate) struct Facts {
    pub(crate) title: &'static str,
    /// The command that starts it, if it puts one on the path.
    pub(crate) program: Option<&'static str>,
    /// The file that lists MCP servers, and the key that they are under.
    pub(crate) servers_file: Place,
    pub(crate) servers_key: &'static str,
    /// What a server's entry has besides its command.
    pub(crate) server_keys: fn() -> Value,
    /// Whether the arguments are under `args`. Otherwise `command` lists all the words.
    pub(crate) has_arguments_key: bool,
    /// The longest tool result that reaches the model whole, less some room for the client's own
    /// wrapping.
    pub(crate) max_result_bytes: usize,
    pub(crate) memory: Option<Memory>,
    pub(crate) hooks: Option<Hooks>,
}

/// The settings that turn a client's own memory on or off.
pub(crate) struct Memory {
    pub(crate) file: Place,
    /// Each is a path of keys.
    pub(crate) switches: &'static [&'static [&'static str]],
}

/// Where a user's settings file is.
#[derive(Clone, Copy)]
pub(crate) enum Place {
    /// At this path from the home folder.
    Home(&'static str),
    /// At this path from the system's folder for a user's settings.
    Settings(&'static str),
    /// The same, unless Windows has it in a package whose name starts with `family`. Such a program
    /// has a folder of its own in place of the system's.
    Packaged { family: &'static str, path: &'static str },
    /// At `path` from the folder that `variable` names, or else at `usual` from the home folder.
    Movable { variable: &'static str, path: &'static str, usual: &'static str },
}

pub(crate) struct Hooks {
    pub(crate) file: Place,
    /// For a client with no hooks of its own, the script beside that file which runs them.
    pub(crate) plugin: Option<&'static str>,
    pub(crate) dialect: Dialect,
    pub(crate) events: &'static [HookEvent],
    /// The `decision` that stops a prompt.
    pub(crate) stop_word: &'static str,
    pub(crate) resume: Resume,
    /// The most text that a hook can add without the client cutting it.
    pub(crate) max_text_bytes: usize,
    pub(crate) uses_powershell_on_windows: bool,
    pub(crate) command_result: CommandResult,
    pub(crate) transcript: Transcript,
    pub(crate) quirks: &'static [Quirk],
}

/// What a resumed conversation still holds of the text that hooks added to it.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Resume {
    KeepsAll,
    /// What a hook adds at a start lasts only until the next start.
    LosesOpening,
    LosesAll,
}

/// How an event tells what a shell command wrote, and whether it failed.
#[derive(Clone, Copy)]
pub(crate) enum CommandResult {
    /// A failure has an event of its own, whose `error` starts with the exit code.
    FailureEvent,
    /// The event has only the output.
    CodeInTranscript,
    /// Lines such as `Output: …` and `Exit Code: 1`.
    Labelled,
    /// The output ends with `<shellId: 0 completed with exit code 1>`.
    ClosingTag,
}

/// How to read a conversation's file of JSON lines. Each text with a `/` is a JSON pointer.
pub(crate) struct Transcript {
    /// For a client whose events name no file: the folder that has `ID/events.jsonl`.
    pub(crate) folder: Option<Place>,
    /// The field and the value that mark a person's prompt.
    pub(crate) prompt_kind: (&'static str, &'static str),
    /// The first of these that is there holds the prompt.
    pub(crate) prompt_content: &'static [&'static str],
    /// Whether a prompt after a rewind shows that only by naming an older row as its parent.
    pub(crate) rewinds_by_parent: bool,
    /// Where the first row of a fork names the conversation that it was made from.
    pub(crate) forked_from: Option<&'static str>,
}

/// A way in which a client's hooks behave differently from Claude Code's.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Quirk {
    /// It saves its instruction files in the transcript, even if no prompt is ever sent.
    SavesUnsentFiles,
    /// A new conversation in a running client may hold files that were loaded before its start.
    LoadsFilesEarly,
    /// It reads `AGENTS.md` and the like again for each request to its model.
    RereadsInstructions,
    /// A person can have it load the skills again, and no hook hears of that.
    ReloadsSkillsUnseen,
    /// A conversation starts only with its first prompt.
    StartsWithPrompt,
    /// It runs the hooks for a start and for the prompt after it at the same time.
    StartRacesPrompt,
    /// It sends an empty prompt after each round of tool calls.
    PromptsAfterTools,
    /// It shows a hook's lines to the person only at the end of a turn.
    ShowsLinesOnlyAtEnd,
    /// On Windows it guesses the shell, unless the hook names one.
    NamesShell,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Dialect {
    /// Claude Code's shapes, which most clients share.
    Claude,
    /// Those, with other keys in an answer. VS Code runs the same hooks, and wants Claude Code's.
    Copilot,
    Cursor,
}

pub(crate) struct HookEvent {
    pub(crate) name: &'static str,
    pub(crate) moment: Moment,
    /// Narrows the occasions on which the client runs the hook.
    pub(crate) matcher: Option<&'static str>,
}

impl Client {
    /// The name that its makers give it.
    pub fn title(self) -> &'static str {
        self.facts().title
    }

    /// Whether Ziggurat has a hook for it.
    pub fn has_hooks(self) -> bool {
        self.facts().hooks.is_some()
    }

    /// The most bytes of text that a hook can give its agent at this moment. It may be zero.
    pub fn room_for_text(self, moment: Moment) -> usize {
        match (&self.facts().hooks, moment) {
            (Some(hooks), Moment::Start) => hooks.max_text_bytes,
            (_, Moment::ToolCall | Moment::Compaction | Moment::End) => 0,
            (Some(hooks), _) if hooks.dialect != Dialect::Cursor => hooks.max_text_bytes,
            _ => 0,
        }
    }

    /// Whether a person reads what a hook says at a start before they send a prompt.
    pub fn shows_start_at_once(self) -> bool {
        !self.has(Quirk::StartsWithPrompt) && !self.has(Quirk::ShowsLinesOnlyAtEnd)
    }

    /// Whether a resumed conversation has surely lost the files that it never sent to its model.
    /// Where a start may come after the prompt, it is too late to say so.
    pub fn resume_drops_unsent_files(self) -> bool {
        !self.has(Quirk::SavesUnsentFiles) && !self.has(Quirk::StartRacesPrompt)
    }

    /// Whether it keeps no instruction file, but reads each again for every request.
    pub fn rereads_instructions(self) -> bool {
        self.has(Quirk::RereadsInstructions)
    }

    /// Whether it may have loaded any skill that is there at a prompt, and keep it once it is gone.
    pub fn may_reload_skills(self) -> bool {
        self.has(Quirk::ReloadsSkillsUnseen)
    }

    /// The command that starts it, if it puts one on the path.
    pub fn program(self) -> Option<&'static str> {
        self.facts().program
    }

    /// Whether its hooks need a plugin, which only an install writes.
    pub fn needs_plugin(self) -> bool {
        self.plugin().is_some()
    }

    pub(crate) fn plugin(self) -> Option<&'static str> {
        self.facts().hooks.as_ref()?.plugin
    }

    pub(crate) fn has(self, quirk: Quirk) -> bool {
        self.facts().hooks.as_ref().is_some_and(|hooks| hooks.quirks.contains(&quirk))
    }

    pub(crate) fn facts(self) -> &'static Facts {
        match self {
            Self::ClaudeCode => &CLAUDE_CODE,
            Self::ClaudeDesktop => &CLAUDE_DESKTOP,
            Self::Cursor => &CURSOR,
            Self::Vscode => &VSCODE,
            Self::Codex => &CODEX,
            Self::Gemini => &GEMINI,
            Self::Copilot => &COPILOT,
            Self::OpenCode => &OPENCODE,
            Self::Qwen => &QWEN,
        }
    }
}
