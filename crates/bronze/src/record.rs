use serde::{Deserialize, Serialize};
use ziggurat_canon::{
    BronzePath, Limit, Pii, Sensitivity, Sha256, Timestamp, frontmatter, text, yaml::SchemaVersion,
};
use ziggurat_state::Site;
use ziggurat_vault::{Cause, FileError, Vault};

use crate::{AGENT_NOTE, Fault, FaultKind, ImportHeader, ImportMark, Origin};

/// A record whose body matched its hash.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Record {
    path: BronzePath,
    facts: Facts,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Facts {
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
    _origin: Option<Origin>,
    sensitivity: Sensitivity,
    pii: Pii,
}

/// Verifies a record, without reading it again if it has not changed.
///
/// # Errors
///
/// Fails if it cannot be read or parsed, or its body does not match its hash.
pub fn verify(site: &Site, path: &BronzePath) -> Result<Record, Fault> {
    let check = |bytes: &[u8]| check(path, bytes, |_| ()).map(|(facts, ())| facts);
    let facts = site.file_cache().get_or_derive(site.vault(), path, Limit::RECORD, check)??;
    Ok(Record { path: path.clone(), facts })
}

/// Reads and verifies a record, and returns it with the exact body that was hashed.
///
/// # Errors
///
/// As for [`verify`].
pub fn read(vault: &Vault, path: &BronzePath) -> Result<(Record, String), Fault> {
    let (facts, body) = check(path, &vault.read(path, Limit::RECORD)?.bytes, str::to_owned)?;
    Ok((Record { path: path.clone(), facts }, body))
}

/// Like [`read`], and keeps the result so that a later [`verify`] need not read the file.
///
/// # Errors
///
/// As for [`verify`].
pub fn read_and_note(site: &Site, path: &BronzePath) -> Result<(Record, String), Fault> {
    let contents = site.vault().read(path, Limit::RECORD)?;
    let (facts, body) = check(path, &contents.bytes, str::to_owned)?;
    site.file_cache().keep(path, &contents, &facts);
    Ok((Record { path: path.clone(), facts }, body))
}

fn check<T>(
    path: &BronzePath,
    bytes: &[u8],
    keep: impl FnOnce(&str) -> T,
) -> Result<(Facts, T), Fault> {
    let unparsed = |error| Fault::unparsed(path, &error);
    let markdown = text::markdown(bytes).map_err(unparsed)?;
    let split = frontmatter::split(&markdown).map_err(unparsed)?;
    let Fields { source_id, source_kind: kind, captured_at, sha256, sensitivity, pii, .. } =
        split.fields().map_err(unparsed)?;
    if !Limit::EVIDENCE.allows(split.body.len()) {
        return Err(FileError::new(path, Cause::TooLarge(Limit::EVIDENCE)).into());
    }
    if Sha256::of(split.body) != sha256 {
        let fault =
            Fault::new(path, FaultKind::HashMismatch, "the body changed after it was captured");
        return Err(Fault { claimed_sha256: Some(sha256.into()), ..fault });
    }
    // An agent's note must not pass for the new version of a person's document.
    let header = ImportHeader::split(split.body).filter(|_| *kind != *AGENT_NOTE);
    let import = header.map(|(header, text)| Box::new(header.mark(text)));
    let captured_at = captured_at.unix_microseconds();
    Ok((Facts { source_id, kind, captured_at, sha256, sensitivity, pii, import }, keep(split.body)))
}

impl Record {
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
