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
pub fn parse<T: DeserializeOwned>(text: &str, limit: Limit) -> Result<T, ParseError> {
    check_limits(text, limit)?;
    serde_yaml::from_str(text).map_err(|error| {
        // A syntax error can surface as a wrong type first, so ask about the syntax alone.
        match serde_yaml::from_str::<IgnoredAny>(text) {
            Err(syntax) => placed(syntax_error(&syntax.to_string()), &syntax),
            Ok(_) => schema_error(text, &error),
        }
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

/// The scanner's messages are fixed sentences, so they are safe to repeat.
fn syntax_error(message: &str) -> ParseError {
    let cause = ParseError::without_position(message);
    let fix = if cause.contains("mapping values are not allowed") {
        "; put quotes around a value that holds a colon"
    } else if cause.contains("cannot start any token") || cause.contains("tab character") {
        "; indent with spaces, and put quotes around a value that starts with a symbol"
    } else {
        ""
    };
    let cause = cause.rsplit(": ").next().unwrap_or(cause);
    ParseError::new(ParseErrorKind::Syntax, format!("invalid YAML: {cause}{fix}"))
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
