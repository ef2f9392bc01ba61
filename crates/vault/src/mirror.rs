//! The writer with which sync copies other people's files into a vault.

use std::{collections::HashSet, sync::Arc};

use cap_std::fs::Dir;
use ziggurat_atomic::{Staged, sweep};
use ziggurat_canon::{Limit, Sha256, VaultPath};

use crate::{Cause, FileError, Root, folder, layout, reader};

/// Puts copies anywhere in the vault, pages and receipts included. Only sync may take one.
///
/// It does not wait for the disk, since a lost copy can be made again. A power cut can leave an
/// empty file, so an empty file counts as none.
#[derive(Debug)]
pub struct MirrorWriter {
    root: Arc<Dir>,
    swept: HashSet<String>,
}

impl Root {
    /// The writer for copies.
    pub fn mirror_writer(&self) -> MirrorWriter {
        MirrorWriter { root: self.dir.clone(), swept: HashSet::new() }
    }
}

impl MirrorWriter {
    /// Gives a file these bytes, or removes it, if it still has the bytes with the hash `seen`.
    /// Says whether it did.
    ///
    /// # Errors
    ///
    /// Fails if the disk is full, or a link or a folder stands in the way.
    pub fn put(
        &mut self,
        path: &VaultPath,
        seen: Option<Sha256>,
        bytes: Option<&[u8]>,
    ) -> Result<bool, FileError> {
        let (parent, name) = path.folder_and_name();
        let mut put = || -> Result<bool, Cause> {
            let folder = folder::create(&self.root, parent)?;
            if self.swept.insert(parent.into()) {
                sweep(&folder);
            }
            let is_private = [layout::INBOX, layout::BRONZE, layout::DERIVED]
                .iter()
                .any(|top| parent.split('/').next() == Some(top));
            let write = if is_private { Staged::write } else { Staged::write_public };
            let staged = bytes.map(|bytes| write(&folder, bytes)).transpose()?;
            let found = match reader::read(&folder, name, Limit::RECORD) {
                Err(Cause::Missing) => Vec::new(),
                read => read?.bytes,
            };
            if (!found.is_empty()).then(|| Sha256::of(found)) != seen {
                return Ok(false);
            }
            match staged {
                Some(staged) => staged.replace(name)?,
                None => folder.remove_file(name)?,
            }
            // Each waiting text has a folder of its own. This fails unless it is empty.
            if bytes.is_none() && parent.starts_with(layout::WAITING) {
                let _ = folder.try_clone().and_then(Dir::remove_open_dir);
            }
            Ok(true)
        };
        put().map_err(|cause| FileError::new(path, cause))
    }
}
