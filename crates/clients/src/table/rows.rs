//! One row for each client. `cargo xtask e2e` tries all but Cursor, VS Code and Claude Desktop.

use serde_json::json;

use super::{
    CommandResult, Dialect, Facts, HookEvent, Hooks, Memory, Place, Quirk, Resume, Transcript,
};
use crate::hook::Moment;

const fn event(name: &'static str, moment: Moment) -> HookEvent {
    HookEvent { name, moment, matcher: None }
}

/// Codex has all of these but the last.
const CLAUDE_EVENTS: &[HookEvent] = &[
    event("SessionStart", Moment::Start),
    event("UserPromptSubmit", Moment::Prompt),
    event("PreToolUse", Moment::ToolCall),
    event("PostToolUse", Moment::ToolResult),
    event("SubagentStart", Moment::Subagent),
    event("PostToolUseFailure", Moment::ToolFailure),
];

/// The other clients' rows say where they differ from this one.
const CLAUDE_HOOKS: Hooks = Hooks {
    file: Place::Movable {
        variable: "CLAUDE_CONFIG_DIR",
        path: "settings.json",
        usual: ".claude/settings.json",
    },
    plugin: None,
    dialect: Dialect::Claude,
    events: CLAUDE_EVENTS,
    stop_word: "block",
    resume: Resume::KeepsAll,
    // It takes 10,000 UTF-16 units, which 6,000 characters in this many bytes cannot exceed.
    max_text_bytes: 18_000,
    uses_powershell_on_windows: false,
    command_result: CommandResult::FailureEvent,
    transcript: Transcript { rewinds_by_parent: true, ..NO_REWINDS },
    quirks: &[],
};

const NO_REWINDS: Transcript = Transcript {
    folder: None,
    prompt_kind: ("/type", "user"),
    prompt_content: &["/message/content"],
    rewinds_by_parent: false,
    forked_from: None,
};

pub(super) const CLAUDE_CODE: Facts = Facts {
    title: "Claude Code",
    program: Some("claude"),
    servers_file: Place::Movable {
        variable: "CLAUDE_CONFIG_DIR",
        path: ".claude.json",
        usual: ".claude.json",
    },
    servers_key: "mcpServers",
    server_keys: || json!({"type": "stdio"}),
    has_arguments_key: true,
    // It takes 25,000 tokens, and no token is shorter than a byte.
    max_result_bytes: 24_000,
    memory: Some(Memory { file: CLAUDE_HOOKS.file, switches: &[&["autoMemoryEnabled"]] }),
    hooks: Some(CLAUDE_HOOKS),
};

const CODEX_SETTINGS: Place =
    Place::Movable { variable: "CODEX_HOME", path: "config.toml", usual: ".codex/config.toml" };

pub(super) const CODEX: Facts = Facts {
    title: "Codex",
    program: Some("codex"),
    servers_file: CODEX_SETTINGS,
    servers_key: "mcp_servers",
    server_keys: || json!({}),
    has_arguments_key: true,
    // With some models it cuts the middle out of a result over 10,000 bytes.
    max_result_bytes: 7_500,
    memory: Some(Memory {
        file: CODEX_SETTINGS,
        switches: &[&["memories", "use_memories"], &["memories", "generate_memories"]],
    }),
    hooks: Some(Hooks {
        file: Place::Movable {
            variable: "CODEX_HOME",
            path: "hooks.json",
            usual: ".codex/hooks.json",
        },
        events: CLAUDE_EVENTS.split_at(CLAUDE_EVENTS.len() - 1).0,
        // It takes 2,500 tokens, and counts four bytes as one.
        max_text_bytes: 9_600,
        uses_powershell_on_windows: true,
        command_result: CommandResult::CodeInTranscript,
        transcript: Transcript {
            prompt_kind: ("/payload/item/type", "UserMessage"),
            prompt_content: &["/payload/item/content"],
            forked_from: Some("/payload/forked_from_id"),
            ..NO_REWINDS
        },
        quirks: &[Quirk::SavesUnsentFiles],
        ..CLAUDE_HOOKS
    }),
};

const GEMINI_SETTINGS: Place = Place::Movable {
    variable: "GEMINI_CLI_HOME",
    path: ".gemini/settings.json",
    usual: ".gemini/settings.json",
};

pub(super) const GEMINI: Facts = Facts {
    title: "Gemini CLI",
    program: Some("gemini"),
    servers_file: GEMINI_SETTINGS,
    servers_key: "mcpServers",
    server_keys: || json!({}),
    has_arguments_key: true,
    max_result_bytes: 24_000,
    memory: None,
    hooks: Some(Hooks {
        file: GEMINI_SETTINGS,
        events: &[
            event("SessionStart", Moment::Start),
            event("BeforeAgent", Moment::Prompt),
            event("BeforeTool", Moment::ToolCall),
            event("AfterTool", Moment::ToolResult),
            // It sends the automatic kind on every turn, before it knows whether it will compress.
            HookEvent { name: "PreCompress", moment: Moment::Compaction, matcher: Some("manual") },
        ],
        stop_word: "deny",
        resume: Resume::LosesAll,
        max_text_bytes: 24_000,
        uses_powershell_on_windows: true,
        command_result: CommandResult::Labelled,
        transcript: Transcript { prompt_content: &["/displayContent", "/content"], ..NO_REWINDS },
        ..CLAUDE_HOOKS
    }),
};

pub(super) const CURSOR: Facts = Facts {
    title: "Cursor",
    program: Some("cursor"),
    servers_file: Place::Home(".cursor/mcp.json"),
    servers_key: "mcpServers",
    server_keys: || json!({"type": "stdio"}),
    has_arguments_key: true,
    max_result_bytes: 24_000,
    memory: None,
    hooks: Some(Hooks {
        file: Place::Home(".cursor/hooks.json"),
        dialect: Dialect::Cursor,
        events: &[
            event("sessionStart", Moment::Start),
            event("beforeSubmitPrompt", Moment::Prompt),
            event("preToolUse", Moment::ToolCall),
            // It sends these only to the hooks in Claude Code's settings.
            event("postToolUse", Moment::ToolResult),
            event("postToolUseFailure", Moment::ToolFailure),
            event("subagentStart", Moment::Subagent),
        ],
        stop_word: "deny",
        uses_powershell_on_windows: true,
        transcript: NO_REWINDS,
        ..CLAUDE_HOOKS
    }),
};

pub(super) const VSCODE: Facts = Facts {
    title: "VS Code",
    program: Some("code"),
    servers_file: Place::Settings("Code/User/mcp.json"),
    servers_key: "servers",
    server_keys: || json!({"type": "stdio"}),
    has_arguments_key: true,
    // It diverts a result over 8,192 characters to a file.
    max_result_bytes: 7_500,
    memory: None,
    hooks: None,
};

pub(super) const CLAUDE_DESKTOP: Facts = Facts {
    title: "Claude Desktop",
    program: None,
    servers_file: Place::Packaged { family: "Claude_", path: "Claude/claude_desktop_config.json" },
    servers_key: "mcpServers",
    server_keys: || json!({}),
    has_arguments_key: true,
    max_result_bytes: 24_000,
    memory: None,
    hooks: None,
};

const QWEN_SETTINGS: Place =
    Place::Movable { variable: "QWEN_HOME", path: "settings.json", usual: ".qwen/settings.json" };

pub(super) const QWEN: Facts = Facts {
    title: "Qwen Code",
    program: Some("qwen"),
    servers_file: QWEN_SETTINGS,
    servers_key: "mcpServers",
    // Otherwise its model must first search for the tools.
    server_keys: || json!({"alwaysLoadTools": true}),
    has_arguments_key: true,
    max_result_bytes: 24_000,
    memory: Some(Memory {
        file: QWEN_SETTINGS,
        switches: &[&["memory", "enableManagedAutoMemory"]],
    }),
    hooks: Some(Hooks {
        file: QWEN_SETTINGS,
        // What a hook adds at a subagent's start does not reach the built-in subagents.
        events: &[
            event("SessionStart", Moment::Start),
            event("UserPromptSubmit", Moment::Prompt),
            event("PreToolUse", Moment::ToolCall),
            event("PostToolUse", Moment::ToolResult),
            event("PostToolUseFailure", Moment::ToolFailure),
            event("Stop", Moment::End),
        ],
        resume: Resume::LosesOpening,
        uses_powershell_on_windows: true,
        command_result: CommandResult::Labelled,
        transcript: Transcript {
            prompt_content: &["/message/parts"],
            forked_from: Some("/forkedFrom/sessionId"),
            ..CLAUDE_HOOKS.transcript
        },
        quirks: &[
            Quirk::NamesShell,
            Quirk::PromptsAfterTools,
            Quirk::ShowsLinesOnlyAtEnd,
            Quirk::LoadsFilesEarly,
        ],
        ..CLAUDE_HOOKS
    }),
};

const fn in_copilot_home(path: &'static str, usual: &'static str) -> Place {
    Place::Movable { variable: "COPILOT_HOME", path, usual }
}

pub(super) const COPILOT: Facts = Facts {
    title: "Copilot CLI",
    program: Some("copilot"),
    servers_file: in_copilot_home("mcp-config.json", ".copilot/mcp-config.json"),
    servers_key: "mcpServers",
    server_keys: || json!({"type": "stdio", "tools": ["*"]}),
    has_arguments_key: true,
    // It diverts a result over 20,480 bytes to a file.
    max_result_bytes: 19_000,
    memory: Some(Memory {
        file: in_copilot_home("settings.json", ".copilot/settings.json"),
        switches: &[&["memory"]],
    }),
    hooks: Some(Hooks {
        file: in_copilot_home("hooks/ziggurat.json", ".copilot/hooks/ziggurat.json"),
        dialect: Dialect::Copilot,
        // A subagent's task comes as a prompt.
        events: &[
            event("SessionStart", Moment::Start),
            event("UserPromptSubmit", Moment::Prompt),
            event("PreToolUse", Moment::ToolCall),
            event("PostToolUse", Moment::ToolResult),
            event("PreCompact", Moment::Compaction),
        ],
        resume: Resume::LosesOpening,
        // After a tool call it cuts at 10,240.
        max_text_bytes: 10_000,
        uses_powershell_on_windows: true,
        command_result: CommandResult::ClosingTag,
        transcript: Transcript {
            folder: Some(in_copilot_home("session-state", ".copilot/session-state")),
            prompt_kind: ("/type", "user.message"),
            prompt_content: &["/data/content"],
            ..NO_REWINDS
        },
        quirks: &[
            Quirk::StartsWithPrompt,
            Quirk::StartRacesPrompt,
            Quirk::LoadsFilesEarly,
            Quirk::ReloadsSkillsUnseen,
        ],
        ..CLAUDE_HOOKS
    }),
};

pub(super) const OPENCODE: Facts = Facts {
    title: "OpenCode",
    program: Some("opencode"),
    servers_file: Place::Movable {
        variable: "XDG_CONFIG_HOME",
        path: "opencode/opencode.json",
        usual: ".config/opencode/opencode.json",
    },
    servers_key: "mcp",
    server_keys: || json!({"type": "local"}),
    has_arguments_key: false,
    max_result_bytes: 24_000,
    memory: None,
    hooks: Some(Hooks {
        file: Place::Movable {
            variable: "XDG_CONFIG_HOME",
            path: "opencode/plugins/ziggurat.json",
            usual: ".config/opencode/plugins/ziggurat.json",
        },
        plugin: Some(include_str!("opencode.js")),
        uses_powershell_on_windows: true,
        quirks: &[Quirk::StartsWithPrompt, Quirk::RereadsInstructions],
        ..CLAUDE_HOOKS
    }),
};
