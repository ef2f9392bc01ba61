//! JSON in and out, with errors that quote nothing.

use serde::{Serialize, de::DeserializeOwned};

use crate::{ParseError, ParseErrorKind, text};

/// Decodes and parses one JSON object.
pub fn parse<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, ParseError> {
    parse_str(&text::decode(bytes)?)
}

/// Parses one JSON object.
pub fn parse_str<T: DeserializeOwned>(text: &str) -> Result<T, ParseError> {
    let value = serde_json::from_str(text).map_err(|error| {
        let syntax = serde_json::from_str::<serde::de::IgnoredAny>(text).err();
        let error = syntax.unwrap_or(error);
        let message = error.to_string();
        let parsed = if error.is_data() {
            ParseError::from_serde(&message)
        } else {
            let cause = ParseError::without_position(&message);
            ParseError::new(ParseErrorKind::Syntax, format!("invalid JSON: {cause}"))
        };
        parsed.on_line(error.line().max(1))
    })?;
    // Serde would also fill a struct from a list of its values.
    let is_object = text.trim_start().starts_with('{');
    is_object.then_some(value).ok_or_else(|| ParseError::schema("expected a JSON object"))
}

/// JSON without spaces, escaped as `JSON.stringify` does.
///
/// For the plain structs of Ziggurat's formats, which always serialize.
pub fn compact(value: &impl Serialize) -> String {
    serde_json::to_string(value).unwrap_or_default()
}

/// Indented JSON that ends in a newline, for files that people read.
pub fn pretty(value: &impl Serialize) -> String {
    serde_json::to_string_pretty(value).unwrap_or_default() + "\n"
}
