//! JSON in and out, with errors that quote nothing.

use serde::{
    Deserialize, Deserializer, Serialize,
    de::{DeserializeOwned, Visitor},
};

use crate::{ParseError, ParseErrorKind, text};

/// Decodes and parses one JSON object.
///
/// # Errors
///
/// As for [`parse_str`], or if the bytes are not text.
pub fn parse<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, ParseError> {
    parse_str(&text::decode(bytes)?)
}

/// Parses one JSON object.
///
/// # Errors
///
/// Fails on bad syntax, or on a value that `T` refuses. The error quotes no input.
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

/// For `#[serde(deserialize_with)]` on a field that must be an object, not a list of its values.
///
/// # Errors
///
/// Fails on anything but an object that `T` accepts.
pub fn object<'de, D: Deserializer<'de>, T: Deserialize<'de>>(from: D) -> Result<T, D::Error> {
    T::deserialize(ObjectOnly(from))
}

/// Like [`object`], for a list of objects.
///
/// # Errors
///
/// Fails on anything but a list of objects that `T` accepts.
pub fn objects<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    from: D,
) -> Result<Vec<T>, D::Error> {
    #[derive(Deserialize)]
    #[serde(transparent, bound = "T: Deserialize<'de>")]
    struct Item<T>(#[serde(deserialize_with = "object")] T);

    Ok(Vec::deserialize(from)?.into_iter().map(|Item(item)| item).collect())
}

/// The error for a `Deserialize` impl to return when a value breaks a rule. The rule is repeated to
/// the user, so it must not quote the input.
pub fn broken_rule<E: serde::de::Error>(rule: impl std::fmt::Display) -> E {
    E::custom(format_args!("{}{rule}", crate::parse_error::OWN_MESSAGE))
}

struct ObjectOnly<D>(D);

impl<'de, D: Deserializer<'de>> Deserializer<'de> for ObjectOnly<D> {
    type Error = D::Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, D::Error> {
        self.0.deserialize_map(visitor)
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option unit
        unit_struct newtype_struct seq tuple tuple_struct map struct enum identifier ignored_any
    }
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
