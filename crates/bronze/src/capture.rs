use serde::Serialize;
use ziggurat_canon::{
    BronzePath, Diagnostic, InboxPath, Limit, ParseError, Sha256, Timestamp, slug, text,
    yaml::quote,
};
use ziggurat_state::Site;
use ziggurat_vault::{BronzeWriter, Cause, FileError, InboxWriter, layout};

use crate::{AGENT_NOTE, Fault, Labels, bodies::Bodies, read};

/// Captures inbox files. Ingests of one vault on one machine take turns.
#[derive(Debug)]
pub struct Ingest {
    site: Site,
    writer: BronzeWriter,
    bodies: Bodies,
}

ziggurat_canon::words! {
    /// Whether a capture made a record.
    pub enum CaptureStatus { Created = "created", Duplicate = "duplicate" }
}

/// Proof that Bronze holds an inbox file's text, read back and verified.
#[derive(Clone, Debug, Serialize)]
pub struct Captured {
    /// Whether the record is new.
    pub status: CaptureStatus,
    /// The record.
    pub source_path: BronzePath,
    /// The hash of its body.
    pub sha256: Sha256,
    #[serde(skip)]
    inbox_file: (InboxPath, Vec<u8>),
}

/// Why a file was not captured. It is still in the inbox.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message states its case")]
pub enum CaptureError {
    #[error(transparent)]
    File(#[from] FileError),
    #[error("{0} has a second name (a hard link), so it may be a file from outside the inbox")]
    HardLink(InboxPath),
    #[error("{0}: {1}")]
    NotText(InboxPath, ParseError),
    #[error("{0} is empty")]
    Empty(InboxPath),
    #[error("the new record did not read back as it was written: {0}")]
    ReadBack(#[from] Fault),
}

impl Ingest {
    /// Prepares to capture, waiting for any other ingest of this vault.
    pub fn new(site: &Site, writer: BronzeWriter) -> Self {
        Self { bodies: Bodies::open(site), site: site.clone(), writer }
    }

    /// Makes sure that Bronze holds the file's text. The file stays until [`Captured::clear`].
    pub fn capture(
        &mut self,
        file: &InboxPath,
        labels: &Labels,
        now: Timestamp,
    ) -> Result<Captured, CaptureError> {
        let contents = self.site.vault().read(file, Limit::EVIDENCE)?;
        if contents.links > 1 {
            return Err(CaptureError::HardLink(file.clone()));
        }
        let decoded = text::decode(&contents.bytes)
            .map_err(|error| CaptureError::NotText(file.clone(), error))?;
        let body = text::capture_form(&decoded);
        if body.is_empty() {
            return Err(CaptureError::Empty(file.clone()));
        }
        if !Limit::EVIDENCE.allows(body.len()) {
            return Err(FileError::new(file, Cause::TooLarge(Limit::EVIDENCE)).into());
        }

        let sha256 = Sha256::of(&*body);
        let known =
            self.bodies.candidates(sha256).into_iter().find(|path| self.holds(path, sha256));
        let (status, source_path) = match known {
            Some(path) => (CaptureStatus::Duplicate, path),
            None => self.create(&New { file, labels, now, sha256, body: &body })?,
        };
        Ok(Captured { status, source_path, sha256, inbox_file: (file.clone(), contents.bytes) })
    }

    fn create(&mut self, new: &New<'_>) -> Result<(CaptureStatus, BronzePath), CaptureError> {
        let record = new.record();
        for attempt in 1_u32.. {
            let path = new.path(attempt)?;
            match self.writer.create(&path, record.as_bytes()) {
                Ok(()) => {
                    let (record, _) = read(&self.site.vault().reopen()?, &path)?;
                    if record.sha256() == new.sha256 {
                        self.bodies.add(self.site.vault(), new.sha256, &path);
                        return Ok((CaptureStatus::Created, path));
                    }
                }
                Err(error) if error.cause != Cause::Exists => return Err(error.into()),
                Err(_) if self.holds(&path, new.sha256) => {
                    return Ok((CaptureStatus::Duplicate, path));
                }
                // A damaged record has the name. It is evidence too, and stays.
                Err(_) => {}
            }
        }
        Err(FileError::new(new.file, Cause::Exists).into())
    }

    fn holds(&self, path: &BronzePath, sha256: Sha256) -> bool {
        read(self.site.vault(), path).is_ok_and(|(record, _)| record.sha256() == sha256)
    }
}

impl Captured {
    /// Removes the inbox file, unless it changed since it was captured.
    pub fn clear(&self, inbox: &InboxWriter) -> Result<(), FileError> {
        inbox.clear(&self.inbox_file.0, &self.inbox_file.1)
    }
}

struct New<'a> {
    file: &'a InboxPath,
    labels: &'a Labels,
    now: Timestamp,
    sha256: Sha256,
    body: &'a str,
}

impl New<'_> {
    fn kind(&self) -> &str {
        // In any letter case, as a file system may ignore it.
        let from_agent =
            self.file.as_str().to_lowercase().starts_with(&format!("{}/", layout::AGENT_INBOX));
        if from_agent { AGENT_NOTE } else { &self.labels.kind.0 }
    }

    /// The hash keeps two bodies from competing for one name, also across clones of the vault.
    fn path(&self, attempt: u32) -> Result<BronzePath, FileError> {
        let (kind, date, name, hash) =
            (self.kind(), self.now.date(), slug(self.file.stem()), self.sha256.short());
        let again = if attempt == 1 { String::new() } else { format!("-{attempt}") };
        let path = format!("{}/{kind}/{date}-{name}-{hash}{again}.md", layout::BRONZE);
        path.parse().map_err(|_| FileError::new(path, Cause::BadName))
    }

    fn record(&self) -> String {
        let Self { now, sha256, body, labels: Labels { origin, sensitivity, pii, .. }, .. } = self;
        let (id, kind) = (quote(self.file.stem()), self.kind());
        let origin =
            origin.as_ref().map(|url| format!("origin: {}\n", quote(&url.0))).unwrap_or_default();
        format!(
            "---\nschema_version: 1\nsource_id: {id}\nsource_kind: {kind}\ncaptured_at: \"{now}\"\n\
             sha256: \"{sha256}\"\n{origin}sensitivity: {sensitivity}\npii: \"{pii}\"\n---\n{body}"
        )
    }
}

impl Diagnostic for CaptureError {
    fn code(&self) -> &'static str {
        match self {
            Self::File(error) => error.code(),
            Self::HardLink(_) => "file.link",
            Self::NotText(..) => "ingest.not-text",
            Self::Empty(_) => "ingest.empty",
            Self::ReadBack(_) => "ingest.read-back",
        }
    }

    fn hint(&self) -> String {
        match self {
            Self::File(error) => return error.hint(),
            Self::HardLink(_) => "put a plain copy in its place",
            Self::NotText(..) => "for PDF, HTML and exports, use `ziggurat import`",
            Self::Empty(_) => "write the note, or delete the file",
            Self::ReadBack(_) => "check the disk, then try again; the file is still in the inbox",
        }
        .into()
    }
}
