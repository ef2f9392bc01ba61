//! A conversation as Markdown, whichever service it came from.

use std::collections::HashSet;

use super::item::{digest, label};
use crate::document::{Record, first_title, opening};
use crate::skip::SkipReason;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Speaker {
    User,
    Assistant,
}

impl Speaker {
    /// `None` for the system, a tool, or any other role whose messages the person never saw.
    pub(super) fn named(role: &str) -> Option<Self> {
        match role.trim().to_ascii_lowercase().as_str() {
            "user" | "human" => Some(Self::User),
            "assistant" => Some(Self::Assistant),
            _ => None,
        }
    }
}

pub(super) struct Conversation {
    pub service: &'static str,
    pub id: Option<String>,
    pub title: Option<String>,
    /// The time of the last change is left out: it would alter the first part with each new turn.
    pub started: Option<String>,
    pub turns: Vec<(Speaker, String)>,
    /// The sections that hold the final text of its artifacts or canvases.
    pub works: String,
}

impl Conversation {
    pub(super) fn into_record(mut self) -> Result<Record, SkipReason> {
        self.turns.retain(|(_, text)| !text.trim().is_empty());
        if self.turns.is_empty() && self.works.is_empty() {
            return Err(SkipReason::EmptyConversation);
        }
        let first = self.turns.first().map_or("", |(_, said)| said);
        let title = first_title([self.title.as_deref().unwrap_or_default(), opening(first)]);
        let started = self.started.map(|date| format!(", started {date}")).unwrap_or_default();

        let mut text = format!("# {title}\n\n{} conversation{started}.\n", self.service);
        let mut last_speaker = None;
        for (speaker, said) in &self.turns {
            if last_speaker.replace(speaker) != Some(speaker) {
                text.push_str(match speaker {
                    Speaker::User => "\n## User\n",
                    Speaker::Assistant => "\n## Assistant\n",
                });
            }
            text.extend(["\n", said.trim_start_matches(['\r', '\n']).trim_end(), "\n"]);
        }
        text.push_str(&self.works);
        let id = self.id.map_or_else(|| digest(&text), |id| label(&id));
        let origin = format!("{} export (conversations.json), conversation {id}", self.service);
        Ok(Record { origin, name: title.clone(), title, text })
    }
}

/// The messages from the root down to `leaf`. `find` gives a message and the id of its parent.
pub(super) fn branch<'a, M>(
    leaf: &'a str,
    find: impl Fn(&str) -> Option<(&'a M, Option<&'a str>)>,
) -> Vec<&'a M> {
    let mut seen = HashSet::new();
    let mut messages = Vec::new();
    let mut next = Some(leaf);
    while let Some((message, parent)) = next.filter(|&id| seen.insert(id)).and_then(&find) {
        messages.push(message);
        next = parent;
    }
    messages.reverse();
    messages
}
