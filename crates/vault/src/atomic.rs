//! Files that appear whole or not at all.
//!
//! Bytes go to a locked dotfile first. A crash can leave that dotfile, which no reader looks at
//! and [`sweep`] removes.

use std::{
    fs::File,
    io::{self, Write},
};

use cap_fs_ext::{FollowSymlinks, OpenOptionsFollowExt, OpenOptionsSyncExt};
use cap_std::fs::{Dir, OpenOptions};

const PREFIX: &str = ".ziggurat-tmp-";

/// Bytes that are written but have no name yet. Dropping them changes nothing.
#[derive(Debug)]
pub struct Staged<'a> {
    folder: &'a Dir,
    name: String,
    file: File,
}

impl<'a> Staged<'a> {
    /// Writes `bytes` to a temporary file in `folder`.
    pub fn write(folder: &'a Dir, bytes: &[u8]) -> io::Result<Self> {
        loop {
            let name = format!("{PREFIX}{}", uuid::Uuid::new_v4().simple());
            let file = folder.open_with(&name, OpenOptions::new().write(true).create_new(true))?;
            let mut staged = Self { folder, name, file: file.into_std() };
            // A sweep may take the file in the instant before it is locked.
            let swept = matches!(staged.file.try_lock(), Err(std::fs::TryLockError::WouldBlock));
            if !swept && folder.exists(&staged.name) {
                staged.file.write_all(bytes)?;
                return Ok(staged);
            }
        }
    }

    /// Gives the bytes a name that must be free, and syncs them to disk.
    pub fn create(self, folder: &Dir, name: &str) -> io::Result<()> {
        self.file.sync_all()?;
        // Unlike a rename, a link fails where the name is taken.
        self.folder.hard_link(&self.name, folder, name)?;
        drop(self);
        sync_folder(folder)
    }

    /// Puts the bytes in the place of whatever has the name. For what can be made again.
    pub fn replace(self, name: &str) -> io::Result<()> {
        self.folder.rename(&self.name, self.folder, name)
    }

    /// Like [`replace`](Self::replace), and syncs the result to disk.
    pub fn replace_durably(self, name: &str) -> io::Result<()> {
        let folder = self.folder;
        self.file.sync_all()?;
        self.replace(name)?;
        sync_folder(folder)
    }
}

impl Drop for Staged<'_> {
    fn drop(&mut self) {
        let _ = self.folder.remove_file(&self.name);
    }
}

/// Removes the temporary files in `folder` whose writers have died.
pub fn sweep(folder: &Dir) {
    let mut options = OpenOptions::new();
    options.read(true).follow(FollowSymlinks::No).nonblock(true);
    for name in folder.entries().into_iter().flatten().flatten().map(|entry| entry.file_name()) {
        if name.as_encoded_bytes().starts_with(PREFIX.as_bytes())
            && let Ok(file) = folder.open_with(&name, &options).map(|file| file.into_std())
            && file.try_lock().is_ok()
        {
            let _ = folder.remove_file(&name);
        }
    }
}

/// Makes a folder's new names survive a power cut. Windows has no such call.
pub(crate) fn sync_folder(folder: &Dir) -> io::Result<()> {
    if cfg!(unix) { folder.open(".")?.sync_all() } else { Ok(()) }
}
