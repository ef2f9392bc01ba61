use serde::{Deserialize, Serialize};
use ziggurat_canon::{
    BronzePath, Limit, Pii, RecordFaultKind, Sensitivity, Sha256, Timestamp, frontmatter, text,
    yaml::SchemaVersion,
};
use ziggurat_state::Site;
use ziggurat_vault::{Cause, FileError, VaultReader};

use crate::{AGENT_NOTE, ImportHeader, ImportMark, RecordFault, SourceOrigin};

/// A record whose body matched its hash.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Record {
    path: BronzePath,
    facts: RecordFacts,
}

/// What a [`Record`] says.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RecordFacts {
    source_id: Box<str>,
    kind: Box<str>,
    /// In microseconds, which the file cache reads much faster than a date.
    captured_at: i64,
    sha256: Sha256,
    sensitivity: Sensitivity,
    pii: Pii,
    import: Option<Box<ImportMark>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Fields {
    #[serde(rename = "schema_version")]
    _schema_version: SchemaVersion,
    source_id: Box<str>,
    source_kind: Box<str>,
    captured_at: Timestamp,
    sha256: Sha256,
    #[serde(rename = "origin")]
    _origin: Option<SourceOrigin>,
    sensitivity: Sensitivity,
    pii: Pii,
}

/// Reads a record, and checks its body against its hash.
///
/// # Errors
///
/// Fails if it cannot be read or parsed, or its body does not match its hash.
pub fn verify(site: &Site, path: &BronzePath) -> Result<Record, RecordFault> {
    Record::parse(path, &site.vault().read(path, Limit::RECORD)?.bytes, |_| ()).map(|it| it.0)
}

/// Like [`verify`], and also returns the exact body that was hashed.
///
/// # Errors
///
/// As for `verify`.
pub fn read(vault: &VaultReader, path: &BronzePath) -> Result<(Record, String), RecordFault> {
    Record::parse(path, &vault.read(path, Limit::RECORD)?.bytes, str::to_owned)
}

impl Record {
    /// Verifies the bytes of the record at `path`, and returns it with what `keep` makes of its body.
    ///
    /// # Errors
    ///
    /// Fails if they do not parse, or the body does not match its hash.
    pub fn parse<T>(
        path: &BronzePath,
        bytes: &[u8],
        keep: impl FnOnce(&str) -> T,
    ) -> Result<(Self, T), RecordFault> {
        let unparsed = |error| RecordFault::unparsed(path, &error);
        let markdown = text::markdown(bytes).map_err(unparsed)?;
        let split = frontmatter::split(&markdown).map_err(unparsed)?;
        let Fields { source_id, source_kind: kind, captured_at, sha256, sensitivity, pii, .. } =
            split.fields().map_err(unparsed)?;
        if !Limit::EVIDENCE.allows(split.body.len()) {
            return Err(FileError::new(path, Cause::TooLarge(Limit::EVIDENCE)).into());
        }
        if Sha256::of(split.body) != sha256 {
            let fault = RecordFault::new(
                path,
                RecordFaultKind::HashMismatch,
                "the body changed after it was captured",
            );
            return Err(RecordFault { claimed_sha256: Some(sha256.into()), ..fault });
        }
        // An agent's note must not pass for the new version of a person's document.
        let header = ImportHeader::split(split.body).filter(|_| *kind != *AGENT_NOTE);
        let import = header.map(|(header, text)| Box::new(header.mark(text)));
        let captured_at = captured_at.unix_microseconds();
        let facts = RecordFacts { source_id, kind, captured_at, sha256, sensitivity, pii, import };
        Ok((Self { path: path.clone(), facts }, keep(split.body)))
    }

    /// A record that was verified earlier. Nothing is checked, so `facts` must come from a store that
    /// no attacker can write.
    pub fn from_trusted_facts(path: BronzePath, facts: RecordFacts) -> Self {
        Self { path, facts }
    }

    /// All but its path, in a form that can be saved.
    pub fn into_facts(self) -> RecordFacts {
        self.facts
    }

    /// Where it is kept.
    pub fn path(&self) -> &BronzePath {
        &self.path
    }

    /// The name that it was captured under.
    pub fn source_id(&self) -> &str {
        &self.facts.source_id
    }

    /// Its `source_kind`.
    pub fn kind(&self) -> &str {
        &self.facts.kind
    }

    /// Whether an agent wrote it, which a reviewer is always shown.
    pub fn is_agent_note(&self) -> bool {
        self.kind() == AGENT_NOTE
    }

    /// When it was captured.
    pub fn captured_at(&self) -> Timestamp {
        Timestamp::from_unix_microseconds(self.facts.captured_at)
    }

    /// The hash of its body.
    pub fn sha256(&self) -> Sha256 {
        self.facts.sha256
    }

    /// How widely it may be shared.
    pub fn sensitivity(&self) -> Sensitivity {
        self.facts.sensitivity
    }

    /// Whether it holds personal data.
    pub fn pii(&self) -> Pii {
        self.facts.pii
    }

    /// Whether a model may see it unasked: free of personal data, and not restricted.
    pub fn is_policy_safe(&self) -> bool {
        self.pii() == Pii::False && self.sensitivity() != Sensitivity::Restricted
    }

    /// Which document it is a version of, if it was imported.
    pub fn import(&self) -> Option<&ImportMark> {
        self.facts.import.as_deref()
    }
}
