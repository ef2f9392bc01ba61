//! Capturing inbox files as evidence.

use ziggurat_bronze::Ingest;
pub use ziggurat_bronze::{CaptureError, CaptureStatus, Captured, Kind, Labels, Origin};
use ziggurat_canon::InboxPath;
use ziggurat_vault::{InboxWriter, layout};

use crate::{Error, Result, Vault};

/// Captures inbox files under one set of labels. Any other capture of the vault waits until this
/// is dropped.
#[derive(Debug)]
pub struct Ingester<'v> {
    vault: &'v Vault,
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
    pub files: Vec<(String, Outcome)>,
    /// How many files are not Markdown, and were left alone.
    pub other_files: usize,
}

/// What became of one inbox file.
#[derive(Debug)]
pub enum Outcome {
    /// Bronze holds its text.
    Captured(Captured),
    /// A program is still writing it, so it stays for the next time.
    BeingWritten,
    /// It was refused, and stays.
    Failed(Error),
}

impl Vault {
    /// Prepares to capture inbox files. `Labels::default()` gives the most private labels.
    ///
    /// # Errors
    ///
    /// Fails if the vault's folder is gone.
    pub fn ingest(&self, labels: Labels) -> Result<Ingester<'_>> {
        let root = self.root()?;
        let ingest = Ingest::new(&self.bare_site().reopen()?, root.bronze_writer());
        Ok(Ingester { vault: self, ingest, inbox: root.inbox_writer(), labels, keeps_files: false })
    }
}

impl Ingester<'_> {
    /// Whether captured files stay in the inbox. They are removed unless this is set.
    pub fn keep_files(self, keeps_files: bool) -> Self {
        Self { keeps_files, ..self }
    }

    /// Captures one file. It stays in the inbox if Bronze already held its text.
    ///
    /// # Errors
    ///
    /// Fails with a [`CaptureError`], and leaves the file where it is.
    pub fn file(&mut self, file: &InboxPath) -> Result<Captured> {
        self.capture(file, |status| status == CaptureStatus::Created)
    }

    /// Captures every Markdown file, and clears duplicates too. `progress` is told how many files
    /// are done, and of how many.
    ///
    /// # Errors
    ///
    /// Fails if the vault's folder is gone. A problem with one file is among the outcomes.
    pub fn all(&mut self, progress: &dyn Fn(usize, usize)) -> Result<Ingested> {
        let tree = self.vault.root()?.reader().markdown_below(layout::INBOX);
        let refused =
            tree.refused.into_iter().map(|it| (it.path.clone(), Outcome::Failed(it.into())));
        let mut files: Vec<_> = refused.collect();
        for (done, file) in tree.files.iter().enumerate() {
            progress(done, tree.files.len());
            let Ok(file) = file.as_str().parse() else { continue };
            let outcome = match self.capture(&file, |_| true) {
                Ok(captured) => Outcome::Captured(captured.without_contents()),
                Err(error) => match error.downcast_ref() {
                    Some(CaptureError::BeingWritten(_)) => Outcome::BeingWritten,
                    _ => Outcome::Failed(error),
                },
            };
            files.push((file.to_string(), outcome));
        }
        Ok(Ingested { files, other_files: tree.others })
    }

    fn capture(&mut self, file: &InboxPath, clears: fn(CaptureStatus) -> bool) -> Result<Captured> {
        let captured = self.ingest.capture(file, &self.labels, self.vault.now())?;
        if !self.keeps_files && clears(captured.status) {
            captured.clear(&self.inbox)?;
        }
        Ok(captured)
    }
}
