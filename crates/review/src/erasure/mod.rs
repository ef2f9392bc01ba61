//! Finding the files that go when a record is erased.
//!
//! Three things go unasked: the record, its copies, and whatever cites one of those as a source.
//! Any other file that holds the record's text or one of its secrets is only listed. Whoever wrote
//! the note chose that text, so it may be in many files that have nothing to do with it.

mod identity;
mod outside;
mod search;
mod target;

use std::collections::BTreeSet;

use camino::Utf8PathBuf;
use serde::Serialize;
use ziggurat_canon::{PagePath, Sha256};
use ziggurat_receipt::FilePath;

pub(crate) use self::identity::likeness_hashes;
pub use self::{search::Eraser, target::unfinished_erasures};

ziggurat_canon::words! {
    /// What a file that holds an erased text is.
    #[non_exhaustive]
    pub enum HolderKind {
        Record = "record",
        Page = "page",
        Proposal = "proposal",
        InboxFile = "inbox file",
        Draft = "draft",
        Receipt = "receipt",
        Other = "other file",
    }
}

/// A file that holds or cites the record.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[non_exhaustive]
pub struct Holder {
    /// What it is.
    pub kind: HolderKind,
    /// Its absolute path.
    pub path: Utf8PathBuf,
    /// The hash of its bytes.
    pub sha256: Sha256,
    /// Why it is listed. It completes "this file …", and repeats nothing of the record.
    pub reason: String,
    /// Whether the line could remove it. Receipts and the vault's settings must stay.
    pub is_removable: bool,
}

/// What erasing a record would remove, and what it would not.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Erasure {
    /// The files to remove.
    pub removed: BTreeSet<Holder>,
    /// The files that stay, although they hold the text or a secret, or name the record.
    pub staying: BTreeSet<Holder>,
    /// The hashes of the removed records' bodies, to revoke.
    pub sources: BTreeSet<Sha256>,
    /// The removed pages, to revoke.
    pub pages: BTreeSet<PagePath>,
    /// The signed instruction files that the records held, to revoke.
    pub instruction_files: BTreeSet<(FilePath, Sha256)>,
    /// What the secrets in the record look like, such as "a GitHub token".
    pub secrets: BTreeSet<&'static str>,
    /// The hashes of the records' texts without their headers. Revoking these too is what keeps
    /// the next import from bringing a text back.
    #[serde(skip)]
    texts: BTreeSet<Sha256>,
}

impl Erasure {
    /// The files that stay unless the reviewer says otherwise.
    pub fn other_matches(&self) -> impl Iterator<Item = &Holder> {
        self.staying.iter().filter(|holder| holder.is_removable)
    }

    /// The hashes to revoke: those of the records' bodies, and of their texts without headers.
    pub fn revoked_hashes(&self) -> BTreeSet<Sha256> {
        &self.sources | &self.texts
    }
}
