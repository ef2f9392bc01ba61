//! Finds which conversation a fork was made from. Only our own plugin says so in its event.

use std::io::{BufRead, BufReader, Read};

use camino::{Utf8Path, Utf8PathBuf};
use serde::Deserialize;
use serde_json::Value;
use ziggurat_canon::Timestamp;

use crate::{Client, disk, hook::Event};

/// Codex's first line holds its whole system prompt.
const FIRST_LINE_BYTES: u64 = 1 << 20;
/// How much earlier than it seems a response may have come, as a hook takes a moment to start.
const EARLIER_MILLISECONDS: i64 = 3_000;
/// How much later, as the client rounds to seconds.
const LATER_MILLISECONDS: i64 = 1_000;

/// A line of Claude Code's transcript.
#[derive(Deserialize)]
struct Line {
    #[serde(rename = "type")]
    kind: String,
    timestamp: Timestamp,
}

impl Event {
    /// The IDs of the conversations whose text this one may have taken over. It reads the client's
    /// transcripts, so ask only at a conversation's first event. Empty if they do not tell.
    pub(crate) fn parents(&self, now: Timestamp) -> Vec<String> {
        if let Ok(named) = Vec::deserialize(&self.fields()["forked_from"]) {
            return named;
        }
        let found = self.transcript().and_then(|(transcript, form)| match form.forked_from {
            Some(pointer) => Some(vec![named_parent(&transcript, pointer)?]),
            None if self.client() == Client::ClaudeCode => {
                let seconds = self.fields()["seconds_since_last_response"].as_f64()?;
                let last_response = now.plus_milliseconds((seconds * -1000.0) as i64);
                Some(responding_at(transcript.parent()?.parent()?, last_response))
            }
            _ => None,
        });
        found.unwrap_or_default()
    }
}

fn named_parent(transcript: &Utf8Path, pointer: &str) -> Option<String> {
    let mut line = String::new();
    BufReader::new(disk::open(transcript)?.take(FIRST_LINE_BYTES)).read_line(&mut line).ok()?;
    let first: Value = serde_json::from_str(&line).ok()?;
    first.pointer(pointer)?.as_str().map(Into::into)
}

/// Claude Code writes a fork's transcript only after its first prompt. Until then, all that it
/// tells of the parent is when that last got a response.
fn responding_at(projects: &Utf8Path, time: Timestamp) -> Vec<String> {
    let earliest = time.plus_milliseconds(-EARLIER_MILLISECONDS);
    let window = earliest..=time.plus_milliseconds(LATER_MILLISECONDS);
    let responded = |transcript: &Utf8PathBuf| {
        let changed = transcript.metadata().and_then(|found| found.modified());
        let is_recent = changed.is_ok_and(|changed| Timestamp::from(changed) >= earliest);
        let file = is_recent.then(|| disk::open(transcript)).flatten();
        let lines = file.into_iter().flat_map(|it| BufReader::new(it).split(b'\n'));
        let mut lines = lines.map_while(Result::ok).flat_map(|it| serde_json::from_slice(&it));
        lines.any(|line: Line| line.kind == "assistant" && window.contains(&line.timestamp))
    };
    let files = disk::entries(projects).into_iter().flat_map(|folder| disk::entries(&folder));
    let transcripts = files.filter(|file| file.extension() == Some("jsonl")).filter(responded);
    transcripts.filter_map(|file| file.file_stem().map(Into::into)).collect()
}
