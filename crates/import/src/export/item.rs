//! What the items of all exports share: parsing, recognition, ids and dates.

use std::collections::HashMap;

use jiff::Timestamp;
use jiff::tz::Offset;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::document::one_line;
use crate::skip::SkipReason;

/// The text of one item, and the line of the file on which it begins.
pub(super) struct Json {
    pub line: usize,
    pub text: String,
}

impl Json {
    pub(super) fn parse<T: DeserializeOwned>(&self) -> Result<T, SkipReason> {
        serde_json::from_str(self.text.trim_end()).map_err(|error| {
            let line = self.line + error.line().saturating_sub(1);
            if error.is_data() {
                SkipReason::UnexpectedItem { line }
            } else {
                SkipReason::InvalidJson { line }
            }
        })
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Vendor {
    ChatGpt,
    Claude,
    McpMemory,
    Mem0,
}

impl Vendor {
    /// `previous` settles an item that lacks the telling key.
    pub(super) fn of(json: &Json, previous: Option<Self>) -> Result<Self, SkipReason> {
        let keys: HashMap<String, IgnoredAny> = json.parse()?;
        let has = |key| keys.contains_key(key);
        let any = |names: &[&'static str]| names.iter().any(|&name| has(name));
        if any(&["mapping", "current_node"])
            && any(&["id", "conversation_id", "title", "create_time"])
        {
            Ok(Self::ChatGpt)
        } else if has("chat_messages") {
            Ok(Self::Claude)
        } else if any(&["entityType", "relationType"]) || (has("observations") && has("name")) {
            Ok(Self::McpMemory)
        } else if (has("memory") && any(&["id", "hash", "user_id", "created_at"]))
            || (has("content") && has("id") && any(&["state", "deleted_at", "app_id", "hash"]))
        {
            Ok(Self::Mem0)
        } else {
            let fits = |vendor: &Self| match vendor {
                Self::ChatGpt => any(&["conversation_id", "create_time"]),
                Self::Claude => has("uuid"),
                Self::McpMemory => has("type"),
                Self::Mem0 => any(&["memory", "content"]),
            };
            previous.filter(fits).ok_or(SkipReason::UnexpectedItem { line: json.line })
        }
    }
}

/// A string or a number, as text.
pub(super) fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::String(text) if !text.trim().is_empty() => Some(text.clone()),
        Value::Number(number) => Some(number.to_string()),
        _ => None,
    }
}

/// An id as one short line. If that changes it, a digest keeps it apart from its like.
pub(super) fn label(id: &str) -> String {
    let line = one_line(id);
    if line == id { line } else { format!("{line} {}", digest(id)) }
}

/// Stands in for the id of an item that has none.
pub(super) fn digest(text: &str) -> String {
    format!("#{}", hex::encode(&Sha256::digest(text)[..8]))
}

/// The day in UTC of a Unix or ISO 8601 time.
pub(super) fn date(time: &Value) -> Option<String> {
    let instant = match seconds(time) {
        Some(seconds) => Timestamp::from_second(seconds as i64).ok(),
        None => time.as_str()?.parse().ok(),
    };
    let date = instant.map(|instant| Offset::UTC.to_datetime(instant).date());
    date.or_else(|| time.as_str()?.parse().ok()).map(|date| date.to_string())
}

pub(super) fn seconds(time: &Value) -> Option<f64> {
    let number = time.as_f64().or_else(|| time.as_str()?.parse().ok())?;
    // As seconds this would be past the year 5000, so it is JavaScript's milliseconds.
    Some(if number > 1e11 { number / 1000.0 } else { number })
}

/// A flag as JSON, SQLite or a spreadsheet writes it.
pub(super) fn is_set(flag: &Value) -> bool {
    let spelt = |text: &str| text == "1" || text.eq_ignore_ascii_case("true");
    flag == true || flag.as_f64() == Some(1.0) || flag.as_str().is_some_and(spelt)
}
