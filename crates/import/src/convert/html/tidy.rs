//! Removes the stray spaces and empty headings that conversion leaves. Code blocks stay as they are.

use super::marks::{UNDERSCORE, spell_out};
use crate::fence::Fence;

/// The converter would write `snake\_case`, which neither a search nor a quote matches.
pub(super) fn shield_underscores(html: &str) -> String {
    let mut pieces = html.split('_').peekable();
    let mut shielded = String::with_capacity(html.len());
    while let Some(piece) = pieces.next() {
        shielded.push_str(piece);
        if let Some(next) = pieces.peek() {
            let in_word =
                piece.ends_with(char::is_alphanumeric) && next.starts_with(char::is_alphanumeric);
            shielded.push(if in_word { UNDERSCORE } else { '_' });
        }
    }
    shielded
}

pub(super) fn tidy(markdown: &str) -> String {
    // Tag characters spell out text that no font draws.
    let markdown = spell_out(markdown).replace(|c| ('\u{e0000}'..='\u{e007f}').contains(&c), "");
    let mut text = String::with_capacity(markdown.len());
    let mut fence = Fence::default();
    let mut after_gap = false;
    for line in markdown.lines() {
        if fence.is_open() {
            text.extend([line, "\n"]);
        } else if line.trim().trim_start_matches('#').is_empty() {
            after_gap = !text.is_empty();
        } else {
            let gap = if std::mem::take(&mut after_gap) { "\n" } else { "" };
            let unindented =
                line.strip_prefix(' ').filter(|rest| !rest.starts_with(' ')).unwrap_or(line);
            text.extend([gap, unindented.replace('\u{a0}', " ").trim_end(), "\n"]);
        }
        fence.pass(line);
    }
    text
}
