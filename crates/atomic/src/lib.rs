//! Files that appear whole or not at all, and a lock between processes.
//!
//! Bytes go to a locked dotfile first. A crash can leave that dotfile behind. No reader looks at
//! it, and [`sweep`] removes it.
//!
//! A file is private to its owner unless the caller, or the folder, says otherwise.

mod lock;

use std::{
    fs::{File, TryLockError},
    io::{self, Write},
    panic::resume_unwind,
    thread,
};

use cap_fs_ext::{FollowSymlinks, OpenOptionsFollowExt, OpenOptionsSyncExt};
use cap_std::fs::{Dir, OpenOptions};

pub use lock::{Lock, lock};

/// The message of the error that [`Staged::create`] gives on a file system with no hard links.
pub const NO_HARD_LINKS: &str = "its file system has no hard links";

const PREFIX: &str = ".ziggurat-tmp-";

/// Bytes that are written but have no name yet. Dropping them changes nothing.
#[derive(Debug)]
pub struct Staged<'a> {
    folder: &'a Dir,
    name: String,
    file: File,
}

impl<'a> Staged<'a> {
    /// Writes `bytes` to a temporary file in `folder`, which only its owner may read. In a folder
    /// that is set up to be shared, with the set-group-ID bit, the folder's group may read it too.
    ///
    /// # Errors
    ///
    /// Fails if the folder is read-only or the disk is full.
    pub fn write(folder: &'a Dir, bytes: &[u8]) -> io::Result<Self> {
        Self::write_with(folder, bytes, if is_shared_with_group(folder) { 0o640 } else { 0o600 })
    }

    /// Like [`write`](Self::write), for a file with nothing private in it. The umask decides who
    /// may read it.
    ///
    /// # Errors
    ///
    /// As for `write`.
    pub fn write_public(folder: &'a Dir, bytes: &[u8]) -> io::Result<Self> {
        Self::write_with(folder, bytes, 0o666)
    }

    /// Like [`write`](Self::write), for a file that only its owner may read, in any folder.
    ///
    /// # Errors
    ///
    /// As for `write`.
    pub fn write_private(folder: &'a Dir, bytes: &[u8]) -> io::Result<Self> {
        Self::write_with(folder, bytes, 0o600)
    }

    #[cfg_attr(not(unix), expect(unused_variables, reason = "only Unix has modes"))]
    fn write_with(folder: &'a Dir, bytes: &[u8], mode: u32) -> io::Result<Self> {
        let mut options = OpenOptions::new();
        #[cfg(unix)]
        cap_std::fs::OpenOptionsExt::mode(&mut options, mode);
        options.write(true).create_new(true);
        loop {
            let name = format!("{PREFIX}{}", uuid::Uuid::new_v4().simple());
            let file = folder.open_with(&name, &options)?.into_std();
            let mut staged = Self { folder, name, file };
            // Another process may sweep the file away before it is locked. Then start again.
            let swept = matches!(staged.file.try_lock(), Err(TryLockError::WouldBlock));
            if !swept && folder.exists(&staged.name) {
                staged.file.write_all(bytes)?;
                return Ok(staged);
            }
        }
    }

    /// The open file, whose owner and mode can be set before it gets its name.
    pub fn file(&self) -> &File {
        &self.file
    }

    /// Gives the bytes a new name in `folder`, and syncs them to disk.
    ///
    /// # Errors
    ///
    /// Fails with [`io::ErrorKind::AlreadyExists`] if the name is taken, and with
    /// [`io::ErrorKind::Unsupported`] on a file system that has no hard links.
    pub fn create(self, folder: &Dir, name: &str) -> io::Result<()> {
        self.file.sync_all()?;
        self.link(folder, name)?;
        drop(self);
        sync_folder(folder)
    }

    /// Like [`create`](Self::create), for one of many files. It syncs nothing, so call
    /// [`sync_together`] before and [`sync_folder`] after.
    ///
    /// # Errors
    ///
    /// As for `create`.
    pub fn link(&self, folder: &Dir, name: &str) -> io::Result<()> {
        // Unlike a rename, a link fails where the name is taken.
        self.folder.hard_link(&self.name, folder, name).map_err(explain_refused_link)
    }

    /// Replaces whatever has the name. A power cut can undo this, so use it for files that can
    /// be made again.
    ///
    /// # Errors
    ///
    /// Fails if a folder has the name.
    pub fn replace(self, name: &str) -> io::Result<()> {
        self.folder.rename(&self.name, self.folder, name)
    }

    /// Like [`replace`](Self::replace), and syncs the result to disk.
    ///
    /// # Errors
    ///
    /// Fails if a folder has the name, or the disk reports an error.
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

#[cfg(unix)]
fn is_shared_with_group(folder: &Dir) -> bool {
    const SET_GROUP_ID_AND_GROUP_READ: u32 = 0o2040;
    let mode = folder.dir_metadata().map_or(0, |it| cap_std::fs::MetadataExt::mode(&it));
    mode & SET_GROUP_ID_AND_GROUP_READ == SET_GROUP_ID_AND_GROUP_READ
}

#[cfg(not(unix))]
fn is_shared_with_group(_: &Dir) -> bool {
    false
}

/// FAT, exFAT and many shared folders refuse a link with "Operation not permitted", which sends
/// people to check permissions that are fine.
fn explain_refused_link(error: io::Error) -> io::Error {
    const NOT_PERMITTED: i32 = 1;
    if error.raw_os_error() == Some(NOT_PERMITTED) || error.kind() == io::ErrorKind::Unsupported {
        io::Error::new(io::ErrorKind::Unsupported, NO_HARD_LINKS)
    } else {
        error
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

/// Makes the bytes of several files on one disk survive a power cut.
///
/// The files are handed to the drive side by side, so that their waits overlap. On macOS a full sync
/// also waits until the drive has emptied its cache, so only the last file gets one.
///
/// # Errors
///
/// Fails if the disk reports an error.
pub fn sync_together(files: &[&Staged<'_>]) -> io::Result<()> {
    const WAITING_THREADS: usize = 16;
    let Some((last, others)) = files.split_last() else { return Ok(()) };
    let hand_over = |some: &[&Staged<'_>]| -> io::Result<()> {
        for Staged { file, .. } in some {
            #[cfg(unix)]
            rustix::fs::fsync(file)?;
            #[cfg(not(unix))]
            file.sync_all()?;
        }
        Ok(())
    };
    thread::scope(|scope| {
        let start = |some| thread::Builder::new().spawn_scoped(scope, move || hand_over(some));
        let shares = others.chunks(files.len().div_ceil(WAITING_THREADS));
        let waiting: Vec<_> = shares.map(start).collect::<io::Result<_>>()?;
        waiting
            .into_iter()
            .try_for_each(|it| it.join().unwrap_or_else(|panic| resume_unwind(panic)))
    })?;
    last.file.sync_all()
}

/// Makes a folder's new names survive a power cut. It does nothing on Windows, which cannot.
///
/// # Errors
///
/// Fails if the disk reports an error.
pub fn sync_folder(folder: &Dir) -> io::Result<()> {
    if cfg!(unix) { folder.open(".")?.sync_all() } else { Ok(()) }
}
