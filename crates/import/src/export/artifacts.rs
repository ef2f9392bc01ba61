//! Replays Claude's edits, to find the final text of each artifact and file that it wrote.

use serde_json::Value;

use super::works::{Work, Works};

const OPENING_TAG: &str = "<antArtifact ";
const CLOSING_TAG: &str = "</antArtifact>";

/// Applies one tool call. Calls that write no document are ignored.
pub(super) fn apply(works: &mut Works, tool: &str, input: &Value) {
    let field = |name: &str| input[name].as_str();
    let id = field("id").or(field("path")).unwrap_or_default();
    let whole_text = field("content").or(field("file_text"));
    let is_edit = field("old_str").is_some_and(|old| !old.is_empty());
    match (tool, whole_text) {
        ("artifacts" | "str_replace", _) if is_edit => {
            let new = field("new_str").unwrap_or_default();
            replace(works.open(id), field("old_str").unwrap_or_default(), new);
        }
        ("artifacts", Some(text)) => {
            let work = works.open(id);
            describe(work, field("title"), field("type"), field("language"));
            work.rewrite(text);
        }
        ("create_file", Some(text)) => {
            let work = works.open(id);
            let name = id.rsplit('/').next().unwrap_or(id);
            let extension = name.rsplit_once('.').map(|(_, extension)| extension);
            work.language = extension.filter(|it| !matches!(*it, "md" | "txt")).map(str::to_owned);
            name.clone_into(&mut work.title);
            work.rewrite(text);
        }
        _ => {}
    }
}

/// Older exports hold each version of an artifact in the answer itself. Returns the rest of it.
pub(super) fn take_inline(works: &mut Works, answer: &str) -> String {
    let (mut said, mut rest) = (String::new(), answer);
    while let Some((before, tagged)) = rest.split_once(OPENING_TAG)
        && let Some((artifact, after)) = tagged.split_once(CLOSING_TAG)
        && let Some((attributes, text)) = artifact.split_once("\">")
    {
        let attribute = |name: &str| {
            attributes.split_once(&format!("{name}=\"")).and_then(|(_, it)| it.split('"').next())
        };
        let work = works.open(attribute("identifier").unwrap_or_default());
        describe(work, attribute("title"), attribute("type"), attribute("language"));
        work.rewrite(text);
        said.push_str(before);
        rest = after;
    }
    said + rest
}

/// A rewrite need not repeat the title or the type.
fn describe(work: &mut Work, title: Option<&str>, kind: Option<&str>, language: Option<&str>) {
    if let Some(title) = title {
        title.clone_into(&mut work.title);
    }
    if let Some(kind) = kind {
        let is_prose = matches!(kind, "text/markdown" | "text/plain");
        let language = language.or_else(|| kind.strip_prefix("text/")).unwrap_or_default();
        work.language = (!is_prose).then(|| language.to_owned());
    }
}

fn replace(work: &mut Work, old: &str, new: &str) {
    match work.text.find(old) {
        Some(start) => work.text.replace_range(start..start + old.len(), new),
        None => work.unplaced_edits.push(new.to_owned()),
    }
}
