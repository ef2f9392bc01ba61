use std::borrow::Cow;

use base64::{Engine, engine::general_purpose::STANDARD};
use serde::Deserialize;
use ziggurat_canon::{Sha256, Timestamp, frontmatter, yaml::quote};
use ziggurat_receipt::{FilePath, FileStatus, Ledger};

use crate::{GuardedFile, file::text_of};

const OPENING: &str = "---\ninstruction_file: ";

/// A file that someone asks the reviewers to sign, as it travels through the inbox.
///
/// Its path and project are the sender's claims. Its hash is always computed from its text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Submission {
    path: FilePath,
    project: String,
    bytes: Vec<u8>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Header {
    instruction_file: FilePath,
    project: String,
    #[serde(default)]
    base64: bool,
}

impl Submission {
    /// `None` if the file could not be read.
    pub fn of(file: &GuardedFile, project: &str) -> Option<Self> {
        let (path, _) = file.version()?;
        Some(Self { path: path.clone(), project: project.into(), bytes: file.bytes().ok()?.into() })
    }

    /// Whether a record's body is meant as a submission. Such a record is never a page's text.
    pub fn is_one(body: &str) -> bool {
        body.starts_with(OPENING)
    }

    /// Reads what [`to_note`](Self::to_note) wrote.
    pub fn parse(body: &str) -> Option<Self> {
        let split = Self::is_one(body).then(|| frontmatter::split(body).ok())??;
        let Header { instruction_file: path, project, base64 } = split.fields().ok()?;
        let bytes =
            if base64 { STANDARD.decode(split.body.trim()).ok()? } else { split.body.into() };
        Some(Self { path, project, bytes })
    }

    /// The note for the inbox. Bytes that capturing would change or refuse are written as Base64.
    pub fn to_note(&self) -> String {
        let header =
            format!("{OPENING}{}\nproject: {}\n", quote(self.path.as_str()), quote(&self.project));
        match str::from_utf8(&self.bytes) {
            Ok(text) if !text.contains(['\r', '\0']) => format!("{header}---\n{text}"),
            _ => format!("{header}base64: true\n---\n{}\n", STANDARD.encode(&self.bytes)),
        }
    }

    /// The path to sign it under.
    pub fn path(&self) -> &FilePath {
        &self.path
    }

    /// The project that it was sent from.
    pub fn project(&self) -> &str {
        &self.project
    }

    /// The hash to sign.
    pub fn sha256(&self) -> Sha256 {
        Sha256::of(&self.bytes)
    }

    /// What a reviewer should see. A picture, font or the like has no text.
    pub fn text(&self) -> Option<Cow<'_, str>> {
        text_of(self.path.as_str(), &self.bytes)
    }

    /// Whether it is neither signed nor revoked.
    pub fn is_waiting(&self, ledger: &Ledger, now: Timestamp) -> bool {
        let status = ledger.file(&self.path).status(self.sha256(), now);
        !matches!(status, FileStatus::Signed | FileStatus::Revoked)
    }
}
