//! A ChatGPT conversation: the branch that was kept, as its owner saw it.

use std::collections::{BTreeMap, HashSet};

use serde::Deserialize;
use serde_json::Value;

use super::canvas::Canvases;
use super::conversation::{Conversation, Speaker, branch};
use super::item::{Json, date, is_set, scalar, seconds};
use super::markers::without_markers;
use crate::document::Record;
use crate::skip::SkipReason;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Chat {
    id: Value,
    conversation_id: Value,
    title: Value,
    create_time: Value,
    current_node: Option<String>,
    mapping: Option<BTreeMap<String, Node>>,
}

#[derive(Deserialize)]
struct Node {
    parent: Option<String>,
    message: Option<Message>,
}

#[derive(Deserialize)]
struct Message {
    author: Option<Author>,
    create_time: Option<Value>,
    recipient: Option<String>,
    content: Option<Content>,
    metadata: Option<Metadata>,
}

#[derive(Deserialize)]
struct Author {
    role: Option<String>,
}

#[derive(Deserialize)]
struct Content {
    content_type: Option<String>,
    parts: Option<Vec<Value>>,
    text: Option<Value>,
}

#[derive(Deserialize)]
struct Metadata {
    #[serde(default)]
    is_visually_hidden_from_conversation: Value,
    #[serde(default)]
    canvas: Value,
}

pub(super) fn record(json: &Json) -> Result<Record, SkipReason> {
    let chat: Chat = json.parse()?;
    let nodes = chat.mapping.unwrap_or_default();
    let current = chat.current_node.as_deref().filter(|&id| nodes.contains_key(id));
    let leaf = current.or_else(|| newest_leaf(&nodes)).ok_or(SkipReason::EmptyConversation)?;
    let kept = branch(leaf, |id| nodes.get(id).map(|node| (node, node.parent.as_deref())));
    let messages: Vec<_> = kept.iter().filter_map(|node| node.message.as_ref()).collect();
    Conversation {
        service: "ChatGPT",
        id: scalar(&chat.conversation_id).or_else(|| scalar(&chat.id)),
        title: scalar(&chat.title),
        started: date(&chat.create_time),
        turns: messages.iter().filter_map(|message| message.turn()).collect(),
        works: canvases(&messages).works.sections("Canvas"),
    }
    .into_record()
}

fn canvases(messages: &[&Message]) -> Canvases {
    let mut canvases = Canvases::default();
    for (place, message) in messages.iter().enumerate() {
        let Some(call) = message.canvas_call() else { continue };
        let reply = messages.get(place + 1).filter(|reply| reply.role() == Some("tool"));
        let canvas =
            reply.and_then(|it| it.metadata.as_ref()).map_or(&Value::Null, |it| &it.canvas);
        let says_failed =
            reply.and_then(|it| it.payload()).is_some_and(|it| it.starts_with("Fail"));
        if !says_failed && !is_set(&canvas["is_failure"]) {
            canvases.apply(&call, canvas["textdoc_id"].as_str());
        }
    }
    canvases
}

fn newest_leaf(nodes: &BTreeMap<String, Node>) -> Option<&str> {
    let parents: HashSet<_> = nodes.values().filter_map(|node| node.parent.as_ref()).collect();
    let time = |node: &Node| seconds(node.message.as_ref()?.create_time.as_ref()?);
    let ranked =
        nodes.iter().map(|(id, node)| (!parents.contains(id), time(node).unwrap_or(0.0), id));
    ranked.max_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1))).map(|(.., id)| id.as_str())
}

impl Message {
    fn role(&self) -> Option<&str> {
        self.author.as_ref()?.role.as_deref()
    }

    /// The text of a tool's call or reply.
    fn payload(&self) -> Option<&str> {
        let content = self.content.as_ref()?;
        let text = content.text.as_ref().and_then(Value::as_str);
        text.or_else(|| content.parts.as_ref()?.first()?.as_str())
    }

    fn canvas_call(&self) -> Option<Value> {
        self.recipient.as_ref().filter(|tool| tool.starts_with("canmore."))?;
        serde_json::from_str(self.payload()?).ok()
    }

    fn turn(&self) -> Option<(Speaker, String)> {
        let speaker = Speaker::named(self.role()?)?;
        let content = self.content.as_ref()?;
        let is_text = matches!(content.content_type.as_deref(), Some("text" | "multimodal_text"));
        let hidden = self
            .metadata
            .as_ref()
            .is_some_and(|data| is_set(&data.is_visually_hidden_from_conversation));
        let calls_tool = self.recipient.as_deref().is_some_and(|recipient| recipient != "all");
        if !is_text || hidden || calls_tool {
            return None;
        }
        let parts: Vec<_> = content.parts.iter().flatten().filter_map(part_text).collect();
        let text = parts.join("\n\n");
        Some((speaker, if speaker == Speaker::Assistant { without_markers(&text) } else { text }))
    }
}

fn part_text(part: &Value) -> Option<&str> {
    let text = if part["content_type"] == "audio_transcription" { &part["text"] } else { part };
    text.as_str().filter(|text| !text.trim().is_empty())
}
