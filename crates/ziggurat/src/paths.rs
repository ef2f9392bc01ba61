//! Paths as people type them.

use std::str::FromStr;

use ziggurat_canon::PathError;
#[cfg(any(feature = "review", feature = "mcp"))]
use ziggurat_vault::{OutputFolder, host};

use crate::{Error, Result, Vault};

impl Vault {
    /// A path from the top of the vault, for one that was typed that way, from the working
    /// folder, or in full. Links are followed on the way to the vault, but never inside it.
    pub fn relative_path(&self, typed: &str) -> String {
        self.site().vault().relative_path(typed)
    }

    /// Like [`relative_path`](Self::relative_path), parsed as a [`PagePath`](crate::PagePath) or
    /// another kind of path.
    ///
    /// # Errors
    ///
    /// Fails with `path.invalid` if it is no path of that kind.
    pub fn parse_path<P: FromStr<Err = PathError>>(&self, typed: &str) -> Result<P> {
        let hint = "give a path inside the vault";
        let invalid = |rule| Error::new("path.invalid", format!("{typed}: {rule}"), hint);
        self.relative_path(typed).parse().map_err(invalid)
    }

    /// The folder and the name of a file to write. The folder is none of a vault's own. A link at
    /// the name itself is not followed.
    #[cfg(any(feature = "review", feature = "mcp"))]
    pub(crate) fn output_file(&self, path: &camino::Utf8Path) -> Result<(OutputFolder, String)> {
        let no_name = || Error::new("path.invalid", format!("{path} is no file"), "name a file");
        let (folder, name) = path.parent().zip(path.file_name()).ok_or_else(no_name)?;
        let folder = host::resolve(if folder == "" { ".".into() } else { folder })?;
        Ok((self.root()?.output_folder(&folder)?, name.into()))
    }
}
