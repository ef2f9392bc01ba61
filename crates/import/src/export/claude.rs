//! A Claude conversation: the branch that was kept, with what was pasted or uploaded.

use std::collections::HashMap;

use serde::Deserialize;
use serde_json::Value;

use super::conversation::{Conversation, Speaker, branch};
use super::item::{Json, date, scalar};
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
    Conversation {
        service: "Claude",
        id: scalar(&chat.uuid),
        title: scalar(&chat.name),
        started: date(&chat.created_at),
        turns: kept.into_iter().filter_map(Message::turn).collect(),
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
    fn turn(&self) -> Option<(Speaker, String)> {
        let speaker = Speaker::named(self.sender.as_deref()?)?;
        // The flat text mixes in thinking and tool placeholders, so blocks come first.
        let said: Vec<_> = match self.content.as_deref() {
            None | Some([]) => self.text.as_deref().into_iter().collect(),
            Some(blocks) => blocks
                .iter()
                .filter(|block| block.r#type == "text")
                .filter_map(|block| block.text.as_str())
                .collect(),
        };
        let said = said.into_iter().filter(|text| !text.trim().is_empty()).map(str::to_owned);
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
