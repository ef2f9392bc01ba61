use serde::Serialize;
use ziggurat_canon::{Sha256, Timestamp};
use ziggurat_receipt::{FilePath, FileStatus, Ledger};

use crate::{GuardedFile, file::Identity};

ziggurat_canon::words! {
    /// Whether a client may load a file.
    #[non_exhaustive]
    pub enum FileStanding {
        Signed = "signed",
        New = "new",
        Changed = "changed",
        Revoked = "revoked",
        Unreadable = "unreadable",
    }
}

/// Tells what the reviewers have decided on one text at one path.
pub(crate) type StatusOf<'a> = &'a dyn Fn(&FilePath, Sha256) -> FileStatus;

/// The result of one check.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// Whether every file is signed.
    pub pass: bool,
    /// Each file, in the order of their names.
    pub files: Vec<FileVerdict>,
}

/// What a vault's decisions say about one file.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct FileVerdict {
    /// Its path within the project, or from `~/`. Escape it before printing.
    pub path: String,
    /// Whether it is signed.
    pub status: FileStanding,
    /// Why it is unreadable, if it is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub detail: Option<String>,
    /// The file as it is now. `None` for a text that a conversation loaded and that has since
    /// changed or gone.
    #[serde(skip)]
    pub file: Option<GuardedFile>,
}

impl Report {
    /// Judges files by the decisions in a ledger.
    pub fn new(files: Vec<GuardedFile>, ledger: &Ledger, now: Timestamp) -> Self {
        Self::by(files, &|path, text| ledger.file(path).status(text, now))
    }

    /// Judges files by what `status` says of each text.
    pub fn by(files: Vec<GuardedFile>, status: StatusOf<'_>) -> Self {
        let judge = |file: GuardedFile| FileVerdict {
            path: file.name().into(),
            status: file.identity.status(status),
            detail: file.bytes().err().map(|problem| problem.to_string()),
            file: Some(file),
        };
        let files: Vec<_> = files.into_iter().map(judge).collect();
        Self { pass: files.iter().all(|it| it.status == FileStanding::Signed), files }
    }

    /// The files that keep it from passing.
    pub fn unsigned(&self) -> impl Iterator<Item = &FileVerdict> {
        self.files.iter().filter(|verdict| verdict.status != FileStanding::Signed)
    }

    /// Also requires a signature for a text that a client still holds.
    pub(crate) fn require(&mut self, held: &Identity, status: StatusOf<'_>) {
        let status = held.status(status);
        if status != FileStanding::Signed {
            self.pass = false;
            self.files.push(FileVerdict {
                path: held.name.clone(),
                status,
                detail: None,
                file: None,
            });
        }
    }
}

impl Identity {
    pub(crate) fn versions(&self) -> impl Iterator<Item = (&FilePath, Sha256)> {
        self.paths.iter().flat_map(|path| self.hashes.iter().map(move |it| (path, *it)))
    }

    /// A revocation under any of a file's names outweighs a signature under another.
    fn status(&self, status: StatusOf<'_>) -> FileStanding {
        let found: Vec<_> = self.versions().map(|(path, text)| status(path, text)).collect();
        match found.first() {
            None => FileStanding::Unreadable,
            _ if found.contains(&FileStatus::Revoked) => FileStanding::Revoked,
            _ if found.contains(&FileStatus::Signed) => FileStanding::Signed,
            _ if found.contains(&FileStatus::Changed) => FileStanding::Changed,
            _ => FileStanding::New,
        }
    }
}
