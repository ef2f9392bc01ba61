//! The files that a signing line moves and removes, and what the reviewer saw in each.

use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};
use ziggurat_canon::{Sha256, VaultPath};

/// What a signing line does to files, besides putting its receipt into the vault.
///
/// Each change has the hash of what the reviewer was shown. The line stops before it changes
/// anything if a file no longer has that hash.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct FileChanges {
    /// The files to move into the vault.
    pub moves: Vec<Move>,
    /// The files to remove.
    pub removals: Vec<SeenFile>,
}

/// A file that goes into the vault.
#[derive(Clone, Debug)]
pub struct Move {
    /// The file.
    pub from: SeenFile,
    /// Its place in the vault.
    pub to: VaultPath,
    /// The hash of the file that it replaces, if one is there.
    pub replaces: Option<Sha256>,
}

/// A file as the reviewer saw it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SeenFile {
    /// Its absolute path, with no link in it.
    pub path: Utf8PathBuf,
    /// The hash of its bytes, or nothing if there was no file.
    pub sha256: Option<Sha256>,
}

/// The list that a signing line checks before it moves or removes a file.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct SeenFiles {
    /// Every file that the line touches.
    pub files: Vec<SeenFile>,
}

impl SeenFile {
    /// The file at `path`, which held these bytes.
    pub fn holding(path: impl Into<Utf8PathBuf>, bytes: &[u8]) -> Self {
        Self { path: path.into(), sha256: Some(Sha256::of(bytes)) }
    }
}

impl FileChanges {
    pub(crate) fn seen_files(&self, root: &Utf8Path) -> SeenFiles {
        let moved = self.moves.iter().flat_map(|Move { from, to, replaces }| {
            [from.clone(), SeenFile { path: root.join(to.as_str()), sha256: *replaces }]
        });
        SeenFiles { files: moved.chain(self.removals.iter().cloned()).collect() }
    }
}
