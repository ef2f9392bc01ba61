//! The files that an instruction file pulls in with `@path`.
//!
//! Clients differ on where such a path ends, so every reading of it is tried.

use std::{collections::BTreeSet, ops::Range};

use pulldown_cmark::{Event, Parser, Tag};

use crate::limits;

/// Punctuation and markup that can follow a path.
const ENDINGS: [char; 16] =
    ['#', '*', '_', '~', '[', ']', '(', ')', '<', '`', '\\', '|', ',', ';', ':', '!'];
const MOST_ENDINGS: usize = 16;
const LONGEST_PATH: usize = 1024;

/// `None` if the text has too many `@` signs to follow.
pub(crate) fn imports(markdown: &str) -> Option<BTreeSet<String>> {
    if count_signs(markdown)? == 0 {
        return Some(BTreeSet::new());
    }
    // Claude Code parses the Markdown, and Gemini CLI pairs up backticks.
    let (parsed, paired) = (parsed_code(markdown), paired_backticks(markdown));
    let is_within = |ranges: &[Range<usize>], at| {
        ranges.get(ranges.partition_point(|it| it.end <= at)).is_some_and(|it| it.contains(&at))
    };
    mentions(markdown, |at| !(is_within(&parsed, at) && is_within(&paired, at)))
}

/// The paths after each `@` whose offset `counts`. `None` if there are too many signs.
pub(crate) fn mentions(text: &str, counts: impl Fn(usize) -> bool) -> Option<BTreeSet<String>> {
    count_signs(text)?;
    let mut paths = BTreeSet::new();
    for (at, _) in text.match_indices('@') {
        if text[..at].ends_with(|c: char| c.is_alphanumeric() || c == '@') || !counts(at) {
            continue;
        }
        let rest = &text[at + 1..];
        let rest = &rest[..rest.floor_char_boundary(LONGEST_PATH)];
        let quoted = rest.strip_prefix('"').and_then(|rest| rest.split_once('"'));
        paths.extend(quoted.map(|(path, _)| path.to_owned()));
        // Claude Code ends a path at any of JavaScript's spaces, and Gemini CLI at only four.
        let is_space = |c: char| c.is_whitespace() || c == '\u{feff}';
        for word in [word(rest, is_space), word(rest, |c| " \t\r\n".contains(c))] {
            let ends = word
                .match_indices(ENDINGS)
                .take(MOST_ENDINGS)
                .map(|(end, _)| end)
                .chain([word.len()]);
            for path in ends.map(|end| &word[..end]) {
                paths.extend(
                    [path, path.trim_end_matches(['.', '?'])].map(|it| it.replace("\\ ", " ")),
                );
            }
        }
    }
    paths.remove("");
    Some(paths)
}

fn count_signs(text: &str) -> Option<usize> {
    Some(text.matches('@').count()).filter(|count| *count <= limits::ENTRIES)
}

/// Up to the first space that no backslash escapes.
fn word(text: &str, is_space: impl Fn(char) -> bool) -> &str {
    let is_end =
        |&(at, c): &(usize, char)| is_space(c) && !(c == ' ' && text[..at].ends_with('\\'));
    text.char_indices().find(is_end).map_or(text, |(end, _)| &text[..end])
}

fn parsed_code(markdown: &str) -> Vec<Range<usize>> {
    let events = Parser::new(markdown).into_offset_iter();
    let is_code = |event: &Event| matches!(event, Event::Code(_) | Event::Start(Tag::CodeBlock(_)));
    events.filter(|(event, _)| is_code(event)).map(|(_, range)| range).collect()
}

/// Stops at a run that nothing closes, so that any import after it counts.
fn paired_backticks(text: &str) -> Vec<Range<usize>> {
    let (mut ranges, mut end) = (Vec::new(), 0);
    while let Some(start) = text[end..].find('`').map(|offset| end + offset) {
        let inside = text.len() - text[start..].trim_start_matches('`').len();
        let run = &text[start..inside];
        let Some(length) = text[inside..].find(run) else { break };
        end = inside + length + run.len();
        ranges.push(start..end);
    }
    ranges
}
