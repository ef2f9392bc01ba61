//! The files of one kind in a cache folder. Files of other kinds are left alone.

use std::fs::{File, TryLockError};
use std::io::{self, ErrorKind};
use std::sync::Arc;
use std::time::{Duration, Instant};

use cap_std::fs::{Dir, OpenOptions};
use tantivy::directory::FileSlice;
use uuid::Uuid;

use super::sealed::{self, Format, Sealed};
use crate::Error;

/// A process that is stopped while it holds the lock must not hang the others.
const LOCK_PATIENCE: Duration = Duration::from_secs(30);
const LOCK_POLL: Duration = Duration::from_millis(5);

#[derive(Clone, Copy)]
pub(crate) struct Shelf<'a> {
    pub(crate) dir: &'a Dir,
    /// The files' extension.
    pub(crate) kind: &'static str,
    pub(crate) format: &'static Format,
}

impl Shelf<'_> {
    /// The files that are complete or were meant to be, in order.
    pub(crate) fn names(&self) -> io::Result<Vec<String>> {
        self.names_ending(&format!(".{}", self.kind))
    }

    /// The payload of a file, unless it is gone, damaged or of another format.
    pub(crate) fn open(&self, name: &str) -> Option<FileSlice> {
        // Opening a named pipe would wait for its writer.
        self.dir.symlink_metadata(name).ok().filter(|metadata| metadata.is_file())?;
        let sealed = Sealed::open(self.dir.open(name).ok()?.into_std(), self.format).ok()?;
        Some(FileSlice::new(Arc::new(sealed)))
    }

    /// Adds a file, whole or not at all, and returns its name. The caller holds the lock.
    pub(crate) fn add(&self, payload: &[u8]) -> io::Result<String> {
        let name = format!("{}.{}", Uuid::new_v4().simple(), self.kind);
        let draft = format!("{name}-draft");
        let mut file =
            self.dir.open_with(&draft, OpenOptions::new().write(true).create_new(true))?;
        let written = sealed::write(&mut file, self.format, payload);
        drop(file);
        written.and_then(|()| self.dir.rename(&draft, self.dir, &name)).inspect_err(|_| {
            let _ = self.remove(&draft);
        })?;
        Ok(name)
    }

    /// Removes the other files, and drafts of killed writers. The caller holds the lock.
    pub(crate) fn keep_only(&self, kept: &[&str]) -> io::Result<()> {
        let drafts = self.names_ending(&format!(".{}-draft", self.kind))?;
        let names = self.names()?.into_iter().chain(drafts);
        names.filter(|name| !kept.contains(&name.as_str())).try_for_each(|name| self.remove(&name))
    }

    /// Shuts out other writers until the result is dropped, or the process ends.
    pub(crate) fn lock(&self) -> Result<File, Error> {
        let name = format!("{}.lock", self.kind);
        if self.dir.symlink_metadata(&name).is_ok_and(|metadata| !metadata.is_file()) {
            self.remove(&name)?;
        }
        let file =
            self.dir.open_with(&name, OpenOptions::new().write(true).create(true))?.into_std();
        let started = Instant::now();
        while started.elapsed() < LOCK_PATIENCE {
            match file.try_lock() {
                Ok(()) => return Ok(file),
                Err(TryLockError::WouldBlock) => std::thread::sleep(LOCK_POLL),
                Err(TryLockError::Error(error)) => return Err(error.into()),
            }
        }
        Err(Error::Busy)
    }

    pub(crate) fn clear(&self) -> Result<(), Error> {
        let _lock = self.lock()?;
        Ok(self.keep_only(&[])?)
    }

    fn names_ending(&self, ending: &str) -> io::Result<Vec<String>> {
        let mut names = Vec::new();
        for entry in self.dir.entries()? {
            names.extend(
                entry?.file_name().into_string().ok().filter(|name| name.ends_with(ending)),
            );
        }
        names.sort_unstable();
        Ok(names)
    }

    fn remove(&self, name: &str) -> io::Result<()> {
        let is_folder = self.dir.symlink_metadata(name).is_ok_and(|metadata| metadata.is_dir());
        match if is_folder { self.dir.remove_dir_all(name) } else { self.dir.remove_file(name) } {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
            // Windows may keep a file that a reader has open. A later writer removes it.
            Err(_) if cfg!(windows) => Ok(()),
            outcome => outcome,
        }
    }
}
