//! What `connect --guard` tells a person, since a hook alone does not stop every project.

use serde_json::{Value, json};
use ziggurat::{
    CommandLine, Step,
    connect::{Client, Setup, User},
};

use crate::{steps, terminal::Terminal};

pub(super) fn advise(terminal: &Terminal, setup: &Setup, is_installed: bool) {
    let (client, err, user) = (setup.client, terminal.err, User::current().ok());
    let memory_file = user.as_ref().and_then(|user| user.memory_settings_file(client));
    err.line("");
    match (client.settings_without_memory(), memory_file) {
        (Some(_), Some(file))
            if is_installed && user.as_ref().is_some_and(|it| !it.is_memory_off(client)) =>
        {
            err.line(format_args!(
                "Its own memory stays on, as you set it in {file}. You have to approve whatever it saves."
            ));
        }
        (Some(_), _) if is_installed => {
            err.line(format_args!("{}'s own memory is now off.", client.title()));
        }
        (Some(settings), Some(file)) => {
            err.line(format_args!("To turn its own memory off, set these in {file}: {settings}"));
        }
        _ => err.line("Its own memory has no switch, so you have to approve whatever it saves."),
    }
    if let Some(folder) = user.and_then(|user| user.memory_folder(client)) {
        err.line("To keep what it has learned, import that and review it:");
        terminal.next(steps::render(&Step::Import { file: folder.into() }));
    }

    err.line("");
    err.line("A project's settings can switch hooks off. Three things close that gap.");
    err.line("1. Check before the client starts:");
    let program = client.program().unwrap_or(client.as_str());
    let pinned = CommandLine::default().in_vault(&setup.launch.root).with_pins(&setup.launch.pins);
    let guard = pinned.with_floors(&setup.launch.floors).render(&Step::Guard);
    terminal.next(format_args!("{guard} && {program}"));
    err.line("2. Check each pull request: copy config/github/guard-check.yml from Ziggurat.");
    let Some((file, settings)) = managed(setup) else {
        return err.line("3. Have an administrator install the hooks as managed settings.");
    };
    err.line(format_args!("3. Have an administrator put this into {file}:"));
    settings.lines().for_each(|line| err.line(format_args!("  {line}")));
}

/// The file whose settings outrank a project's, and what keeps the hooks on there.
fn managed(setup: &Setup) -> Option<(&'static str, String)> {
    let with_hooks = |mut settings: Value| {
        settings["hooks"] = setup.hook_settings().unwrap_or_default()["hooks"].take();
        settings.to_string()
    };
    let ([linux, macos, windows], settings) = match setup.client {
        Client::ClaudeCode => (
            [
                "/etc/claude-code/managed-settings.json",
                "/Library/Application Support/ClaudeCode/managed-settings.json",
                r"C:\Program Files\ClaudeCode\managed-settings.json",
            ],
            with_hooks(json!({"disableAllHooks": false})),
        ),
        Client::Codex => (
            [
                "/etc/codex/requirements.toml",
                "/etc/codex/requirements.toml",
                r"C:\ProgramData\OpenAI\Codex\requirements.toml",
            ],
            "[features]\nhooks = true".into(),
        ),
        Client::Gemini => (
            [
                "/etc/gemini-cli/settings.json",
                "/Library/Application Support/GeminiCli/settings.json",
                r"C:\ProgramData\gemini-cli\settings.json",
            ],
            with_hooks(json!({"hooksConfig": {"enabled": true}})),
        ),
        Client::Qwen => (
            [
                "/etc/qwen-code/settings.json",
                "/Library/Application Support/QwenCode/settings.json",
                r"C:\ProgramData\qwen-code\settings.json",
            ],
            json!({"disableAllHooks": false}).to_string(),
        ),
        Client::Copilot => (
            [
                "/etc/github-copilot/policy.d/ziggurat.json",
                "/etc/github-copilot/policy.d/ziggurat.json",
                r"C:\ProgramData\GitHub\Copilot\policy.d\ziggurat.json",
            ],
            with_hooks(json!({"version": 1})),
        ),
        _ => return None,
    };
    let file = match std::env::consts::OS {
        "macos" => macos,
        "windows" => windows,
        _ => linux,
    };
    Some((file, settings))
}
