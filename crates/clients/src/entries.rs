//! Ziggurat's own entries among a client's settings. All other settings are left as they are.

use serde_json::{Map, Value, json};
use ziggurat_cmdline::{
    CACHE_VARIABLE, STATE_VARIABLE,
    launch::{Launch, hook_words},
    own_arguments::{keeping_own_arguments, keeping_own_words},
};

use crate::{
    GuardMode,
    setup::{FAIL_CLOSED, INTAKE, SERVER},
};

/// The keys that make a server's entry a remote one, which Ziggurat never installs.
const ADDRESS_KEYS: [&str; 2] = ["url", "httpUrl"];

/// The keys of a server's entry that an install always sets.
pub(crate) const LAUNCH_KEYS: [&str; 3] = ["command", "args", "type"];

/// Adds or updates the servers in `wanted`. The keys and arguments that the person gave one of
/// them, such as a timeout, stay.
pub(crate) fn set_servers(
    settings: &mut Value,
    key: &str,
    wanted: Map<String, Value>,
) -> Result<(), String> {
    let servers = object_at(settings, key)?;
    for (name, mut entry) in wanted {
        let old = servers.entry(&name).or_insert(json!({}));
        if is_remote(old) {
            return Err(format!("it has a remote server named `{name}`; give that another name"));
        }
        let kept = keeping_own_arguments(arguments(&entry), &arguments(old));
        match entry["command"].as_array_mut() {
            Some(words) => _ = words.splice(1.., kept.into_iter().map(Into::into)),
            None => entry["args"] = kept.into(),
        }
        match (old, entry) {
            (Value::Object(old), Value::Object(mut new)) => {
                new.retain(|key, _| LAUNCH_KEYS.contains(&&**key) || !old.contains_key(key));
                old.extend(new);
            }
            (old, new) => *old = new,
        }
    }
    Ok(())
}

pub(crate) fn is_our_server(name: &str, entry: &Value) -> bool {
    [SERVER, INTAKE].contains(&name) && !is_remote(entry)
}

fn is_remote(server: &Value) -> bool {
    server.get("command").is_none() && ADDRESS_KEYS.iter().any(|key| server.get(key).is_some())
}

pub(crate) fn arguments(server: &Value) -> Vec<String> {
    words_of(server).into_iter().flatten().skip(1).collect()
}

/// The program and its arguments, whether they are in one list or under two keys.
fn words_of(server: &Value) -> Option<Vec<String>> {
    let words = match &server["command"] {
        Value::Array(words) => Vec::from_iter(words),
        program => [program].into_iter().chain(server["args"].as_array()?).collect(),
    };
    words.into_iter().map(|it| Some(it.as_str()?.into())).collect()
}

pub(crate) fn remove_servers(settings: &mut Value, key: &str) {
    remove_within(settings, key, |servers| {
        servers.retain(|name, entry| !is_our_server(name, entry));
    });
}

/// How a server is started.
pub(crate) fn launch_of(entry: &Value) -> Option<Launch> {
    let mut launch = Launch::parse(&words_of(entry)?)?;
    // Settings of the last release name the two folders in variables.
    for (folder, variable) in
        [(&mut launch.state_folder, STATE_VARIABLE), (&mut launch.cache_folder, CACHE_VARIABLE)]
    {
        if *folder == "" {
            *folder = entry["env"][variable].as_str().unwrap_or_default().into();
        }
    }
    Some(launch)
}

/// Makes Ziggurat's hooks those of `wanted`. One that is there keeps its place, its other keys and
/// the person's own arguments. Codex remembers by place and content which hooks it trusts.
///
/// A matcher that the person chose stays too, unless this `adds_guard`, which must see every event.
pub(crate) fn set_hooks(
    settings: &mut Value,
    wanted: &Value,
    adds_guard: bool,
) -> Result<(), String> {
    let mut missing = wanted["hooks"].as_object().cloned().unwrap_or_default();
    let (events, mut seen) = (object_at(settings, "hooks")?, Vec::new());
    retain_our_hooks(events, |event, matcher, hook| {
        let (Some(entry), occasion) = (wanted["hooks"][event].get(0), json!([event, matcher]))
        else {
            return false;
        };
        let [new, old] = [&handlers(entry)[0], hook].map(|it| it["command"].as_str());
        let had_guard = old.is_some_and(|it| it.contains(GuardMode::Stop.flag()));
        hook["command"] =
            keeping_own_words(new.unwrap_or_default(), old.unwrap_or_default()).into();
        match (entry.get(FAIL_CLOSED), hook.as_object_mut()) {
            (Some(value), Some(keys)) => _ = keys.insert(FAIL_CLOSED.into(), value.clone()),
            (None, Some(keys)) if had_guard => _ = keys.shift_remove(FAIL_CLOSED),
            _ => {}
        }
        if adds_guard && entry["matcher"] != *matcher {
            if let Some(entries) = missing.get_mut(event) {
                entries[0] = with_handler(entry, hook);
            }
            return false;
        }
        missing.shift_remove(event);
        let is_first = !seen.contains(&occasion);
        seen.push(occasion);
        is_first
    });
    for (event, entries) in missing {
        let listed = events.entry(&event).or_insert(json!([])).as_array_mut();
        listed
            .ok_or_else(|| format!("its `hooks.{event}` is not a list"))?
            .push(entries[0].clone());
    }
    if let (Some(version), None) = (wanted.get("version"), settings.get("version")) {
        settings["version"] = version.clone();
    }
    Ok(())
}

pub(crate) fn remove_hooks(settings: &mut Value) {
    remove_within(settings, "hooks", |events| retain_our_hooks(events, |_, _, _| false));
}

/// One of Ziggurat's hooks, where it stands in a client's settings.
pub(crate) struct OurHook<'a> {
    pub(crate) event: &'a str,
    /// Its entry's place in the event's list, and its own place in that entry.
    pub(crate) place: (usize, usize),
    pub(crate) entry: &'a Value,
    pub(crate) handler: &'a Value,
    /// The words of its command.
    pub(crate) words: Vec<String>,
}

pub(crate) fn our_hooks(settings: &Value) -> Vec<OurHook<'_>> {
    let mut found = Vec::new();
    for (event, entries) in settings["hooks"].as_object().into_iter().flatten() {
        for (outer, entry) in entries.as_array().into_iter().flatten().enumerate() {
            found.extend(handlers(entry).iter().enumerate().filter_map(|(inner, handler)| {
                let (place, words) = ((outer, inner), command_of(handler)?);
                Some(OurHook { event, place, entry, handler, words })
            }));
        }
    }
    found
}

/// The mode in which Ziggurat's hooks check instruction files, if they do.
pub(crate) fn guard_mode(settings: &Value) -> Option<GuardMode> {
    let words = Vec::from_iter(our_hooks(settings).into_iter().flat_map(|hook| hook.words));
    let is_given = |mode: &GuardMode| words.contains(&mode.flag().into());
    GuardMode::ALL.iter().copied().find(is_given)
}

/// An entry with the matcher of `entry`, and `handler` as its only hook.
pub(crate) fn with_handler(entry: &Value, handler: &Value) -> Value {
    let is_group = entry.get("hooks").is_some();
    let mut new = if is_group { entry.clone() } else { handler.clone() };
    if is_group {
        new["hooks"] = json!([handler]);
    } else if let (None, Some(fields)) = (entry.get("matcher"), new.as_object_mut()) {
        fields.shift_remove("matcher");
    }
    new
}

/// In Cursor's settings an entry is a hook. In the others' it is a group of them.
fn handlers(entry: &Value) -> &[Value] {
    entry["hooks"].as_array().map_or(std::slice::from_ref(entry), Vec::as_slice)
}

fn command_of(hook: &Value) -> Option<Vec<String>> {
    hook_words(hook["command"].as_str()?)
}

/// `keep` is given each of Ziggurat's hooks, after its event and its matcher. Each group and list
/// that this leaves empty is removed too.
fn retain_our_hooks(
    events: &mut Map<String, Value>,
    mut keep: impl FnMut(&str, &Value, &mut Value) -> bool,
) {
    events.retain(|event, entries| {
        retain_in(entries, |entry| {
            let matcher = entry["matcher"].clone();
            let mut stays = |it: &mut Value| command_of(it).is_none() || keep(event, &matcher, it);
            match entry.get_mut("hooks") {
                Some(group) => retain_in(group, stays),
                None => stays(entry),
            }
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
pub(crate) fn remove_within(
    settings: &mut Value,
    key: &str,
    remove: impl FnOnce(&mut Map<String, Value>),
) {
    let Some(settings) = settings.as_object_mut() else { return };
    let object = settings.get_mut(key).and_then(Value::as_object_mut);
    if let Some(object) = object.filter(|object| !object.is_empty()) {
        remove(object);
        if object.is_empty() {
            settings.shift_remove(key);
        }
    }
}

pub(crate) fn object_at<'a>(
    settings: &'a mut Value,
    key: &str,
) -> Result<&'a mut Map<String, Value>, String> {
    let value = settings.as_object_mut().map(|it| it.entry(key).or_insert(json!({})));
    value.and_then(Value::as_object_mut).ok_or_else(|| format!("its `{key}` is not an object"))
}
