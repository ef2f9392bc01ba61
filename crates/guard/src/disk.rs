//! All access to the file system. Links are followed, as a client follows them.
#![expect(
    clippy::disallowed_methods,
    clippy::disallowed_types,
    reason = "a client's files lie outside any vault"
)]

use std::{
    ffi::OsString,
    fs,
    io::{self, ErrorKind, Read},
    path::{Path, PathBuf},
};

use crate::{Problem, limits};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Found {
    /// Nothing that a client could load either, such as a link that leads nowhere.
    Nothing,
    File,
    Folder,
}

pub(crate) fn look(path: &Path) -> Result<Found, Problem> {
    use ErrorKind::{InvalidFilename, InvalidInput, NotADirectory, NotFound, PermissionDenied};
    match fs::metadata(path) {
        Ok(found) if found.is_file() => Ok(Found::File),
        Ok(found) if found.is_dir() => Ok(Found::Folder),
        Ok(_) => Err(Problem::NotAFile),
        Err(error) => match error.kind() {
            NotFound | NotADirectory | InvalidFilename | InvalidInput | PermissionDenied => {
                Ok(Found::Nothing)
            }
            _ => Err(problem(&error)),
        },
    }
}

pub(crate) fn read(path: &Path) -> Result<Vec<u8>, Problem> {
    let mut options = fs::OpenOptions::new();
    // Opening a pipe would otherwise wait for a writer, and a client lets a late hook pass.
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::custom_flags(&mut options, libc::O_NONBLOCK);
    let file = options.read(true).open(path).map_err(|error| problem(&error))?;
    let found = file.metadata().map_err(|error| problem(&error))?;
    if !found.is_file() {
        return Err(Problem::NotAFile);
    }
    let mut bytes = Vec::new();
    if found.len() <= limits::FILE_BYTES {
        file.take(limits::FILE_BYTES + 1).read_to_end(&mut bytes).map_err(|it| problem(&it))?;
    }
    let is_too_large = found.len().max(bytes.len() as u64) > limits::FILE_BYTES;
    if is_too_large { Err(Problem::TooLarge) } else { Ok(bytes) }
}

pub(crate) fn read_text(path: &Path) -> Option<String> {
    String::from_utf8(read(path).ok()?).ok()
}

/// The names in a folder, in order, unless there are more than `most`.
pub(crate) fn names(folder: &Path, most: usize) -> Result<Vec<OsString>, Problem> {
    let entries = fs::read_dir(folder).map_err(|error| problem(&error))?;
    let names = entries.take(most.saturating_add(1)).map(|entry| Ok(entry?.file_name()));
    let mut names: Vec<_> = names.collect::<io::Result<_>>().map_err(|error| problem(&error))?;
    names.sort();
    if names.len() > most { Err(Problem::TooMany) } else { Ok(names) }
}

/// Each name in a folder with its type. A folder that cannot be listed seems empty.
pub(crate) fn entries(folder: &Path) -> Vec<(OsString, fs::FileType)> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.filter_map(|entry| Some((entry.file_name(), entry.file_type().ok()?))).collect()
}

pub(crate) fn real_path(path: &Path) -> io::Result<PathBuf> {
    let real = fs::canonicalize(path)?;
    // Windows puts `\\?\` before a resolved path, and clients do not.
    let plain = real.to_str().and_then(|it| it.strip_prefix(r"\\?\")).filter(|it| it.contains(':'));
    Ok(plain.map_or_else(|| real.clone(), PathBuf::from))
}

fn problem(error: &io::Error) -> Problem {
    #[cfg(unix)]
    if error.raw_os_error() == Some(libc::ELOOP) {
        return Problem::LinkLoop;
    }
    Problem::Unreadable(error.kind())
}
