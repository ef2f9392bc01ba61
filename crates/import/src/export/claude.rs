//! A Claude conversation: the branch that was kept, with what was pasted or uploaded.

use std::collections::HashMap;

use serde::Deserialize;
use serde_json::Value;

use super::artifacts;
use super::conversation::{Conversation, Speaker, branch};
use super::item::{Json, date, scalar};
use super::works::Works;
use crate::document::{Record, one_line};
use crate::skip::SkipReason;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Chat {
    uuid: Value,
    name: Value,
    created_at: Value,
    current_leaf_message_uuid: Option<String>,
    chat_messages: Option<Vec<Message>>,
}

#[derive(Deserialize)]
struct Message {
    uuid: Option<String>,
    parent_message_uuid: Option<String>,
    sender: Option<String>,
    text: Option<String>,
    content: Option<Vec<Block>>,
    attachments: Option<Vec<Attachment>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Block {
    r#type: Value,
    text: Value,
    name: Value,
    input: Value,
    is_error: Value,
}

#[derive(Deserialize)]
struct Attachment {
    file_name: Option<String>,
    extracted_content: Option<String>,
}

pub(super) fn record(json: &Json) -> Result<Record, SkipReason> {
    let chat: Chat = json.parse()?;
    let messages = chat.chat_messages.unwrap_or_default();
    let linked = kept_branch(&messages, chat.current_leaf_message_uuid.as_deref());
    let kept = linked.unwrap_or_else(|| messages.iter().collect());
    let mut works = Works::default();
    Conversation {
        service: "Claude",
        id: scalar(&chat.uuid),
        title: scalar(&chat.name),
        started: date(&chat.created_at),
        turns: kept.into_iter().filter_map(|message| message.turn(&mut works)).collect(),
        works: works.sections("Artifact"),
    }
    .into_record()
}

/// `None` for an old export, in which no message is linked to another.
fn kept_branch<'a>(messages: &'a [Message], current: Option<&'a str>) -> Option<Vec<&'a Message>> {
    let by_id: HashMap<_, _> =
        messages.iter().filter_map(|message| Some((message.uuid.as_deref()?, message))).collect();
    let parent = |message: &'a Message| message.parent_message_uuid.as_deref();
    messages.iter().filter_map(parent).find(|id| by_id.contains_key(id))?;
    let leaf = current.filter(|id| by_id.contains_key(id)).or(messages.last()?.uuid.as_deref())?;
    Some(branch(leaf, |id| by_id.get(id).map(|&message| (message, parent(message)))))
}

impl Message {
    /// Returns what was said, and applies the message's edits to `works`.
    fn turn(&self, works: &mut Works) -> Option<(Speaker, String)> {
        let speaker = Speaker::named(self.sender.as_deref()?)?;
        let spoken = |works: &mut Works, text: &str| match speaker {
            Speaker::Assistant => artifacts::take_inline(works, text),
            Speaker::User => text.to_owned(),
        };
        let blocks = self.content.as_deref().unwrap_or_default();
        // The flat text mixes in thinking and tool placeholders, so it is only a fallback.
        let flat = self.text.as_deref().filter(|_| blocks.is_empty());
        let mut said = Vec::from_iter(flat.map(|text| spoken(works, text)));
        for (place, block) in blocks.iter().enumerate() {
            let failed = blocks.get(place + 1).is_some_and(|result| result.is_error == true);
            match (block.r#type.as_str(), block.text.as_str(), block.name.as_str()) {
                (Some("text"), Some(text), _) => said.push(spoken(works, text)),
                (Some("tool_use"), _, Some(tool)) if !failed => {
                    artifacts::apply(works, tool, &block.input);
                }
                _ => {}
            }
        }
        let said = said.into_iter().filter(|text| !text.trim().is_empty());
        let attached = self.attachments.iter().flatten().filter_map(Attachment::text);
        Some((speaker, said.chain(attached).collect::<Vec<_>>().join("\n\n")))
    }
}

impl Attachment {
    fn text(&self) -> Option<String> {
        let content = self.extracted_content.as_deref().filter(|text| !text.trim().is_empty())?;
        let name = one_line(self.file_name.as_deref().unwrap_or_default());
        let name = if name.is_empty() { "pasted text" } else { &name };
        Some(format!("Attachment: {name}\n\n{content}"))
    }
}
