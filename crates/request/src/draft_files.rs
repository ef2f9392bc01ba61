//! Reading the drafts that a reviewer names, by file or by folder.

use camino::{Utf8Path, Utf8PathBuf};
use ziggurat_canon::Limit;
use ziggurat_vault::{Cause, FileError, host, layout};

use crate::{IncomingPage, RequestError};

/// A draft's file.
pub(crate) struct DraftFile {
    pub(crate) path: Utf8PathBuf,
    /// False if only its folder was given.
    pub(crate) is_named: bool,
}

pub(crate) fn list(files_and_folders: &[Utf8PathBuf]) -> Result<Vec<DraftFile>, RequestError> {
    let is_page = |file: &Utf8PathBuf| {
        file.file_name().is_some_and(|it| layout::is_markdown(it) && !layout::is_leftover(it))
    };
    let mut found = Vec::new();
    for path in files_and_folders {
        let path = host::resolve(path)?;
        if path.is_dir() {
            let inside = host::files_in(&path)?.into_iter().filter(is_page);
            found.extend(inside.map(|path| DraftFile { path, is_named: false }));
        } else {
            found.push(DraftFile { path, is_named: true });
        }
    }
    Ok(found)
}

pub(crate) fn read(file: &Utf8Path) -> Result<IncomingPage, RequestError> {
    let file = host::resolve(file)?;
    if file.exists() && !file.is_file() {
        return Err(FileError::new(file, Cause::NotRegular).into());
    }
    IncomingPage::parse(&file, &host::read(&file, Limit::PAGE)?)
}
