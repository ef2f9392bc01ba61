//! What a conversation holds so far, by the client's own transcript. Nothing of it is kept.

use std::io::{Read, Seek, SeekFrom};

use camino::Utf8PathBuf;
use serde::Deserialize;
use serde_json::Value;

use crate::{User, disk, hook::Event, table::Transcript};

/// One turn can write hundreds of kilobytes after its prompt.
const ONE_TURN_BYTES: u64 = 2 << 20;
/// What lies further back has most likely been compacted away.
const WHOLE_BYTES: u64 = 16 << 20;

/// The keys with which a row says where it stands.
#[derive(Deserialize)]
struct Row {
    #[serde(alias = "id")]
    uuid: Option<String>,
    #[serde(rename = "parentUuid")]
    parent: Option<String>,
    #[serde(rename = "$rewindTo")]
    rewinds_to: Option<String>,
}

impl Event {
    /// The prompt that the person sent before this one.
    pub fn previous_prompt(&self) -> Option<String> {
        self.text("/previous_prompt").map(Into::into).or_else(|| {
            let (tail, form) = self.own_transcript_tail(ONE_TURN_BYTES)?;
            tail.lines().rev().find_map(|line| prompt_in(form, line))
        })
    }

    /// Those of the `marks` that the model has lost, through a rewind or a prompt that was stopped.
    /// Without a transcript there are none.
    pub fn lost(&self, marks: Vec<String>) -> Vec<String> {
        let Some((tail, form)) = self.own_transcript_tail(WHOLE_BYTES) else { return Vec::new() };
        let mut live: Vec<(Option<String>, &str)> = Vec::new();
        for line in tail.lines() {
            let Ok(Row { uuid, parent, rewinds_to }) = serde_json::from_str(line) else { continue };
            let place_of =
                |id: &Option<String>| live.iter().position(|it| id.is_some() && it.0 == *id);
            // The rows that a rewind takes back stay in the file. Codex starts a new file instead.
            if rewinds_to.is_some() {
                live.truncate(place_of(&rewinds_to).unwrap_or(0));
            } else if form.rewinds_by_parent && prompt_in(form, line).is_some() {
                live.truncate(place_of(&parent).map_or(0, |place| place + 1));
            }
            live.push((uuid, line));
        }
        marks.into_iter().filter(|mark| live.iter().all(|(_, line)| !line.contains(mark))).collect()
    }

    /// Claude Code gives a subagent's hooks the transcript of its parent.
    fn own_transcript_tail(&self, bytes: u64) -> Option<(String, &'static Transcript)> {
        self.subagent().is_none().then(|| self.transcript_tail(bytes))?
    }

    /// The conversation's file, and how to read it.
    pub(crate) fn transcript(&self) -> Option<(Utf8PathBuf, &'static Transcript)> {
        let form = &self.client().facts().hooks.as_ref()?.transcript;
        let by_id = || {
            let (folder, id) = (form.folder?, self.conversation()?);
            let is_name = id.chars().all(|it| it.is_ascii_alphanumeric() || it == '-');
            is_name.then_some(User::current().ok()?.locate(folder).join(id).join("events.jsonl"))
        };
        Some((self.text("/transcript_path").map(Into::into).or_else(by_id)?, form))
    }

    /// Its first line may be cut.
    pub(crate) fn transcript_tail(&self, bytes: u64) -> Option<(String, &'static Transcript)> {
        let (path, form) = self.transcript()?;
        let mut file = disk::open(&path)?;
        let (size, mut tail) = (file.metadata().ok()?.len(), Vec::new());
        file.seek(SeekFrom::Start(size.saturating_sub(bytes))).ok()?;
        file.take(bytes).read_to_end(&mut tail).ok()?;
        Some((String::from_utf8_lossy(&tail).into_owned(), form))
    }
}

/// The text of a transcript's line, if that is a person's prompt.
fn prompt_in(form: &Transcript, line: &str) -> Option<String> {
    let (pointer, kind) = form.prompt_kind;
    let row: Value = line.contains(kind).then(|| serde_json::from_str(line).ok())??;
    if row.pointer(pointer)? != kind || row["isMeta"] == true || row["agentId"].is_string() {
        return None;
    }
    let content =
        form.prompt_content.iter().flat_map(|it| row.pointer(it)).find(|it| !it.is_null())?;
    let parts = content.as_array().into_iter().flatten().filter_map(|part| part["text"].as_str());
    // What starts with a tag is the client's own: a notification, or what a hook added.
    content.as_str().into_iter().chain(parts).find(|text| !text.starts_with('<')).map(Into::into)
}
