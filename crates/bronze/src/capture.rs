use serde::Serialize;
use ziggurat_canon::{
    BronzePath, InboxPath, Limit, ParseError, Pii, Sensitivity, Sha256, Timestamp, text,
};
use ziggurat_cmdline::{Advice, Diagnostic, Step};
use ziggurat_state::Site;
use ziggurat_vault::{
    BronzeWriter, Cause, FileError, InboxWriter, OpenFiles, RecordBatch, StagedRecord, Writers,
    layout,
};

use crate::{Labels, Record, RecordFault, bodies::Bodies, new_record::New, read};

/// Where the system does not tell who writes a file, it stays in the inbox until it is this old.
const QUIET_MILLISECONDS: i64 = 60_000;

/// Each record of a batch is an open file, and macOS allows a process only 256 by default.
const BATCH_FILES: usize = 128;
const BATCH_BYTES: usize = 16 << 20;

/// Captures inbox files. On one machine, only one `Ingest` of a vault exists at a time.
#[derive(Debug)]
pub struct Ingest {
    site: Site,
    writer: BronzeWriter,
    bodies: Bodies,
    open_files: OpenFiles,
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
    /// Set if the file must not be removed, as when a hidden program may still be writing it.
    #[serde(skip)]
    stays: bool,
}

/// An inbox file that was read, with its record if it needs one.
struct Prepared<'a> {
    new: New<'a>,
    staged: Option<StagedRecord<'a>>,
    bytes: Vec<u8>,
    stays: bool,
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
    ReadBack(#[from] RecordFault),
    #[error("{0} is still being written")]
    BeingWritten(InboxPath),
    #[error("{record} already holds the text of {file}, with labels that are less strict")]
    StricterLabels { file: InboxPath, record: BronzePath, sensitivity: Sensitivity, pii: Pii },
}

impl Ingest {
    /// Prepares to capture, waiting for any other ingest of this vault.
    pub fn new(site: &Site, writer: BronzeWriter) -> Self {
        Self {
            bodies: Bodies::open(site),
            site: site.clone(),
            writer,
            open_files: OpenFiles::default(),
        }
    }

    /// Makes sure that Bronze holds the file's text. The file stays until [`Captured::clear`].
    ///
    /// # Errors
    ///
    /// Refuses a link, a file that is empty, too large, not text or still being written, and a
    /// text that Bronze already holds under labels that are less strict.
    pub fn capture(
        &mut self,
        file: &InboxPath,
        labels: &Labels,
        now: Timestamp,
    ) -> Result<Captured, CaptureError> {
        let mut outcomes = self.capture_some(std::slice::from_ref(file), labels, now);
        outcomes.pop().unwrap_or_else(|| Err(FileError::new(file, Cause::Missing).into()))
    }

    /// Captures the first few of `files`, and at least one, with two waits for the disk in all.
    pub(crate) fn capture_some(
        &mut self,
        files: &[InboxPath],
        labels: &Labels,
        now: Timestamp,
    ) -> Vec<Result<Captured, CaptureError>> {
        let (batch, mut prepared, mut bytes) = (self.writer.batch(), Vec::new(), 0);
        for file in files.iter().take(BATCH_FILES) {
            prepared.push(self.prepare(file, labels, now, batch.as_ref()));
            bytes += prepared.last().into_iter().flatten().map(|it| it.bytes.len()).sum::<usize>();
            if bytes > BATCH_BYTES {
                break;
            }
        }
        let staged = prepared.iter().flatten().flat_map(|it| &it.staged);
        let batch =
            batch.as_ref().map_err(Clone::clone).and_then(|it| it.sync(staged).map(|()| it));
        let outcomes = Vec::from_iter(prepared.into_iter().map(|it| self.finish(it?, &batch)));
        self.bodies.save_added(self.site.vault());

        let created = outcomes.iter().flatten().filter(|it| it.status == CaptureStatus::Created);
        match batch.map_or(Ok(()), |batch| batch.sync_names(created.map(|it| &it.source_path))) {
            Ok(()) => outcomes,
            Err(error) => {
                outcomes.into_iter().map(|it| it.and(Err(error.clone().into()))).collect()
            }
        }
    }

    /// Reads the file, and writes its record unless Bronze has its text.
    fn prepare<'a>(
        &mut self,
        file: &'a InboxPath,
        labels: &'a Labels,
        now: Timestamp,
        batch: Result<&'a RecordBatch, &FileError>,
    ) -> Result<Prepared<'a>, CaptureError> {
        let writers = self.site.vault().writers(file, &mut self.open_files);
        if writers == Writers::Some {
            return Err(CaptureError::BeingWritten(file.clone()));
        }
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

        let new = New { file, labels, now, sha256: Sha256::of(&*body) };
        let write =
            || batch.map_err(Clone::clone)?.write(&new.path(1)?, new.record(&body).as_bytes());
        let staged = self.known(&new)?.is_none().then(write).transpose()?;
        let is_recent =
            |changed| Timestamp::from(changed).plus_milliseconds(QUIET_MILLISECONDS) > now;
        let stays = writers == Writers::Unknown
            && !layout::OWN_INBOXES.contains(&file.folder_and_name().0)
            && self.site.vault().modified(file.as_str()).is_some_and(is_recent);
        Ok(Prepared { new, staged, bytes: contents.bytes, stays })
    }

    fn finish(
        &mut self,
        Prepared { new, staged, bytes, stays }: Prepared<'_>,
        batch: &Result<&RecordBatch, FileError>,
    ) -> Result<Captured, CaptureError> {
        // An earlier file of the batch may have had the same text.
        let (status, source_path) = match (self.known(&new)?, staged) {
            (Some(record), _) => (CaptureStatus::Duplicate, record),
            (None, Some(staged)) => self.create(&new, staged, batch.clone()?)?,
            (None, None) => return Err(FileError::new(layout::BRONZE, Cause::Missing).into()),
        };
        let (sha256, inbox_file) = (new.sha256, (new.file.clone(), bytes));
        Ok(Captured { status, source_path, sha256, inbox_file, stays })
    }

    /// A record that already holds the text.
    fn known(&mut self, new: &New<'_>) -> Result<Option<BronzePath>, CaptureError> {
        let candidates = self.bodies.candidates(new.sha256);
        let known = Vec::from_iter(candidates.iter().filter_map(|it| self.holding(it, new.sha256)));
        known.iter().try_for_each(|record| require_as_strict(record, new.labels, new.file))?;
        Ok(known.first().map(|record| record.path().clone()))
    }

    fn create(
        &mut self,
        new: &New<'_>,
        staged: StagedRecord<'_>,
        batch: &RecordBatch,
    ) -> Result<(CaptureStatus, BronzePath), CaptureError> {
        for attempt in 1_u32.. {
            let path = new.path(attempt)?;
            match batch.name(&staged, &path) {
                Ok(()) => {
                    drop(staged);
                    let (record, _) = read(&self.site.vault().reopen()?, &path)?;
                    if record.sha256() != new.sha256 {
                        break;
                    }
                    self.bodies.add(new.sha256, &path);
                    return Ok((CaptureStatus::Created, path));
                }
                Err(error) if error.cause != Cause::Exists => return Err(error.into()),
                // If a damaged record has the name, it stays as evidence and the next name is tried.
                Err(_) => {
                    if let Some(record) = self.holding(&path, new.sha256) {
                        require_as_strict(&record, new.labels, new.file)?;
                        return Ok((CaptureStatus::Duplicate, path));
                    }
                }
            }
        }
        Err(FileError::new(new.file, Cause::Exists).into())
    }

    fn holding(&self, path: &BronzePath, sha256: Sha256) -> Option<Record> {
        let (record, _) = read(self.site.vault(), path).ok()?;
        (record.sha256() == sha256).then_some(record)
    }
}

/// A record is never overwritten, so a person has to change its labels.
fn require_as_strict(
    record: &Record,
    labels: &Labels,
    file: &InboxPath,
) -> Result<(), CaptureError> {
    if !labels.are_stricter_than(record) {
        return Ok(());
    }
    let pii = if record.pii() == Pii::True || labels.pii == Pii::False {
        record.pii()
    } else {
        labels.pii
    };
    let sensitivity = labels.sensitivity.max(record.sensitivity());
    Err(CaptureError::StricterLabels {
        file: file.clone(),
        record: record.path().clone(),
        sensitivity,
        pii,
    })
}

impl Captured {
    /// The same result without the copy of the file, for keeping many. It can clear nothing.
    pub(crate) fn without_contents(mut self) -> Self {
        (self.inbox_file.1, self.stays) = (Vec::new(), true);
        self
    }

    /// Removes the inbox file, unless it changed since it was captured or may still be written.
    ///
    /// # Errors
    ///
    /// Fails if the file cannot be removed.
    pub fn clear(&self, inbox: &InboxWriter) -> Result<(), FileError> {
        if self.stays {
            return Ok(());
        }
        inbox.clear(&self.inbox_file.0, &self.inbox_file.1)
    }
}

impl Diagnostic for CaptureError {
    fn advice(&self) -> Advice {
        match self {
            Self::File(error) => error.advice(),
            Self::HardLink(_) => Advice::new("file.link", "put a plain copy in its place"),
            Self::NotText(file, _) => Advice::new(
                "ingest.not-text",
                "if it is a PDF, a web page or an export, convert it",
            )
            .then(Step::Import { file: file.to_string() }),
            Self::Empty(_) => Advice::new("ingest.empty", "write the note, or delete the file"),
            Self::ReadBack(_) => Advice::new(
                "ingest.read-back",
                "check the disk, then try again; the file is still in the inbox",
            ),
            Self::BeingWritten(_) => {
                Advice::new("ingest.being-written", "capture it once its writer has closed it")
            }
            Self::StricterLabels { record, sensitivity, pii, .. } => {
                let hint = format!(
                    "a record is never overwritten, so edit the top of {record} to say \
                     `sensitivity: {sensitivity}` and `pii: \"{pii}\"`, and revoke any page that \
                     should not have used it"
                );
                Advice::new("ingest.stricter-labels", hint)
            }
        }
    }
}
