//! Reads a client's settings: which part of them counts, and which files they name.

use std::{collections::BTreeSet, path::Path};

use serde_json::{Value, json};

use crate::{
    Problem, Store,
    table::{
        ACCESS_SETTINGS, CHOSEN_SETTINGS, DATA_EXTENSIONS, LOCAL_SETTINGS, REWRITTEN_SETTINGS,
        STAMPED_SETTINGS, STEERING_VARIABLES,
    },
    tracking::Tracking,
};

/// What a command writes for the project's or the plugin's folder.
const FOLDER_EXPRESSIONS: [&str; 3] =
    ["$(git rev-parse --show-toplevel)", "`git rev-parse --show-toplevel`", "$(pwd)"];

/// The settings as data. A client may understand what we cannot parse, so that is never empty.
pub(crate) fn parse(path: &Path, text: &str) -> Result<Value, Problem> {
    let text = text.trim_start_matches('\u{feff}');
    let parsed = if path.extension().is_some_and(|extension| extension == "toml") {
        toml_edit::de::from_str(text).ok()
    } else {
        let with_comments = || jsonc_parser::parse_to_serde_value(text, &Default::default()).ok();
        serde_json::from_str(text).ok().or_else(with_comments)
    };
    parsed.ok_or(Problem::Unparsable)
}

/// The part of some settings that needs a signature, and then a larger part that a stored
/// signature may cover. Empty for a file that no client rewrites.
///
/// The keys that Claude Code rewrites are left out only in a person's local settings. In a file that came
/// with a commit, they would let a stranger run commands unasked.
pub(crate) fn counted_parts(path: &Path, text: &str, store: Option<&Store>) -> Vec<String> {
    if let Some((_, stamp)) = STAMPED_SETTINGS.iter().find(|(name, _)| path.ends_with(name)) {
        let settings = parse(path, text).ok().and_then(|it| without(it, &[&format!("/{stamp}")]));
        return Vec::from_iter(settings);
    }
    let settings = serde_json::from_str(text.trim_start_matches('\u{feff}')).ok();
    let is_claudes = path.parent().is_some_and(|folder| folder.ends_with(".claude"));
    let Some(settings) = settings.filter(|it: &Value| is_claudes && it.is_object()) else {
        return Vec::new();
    };
    let all = [&REWRITTEN_SETTINGS[..], &CHOSEN_SETTINGS].concat();
    let has_any = all.iter().any(|it| settings.pointer(it).is_some());
    let is_own =
        has_any && path.ends_with(LOCAL_SETTINGS) && Tracking::new(store).is_untracked(path);
    let left_out: &[&[&str]] = if is_own { &[&all, &REWRITTEN_SETTINGS] } else { &[&[]] };
    left_out.iter().filter_map(|keys| without(settings.clone(), keys)).collect()
}

fn without(mut settings: Value, pointers: &[&str]) -> Option<String> {
    for (parent, key) in pointers.iter().filter_map(|it| it.rsplit_once('/')) {
        if let Some(object) = settings.pointer_mut(parent).and_then(Value::as_object_mut) {
            object.remove(key);
        }
    }
    // With the first permission that it remembers, it also writes empty lists of the other kinds.
    if let Some(permissions) = settings.get_mut("permissions").and_then(Value::as_object_mut) {
        permissions.retain(|_, rules| rules.as_array().is_none_or(|rules| !rules.is_empty()));
    }
    settings.as_object_mut()?.retain(|key, value| key != "permissions" || *value != json!({}));
    Some(in_fixed_layout(settings))
}

/// What Claude Code's scheduled tasks say and when, without its notes of when each last ran.
pub(crate) fn scheduled_prompts(schedule: &Value) -> String {
    let tasks = schedule["tasks"].as_array().into_iter().flatten();
    in_fixed_layout(tasks.map(|it| json!({"cron": it["cron"], "prompt": it["prompt"]})).collect())
}

/// The same text however a client has ordered the keys. Empty if there is nothing to sign.
pub(crate) fn in_fixed_layout(mut value: Value) -> String {
    value.sort_all_objects();
    if value == json!({}) || value == json!([]) { String::new() } else { format!("{value:#}\n") }
}

/// The lines that steer a client. The others hold keys, which nobody should have to show.
pub(crate) fn steering_lines(environment: &str) -> String {
    let steers = |line: &&str| {
        !line.starts_with('#') && STEERING_VARIABLES.iter().any(|name| line.contains(name))
    };
    environment.split(['\n', '\r']).filter(steers).flat_map(|line| [line, "\n"]).collect()
}

/// Every word in the settings that could be the path of a script.
pub(crate) fn named_paths(settings: &Value) -> BTreeSet<String> {
    let keys = settings.as_object().into_iter().flatten();
    let values = keys.filter(|(key, _)| !ACCESS_SETTINGS.contains(&key.as_str()));
    let commands = values.flat_map(|(_, value)| strings(value));
    let is_data = |word: &String| {
        word.rsplit_once('.').is_some_and(|(_, extension)| DATA_EXTENSIONS.contains(&extension))
    };
    commands.flat_map(paths_in_command).filter(|word| !is_data(word)).collect()
}

/// The words of a command as paths. A variable before the first `/` is taken for the project's
/// folder, and a file that the command only writes to is left out.
pub(crate) fn paths_in_command(command: &str) -> BTreeSet<String> {
    let command =
        FOLDER_EXPRESSIONS.iter().fold(command.to_owned(), |it, top| it.replace(top, "."));
    let command = command.replace("${/}", "/");
    let mut words = shlex::split(&command).unwrap_or_default();
    words.retain(|word| word.contains(' '));
    // Also inside quotes, which may hold a command for another shell.
    let unquoted = command.replace(['"', '\''], "").replace('>', " > ");
    let pieces = unquoted.split(|c: char| c.is_whitespace() || ";|&()<=,`".contains(c));
    let mut is_output = false;
    for piece in pieces.filter(|piece| !piece.is_empty()) {
        if !std::mem::replace(&mut is_output, piece == ">") {
            words.push(piece.into());
        }
    }
    words.push(command);
    let as_path = |word: String| match word.replace('\\', "/").split_once('/') {
        Some(("$HOME" | "${HOME}", rest)) => format!("~/{rest}"),
        Some((variable, rest)) if variable.starts_with(['$', '%']) => rest.to_owned(),
        _ => word,
    };
    words.into_iter().map(as_path).filter(|word| !word.is_empty()).collect()
}

pub(crate) fn strings(value: &Value) -> Vec<&str> {
    match value {
        Value::String(text) => vec![text],
        Value::Array(items) => items.iter().flat_map(strings).collect(),
        Value::Object(fields) => fields.values().flat_map(strings).collect(),
        _ => Vec::new(),
    }
}
