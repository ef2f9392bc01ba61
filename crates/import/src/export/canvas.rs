//! Replays ChatGPT's edits, to find the final text of each canvas.

use fancy_regex::{Captures, Expander, RegexBuilder};
use serde_json::Value;

use super::works::{Work, Works};
use crate::limits::MIB;

/// A few edits that each double the text would otherwise fill the memory.
const GROWTH_LIMIT: usize = 4 * MIB as usize;

#[derive(Default)]
pub(super) struct Canvases {
    pub works: Works,
    /// The canvas that an edit goes to, unless the tool's reply names another.
    current: String,
    created: usize,
}

impl Canvases {
    /// Applies one call of the `canmore` tool. `id` is the canvas that its reply names.
    pub(super) fn apply(&mut self, call: &Value, id: Option<&str>) {
        if let Some(text) = call["content"].as_str() {
            self.created += 1;
            self.current = id.map_or_else(|| self.created.to_string(), str::to_owned);
            let work = self.works.open(&self.current);
            call["name"].as_str().unwrap_or_default().clone_into(&mut work.title);
            let language = call["type"].as_str().and_then(|kind| kind.strip_prefix("code/"));
            work.language = language.map(str::to_owned);
            work.rewrite(text);
        }
        if let Some(id) = id.filter(|id| self.works.contains(id)) {
            id.clone_into(&mut self.current);
        }
        for update in call["updates"].as_array().into_iter().flatten() {
            edit(self.works.open(&self.current), update);
        }
    }
}

fn edit(work: &mut Work, update: &Value) {
    let pattern = update["pattern"].as_str().unwrap_or_default();
    let replacement = update["replacement"].as_str().unwrap_or_default();
    if pattern == ".*" {
        return work.rewrite(replacement);
    }
    let count = if update["multiple"] == true { usize::MAX } else { 1 };
    match substitute(&work.text, pattern, replacement, count) {
        Some(text) => work.text = text,
        None => work.unplaced_edits.push(replacement.to_owned()),
    }
}

/// Patterns and replacements are Python's, and `.` also matches a line break.
fn substitute(text: &str, pattern: &str, replacement: &str, count: usize) -> Option<String> {
    let pattern = format!("(?s){}", pattern.replace("\\Z", "\\z"));
    let regex = RegexBuilder::new(&pattern).delegate_size_limit(GROWTH_LIMIT).build().ok()?;
    let (mut edited, mut end) = (String::new(), None);
    for captures in regex.captures_iter(text).take(count) {
        let captures = captures.ok()?;
        let found = captures.get(0)?;
        edited.push_str(text.get(end.unwrap_or(0)..found.start())?);
        expand(replacement, &captures, &mut edited)?;
        end = Some(found.end());
    }
    Some(edited + &text[end?..])
}

fn expand(replacement: &str, captures: &Captures, text: &mut String) -> Option<()> {
    for (index, piece) in replacement.split("\\\\").enumerate() {
        let piece = piece.replace("\\n", "\n").replace("\\t", "\t");
        let copied = captures.get(0)?.as_str().len().saturating_mul(piece.matches('\\').count());
        if text.len().saturating_add(copied) > GROWTH_LIMIT {
            return None;
        }
        text.push_str(if index == 0 { "" } else { "\\" });
        Expander::python().append_expansion(text, &piece, captures);
    }
    Some(())
}
