use std::{fmt, marker::PhantomData, str::FromStr};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::parse_error::OWN_MESSAGE;

/// The text is none of a field's fixed words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("expected {}", .0.iter().map(|word| format!("`{word}`")).collect::<Vec<_>>().join(" or "))]
pub struct UnknownWord(pub &'static [&'static str]);

/// Deserializes a string by its `FromStr`, whose error must quote nothing.
///
/// # Errors
/// Fails if the value is no string, or does not parse.
pub fn deserialize_parsed<'de, D, T>(deserializer: D) -> Result<T, D::Error>
where
    D: Deserializer<'de>,
    T: FromStr<Err: fmt::Display>,
{
    struct Parsed<T>(PhantomData<T>);

    impl<T: FromStr<Err: fmt::Display>> de::Visitor<'_> for Parsed<T> {
        type Value = T;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("a string")
        }

        fn visit_str<E: de::Error>(self, text: &str) -> Result<T, E> {
            text.parse().map_err(|rule| E::custom(format_args!("{OWN_MESSAGE}{rule}")))
        }
    }

    deserializer.deserialize_str(Parsed(PhantomData))
}

/// Implements `Deserialize` through the type's `FromStr`.
#[macro_export]
macro_rules! deserialize_from_str {
    ($name:ty) => {
        impl<'de> $crate::__serde::Deserialize<'de> for $name {
            fn deserialize<D: $crate::__serde::Deserializer<'de>>(
                from: D,
            ) -> Result<Self, D::Error> {
                $crate::__deserialize_parsed(from)
            }
        }
    };
}

/// Defines an enum of fixed words, which are read in any letter case and written in lower case.
#[macro_export]
macro_rules! words {
    ($(#[$doc:meta])* $vis:vis enum $name:ident { $($variant:ident = $word:literal),+ $(,)? }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        $vis enum $name {
            $(#[doc = concat!("`", $word, "`")] $variant),+
        }

        impl $name {
            /// Every value, in order.
            #[allow(dead_code)]
            $vis const ALL: &'static [Self] = &[$(Self::$variant),+];

            /// The word, as it is written.
            $vis fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $word),+
                }
            }
        }

        impl ::std::str::FromStr for $name {
            type Err = $crate::UnknownWord;

            fn from_str(text: &str) -> Result<Self, Self::Err> {
                let found = Self::ALL.iter().find(|word| word.as_str().eq_ignore_ascii_case(text));
                found.copied().ok_or($crate::UnknownWord(&[$($word),+]))
            }
        }

        impl ::std::fmt::Display for $name {
            fn fmt(&self, f: &mut ::std::fmt::Formatter<'_>) -> ::std::fmt::Result {
                f.pad(self.as_str())
            }
        }

        impl $crate::__serde::Serialize for $name {
            fn serialize<S: $crate::__serde::Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
                to.serialize_str(self.as_str())
            }
        }

        $crate::deserialize_from_str!($name);
    };
}

words! {
    /// Whether a text holds personal data.
    pub enum Pii { True = "true", False = "false", Unknown = "unknown" }
}

words! {
    /// How widely a text may be shared.
    pub enum Sensitivity { Public = "public", Internal = "internal", Restricted = "restricted" }
}

words! {
    /// Whether a text may reach a model in the cloud.
    pub enum Egress { LocalOnly = "local-only", ApprovedCloud = "approved-cloud" }
}

words! {
    /// How sure the author is.
    pub enum Confidence { Low = "low", Medium = "medium", High = "high" }
}

words! {
    /// Where a page says that it stands. Only a signature makes `reviewed` count.
    pub enum PageStatus { Draft = "draft", InReview = "in-review", Reviewed = "reviewed" }
}

words! {
    /// A YAML boolean, with or without quotes.
    pub enum Truth { True = "true", False = "false" }
}

/// A `schema_version` that must be `N`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Version<const N: u32>;

impl<const N: u32> Serialize for Version<N> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_u32(N)
    }
}

impl<'de, const N: u32> Deserialize<'de> for Version<N> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if u32::deserialize(deserializer)? == N {
            return Ok(Self);
        }
        Err(de::Error::custom(format_args!(
            "{OWN_MESSAGE}this release reads `schema_version` {N} only"
        )))
    }
}
