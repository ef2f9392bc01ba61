//! Picks the part of a body that shows why it matched.

mod folded;
mod needle;
mod window;

use std::ops::Range;

use folded::Folded;
pub(crate) use needle::Needle;

use crate::{Hit, Query};

/// The slice of `body`, of at most `max_chars` characters, that holds the most of `query`.
///
/// If the body has none of the query's words, that is its beginning.
pub fn excerpt<'a>(query: &Query, body: &'a str, max_chars: usize) -> &'a str {
    let chars = body.chars().count();
    if chars <= max_chars {
        return body.trim();
    }
    let folded = Folded::new(body);
    let max_bytes = max_chars.saturating_mul(folded.text().len()) / chars;
    // Some room is left for the words that lead up to the match.
    let found = window::densest(&query.needles, folded.text(), max_bytes - max_bytes / 5);
    let found = folded.original_offset(found.start)..folded.original_offset(found.end);
    surround(body, found, max_chars)
}

/// As [`excerpt`], but from the passage that was close in meaning, if that is how `hit` was found.
pub fn excerpt_for<'a>(hit: &Hit, query: &Query, body: &'a str, max_chars: usize) -> &'a str {
    let passage = hit.passage.and_then(|passage| body.get(passage.start..passage.end));
    excerpt(query, passage.filter(|text| !text.trim().is_empty()).unwrap_or(body), max_chars)
}

/// Widens `found` to `max_chars`, from the start of a sentence to the end of a word if it can.
fn surround(body: &str, found: Range<usize>, max_chars: usize) -> &str {
    let spare = max_chars.saturating_sub(body[found.clone()].chars().count());
    let before = body[..found.start].char_indices().rev().take(spare - spare / 3);
    let earliest = before.last().map_or(found.start, |(at, _)| at);
    let lead = &body[earliest..found.start];
    let word_start = || lead.find(char::is_whitespace).filter(|_| earliest > 0);
    let start = earliest + last_sentence_start(lead).or_else(word_start).unwrap_or(0);

    let rest = body[start..].trim_start();
    let Some((length, next)) = rest.char_indices().nth(max_chars) else { return rest.trim_end() };
    let found_end = found.end.saturating_sub(body.len() - rest.len());
    let keeps_enough = |&at: &usize| at >= found_end.max(length / 2) && !next.is_whitespace();
    let word_end = rest[..length].rfind(char::is_whitespace).filter(keeps_enough);
    rest[..word_end.unwrap_or(length)].trim_end()
}

fn last_sentence_start(text: &str) -> Option<usize> {
    text.char_indices().rev().find_map(|(at, c)| {
        let after = at + c.len_utf8();
        let ends_sentence = match c {
            '.' | '?' | '!' => text[after..].starts_with(char::is_whitespace),
            '\n' => text[after..].starts_with(['\n', '#', '-', '*', '|', '>']),
            _ => matches!(c, '。' | '？' | '！'),
        };
        ends_sentence.then_some(after)
    })
}
