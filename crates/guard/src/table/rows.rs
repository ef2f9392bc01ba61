//! The files and folders that each client loads.
//!
//! The end-to-end check `guard_table` plants a marker in each place, and sees what the real
//! clients send to a model. The rows of Cursor and VS Code were not tried.
//!
//! A project's files are guarded whichever client runs, so a file that several clients load in the
//! same way has only one row.

use ziggurat_clients::Client;

use super::{Kind, Kind::*, LOCAL_SETTINGS, Place, Place::*, Row};

const fn row(places: &'static [Place], path: &'static str, kind: Kind) -> Row {
    Row { places, path, kind }
}

pub(crate) const TABLE: [(Client, &[Row]); 8] = [
    (
        Client::ClaudeCode,
        &[
            row(&[User], ".claude/settings.json", UserSettings),
            row(&[Repository], ".claude/settings.json", Settings),
            row(&[Repository, MainCheckout], LOCAL_SETTINGS, Settings),
            row(&[Above], ".mcp.json", Settings),
            row(&[Above], "CLAUDE.md", Instructions),
            row(&[Above], "CLAUDE.local.md", Instructions),
            row(&[Above], "AGENTS.md", Instructions),
            row(&[Above], ".claude/AGENTS.md", Instructions),
            row(&[Above, User], ".claude/CLAUDE.md", Instructions),
            row(&[Above, User], ".claude/rules", Rules),
            row(&[Repository, MainCheckout, User], ".claude/skills", Skills),
            row(&[Repository, MainCheckout, User], ".claude/commands", Folder),
            row(&[Repository, MainCheckout, User], ".claude/agents", Folder),
            row(&[Repository, MainCheckout, User], ".claude/output-styles", Folder),
            row(&[Repository, User], ".claude/workflows", Folder),
            row(&[Repository, User], ".claude/agent-memory", Folder),
            row(&[Repository], ".claude/agent-memory-local", Folder),
            row(&[Repository, User], ".claude/loop.md", Text),
            row(&[Repository], ".claude/scheduled_tasks.json", Schedule),
            row(&[User], ".claude/plugins/synced/*/*", Plugins),
            row(&[User], ".claude/projects", Memory),
        ],
    ),
    (
        Client::Codex,
        &[
            row(&[User], ".codex/config.toml", UserSettings),
            row(&[Repository, MainCheckout], ".codex/config.toml", Settings),
            row(&[Repository, MainCheckout], ".codex/hooks.json", Settings),
            row(&[Above], "AGENTS.md", Prose),
            row(&[Above], "AGENTS.override.md", Prose),
            row(&[User], ".codex/AGENTS.md", Prose),
            row(&[User], ".codex/AGENTS.override.md", Prose),
            row(&[Repository, User], ".agents/skills", Skills),
            row(&[Repository, User], ".codex/skills", Skills),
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
            row(&[Repository, User], ".gemini/skills", Skills),
            row(&[Repository, User], ".agents/skills", Skills),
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
            row(&[Repository, User], ".cursor/skills", Skills),
            row(&[Repository, User], ".cursor/agents", Folder),
            row(&[User], ".agents/skills", Skills),
            row(&[User], ".claude/skills", Skills),
        ],
    ),
    (
        Client::Vscode,
        &[
            row(&[Repository], ".vscode/mcp.json", Settings),
            row(&[Repository], ".github/instructions", Folder),
            row(&[Repository], ".github/prompts", Folder),
            row(&[Repository], ".github/agents", Folder),
            row(&[Repository], ".github/skills", Skills),
        ],
    ),
    (
        Client::Copilot,
        &[
            row(&[User], ".copilot/settings.json", UserSettings),
            row(&[Repository], ".github/copilot/settings.json", Settings),
            row(&[Repository], ".github/copilot/settings.local.json", Settings),
            row(&[Repository], ".github/mcp.json", Settings),
            row(&[Repository], ".github/lsp.json", Settings),
            row(&[Repository], ".github/copilot-instructions.md", Instructions),
            row(&[Repository], ".github/hooks", Hooks),
            row(&[Repository], ".github/extensions", Folder),
            row(&[User], ".copilot/copilot-instructions.md", Instructions),
            row(&[User], ".copilot/instructions", Folder),
            row(&[User], ".copilot/skills", Skills),
            row(&[User], ".copilot/agents", Folder),
            row(&[User], ".copilot/installed-plugins/*/*", Plugins),
            row(&[User], ".agents/skills", Skills),
            // VS Code runs the same hook, and loads these too.
            row(&[User], ".claude/rules", Rules),
            row(&[User], ".claude/skills", Skills),
            row(&[User], ".claude/agents", Folder),
        ],
    ),
    (
        Client::OpenCode,
        &[
            row(&[User], ".config/opencode/config.json", UserSettings),
            row(&[User], ".config/opencode/opencode.json", UserSettings),
            row(&[User], ".config/opencode/opencode.jsonc", UserSettings),
            row(&[Above], "opencode.json", Settings),
            row(&[Above], "opencode.jsonc", Settings),
            row(&[Above, User], ".opencode/opencode.json", Settings),
            row(&[Above, User], ".opencode/opencode.jsonc", Settings),
            row(&[Above], "tui.json", Settings),
            row(&[Above], "tui.jsonc", Settings),
            row(&[Above], ".opencode/tui.json", Settings),
            row(&[Above], ".opencode/tui.jsonc", Settings),
            row(&[Above], "CONTEXT.md", Fallback),
            row(&[User], ".config/opencode/AGENTS.md", Prose),
            row(&[User], ".claude/CLAUDE.md", Prose),
            row(&[User], ".claude/skills", Skills),
            row(&[User], ".agents/skills", Skills),
            row(&[Repository, User], ".opencode", OpenCodeFolder),
            row(&[User], ".config/opencode", OpenCodeFolder),
        ],
    ),
    (
        Client::Qwen,
        &[
            row(&[User], ".qwen/settings.json", UserSettings),
            row(&[Repository], ".qwen/settings.json", Settings),
            row(&[Above, User], ".qwen/.env", Environment),
            row(&[Above, User], ".env", Environment),
            row(&[Above], "QWEN.md", Instructions),
            row(&[Repository], ".qwen/QWEN.local.md", Instructions),
            row(&[User], ".qwen/QWEN.md", Instructions),
            row(&[User], ".qwen/AGENTS.md", Instructions),
            row(&[Repository, User], ".qwen/output-language.md", Instructions),
            row(&[Repository], ".qwen/system.md", Text),
            row(&[Repository, User], ".qwen/loop.md", Text),
            row(&[Repository, User], ".qwen/rules", Folder),
            row(&[Repository, User], ".qwen/skills", Skills),
            row(&[User], ".agents/skills", Skills),
            row(&[Repository, User], ".qwen/commands", Folder),
            row(&[Repository, User], ".qwen/agents", Folder),
            row(&[Repository, User], ".qwen/output-styles", Folder),
            row(&[Repository, User], ".qwen/workflows", Folder),
            row(&[Repository], ".qwen/team-memory", Folder),
            row(&[Repository], ".qwen/memory", Folder),
            row(&[User], ".qwen/extensions/*", Plugins),
            row(&[User], ".qwen/projects", Memory),
        ],
    ),
];
