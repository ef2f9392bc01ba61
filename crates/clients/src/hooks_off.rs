//! Whether a client will run the hooks that are installed. It says nothing when it does not.

use camino::Utf8PathBuf;
use serde_json::{Value, json};
use ziggurat_canon::Sha256;

use crate::{Client, Parts, User, disk, entries::OurHook};

/// With one of these in the `env` of its settings, a client runs no hook.
const CLAUDE_MODES: [&str; 2] = ["CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE"];
const QWEN_MODES: [&str; 2] = ["QWEN_CODE_SIMPLE", "QWEN_CODE_SAFE_MODE"];
/// The timeout that Codex hashes for a hook that has none.
const CODEX_TIMEOUT_SECONDS: u64 = 600;

/// Why a client does not run Ziggurat's hooks.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message states its case")]
pub enum HooksOff {
    #[error("`{setting}` in {file} switches its hooks off. Remove that setting")]
    Setting { file: Utf8PathBuf, setting: String },
    #[error("Codex runs a hook only once you have trusted it. Start Codex, and type /hooks")]
    Untrusted,
    #[error("its settings have no hook for {0}")]
    Missing(&'static str),
    #[error("the plugin that runs its hooks is missing, or is another version's")]
    Plugin,
}

/// The user's own settings for one client.
#[derive(Clone, Copy)]
pub(crate) struct Settings<'a> {
    pub(crate) in_servers_file: &'a Value,
    pub(crate) in_hooks_file: &'a Value,
}

impl User {
    pub(crate) fn hooks_off(
        &self,
        client: Client,
        parts: Parts,
        hooks: &[OurHook<'_>],
        settings: Settings<'_>,
    ) -> Option<HooksOff> {
        let hooks_file = self.hooks_file(client).filter(|_| parts.hooks)?;
        let mut needed = client.facts().hooks.iter().flat_map(|it| it.events);
        let missing = needed.find(|event| {
            parts.need(client, event.moment) && hooks.iter().all(|it| it.event != event.name)
        });
        let (file, setting) = match client {
            Client::ClaudeCode => {
                (hooks_file.clone(), switch_or_mode(settings.in_hooks_file, CLAUDE_MODES))
            }
            Client::Gemini => (hooks_file.clone(), gemini_switch(settings.in_hooks_file, hooks)),
            Client::Codex => (self.servers_file(client), codex_switch(settings.in_servers_file)),
            Client::Qwen => {
                (hooks_file.clone(), switch_or_mode(settings.in_hooks_file, QWEN_MODES))
            }
            Client::Copilot => (hooks_file.clone(), all_hooks_switch(settings.in_hooks_file)),
            _ => (hooks_file.clone(), None),
        };
        let is_outdated = |(file, text): &(Utf8PathBuf, &str)| {
            disk::read(file).ok().flatten().as_deref() != Some(text.as_bytes())
        };
        let is_untrusted = |hook| !self.codex_trusts(settings.in_servers_file, &hooks_file, hook);
        (setting.map(|setting| HooksOff::Setting { file, setting }))
            .or(missing.map(|event| HooksOff::Missing(event.name)))
            .or(self.plugin(client).filter(is_outdated).map(|_| HooksOff::Plugin))
            .or((client == Client::Codex && hooks.iter().any(is_untrusted))
                .then_some(HooksOff::Untrusted))
    }

    /// Codex files its trust under the hook's file, event and place, with a hash of the hook.
    fn codex_trusts(&self, settings: &Value, file: &Utf8PathBuf, hook: &OurHook<'_>) -> bool {
        // It follows the links to its folder only where a variable names that folder.
        let real_folder = file.parent().and_then(|it| ziggurat_vault::resolve(it).ok());
        let moved = real_folder.filter(|_| self.is_moved(Client::Codex));
        let file = moved.zip(file.file_name()).map_or(file.clone(), |(it, name)| it.join(name));
        let (event, (entry, handler)) = (snake_case(hook.event), hook.place);
        let state = &settings["hooks"]["state"][format!("{file}:{event}:{entry}:{handler}")];
        state["enabled"] != false
            && state["trusted_hash"] == format!("sha256:{}", codex_hash(&event, hook))
    }
}

fn all_hooks_switch(settings: &Value) -> Option<String> {
    (settings["disableAllHooks"] == true).then(|| "disableAllHooks".into())
}

fn switch_or_mode(settings: &Value, modes: [&str; 2]) -> Option<String> {
    let is_on = |name: &&str| {
        let value = &settings["env"][name];
        let text = value.as_str().map_or_else(|| value.to_string(), str::to_ascii_lowercase);
        matches!(text.trim(), "1" | "true" | "yes" | "on")
    };
    all_hooks_switch(settings)
        .or_else(|| modes.into_iter().find(is_on).map(|name| format!("env.{name}")))
}

fn gemini_switch(settings: &Value, hooks: &[OurHook<'_>]) -> Option<String> {
    let config = &settings["hooksConfig"];
    let is_listed = |name: &Value| {
        hooks.iter().any(|it| *it.handler.get("name").unwrap_or(&it.handler["command"]) == *name)
    };
    let is_disabled = config["disabled"].as_array().is_some_and(|list| list.iter().any(is_listed));
    (config["enabled"] == false)
        .then(|| "hooksConfig.enabled".into())
        .or(is_disabled.then(|| "hooksConfig.disabled".into()))
}

fn codex_switch(settings: &Value) -> Option<String> {
    let features = &settings["features"];
    let name = ["hooks", "codex_hooks"].into_iter().find(|name| features[name].is_boolean())?;
    (features[name] == false).then(|| format!("features.{name}"))
}

/// The hash of the hook with Codex's defaults filled in, as JSON with sorted keys.
fn codex_hash(event: &str, hook: &OurHook<'_>) -> Sha256 {
    let mut handler = json!({"async": false, "timeout": CODEX_TIMEOUT_SECONDS});
    for (key, value) in hook.handler.as_object().into_iter().flatten() {
        handler[key] = value.clone();
    }
    let mut identity = json!({"event_name": event, "hooks": [handler]});
    if let Some(matcher) = hook.entry.get("matcher").filter(|_| event != "user_prompt_submit") {
        identity["matcher"] = matcher.clone();
    }
    identity.sort_all_objects();
    Sha256::of(identity.to_string())
}

fn snake_case(name: &str) -> String {
    let mut snake = String::new();
    for letter in name.chars() {
        snake.extend((letter.is_uppercase() && !snake.is_empty()).then_some('_'));
        snake.extend(letter.to_lowercase());
    }
    snake
}
