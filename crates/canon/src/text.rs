//! Bytes to text, and the line ends that hashes are taken over.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8};

use crate::{ParseError, ParseErrorKind};

/// Decodes UTF-8, or what a byte-order mark says.
///
/// # Errors
///
/// Fails on invalid bytes, which are never replaced.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, ParseError> {
    let message = "the text is not UTF-8; save the file as UTF-8";
    decode_as(UTF_8, bytes).map_err(|_| ParseError::new(ParseErrorKind::Encoding, message))
}

/// The same for a file that declares its encoding. A byte-order mark still outranks that.
///
/// # Errors
///
/// Gives the text before the first invalid byte.
pub fn decode_as<'a>(declared: &'static Encoding, bytes: &'a [u8]) -> Result<Cow<'a, str>, String> {
    if let (text, _, false) = declared.decode(bytes) {
        return Ok(text);
    }
    let mut decoder = declared.new_decoder();
    let room = decoder.max_utf8_buffer_length_without_replacement(bytes.len());
    let mut valid = String::with_capacity(room.unwrap_or_default());
    let _ = decoder.decode_to_string_without_replacement(bytes, &mut valid, true);
    Err(valid)
}

/// Decodes a Markdown file, reading CRLF as LF.
///
/// # Errors
///
/// As for [`decode`].
pub fn markdown(bytes: &[u8]) -> Result<Cow<'_, str>, ParseError> {
    let text = decode(bytes)?;
    Ok(if has_cr(&text) { with_crlf_as_lf(&text).into_owned().into() } else { text })
}

/// Turns every CRLF into LF, and keeps a lone CR.
pub fn with_crlf_as_lf(text: &str) -> Cow<'_, str> {
    if has_cr(text) { text.replace("\r\n", "\n").into() } else { text.into() }
}

/// Turns every CRLF and CR into LF.
pub fn with_lf_only(text: &str) -> Cow<'_, str> {
    if has_cr(text) { with_crlf_as_lf(text).replace('\r', "\n").into() } else { text.into() }
}

/// The form that Bronze stores: no CR before an LF, so that reading it back changes nothing.
pub fn capture_form(text: &str) -> Cow<'_, str> {
    if !has_cr(text) {
        return text.into();
    }
    let pieces = text.split_inclusive('\n').flat_map(|line| match line.strip_suffix('\n') {
        Some(content) => [content.trim_end_matches('\r'), "\n"],
        None => [line, ""],
    });
    pieces.collect::<String>().into()
}

/// The lines of a text. They split at LF, and a final LF starts no new line.
pub fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.split_terminator('\n')
}

/// Lines `first` to `last`, counted from 1 and joined by LF, if the text has them all.
pub fn line_range(text: &str, first: usize, last: usize) -> Option<String> {
    let count = last.checked_sub(first)?.checked_add(1)?;
    let quoted: Vec<&str> = lines(text).skip(first.checked_sub(1)?).take(count).collect();
    (quoted.len() == count).then(|| quoted.join("\n"))
}

/// The first `count` characters of a text.
pub fn first_chars(text: &str, count: usize) -> &str {
    text.char_indices().nth(count).map_or(text, |(end, _)| &text[..end])
}

fn has_cr(text: &str) -> bool {
    memchr::memchr(b'\r', text.as_bytes()).is_some()
}
