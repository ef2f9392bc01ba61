#![expect(clippy::disallowed_methods, reason = "the one place where these paths become handles")]

use std::io;

use camino::{Utf8Path, Utf8PathBuf};
use cap_std::fs::{Dir, DirEntry};

/// This user's state and cache folders. Neither is made until something is kept there.
#[derive(Clone, Debug)]
pub struct Home {
    pub(crate) state: Utf8PathBuf,
    pub(crate) cache: Option<Utf8PathBuf>,
}

impl Home {
    /// State and caches in these two folders.
    pub fn new(state: &Utf8Path, cache: &Utf8Path) -> Self {
        let resolve =
            |path: &Utf8Path| ziggurat_vault::resolve(path).unwrap_or_else(|_| path.into());
        Self { state: resolve(state), cache: Some(resolve(cache)) }
    }
}

/// Opens a folder, or gives nothing if it does not exist.
pub(crate) fn open(path: &Utf8Path) -> io::Result<Option<Dir>> {
    match Dir::open_ambient_dir(path, cap_std::ambient_authority()) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        opened => opened.map(Some),
    }
}

/// Reads a file, or gives nothing if it does not exist.
pub(crate) fn read(path: &Utf8Path) -> io::Result<Option<Vec<u8>>> {
    use io::ErrorKind::{NotADirectory, NotFound};
    match std::fs::read(path) {
        Err(error) if matches!(error.kind(), NotFound | NotADirectory) => Ok(None),
        read => read.map(Some),
    }
}

/// Opens a private folder to write in, and removes the temporary files of killed writers.
pub(crate) fn create(path: &Utf8Path) -> io::Result<Dir> {
    ziggurat_vault::host::private_folder(path).inspect(ziggurat_atomic::sweep)
}

/// Removes a file, or a folder with all that it holds.
pub(crate) fn remove(parent: &Dir, entry: &DirEntry) -> io::Result<()> {
    match entry.file_type()?.is_dir() {
        true => parent.remove_dir_all(entry.file_name()),
        false => entry.remove_file(),
    }
}
