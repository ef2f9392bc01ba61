//! Removes the citation and widget markers that ChatGPT leaves in its answers.

use serde_json::Value;

const OPEN: char = '\u{e200}';
const CLOSE: char = '\u{e201}';
const ARGUMENT: char = '\u{e202}';

pub(super) fn without_markers(text: &str) -> String {
    let text = replace_spans(text, OPEN, CLOSE, |span| Some(entity_name(span).unwrap_or_default()));
    // The same brackets are ordinary punctuation in Chinese and Japanese.
    let is_citation = |span: &str| span.contains('†') && !span.contains('\n');
    let text = replace_spans(&text, '【', '】', |span| is_citation(span).then(String::new));
    text.replace(|c| (OPEN..='\u{e206}').contains(&c), "")
}

/// The name that the sentence needs from an `entity` span.
fn entity_name(span: &str) -> Option<String> {
    let mut fields = span.split(ARGUMENT);
    fields.next().filter(|kind| kind.ends_with("entity"))?;
    let details: Value = serde_json::from_str(fields.next()?).ok()?;
    details[1].as_str().map(str::to_owned)
}

/// A span stays as it is if it never closes, or if `replace` gives `None`.
fn replace_spans(
    text: &str,
    open: char,
    close: char,
    replace: impl Fn(&str) -> Option<String>,
) -> String {
    let mut pieces = text.split(open);
    let mut result = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        match piece.split_once(close).and_then(|(span, rest)| Some((replace(span)?, rest))) {
            Some((replacement, rest)) => result.extend([replacement.as_str(), rest]),
            None => {
                result.push(open);
                result.push_str(piece);
            }
        }
    }
    result
}
