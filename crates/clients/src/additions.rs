//! What a person added to Ziggurat's entries, such as a timeout or an `env`.
//!
//! A client refuses an entry that has no command, so an uninstall cannot leave those in place. It
//! sets the whole entry aside, and the next install starts from that.

use camino::Utf8PathBuf;
use serde::Serialize;
use serde_json::{Value, json};
use ziggurat_cmdline::{
    CACHE_VARIABLE, STATE_VARIABLE,
    own_arguments::{keeping_own_arguments, own_words},
};

use crate::{
    Client, Setup,
    entries::{self, OurHook},
    setup::SERVER,
};

/// What became of the keys and arguments that the person had added to Ziggurat's entries.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Additions {
    /// An uninstall saved them in this file.
    SetAside(Utf8PathBuf),
    /// An install gave them back to the entries.
    PutBack,
}

/// Copies the entries that have additions from `settings` to `saved`, and says whether there were any.
pub(crate) fn set_aside(
    client: Client,
    settings: &Value,
    saved: &mut Value,
) -> Result<bool, String> {
    let key = client.facts().servers_key;
    let servers = settings[key].as_object().into_iter().flatten().filter(|(name, entry)| {
        entries::is_our_server(name, entry) && server_has_additions(client, name, entry)
    });
    let (servers, hooks) = (Vec::from_iter(servers), entries::our_hooks(settings));
    for (name, entry) in &servers {
        entries::object_at(saved, key)?.insert((*name).clone(), (*entry).clone());
    }
    let changed = Vec::from_iter(hooks.iter().filter(|it| hook_has_additions(client, it)));
    for event in changed.iter().map(|hook| hook.event) {
        let of_event = hooks.iter().filter(|hook| hook.event == event);
        let alone = of_event.map(|hook| entries::with_handler(hook.entry, hook.handler));
        entries::object_at(saved, "hooks")?.insert(event.into(), alone.collect());
    }
    Ok(!servers.is_empty() || !changed.is_empty())
}

/// Moves the entries that `setup` needs from `saved` to `settings`, and says whether there were any.
/// An entry that the settings already have wins.
pub(crate) fn put_back(
    setup: &Setup,
    saved: &mut Value,
    settings: &mut Value,
) -> Result<bool, String> {
    let (key, before) = (setup.client.facts().servers_key, settings.clone());
    for name in setup.servers().keys() {
        if let Some(entry) = take(saved, key, name) {
            entries::object_at(settings, key)?.entry(name).or_insert(entry);
        }
    }
    let hooks = setup.hook_settings().unwrap_or_default();
    for event in hooks["hooks"].as_object().into_iter().flat_map(|events| events.keys()) {
        let is_missing = entries::our_hooks(settings).iter().all(|hook| hook.event != event);
        if let Some(Value::Array(earlier)) = take(saved, "hooks", event).filter(|_| is_missing) {
            let listed = entries::object_at(settings, "hooks")?.entry(event).or_insert(json!([]));
            listed.as_array_mut().into_iter().for_each(|it| it.extend_from_slice(&earlier));
        }
    }
    Ok(*settings != before)
}

fn take(saved: &mut Value, key: &str, name: &str) -> Option<Value> {
    let mut taken = None;
    entries::remove_within(saved, key, |named| taken = named.shift_remove(name));
    taken
}

fn server_has_additions(client: Client, name: &str, entry: &Value) -> bool {
    let is_added = |(key, value): (&String, &Value)| match (key.as_str(), value) {
        (key, _) if entries::LAUNCH_KEYS.contains(&key) => false,
        // Claude Code adds an empty `env`, and older settings name the two folders in it.
        ("env", Value::Object(variables)) => {
            variables.keys().any(|it| it != STATE_VARIABLE && it != CACHE_VARIABLE)
        }
        _ => (client.facts().server_keys)().get(key) != Some(value),
    };
    let launch = entries::launch_of(entry);
    let usual = launch.map(|launch| match name {
        SERVER => launch.server(client.facts().max_result_bytes),
        _ => launch.intake(client.as_str()),
    });
    entry.as_object().into_iter().flatten().any(is_added)
        || usual
            .is_some_and(|it| keeping_own_arguments(it.clone(), &entries::arguments(entry)) != it)
}

fn hook_has_additions(client: Client, hook: &OurHook<'_>) -> bool {
    let mut events = client.facts().hooks.iter().flat_map(|it| it.events);
    let usual_matcher = events.find(|it| it.name == hook.event).and_then(|it| it.matcher);
    let mut keys = [hook.entry, hook.handler].into_iter().filter_map(Value::as_object).flatten();
    keys.any(|(key, _)| !["type", "command", "hooks", "matcher", "shell"].contains(&key.as_str()))
        || hook.entry["matcher"].as_str() != usual_matcher
        || hook.handler["command"].as_str().is_some_and(|it| !own_words(it).is_empty())
}
