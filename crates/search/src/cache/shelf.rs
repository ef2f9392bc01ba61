//! The files of one kind in a cache folder. Files of other kinds are left alone.

use std::io::{self, ErrorKind};
use std::time::Duration;

use cap_std::fs::Dir;
use serde::Serialize;
use serde::de::DeserializeOwned;
use uuid::Uuid;
use ziggurat_atomic::{Lock, Staged};

use super::payload::{Format, StoredPayload, file_bytes};
use crate::Error;

/// A process that is suspended while it holds the lock must not hang the others.
const LOCK_PATIENCE: Duration = Duration::from_secs(30);

/// The files in a cache folder that have one extension and one format.
#[derive(Clone, Copy, Debug)]
pub struct Shelf<'a> {
    dir: &'a Dir,
    extension: &'static str,
    format: &'static Format,
}

impl<'a> Shelf<'a> {
    /// The files in `dir` whose names end in a dot and `extension`.
    pub fn new(dir: &'a Dir, extension: &'static str, format: &'static Format) -> Self {
        Self { dir, extension, format }
    }

    /// The payload of the file `stem`, unless it is missing, cut or of another format.
    pub fn open(&self, stem: &str) -> Option<StoredPayload> {
        let name = self.file_name(stem);
        // Opening a named pipe would wait for its writer.
        self.dir.symlink_metadata(&name).ok().filter(|metadata| metadata.is_file())?;
        StoredPayload::open(self.dir.open(name).ok()?.into_std(), self.format)
    }

    /// Writes or replaces the file `stem`, whole or not at all.
    ///
    /// # Errors
    ///
    /// If the folder cannot be written.
    pub fn write(&self, stem: &str, payload: &[u8]) -> io::Result<()> {
        Staged::write(self.dir, &file_bytes(self.format, payload))?.replace(&self.file_name(stem))
    }

    /// The value that [`save`](Self::save) put into the file `stem`, if it is intact.
    pub fn load<T: DeserializeOwned>(&self, stem: &str) -> Option<T> {
        let payload = self.open(stem)?;
        payload.parse(0..payload.size())
    }

    /// Puts a value into the file `stem`, unless it is there already.
    ///
    /// # Errors
    ///
    /// If the folder cannot be written.
    pub fn save(&self, stem: &str, value: &impl Serialize) -> io::Result<()> {
        let bytes = postcard::to_stdvec(value).map_err(io::Error::other)?;
        let is_same =
            |old: StoredPayload| old.read(0..old.size()).is_some_and(|old| *old == *bytes);
        if self.open(stem).is_some_and(is_same) { Ok(()) } else { self.write(stem, &bytes) }
    }

    /// The files' names without the extension, in order.
    pub(crate) fn stems(&self) -> io::Result<Vec<String>> {
        let (ending, names) = (self.file_name(""), self.all_names()?);
        Ok(names.iter().filter_map(|name| name.strip_suffix(&ending)).map(String::from).collect())
    }

    /// Adds a file under a new name, and returns its stem. The caller holds the lock.
    pub(crate) fn add(&self, payload: &[u8]) -> io::Result<String> {
        let stem = Uuid::new_v4().simple().to_string();
        self.write(&stem, payload).map(|()| stem)
    }

    /// Removes all other files, and what killed writers left. The caller holds the lock.
    pub(crate) fn keep_only(&self, stems: &[&str]) -> io::Result<()> {
        ziggurat_atomic::sweep(self.dir);
        let kept: Vec<_> = stems.iter().map(|stem| self.file_name(stem)).collect();
        // Version 0.1 left unfinished files with `-draft` after the extension.
        let is_ours = |name: &&String| name.contains(&self.file_name(""));
        let names = self.all_names()?;
        let mut unwanted = names.iter().filter(is_ours).filter(|name| !kept.contains(name));
        unwanted.try_for_each(|name| self.remove(name))
    }

    /// Keeps other writers out until the result is dropped, or the process ends.
    pub(crate) fn lock(&self) -> Result<Lock, Error> {
        self.lock_within(LOCK_PATIENCE)
    }

    pub(crate) fn lock_within(&self, patience: Duration) -> Result<Lock, Error> {
        let name = format!("{}.lock", self.extension);
        if self.dir.symlink_metadata(&name).is_ok_and(|metadata| !metadata.is_file()) {
            self.remove(&name)?;
        }
        ziggurat_atomic::lock(self.dir, &name, Some(patience)).map_err(|error| match error.kind() {
            ErrorKind::WouldBlock => Error::Busy,
            _ => error.into(),
        })
    }

    pub(crate) fn clear(&self) -> Result<(), Error> {
        let _lock = self.lock()?;
        Ok(self.keep_only(&[])?)
    }

    fn file_name(&self, stem: &str) -> String {
        format!("{stem}.{}", self.extension)
    }

    fn all_names(&self) -> io::Result<Vec<String>> {
        let mut names = Vec::new();
        for entry in self.dir.entries()? {
            names.extend(entry?.file_name().into_string());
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
