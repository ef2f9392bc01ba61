//! The clock, the environment, and the files outside the vault that a person names.
#![expect(
    clippy::disallowed_methods,
    clippy::disallowed_types,
    reason = "the binary's one door to its host"
)]

use std::{
    fs::{File, OpenOptions},
    io::{self, Read},
    time::SystemTime,
};

use camino::{Utf8Path, Utf8PathBuf};
use ziggurat_canon::{Limit, Timestamp, text};
use ziggurat_vault::{Cause, FileError};

use crate::failure::{Failure, Result};

pub(crate) const STATE_VARIABLE: &str = "ZIGGURAT_STATE_DIR";
pub(crate) const CACHE_VARIABLE: &str = "ZIGGURAT_CACHE_DIR";

pub(crate) fn now() -> Timestamp {
    SystemTime::now().into()
}

pub(crate) fn resolve(path: impl AsRef<Utf8Path>) -> Result<Utf8PathBuf> {
    Ok(ziggurat_vault::resolve(path.as_ref())
        .map_err(|error| FileError::new(path.as_ref(), error))?)
}

pub(crate) fn program() -> Result<Utf8PathBuf> {
    let found = std::env::current_exe().and_then(|path| path.try_into().map_err(io::Error::other));
    Ok(found.map_err(|error| FileError::new("the ziggurat program", error))?)
}

pub(crate) fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

/// The state folder and the cache folder, each with the variable that overrides it.
pub(crate) fn folders() -> Result<[(&'static str, Utf8PathBuf); 2]> {
    let choose = |name, platform: Option<std::path::PathBuf>, within| -> Result<_> {
        let default = || {
            Utf8PathBuf::try_from(platform?).ok().map(|folder| folder.join("ziggurat").join(within))
        };
        let unknown = || {
            Failure::new("state.unusable", "this user has no home folder", format!("set {name}"))
        };
        let folder = variable(name).map(Utf8PathBuf::from).or_else(default).ok_or_else(unknown)?;
        Ok((name, camino::absolute_utf8(&folder).unwrap_or(folder)))
    };
    // On Windows the platform's two folders are one.
    let [state, cache] = if cfg!(windows) { ["state", "cache"] } else { ["", ""] };
    let state = choose(STATE_VARIABLE, dirs::state_dir().or_else(dirs::data_local_dir), state)?;
    Ok([state, choose(CACHE_VARIABLE, dirs::cache_dir(), cache)?])
}

/// Reads a file or a pipe, but never past the limit.
pub(crate) fn read(path: &Utf8Path, limit: Limit) -> std::result::Result<Vec<u8>, FileError> {
    let mut bytes = Vec::new();
    let read =
        File::open(path).and_then(|file| file.take(limit.bytes() + 1).read_to_end(&mut bytes));
    let length = read.map_err(|error| FileError::new(path, error))?;
    if limit.allows(length) { Ok(bytes) } else { Err(FileError::new(path, Cause::TooLarge(limit))) }
}

pub(crate) fn read_text(path: &Utf8Path, limit: Limit) -> Result<String> {
    decode(path, &read(path, limit)?)
}

pub(crate) fn decode(path: &Utf8Path, bytes: &[u8]) -> Result<String> {
    let not_text = |error| {
        Failure::new(
            "file.not-text",
            format!("{path}: {error}"),
            "check that this is the right file",
        )
    };
    Ok(text::decode(bytes).map_err(not_text)?.into_owned())
}

pub(crate) fn append_to(path: &Utf8Path) -> Result<File> {
    Ok(OpenOptions::new()
        .create(true)
        .append(true)
        .open(path)
        .map_err(|error| FileError::new(path, error))?)
}
