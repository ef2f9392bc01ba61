//! What each client loads. This is the only place that names a client's files.

mod rows;

use ziggurat_clients::Client;

use self::Kind::*;
pub(crate) use self::rows::TABLE;

/// Where a client looks for a path.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Place {
    /// In the folder where it starts, and in every folder above.
    Above,
    /// In the folder where it starts, and above it as far as the top of the repository.
    Repository,
    /// In a worktree, also at the same place in the main checkout. A folder is taken from there
    /// only if the worktree has none.
    MainCheckout,
    /// In the user's home folder.
    User,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Kind {
    /// One file, which can import others with `@path`.
    Instructions,
    /// A folder of such files.
    Rules,
    /// One file of instructions, with no imports.
    Prose,
    /// Such a file, which is loaded only where none of [`USUAL_INSTRUCTIONS`] is.
    Fallback,
    /// Any other one file, which may be run.
    Text,
    /// A folder in which every file counts.
    Folder,
    /// Such a folder, whose JSON files are [`Settings`](Self::Settings).
    Hooks,
    /// The files that match a pattern with `*` and `**`.
    Pattern,
    /// A folder that has the [`OPENCODE_PARTS`].
    OpenCodeFolder,
    /// A folder of skills.
    Skills,
    /// One skill, which is signed as a tree.
    Skill,
    /// Settings, with the project's scripts that they name.
    Settings,
    /// The lines of an environment file that steer the client.
    Environment,
    /// The user's own settings. They need no signature, but can name more files to load.
    UserSettings,
    /// Prompts that the client sends by itself, at set times.
    Schedule,
    /// A plugin or an extension, which is signed as a tree. Its client loads [`PLUGIN_PARTS`].
    Plugin,
    /// Several of those. `*` stands for any name.
    Plugins,
    /// A plugin's settings, which can name more of its parts with [`MANIFEST_KEYS`].
    Manifest,
    /// Says where a linked extension is. Like the next, it needs no signature itself.
    PluginLink,
    /// Claude Code's record of where its marketplaces are.
    Marketplaces,
    /// Its record of where the installed plugins are, and of what their entries declared.
    InstalledPlugins,
    /// The client's own memory. [`memory`](crate::memory) finds the project's part of it.
    Memory,
}

pub(crate) struct Row {
    pub(crate) places: &'static [Place],
    pub(crate) path: &'static str,
    pub(crate) kind: Kind,
}

/// What OpenCode loads from each of its folders, under this name and with an `s` after it.
pub(crate) const OPENCODE_PARTS: [(&str, Kind); 4] =
    [("skill", Skills), ("agent", Folder), ("command", Folder), ("mode", Folder)];

/// What it runs from there, named in the same way. A person's own code is like their own hooks, and
/// needs no signature.
pub(crate) const OPENCODE_CODE: [(&str, Kind); 2] = [("plugin", Folder), ("tool", Folder)];

pub(crate) const OPENCODE_HOME: &str = ".config/opencode";

/// The files of OpenCode's whose names many projects use for something else.
pub(crate) const ORDINARY_NAMES: [&str; 3] = ["CONTEXT.md", "tui.json", "tui.jsonc"];

pub(crate) const USUAL_INSTRUCTIONS: [&str; 2] = ["AGENTS.md", "CLAUDE.md"];

/// The files that a client writes for itself, each with the SHA-256 of a text that it is known to write.
pub(crate) const BUILT_IN_TEXTS: [(&str, &str); 1] = [(
    ".qwen/output-language.md",
    "0c61823b23e53d1d056f31d28904e7170e7bb26d76e349598bc2927c8fabd005",
)];

/// Where a folder that is a marketplace lists its plugins. Only Copilot CLI knows all but the first.
pub(crate) const LISTINGS: [&str; 4] = [
    ".claude-plugin/marketplace.json",
    ".github/plugin/marketplace.json",
    ".plugin/marketplace.json",
    "marketplace.json",
];

/// Claude Code's cache of plugins, and its records of where they came from.
pub(crate) const CLAUDE_PLUGINS: &str = ".claude/plugins";

pub(crate) const PLUGIN_PARTS: [(&str, Kind); 30] = [
    ("skills", Skills),
    ("commands", Folder),
    ("agents", Folder),
    ("output-styles", Folder),
    ("workflows", Folder),
    ("policies", Folder),
    (".codex-plugin/migrated-command-skills", Skills),
    ("GEMINI.md", Instructions),
    ("QWEN.md", Instructions),
    ("rules", Folder),
    ("hooks/hooks.json", Settings),
    ("hooks.json", Settings),
    (".github/mcp.json", Settings),
    ("lsp.json", Settings),
    ("monitors/monitors.json", Settings),
    ("settings.json", Settings),
    ("mcp.json", Settings),
    (".mcp.json", Settings),
    (".lsp.json", Settings),
    (".app.json", Settings),
    ("plugin.json", Manifest),
    (".claude-plugin/plugin.json", Manifest),
    (".codex-plugin/plugin.json", Manifest),
    (".cursor-plugin/plugin.json", Manifest),
    (".github/plugin/plugin.json", Manifest),
    (".plugin/plugin.json", Manifest),
    (EXTENSION_MANIFESTS[0], Manifest),
    (EXTENSION_MANIFESTS[1], Manifest),
    (".gemini-extension-install.json", PluginLink),
    (".qwen-extension-install.json", PluginLink),
];

/// The keys with which a manifest, or a marketplace's entry, gives the paths of a plugin's parts.
pub(crate) const MANIFEST_KEYS: [(&str, Kind); 12] = [
    ("/skills", Skills),
    ("/commands", Folder),
    ("/agents", Folder),
    ("/outputStyles", Folder),
    ("/workflows", Folder),
    ("/contextFileName", Instructions),
    ("/hooks", Settings),
    ("/mcpServers", Settings),
    ("/lspServers", Settings),
    ("/apps", Settings),
    ("/monitors", Settings),
    ("/experimental/monitors", Settings),
];

/// The keys of a marketplace's entry that describe a plugin to a person, or say where it is.
#[rustfmt::skip]
pub(crate) const PLUGIN_DETAILS: [&str; 14] = [
    "name", "displayName", "source", "description", "version", "author", "homepage", "repository",
    "license", "keywords", "category", "tags", "strict", "relativeSource",
];

/// A variable that moves a client's folder: its name, the folder, and what to add to its value.
pub(crate) const MOVED_FOLDERS: [(&str, &str, &str); 6] = [
    ("CLAUDE_CONFIG_DIR", ".claude", ""),
    ("CODEX_HOME", ".codex", ""),
    ("GEMINI_CLI_HOME", ".gemini", ".gemini"),
    ("COPILOT_HOME", ".copilot", ""),
    ("QWEN_HOME", ".qwen", ""),
    ("XDG_CONFIG_HOME", OPENCODE_HOME, "opencode"),
];

/// The clients' other folders in the home folder.
pub(crate) const FIXED_FOLDERS: [&str; 3] = [".agents", ".cursor", ".opencode"];

/// Codex writes its built-in skills here, and again after each update.
pub(crate) const BUILT_IN_SKILLS: &str = ".codex/skills/.system";

/// Claude Code keeps the skills of the user's account two folders below this one.
pub(crate) const SYNCED_SKILLS: &str = ".claude/skills/synced";

/// The file that makes a folder a skill.
pub(crate) const SKILL_FILE: &str = "SKILL.md";

/// The folders among or within skills and plugins that tools fill, and from which no client loads.
/// One that has a [`SKILL_FILE`] is a skill like any other.
#[rustfmt::skip]
pub(crate) const TOOLS_FOLDERS: [&str; 11] = [
    "node_modules", ".venv", "venv", "site-packages", ".tox", ".git", ".trash", ".in_use",
    ".pytest_cache", ".mypy_cache", ".ruff_cache",
];

/// How many folders deep Codex looks for skills, also in installed packages.
pub(crate) const CODEX_SKILL_DEPTH: usize = 6;

/// The record, beside the extensions, of where each is switched off.
pub(crate) const EXTENSION_SWITCHES: &str = "extension-enablement.json";

/// Gives an extension the name that this record uses.
pub(crate) const EXTENSION_MANIFESTS: [&str; 2] = ["gemini-extension.json", "qwen-extension.json"];

/// What a setting says about the files to load.
#[derive(Clone, Copy)]
pub(crate) enum Meaning {
    /// More names for instruction files, and the user's folder in which they count too.
    InstructionNames(Option<&'static str>),
    /// More folders to take instruction files from.
    WorkFolders,
    /// A file of instructions.
    File,
    /// Such files, by patterns from the start folder and from each above it in the repository.
    Patterns,
    /// Texts in which `{file:PATH}` stands for that file's.
    Includes,
    SkillFolders,
    MemoryFolder,
    MemorySwitch,
    EnabledPlugins,
    Marketplaces,
    /// A list of plugins' folders, written like `PATH`.
    PluginFolders,
    /// Such a list of folders that are laid out like [`CLAUDE_PLUGINS`].
    PluginStores,
}

pub(crate) const SETTINGS: [(Client, &str, Meaning); 28] = [
    (Client::ClaudeCode, "/enabledPlugins", Meaning::EnabledPlugins),
    (Client::ClaudeCode, "/extraKnownMarketplaces", Meaning::Marketplaces),
    (Client::ClaudeCode, "/env/CLAUDE_CODE_PLUGIN_DIRS", Meaning::PluginFolders),
    (Client::ClaudeCode, "/env/CLAUDE_CODE_PLUGIN_CACHE_DIR", Meaning::PluginStores),
    (Client::ClaudeCode, "/env/CLAUDE_CODE_PLUGIN_SEED_DIR", Meaning::PluginStores),
    (Client::ClaudeCode, "/autoMemoryEnabled", Meaning::MemorySwitch),
    (Client::ClaudeCode, "/autoMemoryDirectory", Meaning::MemoryFolder),
    (Client::Codex, "/plugins", Meaning::EnabledPlugins),
    (Client::Codex, "/memories/use_memories", Meaning::MemorySwitch),
    (Client::Codex, "/project_doc_fallback_filenames", Meaning::InstructionNames(None)),
    (Client::Codex, "/model_instructions_file", Meaning::File),
    (Client::Codex, "/experimental_compact_prompt_file", Meaning::File),
    (Client::Gemini, "/context/fileName", Meaning::InstructionNames(Some(".gemini"))),
    (Client::Gemini, "/contextFileName", Meaning::InstructionNames(Some(".gemini"))),
    (Client::Gemini, "/context/includeDirectories", Meaning::WorkFolders),
    (Client::Copilot, "/enabledPlugins", Meaning::EnabledPlugins),
    (Client::Copilot, "/extraKnownMarketplaces", Meaning::Marketplaces),
    (Client::Copilot, "/skillDirectories", Meaning::SkillFolders),
    (Client::OpenCode, "/instructions", Meaning::Patterns),
    (Client::OpenCode, "/skills/paths", Meaning::SkillFolders),
    (Client::OpenCode, "/agent", Meaning::Includes),
    (Client::OpenCode, "/mode", Meaning::Includes),
    (Client::OpenCode, "/command", Meaning::Includes),
    (Client::Qwen, "/context/fileName", Meaning::InstructionNames(Some(".qwen"))),
    (Client::Qwen, "/contextFileName", Meaning::InstructionNames(Some(".qwen"))),
    (Client::Qwen, "/context/includeDirectories", Meaning::WorkFolders),
    (Client::Qwen, "/skills/directories", Meaning::SkillFolders),
    (Client::Qwen, "/memory/enableManagedAutoMemory", Meaning::MemorySwitch),
];

/// The settings into which a client writes a key of its own, and that key. It names their format.
pub(crate) const STAMPED_SETTINGS: [(&str, &str); 3] = [
    ("opencode.json", "$schema"),
    ("opencode.jsonc", "$schema"),
    (".qwen/settings.json", "$version"),
];

/// Where Claude Code saves a person's own choices for a project.
pub(crate) const LOCAL_SETTINGS: &str = ".claude/settings.local.json";

/// The files that a client's manual gives a person for themselves.
pub(crate) const LOCAL_FILES: [&str; 5] = [
    LOCAL_SETTINGS,
    "CLAUDE.local.md",
    "AGENTS.override.md",
    "QWEN.local.md",
    "copilot/settings.local.json",
];

/// The settings that Claude Code rewrites there when a person answers one of its questions or uses
/// one of its menus. The servers and styles that they choose among are signed themselves.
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

/// The settings there that only choose a model or a look.
pub(crate) const CHOSEN_SETTINGS: [&str; 4] =
    ["/model", "/effortLevel", "/alwaysThinkingEnabled", "/theme"];

/// Settings that list paths in order to grant or refuse access, and run nothing.
pub(crate) const ACCESS_SETTINGS: [&str; 3] = ["permissions", "sandbox", "claudeMdExcludes"];

/// In an environment file, the lines that replace a client's prompt, folders or model, or stop its hooks.
#[rustfmt::skip]
pub(crate) const STEERING_VARIABLES: [&str; 7] = [
    "GEMINI_SYSTEM_MD", "GEMINI_CLI_", "GOOGLE_GEMINI_BASE_URL",
    "QWEN_SYSTEM_", "QWEN_CODE_SIMPLE", "QWEN_CODE_SAFE_MODE", "QWEN_CODE_SYSTEM_",
];

/// Installed packages. A client loads nothing from them until a tool call reaches inside.
#[rustfmt::skip]
pub(crate) const PACKAGE_FOLDERS: [&str; 11] = [
    "node_modules", "bower_components", ".yarn", ".pnpm-store", "site-packages", ".venv", "venv",
    ".tox", "vendor", "Pods", ".git",
];

/// A file of these kinds that a command names is its data, which changes in ordinary use.
pub(crate) const DATA_EXTENSIONS: [&str; 9] =
    ["log", "db", "sqlite", "sqlite3", "json", "jsonl", "lock", "env", "pid"];
