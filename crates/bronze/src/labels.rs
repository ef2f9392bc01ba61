use std::str::FromStr;

use ziggurat_canon::{Pii, Sensitivity, slug};

use crate::Record;

/// The kind of every record captured from `inbox/agent/`.
pub const AGENT_NOTE: &str = "agent-note";

const MAX_ORIGIN_BYTES: usize = 4096;

/// What the operator says of a capture. Nothing in the captured text can set these.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Labels {
    /// `article` unless told.
    pub kind: SourceKind,
    /// Where the text came from.
    pub origin: Option<SourceOrigin>,
    /// `restricted` unless told.
    pub sensitivity: Sensitivity,
    /// `unknown` unless told.
    pub pii: Pii,
    /// Whether each of the two was given, which tells a chosen `restricted` from the default.
    given: (bool, bool),
}

impl Labels {
    /// The same labels, with those privacy labels that the operator gave.
    pub fn with_privacy(self, sensitivity: Option<Sensitivity>, pii: Option<Pii>) -> Self {
        Self {
            given: (sensitivity.is_some(), pii.is_some()),
            sensitivity: sensitivity.unwrap_or(self.sensitivity),
            pii: pii.unwrap_or(self.pii),
            ..self
        }
    }

    /// Whether the operator asks for more privacy than a record has. Defaults ask for nothing.
    pub(crate) fn are_stricter_than(&self, record: &Record) -> bool {
        let caution = |pii| [Pii::False, Pii::Unknown, Pii::True].iter().position(|it| *it == pii);
        let chose_sensitivity = self.given.0 || self.sensitivity != Sensitivity::Restricted;
        let chose_pii = self.given.1 || self.pii != Pii::Unknown;
        chose_sensitivity && self.sensitivity > record.sensitivity()
            || chose_pii && caution(self.pii) > caution(record.pii())
    }
}

/// A `source_kind`, which is also the name of a folder.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourceKind(pub(crate) String);

/// A URL that a text came from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourceOrigin(pub(crate) String);

/// A label that a record cannot carry.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message states its rule")]
pub enum InvalidLabel {
    #[error("a kind is lower-case words joined by `-`, such as `meeting-notes`")]
    Kind,
    #[error("an origin is a URL of at most 4,096 bytes")]
    Origin,
}

impl Default for Labels {
    fn default() -> Self {
        let kind = SourceKind("article".into());
        Self {
            kind,
            origin: None,
            sensitivity: Sensitivity::Restricted,
            pii: Pii::Unknown,
            given: (false, false),
        }
    }
}

impl FromStr for SourceKind {
    type Err = InvalidLabel;

    fn from_str(kind: &str) -> Result<Self, InvalidLabel> {
        (slug(kind) == kind).then(|| Self(kind.into())).ok_or(InvalidLabel::Kind)
    }
}

impl FromStr for SourceOrigin {
    type Err = InvalidLabel;

    fn from_str(origin: &str) -> Result<Self, InvalidLabel> {
        let valid = origin.len() <= MAX_ORIGIN_BYTES && url::Url::parse(origin).is_ok();
        valid.then(|| Self(origin.into())).ok_or(InvalidLabel::Origin)
    }
}

ziggurat_canon::deserialize_from_str!(SourceOrigin);
