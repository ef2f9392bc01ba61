use ziggurat_bronze::{Record, RecordFault};
use ziggurat_canon::{BronzePath, Limit, PagePath, Sha256, text};
use ziggurat_vault::VaultReader;

use crate::{DraftError, DraftErrorKind};

/// All that a model was shown, and so all that its draft may point at.
#[derive(Clone, Debug, Default)]
pub struct Reference {
    /// The records, known to the model as `source-1`, `source-2` and so on.
    pub sources: Vec<SourceText>,
    /// The page to write, amend or contradict.
    pub target: Option<Target>,
}

/// A verified record with the body that was hashed.
#[derive(Clone, Debug)]
pub struct SourceText {
    record: Record,
    body: String,
}

/// A page path with the text that it held, signed or not.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Target {
    path: PagePath,
    text: Option<String>,
}

impl Reference {
    /// Each record with the name that the model knows it by.
    pub fn named_sources(&self) -> impl Iterator<Item = (String, &SourceText)> {
        self.sources.iter().zip(1..).map(|(source, number)| (format!("source-{number}"), source))
    }
}

impl SourceText {
    /// Reads and verifies a record.
    ///
    /// # Errors
    ///
    /// Fails if the record is missing, or its body does not match its hash.
    pub fn read(vault: &VaultReader, path: &BronzePath) -> Result<Self, RecordFault> {
        ziggurat_bronze::read(vault, path).map(|(record, body)| Self { record, body })
    }

    /// The record.
    pub fn record(&self) -> &Record {
        &self.record
    }

    /// Its body.
    pub fn body(&self) -> &str {
        &self.body
    }
}

impl Target {
    /// Reads the page at `path`. There need not be one yet.
    ///
    /// # Errors
    ///
    /// Fails if a file is there but cannot be read as text.
    pub fn read(vault: &VaultReader, path: &PagePath) -> Result<Self, DraftError> {
        let text = match vault.read(path, Limit::PAGE) {
            Err(error) if error.is_missing() => None,
            Err(error) => return Err(DraftErrorKind::TargetPath.because(error)),
            Ok(contents) => {
                let unreadable =
                    |error| DraftErrorKind::TargetPath.because(format!("{path}: {error}"));
                Some(
                    text::with_lf_only(&text::decode(&contents.bytes).map_err(unreadable)?)
                        .into_owned(),
                )
            }
        };
        Ok(Self { path: path.clone(), text })
    }

    /// The page's path.
    pub fn path(&self) -> &PagePath {
        &self.path
    }

    /// The whole file with LF line ends, or nothing if there is no such page.
    pub fn text(&self) -> Option<&str> {
        self.text.as_deref()
    }

    /// What a proposal keeps as its `base_content_sha256`.
    pub fn sha256(&self) -> Option<Sha256> {
        self.text().map(Sha256::of)
    }
}
