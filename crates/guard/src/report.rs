use serde::Serialize;
use ziggurat_canon::Timestamp;
use ziggurat_receipt::{FileStatus, Ledger};

use crate::{GuardedFile, file::Identity};

ziggurat_canon::words! {
    /// Whether a client may load a file.
    #[non_exhaustive]
    pub enum Status {
        Signed = "signed",
        New = "new",
        Changed = "changed",
        Revoked = "revoked",
        Unreadable = "unreadable",
    }
}

/// The result of one check.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// Whether every file is signed.
    pub pass: bool,
    /// Each file, in the order of their names.
    pub files: Vec<Verdict>,
}

/// What a vault's decisions say about one file.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Verdict {
    /// Its path within the project, or from `~/`. Escape it before printing.
    pub path: String,
    /// Whether it is signed.
    pub status: Status,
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
        let judge = |file: GuardedFile| Verdict {
            path: file.name().into(),
            status: file.identity.status(ledger, now),
            detail: file.bytes().err().map(|problem| problem.to_string()),
            file: Some(file),
        };
        let files: Vec<_> = files.into_iter().map(judge).collect();
        Self { pass: files.iter().all(|it| it.status == Status::Signed), files }
    }

    /// The files that keep it from passing.
    pub fn unsigned(&self) -> impl Iterator<Item = &Verdict> {
        self.files.iter().filter(|verdict| verdict.status != Status::Signed)
    }

    /// Also requires a signature for a text that a client still holds.
    pub(crate) fn require(&mut self, held: &Identity, ledger: &Ledger, now: Timestamp) {
        let status = held.status(ledger, now);
        if status != Status::Signed {
            self.pass = false;
            self.files.push(Verdict { path: held.name.clone(), status, detail: None, file: None });
        }
    }
}

impl Identity {
    /// A revocation under any of a file's names outweighs a signature under another.
    fn status(&self, ledger: &Ledger, now: Timestamp) -> Status {
        let versions =
            self.paths.iter().flat_map(|path| self.hashes.iter().map(move |it| (path, *it)));
        let found: Vec<_> =
            versions.map(|(path, hash)| ledger.file_status(path, hash, now)).collect();
        match found.first() {
            None => Status::Unreadable,
            _ if found.contains(&FileStatus::Revoked) => Status::Revoked,
            _ if found.contains(&FileStatus::Signed) => Status::Signed,
            _ if found.contains(&FileStatus::Changed) => Status::Changed,
            _ => Status::New,
        }
    }
}
