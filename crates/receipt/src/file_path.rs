use std::{fmt, str::FromStr};

use serde::Serialize;

const MAX_BYTES: usize = 4096;

/// The name under which an instruction file is signed: its path within a project, or from `~/`.
///
/// It is only compared, and never opened.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct FilePath(Box<str>);

/// The text cannot name an instruction file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a file's path has 1 to 4,096 bytes, and no control character")]
pub struct InvalidFilePath;

impl FilePath {
    /// The path, with `/` between its parts.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl FromStr for FilePath {
    type Err = InvalidFilePath;

    fn from_str(path: &str) -> Result<Self, InvalidFilePath> {
        let is_valid = (1..=MAX_BYTES).contains(&path.len()) && !path.contains(char::is_control);
        is_valid.then(|| Self(path.into())).ok_or(InvalidFilePath)
    }
}

impl fmt::Display for FilePath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

ziggurat_canon::deserialize_from_str!(FilePath);
