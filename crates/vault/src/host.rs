//! This machine outside any vault: the files that a person names, and their environment.
#![expect(
    clippy::disallowed_methods,
    clippy::disallowed_types,
    reason = "these paths lie outside any vault"
)]

use std::{
    fs::{self, File},
    io::{self, Read},
    path::Path,
};

use camino::{Utf8Path, Utf8PathBuf};
use cap_std::fs::Dir;
/// The path with its links resolved, as clients and Git write it.
pub use dunce::canonicalize as real_path;
use ziggurat_canon::{Limit, text};

use crate::{Cause, FileError};

/// The absolute path that `path` leads to, with links followed. A leading `~/` is the home folder,
/// since a shell leaves it alone in `--flag=~/file`.
///
/// # Errors
///
/// Fails if a folder on the way cannot be entered.
pub fn resolve(path: impl AsRef<Utf8Path>) -> Result<Utf8PathBuf, FileError> {
    let path = path.as_ref();
    let in_home = path.strip_prefix("~").ok().and_then(|rest| Some(home()?.join(rest)));
    crate::resolve(in_home.as_deref().unwrap_or(path)).map_err(|error| FileError::new(path, error))
}

/// Reads a file or a pipe.
///
/// # Errors
///
/// Fails if it cannot be read, or with `file.too-large` as soon as it passes the limit.
pub fn read(path: &Utf8Path, limit: Limit) -> Result<Vec<u8>, FileError> {
    let mut bytes = Vec::new();
    let read =
        File::open(path).and_then(|file| file.take(limit.bytes() + 1).read_to_end(&mut bytes));
    if !limit.allows(read.map_err(|error| FileError::new(path, error))?) {
        return Err(FileError::new(path, Cause::TooLarge(limit)));
    }
    Ok(bytes)
}

/// Reads a regular file of at most `most_bytes`, and never waits for the writer of a pipe.
///
/// # Errors
///
/// Gives `InvalidInput` for another kind of file, and `FileTooLarge` past the limit.
pub fn read_regular(path: &Path, most_bytes: u64) -> io::Result<Vec<u8>> {
    let mut options = fs::OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::custom_flags(&mut options, libc::O_NONBLOCK);
    let file = options.read(true).open(path)?;
    let (found, mut bytes) = (file.metadata()?, Vec::new());
    if !found.is_file() {
        return Err(io::Error::new(io::ErrorKind::InvalidInput, "it is not a regular file"));
    }
    if found.len() <= most_bytes {
        bytes.reserve(found.len() as usize);
        file.take(most_bytes + 1).read_to_end(&mut bytes)?;
    }
    let is_too_large = found.len().max(bytes.len() as u64) > most_bytes;
    if is_too_large { Err(io::ErrorKind::FileTooLarge.into()) } else { Ok(bytes) }
}

/// Reads a file or a pipe as text.
///
/// # Errors
///
/// As for [`read`], or with `file.not-text`.
pub fn read_text(path: &Utf8Path, limit: Limit) -> Result<String, FileError> {
    let not_text =
        |error: ziggurat_canon::ParseError| FileError::new(path, Cause::NotText(error.to_string()));
    Ok(text::decode(&read(path, limit)?).map_err(not_text)?.into_owned())
}

/// The regular files directly in a folder, sorted.
///
/// # Errors
///
/// Fails if the folder cannot be listed.
pub fn files_in(folder: &Utf8Path) -> Result<Vec<Utf8PathBuf>, FileError> {
    let entries = folder.read_dir_utf8().map_err(|error| FileError::new(folder, error))?;
    let mut files =
        Vec::from_iter(entries.flatten().map(|it| it.into_path()).filter(|it| it.is_file()));
    files.sort();
    Ok(files)
}

/// Opens a folder to write in. A missing one is made for this user alone.
///
/// # Errors
///
/// Fails if it cannot be made or opened.
pub fn private_folder(path: impl AsRef<Path>) -> io::Result<Dir> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(&path)?;
    Dir::open_ambient_dir(path, cap_std::ambient_authority())
}

/// Replaces a file in a [private folder](private_folder), and returns once it is safely on disk.
///
/// # Errors
///
/// Fails if the folder cannot be written.
pub fn write_private(path: &Utf8Path, bytes: &[u8]) -> io::Result<()> {
    let (folder, name) = path.parent().zip(path.file_name()).ok_or(io::ErrorKind::InvalidInput)?;
    let folder = private_folder(folder).inspect(ziggurat_atomic::sweep)?;
    ziggurat_atomic::Staged::write(&folder, bytes)?.replace_durably(name)
}

/// The same path, known to be UTF-8.
///
/// # Errors
///
/// Fails with `file.bad-name` if it is not.
pub fn utf8(path: &Path) -> Result<&Utf8Path, FileError> {
    Utf8Path::from_path(path).ok_or_else(|| FileError::new(path.display(), Cause::BadName))
}

/// This user's home folder.
pub fn home() -> Option<Utf8PathBuf> {
    dirs::home_dir()?.try_into().ok()
}

/// An environment variable. An empty one counts as not set.
pub fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

/// Whether a test wants Linux to act as a system that has neither ctime nor `/proc`. Ziggurat then
/// only checks more. A release build never does this.
#[cfg(unix)]
pub(crate) fn acts_as_plainest_system() -> bool {
    static IS_ASKED: std::sync::LazyLock<bool> =
        std::sync::LazyLock::new(|| variable("ZIGGURAT_TEST_PLAINEST_SYSTEM").is_some());
    cfg!(debug_assertions) && *IS_ASKED
}
