use std::collections::BTreeMap;

use serde::de::IgnoredAny;
use ziggurat_silver::{Draft, DraftError, DraftErrorKind};

/// Each opening brace costs a pass over the answer, so only this many are tried.
const MAX_BRACES_TRIED: usize = 64;

/// Reads a model's answer as a draft.
///
/// The draft may follow a `<think>` block, stand in a code fence, or have sentences around it.
///
/// # Errors
///
/// Fails if the answer holds no draft or several, or if the draft breaks the schema.
pub fn read_answer(answer: &str) -> Result<Draft, DraftError> {
    let mut answer = answer.trim();
    // Some chat templates put the opening tag into the prompt, so only the closing one is sure.
    // It may also be mere text inside the draft.
    if let Some((before, after)) = answer.split_once("</think>")
        && !drafts_in(answer)
            .iter()
            .any(|draft| draft.contains("</think>") && !after.contains(draft))
        && !before.starts_with(['{', '`'])
    {
        answer = after.trim();
    }
    let fenced = answer.strip_prefix("```").and_then(|inside| inside.strip_suffix("```"));
    let language = |character: char| character.is_ascii_alphabetic();
    match Draft::parse(fenced.map_or(answer, |inside| inside.trim_start_matches(language))) {
        Err(error) if error.kind() == DraftErrorKind::InvalidJson => match drafts_in(answer)[..] {
            [only] => Draft::parse(only),
            [] if fenced.is_some() || answer.starts_with('{') => Err(error),
            [] => Err(DraftError::new(error.kind(), "the answer holds no complete JSON draft")),
            _ => Err(DraftError::new(error.kind(), "the answer holds more than one draft")),
        },
        parsed => parsed,
    }
}

/// The JSON objects in a text that have a draft's `schema_version` key.
fn drafts_in(mut text: &str) -> Vec<&str> {
    let mut drafts = Vec::new();
    for _ in 0..MAX_BRACES_TRIED {
        let Some(start) = text.find('{') else { break };
        text = &text[start..];
        let mut objects =
            serde_json::Deserializer::from_str(text).into_iter::<BTreeMap<String, IgnoredAny>>();
        let Some(Ok(keys)) = objects.next() else {
            text = &text[1..];
            continue;
        };
        let (object, rest) = text.split_at(objects.byte_offset());
        drafts.extend(keys.contains_key("schema_version").then_some(object));
        text = rest;
    }
    drafts
}
