//! One writer for each folder that Ziggurat may write.

use std::sync::Arc;

use cap_std::fs::Dir;
use uuid::Uuid;
use ziggurat_atomic::{Staged, sweep};
use ziggurat_canon::{InboxPath, Limit, VaultPath, text};

use crate::{Cause, FileError, RecordBatch, Root, VaultReader, folder, layout, reader};

/// Leaves room for a suffix in a file name, even at four bytes a character.
const MAX_STEM_CHARS: usize = 50;

/// Creates records. It cannot change or remove one.
#[derive(Debug)]
pub struct BronzeWriter(Creator);

/// Creates proposals. It cannot change or remove one.
#[derive(Debug)]
pub struct ProposalWriter(Creator);

/// Adds files to the inbox, and clears those that were captured.
#[derive(Debug)]
pub struct InboxWriter(Creator);

/// Replaces the indexes.
#[derive(Debug)]
pub struct IndexWriter(Arc<Dir>);

#[derive(Debug)]
struct Creator {
    root: Arc<Dir>,
    /// The folder for temporary files. It has few entries, so sweeping it is quick.
    top: &'static str,
}

impl Root {
    /// The writer for `bronze/`.
    pub fn bronze_writer(&self) -> BronzeWriter {
        BronzeWriter(self.creator(layout::BRONZE))
    }

    /// The writer for `.ziggurat/proposals/`.
    pub fn proposal_writer(&self) -> ProposalWriter {
        ProposalWriter(self.creator(layout::DERIVED))
    }

    /// The writer for `inbox/`.
    pub fn inbox_writer(&self) -> InboxWriter {
        InboxWriter(self.creator(layout::INBOX))
    }

    /// The writer for the indexes.
    pub fn index_writer(&self) -> IndexWriter {
        IndexWriter(self.dir.clone())
    }

    fn creator(&self, top: &'static str) -> Creator {
        // Sweep even if nothing will be created. A killed writer can leave its temporary file as
        // a hard link to an inbox file, and a file with two names is never captured.
        if let Ok(folder) = folder::open(&self.dir, top) {
            sweep(&folder);
        }
        Creator { root: self.dir.clone(), top }
    }
}

impl Creator {
    fn create(&self, path: &str, bytes: &[u8]) -> Result<(), FileError> {
        let (parent, name) = path.rsplit_once('/').unwrap_or(("", path));
        let create = || -> Result<(), Cause> {
            let top = folder::create(&self.root, self.top)?;
            let staged = Staged::write(&top, bytes)?;
            Ok(staged.create(&folder::create(&self.root, parent)?, name)?)
        };
        create().map_err(|cause| FileError::new(path, cause))
    }
}

impl BronzeWriter {
    /// Starts to create records, each whole or not at all.
    ///
    /// # Errors
    ///
    /// Fails if `bronze/` cannot be made.
    pub fn batch(&self) -> Result<RecordBatch, FileError> {
        let Creator { root, top } = &self.0;
        let top = folder::create(root, top).map_err(|cause| FileError::new(top, cause))?;
        Ok(RecordBatch { root: root.clone(), top })
    }
}

impl ProposalWriter {
    /// Creates a proposal, whole or not at all.
    ///
    /// # Errors
    ///
    /// Fails with [`Cause::Exists`] if the name is taken.
    pub fn create(&self, id: Uuid, bytes: &[u8]) -> Result<(), FileError> {
        self.0.create(&format!("{}/{id}.json", layout::PROPOSALS), bytes)
    }
}

impl InboxWriter {
    /// Creates an inbox file, whole or not at all.
    ///
    /// # Errors
    ///
    /// Fails with [`Cause::Exists`] if the name is taken.
    pub fn create(&self, path: &InboxPath, bytes: &[u8]) -> Result<(), FileError> {
        self.0.create(path.as_str(), bytes)
    }

    /// Removes an inbox file if it still holds `captured`, so that a later edit is not lost.
    ///
    /// # Errors
    ///
    /// Fails if the file is there and cannot be read or removed.
    pub fn clear(&self, path: &InboxPath, captured: &[u8]) -> Result<(), FileError> {
        let (parent, name) = path.folder_and_name();
        let clear = || -> Result<(), Cause> {
            let parent =
                VaultReader::new("".into(), "".into(), self.0.root.clone()).folder(parent)?;
            if reader::read(&parent, name, Limit::EVIDENCE)?.bytes != captured {
                return Ok(());
            }
            // A save may land at any moment. So the file is renamed, out of that save's way, and
            // compared again. Its new name is a note's, so a crash leaves it to the next capture.
            let stem = text::first_chars(path.stem(), MAX_STEM_CHARS);
            let aside = format!("{stem}-{:.8}.md", Uuid::new_v4().simple().to_string());
            parent.rename(name, &parent, &aside)?;
            let read = reader::read(&parent, &aside, Limit::EVIDENCE);
            // An edited file gets its name back, unless a still newer save has taken it.
            if read.is_ok_and(|file| file.bytes == captured)
                || parent.hard_link(&aside, &parent, name).is_ok()
            {
                parent.remove_file(&aside)?;
            }
            Ok(())
        };
        match clear() {
            Ok(()) | Err(Cause::Missing) => Ok(()),
            Err(cause) => Err(FileError::new(path, cause)),
        }
    }
}

impl IndexWriter {
    /// Replaces `.ziggurat/<profile>-index.json` for each profile.
    ///
    /// # Errors
    ///
    /// Fails if one cannot be written. All are written before the first takes its place, so a
    /// full disk changes nothing.
    pub fn replace(&self, indexes: &[(&'static str, Vec<u8>)]) -> Result<(), FileError> {
        self.replace_staged(|stage| {
            indexes.iter().map(|(profile, bytes)| stage.write(profile, bytes)).collect()
        })
    }

    /// Like [`replace`](Self::replace), for indexes that `write` writes whenever each is ready.
    /// They take their places in the order that it returns them in.
    ///
    /// # Errors
    ///
    /// Fails if `write` does, and then changes nothing, or if an index cannot take its place.
    pub fn replace_staged<E: From<FileError>>(
        &self,
        write: impl for<'a> FnOnce(&'a IndexStage) -> Result<Vec<StagedIndex<'a>>, E>,
    ) -> Result<(), E> {
        let stage = IndexStage(folder::create(&self.0, layout::DERIVED).map_err(not_written)?);
        sweep(&stage.0);
        for StagedIndex { file, path } in write(&stage)? {
            file.replace(path.name()).map_err(not_written)?;
        }
        Ok(())
    }

    /// Removes an index, if it is there.
    ///
    /// # Errors
    ///
    /// Fails if it is there and cannot be removed.
    pub fn remove(&self, profile: &str) -> Result<(), FileError> {
        let path = Self::path(profile).ok_or_else(|| not_written(Cause::BadName))?;
        let folder = folder::open(&self.0, layout::DERIVED);
        match folder.and_then(|folder| Ok(folder.remove_file(path.name())?)) {
            Ok(()) | Err(Cause::Missing) => Ok(()),
            Err(cause) => Err(not_written(cause)),
        }
    }

    /// Where a profile's index is kept, if the profile's name can be part of a file's.
    pub fn path(profile: &str) -> Option<VaultPath> {
        let path = format!("{}/{profile}-index.json", layout::DERIVED);
        path.parse().ok().filter(|_| !profile.contains('/'))
    }
}

/// Where new indexes are written, before they take their places.
#[derive(Debug)]
pub struct IndexStage(Dir);

/// An index that is written but not in place. Dropping it changes nothing.
#[derive(Debug)]
pub struct StagedIndex<'a> {
    file: Staged<'a>,
    path: VaultPath,
}

impl IndexStage {
    /// Writes the new index of a profile.
    ///
    /// # Errors
    ///
    /// Fails if the disk is full, or a folder has the index's name.
    pub fn write(&self, profile: &str, bytes: &[u8]) -> Result<StagedIndex<'_>, FileError> {
        let path = IndexWriter::path(profile).ok_or_else(|| not_written(Cause::BadName))?;
        if self.0.symlink_metadata(path.name()).is_ok_and(|found| found.is_dir()) {
            return Err(not_written(Cause::Io(format!("{path} is a folder"))));
        }
        // An index holds only paths and hashes, and a server may run as another user.
        Ok(StagedIndex { file: Staged::write_public(&self.0, bytes).map_err(not_written)?, path })
    }
}

fn not_written(cause: impl Into<Cause>) -> FileError {
    FileError::new(layout::DERIVED, cause)
}
