//! Turns a client's own memory off, since the agent writes it and nobody signs it.

use camino::Utf8PathBuf;
use serde_json::{Value, json};

use crate::{Client, User, settings_file::SettingsFile};

impl Client {
    /// The settings that turn this client's memory on or off, each as a path of keys.
    fn memory_switches(self) -> &'static [&'static [&'static str]] {
        self.facts().memory.as_ref().map_or(&[], |memory| memory.switches)
    }

    /// The settings that turn its own memory off, if it has any.
    pub fn settings_without_memory(self) -> Option<Value> {
        let mut settings = json!({});
        turn_off(self, &mut settings, false)
            .ok()
            .filter(|()| settings != json!({}))
            .map(|()| settings)
    }
}

impl User {
    /// The file that holds [`Client::settings_without_memory`].
    pub fn memory_settings_file(&self, client: Client) -> Option<Utf8PathBuf> {
        Some(self.locate(client.facts().memory.as_ref()?.file))
    }

    /// Whether the user's settings turn a client's own memory off.
    pub fn is_memory_off(&self, client: Client) -> bool {
        let file = self.memory_settings_file(client).and_then(|it| SettingsFile::read(&it).ok());
        let (Some(file), switches @ [_, ..]) = (file, client.memory_switches()) else {
            return false;
        };
        let value_at =
            |keys: &[&str]| keys.iter().fold(&file.document.settings, |it, key| &it[key]);
        switches.iter().all(|keys| *value_at(keys) == false)
    }

    /// The folder from which a client's memory can be imported, if it exists.
    pub fn memory_folder(&self, client: Client) -> Option<Utf8PathBuf> {
        let folder = self.hooks_file(client)?.parent()?.to_owned();
        let folder = match client {
            Client::ClaudeCode | Client::Gemini => folder,
            Client::Codex | Client::Qwen => folder.join("memories"),
            _ => return None,
        };
        folder.is_dir().then_some(folder)
    }
}

/// If the client `was_guarded`, a switch that is on was turned back on by the person, and stays so.
/// The guard then checks the memory's files.
pub(crate) fn turn_off(
    client: Client,
    settings: &mut Value,
    was_guarded: bool,
) -> Result<(), String> {
    for keys in client.memory_switches() {
        let switch = keys.iter().try_fold(&mut *settings, |value, key| {
            Some(value.as_object_mut()?.entry(*key).or_insert(json!({})))
        });
        let switch = switch.ok_or_else(|| format!("its `{}` is not a table", keys[0]))?;
        *switch = (was_guarded && *switch == true).into();
    }
    Ok(())
}

/// The part of the settings that holds the switches, if the client has any.
pub(crate) fn switches_in(client: Client, settings: &Value) -> Option<Value> {
    let key = *client.memory_switches().first()?.first()?;
    Some(Value::from_iter(settings.get(key).map(|value| (key, value.clone()))))
}

/// Gives each switch that is still off the value that it had `before`.
pub(crate) fn restore(client: Client, settings: &mut Value, before: &Value) {
    client.memory_switches().iter().for_each(|keys| restore_switch(keys, settings, before));
}

fn restore_switch(keys: &[&str], settings: &mut Value, before: &Value) {
    let (Some((key, inner)), Some(table)) = (keys.split_first(), settings.as_object_mut()) else {
        return;
    };
    let Some(value) = table.get_mut(*key) else { return };
    restore_switch(inner, value, &before[key]);
    if *value == false || *value == json!({}) {
        match before.get(key).filter(|old| old.is_object() == value.is_object()) {
            Some(old) if inner.is_empty() => *value = old.clone(),
            Some(_) => {}
            None => drop(table.shift_remove(*key)),
        }
    }
}
