//! All access to the file system.
#![expect(clippy::disallowed_methods, reason = "a checkout lies outside any vault")]

use std::{fs, io::ErrorKind, path::Path};

use crate::Error;

/// The largest file of settings or of ignore rules.
pub(crate) const TEXT_BYTES: u64 = 1 << 20;

/// A plain file of at most `most_bytes`, or `None` if there is no file.
pub(crate) fn read(path: &Path, most_bytes: u64) -> Result<Option<Vec<u8>>, Error> {
    match ziggurat_vault::host::read_regular(path, most_bytes) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Ok(None)
        }
        read => read.map(Some).map_err(|_| Error::at(path)),
    }
}

/// The text of one of Git's files that hold a single line.
pub(crate) fn read_line(path: &Path) -> Option<String> {
    Some(String::from_utf8(read(path, TEXT_BYTES).ok()??).ok()?.trim().into())
}

/// A file's size and times. On Unix that includes one which no program can set back.
pub(crate) fn stamp(path: &Path) -> String {
    let describe = |found: fs::Metadata| {
        let common = (found.len(), found.modified().ok());
        #[cfg(unix)]
        let common = {
            use std::os::unix::fs::MetadataExt;
            (common, found.ino(), found.ctime(), found.ctime_nsec())
        };
        format!("{common:?}")
    };
    fs::metadata(path).map_or_else(|error| error.kind().to_string(), describe)
}
