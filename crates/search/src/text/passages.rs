//! Cuts a body into passages.

use std::ops::Range;

/// Where to cut, best first: the text to find, and how many of its bytes stay before the cut.
const BREAKS: [(&str, usize); 9] = [
    ("\n#", 1),
    ("\n\n", 2),
    (".\n", 2),
    (". ", 2),
    ("。", 3),
    ("? ", 2),
    ("! ", 2),
    ("\n", 1),
    (" ", 1),
];

/// However small the limit, a passage may be this long, so that every cut makes progress.
const MIN_BYTES: usize = 64;

/// Ranges that cover `body`. `max_bytes` is given the rest of the body, and limits the next range.
///
/// Each cut depends on the text before it, and prefers a heading or a paragraph, so that an edit
/// leaves most passages as they were.
pub(crate) fn passages(
    body: &str,
    max_bytes: impl Fn(&str) -> usize,
) -> impl Iterator<Item = Range<usize>> {
    let mut start = 0;
    std::iter::from_fn(move || {
        let rest = &body[start..];
        let range = start..start + first_length(rest, max_bytes(rest).max(MIN_BYTES));
        start = range.end;
        (!range.is_empty()).then_some(range)
    })
}

fn first_length(text: &str, max_bytes: usize) -> usize {
    if text.len() <= max_bytes {
        return text.len();
    }
    // At least a third is left, so that the last passage is not tiny.
    let latest = text.floor_char_boundary(max_bytes.min(text.len() * 2 / 3));
    let earliest = text.floor_char_boundary(latest / 2);
    let window = &text.as_bytes()[earliest..latest];
    let cut = |&(mark, kept): &(&str, usize)| {
        memchr::memmem::rfind(window, mark.as_bytes()).map(|at| earliest + at + kept)
    };
    BREAKS.iter().find_map(cut).unwrap_or(latest)
}
