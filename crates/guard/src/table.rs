//! What each client loads. This is the only place that names a client's files.
//!
//! The end-to-end check `guard_table` plants a marker in each place, and sees what the real Claude
//! Code, Codex and Gemini CLI send to a model. The rows of Cursor and VS Code were not tried.

use ziggurat_clients::Client;

use self::{Kind::*, Place::*};

/// Where a client looks for a path.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Place {
    /// In the folder where it starts, and in every folder above.
    Above,
    /// In the folder where it starts, and above it as far as the top of the repository.
    Repository,
    /// In the user's home folder.
    User,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Kind {
    /// One file, which can import others with `@path`.
    Instructions,
    /// A folder of such files.
    Rules,
    /// One file, with no imports.
    Text,
    /// A folder in which every file counts.
    Folder,
    /// Settings, with the project's scripts that they name.
    Settings,
    /// The lines of an environment file that steer the client.
    Environment,
    /// The user's own settings. They need no signature, but can name more files to load.
    UserSettings,
    /// A folder of plugins, each of which has [`PLUGIN_PARTS`]. `*` stands for any name.
    Plugins,
    /// The client's own memory. [`memory`](crate::memory) finds the project's part of it.
    Memory,
}

pub(crate) struct Row {
    pub(crate) places: &'static [Place],
    pub(crate) path: &'static str,
    pub(crate) kind: Kind,
}

const fn row(places: &'static [Place], path: &'static str, kind: Kind) -> Row {
    Row { places, path, kind }
}

pub(crate) const TABLE: [(Client, &[Row]); 5] = [
    (
        Client::ClaudeCode,
        &[
            row(&[User], ".claude/settings.json", UserSettings),
            row(&[Repository], ".claude/settings.json", Settings),
            row(&[Repository], ".claude/settings.local.json", Settings),
            row(&[Above], ".mcp.json", Settings),
            row(&[Above], "CLAUDE.md", Instructions),
            row(&[Above], "CLAUDE.local.md", Instructions),
            row(&[Above], "AGENTS.md", Instructions),
            row(&[Above], ".claude/AGENTS.md", Instructions),
            row(&[Above, User], ".claude/CLAUDE.md", Instructions),
            row(&[Above, User], ".claude/rules", Rules),
            row(&[Repository, User], ".claude/skills", Folder),
            row(&[Repository, User], ".claude/commands", Folder),
            row(&[Repository, User], ".claude/agents", Folder),
            row(&[Repository, User], ".claude/output-styles", Folder),
            row(&[Repository, User], ".claude/workflows", Folder),
            row(&[Repository, User], ".claude/agent-memory", Folder),
            row(&[Repository], ".claude/agent-memory-local", Folder),
            row(&[User], ".claude/plugins/cache/*/*/*", Plugins),
            row(&[User], ".claude/projects", Memory),
        ],
    ),
    (
        Client::Codex,
        &[
            row(&[User], ".codex/config.toml", UserSettings),
            row(&[Repository], ".codex/config.toml", Settings),
            row(&[Repository], ".codex/hooks.json", Settings),
            row(&[Above], "AGENTS.md", Text),
            row(&[Above], "AGENTS.override.md", Text),
            row(&[User], ".codex/AGENTS.md", Text),
            row(&[User], ".codex/AGENTS.override.md", Text),
            row(&[Repository, User], ".agents/skills", Folder),
            row(&[Repository, User], ".codex/skills", Folder),
            row(&[Repository, User], ".codex/agents", Folder),
            row(&[Repository], ".codex/rules", Folder),
            row(&[User], ".codex/prompts", Folder),
            row(&[User], ".codex/plugins/cache/*/*/*", Plugins),
            row(&[User], ".codex/memories", Memory),
        ],
    ),
    (
        Client::Gemini,
        &[
            row(&[User], ".gemini/settings.json", UserSettings),
            row(&[Repository], ".gemini/settings.json", Settings),
            row(&[Above, User], ".gemini/.env", Environment),
            row(&[Above, User], ".env", Environment),
            row(&[Above], "GEMINI.md", Instructions),
            row(&[User], ".gemini/GEMINI.md", Instructions),
            row(&[Repository], ".gemini/system.md", Text),
            row(&[Repository, User], ".gemini/skills", Folder),
            row(&[Repository, User], ".agents/skills", Folder),
            row(&[Repository, User], ".gemini/commands", Folder),
            row(&[Repository, User], ".gemini/agents", Folder),
            row(&[Repository], ".gemini/policies", Folder),
            row(&[User], ".gemini/extensions/*", Plugins),
            row(&[User], ".gemini/tmp", Memory),
        ],
    ),
    (
        Client::Cursor,
        &[
            row(&[Repository], ".cursor/mcp.json", Settings),
            row(&[Repository], ".cursor/hooks.json", Settings),
            row(&[Repository], ".cursorrules", Text),
            row(&[Repository], ".cursor/rules", Folder),
            row(&[Repository, User], ".cursor/commands", Folder),
            row(&[Repository, User], ".cursor/skills", Folder),
            row(&[Repository, User], ".cursor/agents", Folder),
            row(&[User], ".agents/skills", Folder),
            row(&[User], ".claude/skills", Folder),
        ],
    ),
    (
        Client::Vscode,
        &[
            row(&[Repository], ".vscode/mcp.json", Settings),
            row(&[Repository], ".github/copilot-instructions.md", Text),
            row(&[Repository], ".github/instructions", Folder),
            row(&[Repository], ".github/prompts", Folder),
            row(&[Repository], ".github/agents", Folder),
            row(&[Repository], ".github/skills", Folder),
            row(&[Repository], ".github/hooks", Folder),
        ],
    ),
];

pub(crate) const PLUGIN_PARTS: [(&str, Kind); 11] = [
    ("skills", Folder),
    ("commands", Folder),
    ("agents", Folder),
    ("output-styles", Folder),
    ("policies", Folder),
    ("GEMINI.md", Instructions),
    ("hooks/hooks.json", Settings),
    (".mcp.json", Settings),
    (".claude-plugin/plugin.json", Settings),
    (".codex-plugin/plugin.json", Settings),
    ("gemini-extension.json", Settings),
];

/// A variable that moves a client's folder: its name, the folder, and what to add to its value.
pub(crate) const MOVED_FOLDERS: [(&str, &str, &str); 3] = [
    ("CLAUDE_CONFIG_DIR", ".claude", ""),
    ("CODEX_HOME", ".codex", ""),
    ("GEMINI_CLI_HOME", ".gemini", ".gemini"),
];

/// Codex writes its built-in skills here, and again after each update.
pub(crate) const BUILT_IN_SKILLS: &str = ".codex/skills/.system";

/// What a setting says about the files to load.
#[derive(Clone, Copy)]
pub(crate) enum Meaning {
    /// More names for instruction files, and the user's folder in which they count too.
    InstructionNames(Option<&'static str>),
    /// More folders to take instruction files from.
    WorkFolders,
    /// A file of instructions.
    File,
    MemoryFolder,
    MemorySwitch,
}

pub(crate) const SETTINGS: [(Client, &str, Meaning); 9] = [
    (Client::ClaudeCode, "/autoMemoryEnabled", Meaning::MemorySwitch),
    (Client::ClaudeCode, "/autoMemoryDirectory", Meaning::MemoryFolder),
    (Client::Codex, "/memories/use_memories", Meaning::MemorySwitch),
    (Client::Codex, "/project_doc_fallback_filenames", Meaning::InstructionNames(None)),
    (Client::Codex, "/model_instructions_file", Meaning::File),
    (Client::Codex, "/experimental_compact_prompt_file", Meaning::File),
    (Client::Gemini, "/context/fileName", Meaning::InstructionNames(Some(".gemini"))),
    (Client::Gemini, "/contextFileName", Meaning::InstructionNames(Some(".gemini"))),
    (Client::Gemini, "/context/includeDirectories", Meaning::WorkFolders),
];

/// The settings that Claude Code rewrites when a person answers one of its questions or uses one
/// of its menus. The servers and styles that they choose among are signed themselves.
pub(crate) const REWRITTEN_SETTINGS: [&str; 8] = [
    "/permissions/allow",
    "/permissions/additionalDirectories",
    "/enabledMcpjsonServers",
    "/disabledMcpjsonServers",
    "/enableAllProjectMcpServers",
    "/outputStyle",
    "/spinnerTipsEnabled",
    "/prefersReducedMotion",
];

/// Settings that list paths in order to grant or refuse access, and run nothing.
pub(crate) const ACCESS_SETTINGS: [&str; 3] = ["permissions", "sandbox", "claudeMdExcludes"];

/// In an environment file, the lines that replace Gemini CLI's prompt, folders or model.
pub(crate) const STEERING_VARIABLES: [&str; 3] =
    ["GEMINI_SYSTEM_MD", "GEMINI_CLI_", "GOOGLE_GEMINI_BASE_URL"];

/// Installed packages. A client loads nothing from them until a tool call reaches inside.
#[rustfmt::skip]
pub(crate) const PACKAGE_FOLDERS: [&str; 11] = [
    "node_modules", "bower_components", ".yarn", ".pnpm-store", "site-packages", ".venv", "venv",
    ".tox", "vendor", "Pods", ".git",
];

/// A file of these kinds that a command names is its data, which changes in ordinary use.
pub(crate) const DATA_EXTENSIONS: [&str; 9] =
    ["log", "db", "sqlite", "sqlite3", "json", "jsonl", "lock", "env", "pid"];
