//! The files that a signing line delivers and removes, and what the reviewer saw in each.

use std::sync::Arc;

use camino::Utf8PathBuf;
use serde::{Deserialize, Serialize};
use ziggurat_canon::{Sha256, VaultPath};
use ziggurat_vault::layout;

use crate::preconditions::ShownPage;

/// What a signing line does besides putting its receipt into the vault, and what that rests on.
#[derive(Clone, Debug, Default)]
pub(crate) struct FileChanges {
    pub(crate) files: Vec<NewFile>,
    /// The files to remove, once the receipt is in the vault.
    pub(crate) removals: Vec<SeenFile>,
    /// The pages that the receipt admits.
    pub(crate) shown: Vec<ShownPage>,
}

/// A file for the vault.
#[derive(Clone, Debug)]
pub(crate) struct NewFile {
    pub(crate) to: VaultPath,
    pub(crate) bytes: Arc<[u8]>,
    /// The hash of the file that it replaces, if one is there.
    pub(crate) replaces: Option<Sha256>,
}

/// A draft that goes into the vault.
#[derive(Clone, Debug)]
pub(crate) struct Move {
    /// The draft, which is removed afterwards.
    pub(crate) from: SeenFile,
    pub(crate) file: NewFile,
}

/// A file as the reviewer saw it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct SeenFile {
    /// Its absolute path, with no link in it.
    pub(crate) path: Utf8PathBuf,
    /// The hash of its bytes, or nothing if there was no file.
    pub(crate) sha256: Option<Sha256>,
}

impl NewFile {
    pub(crate) fn is_config(&self) -> bool {
        self.to.folder_and_name().0 == layout::CONFIG
    }
}

impl SeenFile {
    /// The file at `path`, which held these bytes.
    pub(crate) fn holding(path: impl Into<Utf8PathBuf>, bytes: &[u8]) -> Self {
        Self { path: path.into(), sha256: Some(Sha256::of(bytes)) }
    }
}
