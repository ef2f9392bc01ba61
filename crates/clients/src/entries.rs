//! Ziggurat's own entries among a client's settings. All other settings are left as they are.

use serde_json::{Map, Value, json};
use ziggurat_cmdline::launch::hook_words;

use crate::setup::{INTAKE, SERVER};

/// Adds or replaces the servers in `wanted`. Other keys that the person gave one of them, such as
/// a timeout, stay.
pub(crate) fn set_servers(
    settings: &mut Value,
    key: &str,
    wanted: Map<String, Value>,
) -> Result<(), String> {
    let servers = object_at(settings, key)?;
    for (name, entry) in wanted {
        match (servers.get_mut(&name), entry) {
            (Some(Value::Object(old)), Value::Object(new)) if old.contains_key("command") => {
                old.extend(new)
            }
            (_, entry) => drop(servers.insert(name, entry)),
        }
    }
    Ok(())
}

pub(crate) fn remove_servers(settings: &mut Value, key: &str) {
    remove_within(settings, key, |servers| {
        servers.retain(|name, _| name != SERVER && name != INTAKE);
    });
}

/// The program and the arguments of the server with this name.
pub(crate) fn server_words(settings: &Value, key: &str, name: &str) -> Option<Vec<String>> {
    let entry = &settings[key][name];
    let arguments = entry["args"].as_array().into_iter().flatten();
    [&entry["command"]].into_iter().chain(arguments).map(|it| Some(it.as_str()?.into())).collect()
}

/// Makes Ziggurat's hooks those of `wanted`. One that is already right keeps its place, because
/// Codex remembers by position which hooks the person has trusted.
pub(crate) fn set_hooks(settings: &mut Value, wanted: &Value) -> Result<(), String> {
    let events = object_at(settings, "hooks")?;
    remove_hooks_except(events, &wanted["hooks"]);
    for (event, entries) in wanted["hooks"].as_object().into_iter().flatten() {
        let listed = events.entry(event).or_insert(json!([])).as_array_mut();
        let listed = listed.ok_or_else(|| format!("its `hooks.{event}` is not a list"))?;
        if !listed.contains(&entries[0]) {
            listed.push(entries[0].clone());
        }
    }
    if let (Some(version), None) = (wanted.get("version"), settings.get("version")) {
        settings["version"] = version.clone();
    }
    Ok(())
}

pub(crate) fn remove_hooks(settings: &mut Value) {
    remove_within(settings, "hooks", |events| remove_hooks_except(events, &Value::Null));
}

/// The words of each of Ziggurat's hook commands.
pub(crate) fn hook_commands(settings: &Value) -> impl Iterator<Item = Vec<String>> {
    let events = settings["hooks"].as_object().into_iter().flat_map(Map::values);
    let entries = events.filter_map(Value::as_array).flatten();
    let hooks = entries.flat_map(|entry| match entry["hooks"].as_array() {
        Some(group) => &group[..],
        None => std::slice::from_ref(entry),
    });
    hooks.filter_map(command_of)
}

fn command_of(hook: &Value) -> Option<Vec<String>> {
    hook_words(hook["command"].as_str()?)
}

/// Also removes each group and list that this leaves empty.
fn remove_hooks_except(events: &mut Map<String, Value>, kept: &Value) {
    events.retain(|event, entries| {
        retain_in(entries, |entry| {
            *entry == kept[event][0]
                || command_of(entry).is_none()
                    && entry
                        .get_mut("hooks")
                        .is_none_or(|group| retain_in(group, |it| command_of(it).is_none()))
        })
    });
}

/// Filters a list, and returns false if that emptied it.
fn retain_in(list: &mut Value, keep: impl FnMut(&mut Value) -> bool) -> bool {
    let Some(items) = list.as_array_mut().filter(|items| !items.is_empty()) else { return true };
    items.retain_mut(keep);
    !items.is_empty()
}

/// Removes things from the object at `key`, and the object too if that emptied it.
fn remove_within(settings: &mut Value, key: &str, remove: impl FnOnce(&mut Map<String, Value>)) {
    let Some(settings) = settings.as_object_mut() else { return };
    let object = settings.get_mut(key).and_then(Value::as_object_mut);
    if let Some(object) = object.filter(|object| !object.is_empty()) {
        remove(object);
        if object.is_empty() {
            settings.shift_remove(key);
        }
    }
}

fn object_at<'a>(settings: &'a mut Value, key: &str) -> Result<&'a mut Map<String, Value>, String> {
    let value = settings.as_object_mut().map(|it| it.entry(key).or_insert(json!({})));
    value.and_then(Value::as_object_mut).ok_or_else(|| format!("its `{key}` is not an object"))
}
