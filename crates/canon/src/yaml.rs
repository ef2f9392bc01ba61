//! YAML in and out. This is the only module that calls `serde_yaml`.

use std::{fmt::Write, num::ParseIntError, str::FromStr};

use serde::{
    Deserialize, Deserializer,
    de::{DeserializeOwned, IgnoredAny},
};

use crate::{Limit, ParseError, ParseErrorKind, hidden};

/// The parser takes quadratic time in nested brackets.
const MAX_BRACKETS: usize = 2_000;
/// Each alias may repeat the rest of the document.
const MAX_ALIASES: usize = 100;

/// A part of each of the parser's syntax errors, and what to say in its place.
const SYNTAX_ERRORS: [(&str, &str); 12] = [
    ("mapping values are not allowed", "put quotes around a value that holds a colon"),
    ("cannot start any token", INDENT_OR_QUOTE),
    ("tab character", INDENT_OR_QUOTE),
    ("unexpected end of stream", "a quote is not closed"),
    ("unknown escape character", "inside double quotes, write a backslash twice"),
    ("could not find expected ':'", "a line has no `key:`; look for the marks of a Git conflict"),
    ("did not find expected ','", "a bracket is not closed, or a comma is missing"),
    ("did not find expected", "a line is indented wrongly, or a quote ends too early"),
    ("control characters are not allowed", "it has a NUL or another control character"),
    ("unknown anchor", "put quotes around a value that starts with `*`"),
    ("more than one document", "a `---` line starts a second document"),
    ("limit exceeded", "it is nested too deeply, or its aliases repeat too much"),
];
const INDENT_OR_QUOTE: &str =
    "indent with spaces, and put quotes around a value that starts with a symbol";

/// A number, with or without the quotes that an editor may put around it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Number<T>(pub T);

impl<'de, T: FromStr<Err = ParseIntError>> Deserialize<'de> for Number<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        crate::words::deserialize_parsed(deserializer)
    }
}

impl<T: FromStr<Err = ParseIntError>> FromStr for Number<T> {
    type Err = &'static str;

    fn from_str(digits: &str) -> Result<Self, Self::Err> {
        digits.parse().map(Self).map_err(|_| "expected a whole number from 1 up")
    }
}

crate::words! {
    /// The `schema_version` of a YAML file, with or without quotes.
    pub enum SchemaVersion { One = "1" }
}

/// Parses one YAML document of at most `limit` bytes.
///
/// # Errors
///
/// Fails past a limit, on bad syntax, or on a value that `T` refuses. The error quotes no input.
pub fn parse<T: DeserializeOwned>(text: &str, limit: Limit) -> Result<T, ParseError> {
    check_limits(text, limit)?;
    serde_yaml::from_str(text).map_err(|error| {
        // A syntax error can surface as a wrong type first, so ask about the syntax alone.
        let error = match serde_yaml::from_str::<IgnoredAny>(text) {
            Err(syntax) => placed(syntax_error(&syntax.to_string()), &syntax),
            Ok(_) => schema_error(text, &error),
        };
        odd_space(text, error.line()).unwrap_or(error)
    })
}

/// Writes a text as a one-line YAML string that every parser reads back unchanged.
pub fn quote(text: &str) -> String {
    let mut quoted = String::from('"');
    for character in text.chars() {
        match character {
            '"' | '\\' => quoted.extend(['\\', character]),
            '\n' => quoted.push_str("\\n"),
            _ if character.is_control() || hidden::is_invisible(character) => {
                let _ = write!(quoted, "\\U{:08X}", u32::from(character));
            }
            _ => quoted.push(character),
        }
    }
    quoted + "\""
}

fn check_limits(text: &str, limit: Limit) -> Result<(), ParseError> {
    let refuse = |cause: String| Err(ParseError::new(ParseErrorKind::Limit, cause));
    if !limit.allows(text.len()) {
        return refuse(format!("the YAML is over {limit}"));
    }
    if memchr::memchr2_iter(b'[', b'{', text.as_bytes()).count() > MAX_BRACKETS {
        return refuse("the YAML is over the limit of 2,000 `[` and `{` together".into());
    }
    // Without an anchor, no `*` can be an alias.
    if name_marks(text, '&') > 0 && name_marks(text, '*') > MAX_ALIASES {
        return refuse(format!("the YAML is over the limit of {MAX_ALIASES} aliases"));
    }
    Ok(())
}

fn name_marks(text: &str, mark: char) -> usize {
    let starts_name = |next: char| next.is_ascii_alphanumeric() || "-_".contains(next);
    text.split(mark).skip(1).filter(|rest| rest.starts_with(starts_name)).count()
}

/// Only the messages in [`SYNTAX_ERRORS`] are explained, as another might quote the input.
fn syntax_error(message: &str) -> ParseError {
    let known = SYNTAX_ERRORS.iter().find(|(mark, _)| message.contains(mark));
    let cause = known.map(|(_, cause)| format!(": {cause}")).unwrap_or_default();
    ParseError::new(ParseErrorKind::Syntax, format!("invalid YAML{cause}"))
}

/// A space that YAML does not take for one, as text pasted from a web page or a chat often has.
/// It counts where it should lay out a line, or anywhere on the line that the parser blames.
fn odd_space(text: &str, blamed: Option<usize>) -> Option<ParseError> {
    let is_odd = |it: char| it.is_whitespace() && !it.is_ascii();
    let (space, number) = text.lines().zip(1..).find_map(|(line, number)| {
        let content = line.trim_start_matches([' ', '-']);
        let after_key = content.split_once(':').map_or("", |(_, value)| value);
        let starts = [content, after_key].into_iter().filter(|_| !content.starts_with('#'));
        let in_layout = starts.filter_map(|part| part.chars().next()).find(|it| is_odd(*it));
        let anywhere = || line.chars().find(|it| is_odd(*it) && Some(number) == blamed);
        Some((in_layout.or_else(anywhere)?, number))
    })?;
    let name = if space == '\u{A0}' { "a no-break space" } else { "an unusual space" };
    let message = format!("{name} (U+{:04X}); replace it with an ordinary space", u32::from(space));
    Some(ParseError::new(ParseErrorKind::Syntax, message).on_line(number))
}

/// The parser places a repeated key at the start of its mapping, so look for the repeat.
fn schema_error(text: &str, source: &serde_yaml::Error) -> ParseError {
    let error = placed(ParseError::from_serde(&source.to_string()), source);
    let repeat = error.message().split_once("duplicate key `").and_then(|(_, key)| {
        let start = format!("{}:", key.trim_end_matches('`'));
        let lines = text.lines().zip(1..).skip(error.line()? - 1);
        lines.filter(|(line, _)| line.trim_start_matches([' ', '-']).starts_with(&start)).nth(1)
    });
    match repeat {
        Some((_, line)) => error.on_line(line),
        None => error,
    }
}

fn placed(error: ParseError, source: &serde_yaml::Error) -> ParseError {
    match source.location() {
        Some(location) => error.on_line(location.line()),
        None => error,
    }
}
