//! The TOML editor removes a comment together with the key or table that it stands at.

use std::collections::HashMap;
use ziggurat_canon::text::with_crlf_as_lf;

use similar::{DiffTag, TextDiff};
use toml_parser::{Source, lexer::TokenKind};

/// `new`, with each comment of `old` that it lacks, on a line of its own where it stood.
pub(super) fn restore(old: &str, new: String) -> String {
    let (old, mut lost) = (with_crlf_as_lf(old), HashMap::<_, isize>::new());
    let before = comments(&old);
    before.iter().for_each(|(_, comment)| *lost.entry(*comment).or_default() += 1);
    comments(&new).iter().for_each(|(_, comment)| *lost.entry(*comment).or_default() -= 1);
    if lost.values().all(|count| *count <= 0) {
        return new;
    }
    let (unix, mut restored) = (with_crlf_as_lf(&new), String::new());
    let diff = TextDiff::from_lines(&old, &unix);
    for (tag, old_lines, new_lines) in diff.ops().iter().map(|change| change.as_tag_tuple()) {
        let here =
            before.iter().filter(|(line, _)| tag != DiffTag::Equal && old_lines.contains(line));
        for (_, comment) in here {
            if let Some(count @ 1..) = lost.get_mut(comment) {
                *count -= 1;
                restored.extend([comment, "\n"]);
            }
        }
        restored.extend(diff.new_slices()[new_lines].iter().copied());
    }
    restored
}

/// Each comment, after the number of lines above it.
fn comments(text: &str) -> Vec<(usize, &str)> {
    let (mut found, mut line) = (Vec::new(), 0);
    for token in Source::new(text).lex() {
        let spelled = text.get(token.span().start()..token.span().end()).unwrap_or_default();
        found.extend((token.kind() == TokenKind::Comment).then_some((line, spelled)));
        line += spelled.matches('\n').count();
    }
    found
}
