//! A small file of settings in the state folder, which is replaced whole.

use camino::Utf8Path;
use serde::{Serialize, de::DeserializeOwned};
use ziggurat_canon::json;

use crate::{Site, StateError, home};

/// Gives nothing if there is no such file. A damaged one is an error, never a default.
pub(crate) fn read<T: DeserializeOwned>(
    site: &Site,
    path: &Utf8Path,
) -> Result<Option<T>, StateError> {
    let bytes = home::read(path).map_err(|error| site.unusable(error))?;
    let parse = |bytes: Vec<u8>| json::parse(&bytes).map_err(|_| StateError::Damaged(path.into()));
    bytes.map(parse).transpose()
}

/// Returns once the file is safely on disk.
pub(crate) fn write(
    site: &Site,
    path: &Utf8Path,
    value: &impl Serialize,
) -> Result<(), StateError> {
    ziggurat_vault::host::write_private(path, json::pretty(value).as_bytes())
        .map_err(|error| site.unusable(error))
}
