//! Reading the drafts that a reviewer names, by file or by folder.

use camino::{Utf8Path, Utf8PathBuf};
use ziggurat_canon::Limit;
use ziggurat_request::Draft;
use ziggurat_vault::{Cause, FileError, layout};

use crate::{Result, files};

/// A draft's file.
pub(super) struct DraftFile {
    pub(super) path: Utf8PathBuf,
    /// False if only its folder was given.
    pub(super) is_named: bool,
}

pub(super) fn list(files_and_folders: &[Utf8PathBuf]) -> Result<Vec<DraftFile>> {
    let is_page = |file: &Utf8PathBuf| {
        file.file_name().is_some_and(|it| layout::is_markdown(it) && !layout::is_leftover(it))
    };
    let mut found = Vec::new();
    for path in files_and_folders {
        let path = files::resolve(path)?;
        if path.is_dir() {
            let inside = files::files_in(&path)?.into_iter().filter(is_page);
            found.extend(inside.map(|path| DraftFile { path, is_named: false }));
        } else {
            found.push(DraftFile { path, is_named: true });
        }
    }
    Ok(found)
}

pub(super) fn read(file: &Utf8Path) -> Result<Draft> {
    let file = files::resolve(file)?;
    if file.exists() && !file.is_file() {
        return Err(FileError::new(file, Cause::NotRegular).into());
    }
    Ok(Draft::parse(&file, &files::read(&file, Limit::PAGE)?)?)
}
