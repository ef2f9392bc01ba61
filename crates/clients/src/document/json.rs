//! JSON, with the comments and trailing commas that several clients allow.
//!
//! Claude Code keeps its history among its settings, which can make them tens of megabytes. So no
//! tree of the whole file is built, and text that an edit does not touch is copied as it is.

use std::fmt;

use jsonc_parser::{ParseOptions, tokens::Token};
use serde::{
    Deserialize, Deserializer,
    de::{IgnoredAny, MapAccess, Visitor},
};
use serde_json::{Map, Value, json};

use super::json_container::{Container, Layout, tokens};
use crate::without_lone_surrogates;

/// The top-level keys that Ziggurat reads or writes for any client.
#[rustfmt::skip]
const USED_KEYS: [&str; 12] = [
    "mcpServers", "mcp_servers", "servers", "hooks", "version", "autoMemoryEnabled", "memories",
    "disableAllHooks", "env", "hooksConfig", "mcp", "memory",
];

const SYNTAX: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

/// Checks all of the text, and gives the values of the used keys.
pub(super) fn read(text: &str) -> Result<Value, String> {
    let text = without_lone_surrogates(text);
    if top_of(&text).is_some_and(|at| !text[at..].starts_with('{')) {
        return Err("it is not a JSON object".into());
    }
    let settings: Option<UsedSettings> = jsonc_parser::parse_to_serde_value(&text, &SYNTAX)
        .map_err(|error| format!("line {} is not valid JSON", error.line_display()))?;
    Ok(settings.map_or(json!({}), |UsedSettings(settings)| settings.into()))
}

/// `text` must be one that [`read`] gave `old` for.
pub(super) fn patch(text: &str, old: &Value, new: &Value) -> Result<String, String> {
    let layout = Layout::of(text);
    let Some(top) = top_of(text) else {
        let gap = if text.is_empty() || text.ends_with('\n') { "" } else { layout.newline };
        return patch(&format!("{text}{gap}{{}}{}", layout.newline), old, new);
    };
    let mut object = Container::new(&text[top..], "", &layout);
    patch_container(&mut object, old, new);
    let mut patched = object.into_text();
    patched.insert_str(0, &text[..top]);
    Ok(patched)
}

/// Where the top-level value starts.
fn top_of(text: &str) -> Option<usize> {
    let is_comment = |it: &Token| matches!(it, Token::CommentLine(_) | Token::CommentBlock(_));
    tokens(text).find(|(token, _)| !is_comment(token)).map(|(_, span)| span.start)
}

fn patch_container(container: &mut Container, old: &Value, new: &Value) {
    match (old, new) {
        (Value::Object(old), Value::Object(new)) => patch_object(container, old, new),
        (Value::Array(old), Value::Array(new)) => patch_array(container, old, new),
        _ => {}
    }
}

fn patch_item(container: &mut Container, at: usize, old: &Value, new: &Value) {
    if old.is_object() && new.is_object() || old.is_array() && new.is_array() {
        container.edit(at, |inner| patch_container(inner, old, new));
    } else {
        container.replace(at, new);
    }
}

fn patch_object(object: &mut Container, old: &Map<String, Value>, new: &Map<String, Value>) {
    for key in old.keys().filter(|key| !new.contains_key(*key)) {
        object.position(key).into_iter().for_each(|at| object.remove(at));
    }
    for (key, value) in new.iter().filter(|(key, value)| old.get(*key) != Some(value)) {
        match object.position(key).zip(old.get(key)) {
            Some((at, old)) => patch_item(object, at, old, value),
            None => object.insert(usize::MAX, Some(key), value),
        }
    }
}

/// An element that is in both lists is left alone, and one that has changed is edited in place.
fn patch_array(array: &mut Container, mut old: &[Value], new: &[Value]) {
    for (at, value) in new.iter().enumerate() {
        let stays = |it: &Value| new[at..].contains(it);
        // Elements that are gone may stand before the one that is, or becomes, this value.
        let gone = old.iter().take_while(|it| !stays(it)).count();
        let removed = if old.get(gone) == Some(value) { gone } else { 0 };
        (0..removed).for_each(|_| array.remove(at));
        old = &old[removed..];
        match old.split_first() {
            Some((same, rest)) if same == value => old = rest,
            Some((changed, rest)) if !stays(changed) => {
                patch_item(array, at, changed, value);
                old = rest;
            }
            _ => array.insert(at, None, value),
        }
    }
    old.iter().for_each(|_| array.remove(new.len()));
}

#[derive(Default)]
struct UsedSettings(Map<String, Value>);

impl<'de> Deserialize<'de> for UsedSettings {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_map(Self::default())
    }
}

impl<'de> Visitor<'de> for UsedSettings {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut members: A) -> Result<Self, A::Error> {
        while let Some(key) = members.next_key::<String>()? {
            if USED_KEYS.contains(&&*key) {
                self.0.insert(key, members.next_value()?);
            } else {
                members.next_value::<IgnoredAny>()?;
            }
        }
        Ok(self)
    }
}
