//! The check that a signing line runs before it moves or removes a file.

use camino::Utf8Path;
use ziggurat_canon::{Limit, Sha256, json};
use ziggurat_request::{SeenFile, SeenFiles};

use crate::{Error, Result, files};

/// Checks that each file in a signing line's `list` is as the reviewer saw it.
///
/// # Errors
///
/// Fails with `request.changed` if one has changed, appeared, gone, or now lies behind a link.
pub fn require_unchanged(list: &Utf8Path) -> Result<()> {
    const HINT: &str =
        "nothing was moved or removed; prepare the request again, and read the change";
    let damaged = |error| Error::new("request.changed", format!("{list}: {error}"), HINT);
    let seen: SeenFiles = json::parse(&files::read(list, Limit::RECEIPT_V2)?).map_err(damaged)?;
    match seen.files.iter().find(|file| !is_unchanged(file)) {
        None => Ok(()),
        Some(SeenFile { path, .. }) => Err(Error::new(
            "request.changed",
            format!("{path} changed after you were shown it"),
            HINT,
        )),
    }
}

fn is_unchanged(SeenFile { path, sha256 }: &SeenFile) -> bool {
    let hash = || files::read(path, Limit::RECORD).ok().map(Sha256::of);
    files::resolve(path).is_ok_and(|real| real == *path)
        && match sha256 {
            Some(_) => path.is_file() && hash() == *sha256,
            None => !path.is_symlink() && !path.exists(),
        }
}
