//! Creating many records with two waits for the disk, instead of two for each.

use std::sync::Arc;

use cap_std::fs::Dir;
use ziggurat_atomic::{Staged, sync_folder, sync_together};
use ziggurat_canon::BronzePath;

use crate::{Cause, FileError, folder, layout};

/// Writes records in three steps: [`write`](Self::write) each, [`sync`](Self::sync) them, and
/// [`name`](Self::name) each. They survive a power cut after [`sync_names`](Self::sync_names).
#[derive(Debug)]
pub struct RecordBatch {
    pub(crate) root: Arc<Dir>,
    pub(crate) top: Dir,
}

/// A record that has no name yet. Dropping it changes nothing.
#[derive(Debug)]
pub struct StagedRecord<'a>(Staged<'a>);

impl RecordBatch {
    /// Writes the bytes of the record that is meant for `path`.
    ///
    /// # Errors
    ///
    /// Fails if the folder is read-only or the disk is full.
    pub fn write(&self, path: &BronzePath, bytes: &[u8]) -> Result<StagedRecord<'_>, FileError> {
        Staged::write(&self.top, bytes).map(StagedRecord).map_err(|it| FileError::new(path, it))
    }

    /// Waits until these are on the disk.
    ///
    /// # Errors
    ///
    /// Fails if the disk reports an error.
    pub fn sync<'a>(
        &self,
        all: impl Iterator<Item = &'a StagedRecord<'a>>,
    ) -> Result<(), FileError> {
        let staged = Vec::from_iter(all.map(|it| &it.0));
        sync_together(&staged).map_err(|error| FileError::new(layout::BRONZE, error))
    }

    /// Gives a record that was synced its name.
    ///
    /// # Errors
    ///
    /// Fails with [`Cause::Exists`] if the name is taken.
    pub fn name(&self, record: &StagedRecord<'_>, path: &BronzePath) -> Result<(), FileError> {
        let (parent, name) = path.folder_and_name();
        let link = || Ok::<_, Cause>(record.0.link(&folder::create(&self.root, parent)?, name)?);
        link().map_err(|cause| FileError::new(path, cause))
    }

    /// Waits until these names are on the disk.
    ///
    /// # Errors
    ///
    /// Fails if the disk reports an error.
    pub fn sync_names<'a>(
        &self,
        paths: impl Iterator<Item = &'a BronzePath>,
    ) -> Result<(), FileError> {
        let parents = std::collections::BTreeSet::from_iter(paths.map(|it| it.folder_and_name().0));
        parents.into_iter().try_for_each(|parent| {
            let sync = || Ok::<_, Cause>(sync_folder(&folder::open(&self.root, parent)?)?);
            sync().map_err(|cause| FileError::new(parent, cause))
        })
    }
}
