//! Capturing the files of the inbox, and clearing them from it.

use std::thread;

use ziggurat_canon::{Clock, InboxPath};
use ziggurat_state::Site;
use ziggurat_vault::{FileError, InboxWriter, Root, VaultReader, layout};

use crate::{CaptureError, CaptureStatus, Captured, Ingest, Labels};

/// Captures inbox files under one set of labels. Any other capture of the vault waits until this
/// is dropped.
#[derive(Debug)]
pub struct Ingester {
    vault: VaultReader,
    clock: Clock,
    ingest: Ingest,
    inbox: InboxWriter,
    labels: Labels,
    keeps_files: bool,
}

/// What became of the files in the inbox.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Ingested {
    /// Each Markdown file's path, with its outcome.
    pub files: Vec<(String, CaptureOutcome)>,
    /// How many files are not Markdown, and were left alone.
    pub other_files: usize,
}

/// What became of one inbox file.
#[derive(Debug)]
pub enum CaptureOutcome {
    /// Bronze holds its text.
    Captured(Captured),
    /// A program is still writing it, so it stays for the next time.
    BeingWritten,
    /// It was refused, and stays.
    Failed(CaptureError),
}

impl Ingester {
    /// Prepares to capture, waiting for any other capture of this vault.
    pub fn new(site: &Site, root: &Root, labels: Labels, clock: Clock) -> Self {
        let ingest = Ingest::new(site, root.bronze_writer());
        Self {
            ingest,
            vault: root.reader(),
            clock,
            inbox: root.inbox_writer(),
            labels,
            keeps_files: false,
        }
    }

    /// Whether captured files stay in the inbox. They are removed unless this is set.
    pub fn keep_files(self, keeps_files: bool) -> Self {
        Self { keeps_files, ..self }
    }

    /// Captures one file. It stays in the inbox if Bronze already held its text.
    ///
    /// # Errors
    ///
    /// Fails with a [`CaptureError`], and leaves the file where it is.
    pub fn file(&mut self, file: &InboxPath) -> Result<Captured, CaptureError> {
        let captured = self.ingest.capture(file, &self.labels, self.clock.now())?;
        if captured.status == CaptureStatus::Created && !self.keeps_files {
            captured.clear(&self.inbox)?;
        }
        Ok(captured)
    }

    /// Captures every Markdown file, and clears duplicates too. `progress` is told how many files
    /// are done, and of how many.
    ///
    /// # Errors
    ///
    /// Fails if the vault's folder is gone. A problem with one file is among the outcomes.
    pub fn all(&mut self, progress: &dyn Fn(usize, usize)) -> Result<Ingested, FileError> {
        let tree = self.vault.reopen()?.markdown_below(layout::INBOX);
        let refused =
            tree.refused.into_iter().map(|it| (it.path.clone(), CaptureOutcome::Failed(it.into())));
        let mut files: Vec<_> = refused.collect();
        let waiting =
            Vec::from_iter(tree.files.iter().flat_map(|it| it.as_str().parse::<InboxPath>()));
        let inbox = Some(&self.inbox).filter(|_| !self.keeps_files);
        let mut capture_from = |done| {
            progress(done, waiting.len());
            self.ingest.capture_some(&waiting[done..], &self.labels, self.clock.now())
        };
        let (mut outcomes, mut batch) = (Vec::new(), Vec::new());
        while outcomes.len() + batch.len() < waiting.len() {
            // Removing files waits for the disk too, so it runs beside the next batch.
            let (done, mut cleared) = (outcomes.len() + batch.len(), Vec::new());
            batch = thread::scope(|scope| {
                (done > 0).then(|| scope.spawn(|| cleared = clear_all(batch, inbox)));
                capture_from(done)
            });
            outcomes.extend(cleared);
        }
        outcomes.extend(clear_all(batch, inbox));
        files.extend(waiting.iter().map(InboxPath::to_string).zip(outcomes));
        Ok(Ingested { files, other_files: tree.others })
    }
}

fn clear_all(
    batch: Vec<Result<Captured, CaptureError>>,
    inbox: Option<&InboxWriter>,
) -> Vec<CaptureOutcome> {
    let clear = |captured: Captured| {
        inbox.map_or(Ok(()), |inbox| captured.clear(inbox))?;
        Ok(captured.without_contents())
    };
    let outcome = |captured: Result<Captured, CaptureError>| match captured.and_then(clear) {
        Ok(captured) => CaptureOutcome::Captured(captured),
        Err(CaptureError::BeingWritten(_)) => CaptureOutcome::BeingWritten,
        Err(error) => CaptureOutcome::Failed(error),
    };
    batch.into_iter().map(outcome).collect()
}
