//! The files outside a vault that a person names, such as drafts and public keys.
#![expect(clippy::disallowed_methods, reason = "the facade reaches the clock and the host here")]

use std::{io, path::PathBuf, time::SystemTime};

use camino::Utf8PathBuf;
use ziggurat_canon::Timestamp;
use ziggurat_vault::FileError;
pub use ziggurat_vault::host::{read, read_text, resolve};

use crate::Result;

/// The file of the running program.
///
/// # Errors
///
/// Fails if the system does not tell, or the path is not UTF-8.
pub fn current_program() -> Result<Utf8PathBuf> {
    let found = std::env::current_exe().and_then(|path| path.try_into().map_err(io::Error::other));
    Ok(found.map_err(|error| FileError::new("the running program", error))?)
}

/// A path of the running program that outlasts an upgrade. A package manager installs each version
/// in a folder of its own, and keeps a link to the current one, so this prefers that link.
///
/// # Errors
///
/// As for [`current_program`].
pub fn lasting_program() -> Result<Utf8PathBuf> {
    let real = resolve(current_program()?)?;
    let typed = PathBuf::from(std::env::args_os().next().unwrap_or_default());
    let path = std::env::var_os("PATH").unwrap_or_default();
    let folders = std::env::split_paths(&path).filter(|folder| folder.is_absolute());
    let names = [typed.file_name(), real.as_std_path().file_name()];
    let on_path =
        folders.flat_map(|folder| names.into_iter().flatten().map(move |it| folder.join(it)));
    let as_typed = (typed.components().count() > 1).then(|| std::path::absolute(&typed).ok());
    let known = as_typed.flatten().into_iter().chain(on_path);
    let mut known = known.filter_map(|path| Utf8PathBuf::try_from(path).ok());
    let is_link = |it: &Utf8PathBuf| {
        !it.iter().any(|part| part == "..") && *it != real && resolve(it).is_ok_and(|it| it == real)
    };
    Ok(known.find(is_link).unwrap_or_else(|| real.clone()))
}

#[cfg(feature = "review")]
pub(crate) fn remove_if_empty(folder: &camino::Utf8Path) {
    let _ = std::fs::remove_dir(folder);
}

pub(crate) fn system_time() -> Timestamp {
    SystemTime::now().into()
}

#[cfg(feature = "mcp")]
pub(crate) fn append_to(path: &camino::Utf8Path) -> Result<std::fs::File> {
    let opened = std::fs::File::options().create(true).append(true).open(path);
    Ok(opened.map_err(|error| FileError::new(path, error))?)
}
