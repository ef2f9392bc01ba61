//! A folder of things to remember, which many processes can add to at once.
//!
//! Each batch is an immutable file named after its own hash, and what is remembered is the union
//! of all batches. Adding one needs no lock. Putting one in place of others does.

use std::{collections::BTreeSet, io};

use camino::Utf8PathBuf;
use cap_std::fs::Dir;
use serde::{Serialize, de::DeserializeOwned};
use ziggurat_atomic::Staged;
use ziggurat_canon::{Sha256, json};
use ziggurat_vault::Stamp;

use crate::{Site, StateError, home};

/// More batches than this are merged into one, so that a new process opens few files.
const MAX_BATCHES: usize = 8;
/// How often reading starts again because another process merged the batches meanwhile.
const MAX_REREADS: usize = 20;

#[derive(Debug)]
pub(crate) struct Batches {
    path: Utf8PathBuf,
    stamp: Option<Stamp>,
    names: BTreeSet<String>,
}

/// What other processes did to the folder.
pub(crate) struct Update<B> {
    /// Whether a batch was removed. Then `batches` is everything, and not just what is new.
    pub(crate) starts_over: bool,
    pub(crate) batches: Vec<B>,
}

impl Batches {
    /// A folder of which nothing has been read yet.
    pub(crate) fn at(path: Utf8PathBuf) -> Self {
        Self { path, stamp: None, names: BTreeSet::new() }
    }

    /// Gives nothing if the folder has the same batches as before.
    pub(crate) fn refresh<B: DeserializeOwned>(
        &mut self,
        site: &Site,
    ) -> Result<Option<Update<B>>, StateError> {
        let mut attempts = (0..MAX_REREADS).map(|_| self.try_refresh(site).transpose());
        let keeps_changing = || Err(site.unusable(io::Error::other("its files keep changing")));
        attempts.find_map(|attempt| attempt).unwrap_or_else(keeps_changing)
    }

    /// Whether there are so many batches that they should be merged.
    pub(crate) fn are_many(&self) -> bool {
        self.names.len() > MAX_BATCHES
    }

    /// Gives nothing if a batch was removed while the folder was being read.
    fn try_refresh<B: DeserializeOwned>(
        &mut self,
        site: &Site,
    ) -> Result<Option<Option<Update<B>>>, StateError> {
        let unusable = |error| site.unusable(error);
        let folder = home::open(&self.path).map_err(unusable)?;
        let stamp = match &folder {
            Some(folder) => Stamp::of(&folder.dir_metadata().map_err(unusable)?),
            None => Some(Stamp::MISSING),
        };
        if Stamp::holds(self.stamp.take(), stamp) {
            self.stamp = stamp;
            return Ok(Some(None));
        }
        let list = || {
            folder.as_ref().map(list).transpose().map_err(unusable).map(Option::unwrap_or_default)
        };
        let names = list()?;
        let starts_over = !names.is_superset(&self.names);
        let unread = names.iter().filter(|name| starts_over || !self.names.contains(*name));
        let mut batches = Vec::new();
        for (name, folder) in unread.zip(folder.iter().cycle()) {
            let bytes = match folder.read(name) {
                Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
                read => read.map_err(unusable)?,
            };
            // A sync tool's copy of a batch has another name, which is fine while its bytes match.
            let hash = Sha256::of(&bytes).to_string();
            let is_intact = name.contains(&hash) || names.contains(&name_of(&bytes));
            let batch = json::parse::<B>(&bytes).ok().filter(|_| is_intact);
            batches.push(batch.ok_or_else(|| StateError::Corrupt(self.path.join(name)))?);
        }
        // A listing that ran during a merge can miss both an old batch and the one that replaced it.
        if names != self.names && list()? != names {
            return Ok(None);
        }
        let changed = names != self.names;
        (self.names, self.stamp) = (names, stamp);
        Ok(Some(changed.then_some(Update { starts_over, batches })))
    }

    /// Returns once the batch is safely on disk.
    pub(crate) fn add(&mut self, site: &Site, batch: &impl Serialize) -> Result<(), StateError> {
        let written = home::create(&self.path).and_then(|folder| write(&folder, batch));
        self.names.insert(written.map_err(|error| site.unusable(error))?);
        // Drop the stamp. If it said "missing" and the folder is deleted again, it would match.
        self.stamp = None;
        Ok(())
    }

    /// Puts one batch in place of all that have been read.
    pub(crate) fn replace(
        &mut self,
        site: &Site,
        batch: &impl Serialize,
    ) -> Result<(), StateError> {
        let rewrite = || -> io::Result<String> {
            let folder = home::create(&self.path)?;
            // Two processes could otherwise each remove the batch that the other keeps.
            let _lock = ziggurat_atomic::lock(&folder, ".lock", None)?;
            if !list(&folder)?.is_superset(&self.names) {
                return Err(io::Error::other("another process changed it meanwhile; try again"));
            }
            // The new batch is safe on disk before any old one goes.
            let kept = write(&folder, batch)?;
            for name in self.names.iter().filter(|name| **name != kept) {
                match folder.remove_file(name) {
                    Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
                    _ => {}
                }
            }
            Ok(kept)
        };
        self.names = [rewrite().map_err(|error| site.unusable(error))?].into();
        self.stamp = None;
        Ok(())
    }
}

fn name_of(bytes: &[u8]) -> String {
    format!("{}.json", Sha256::of(bytes))
}

pub(crate) fn list(folder: &Dir) -> io::Result<BTreeSet<String>> {
    let names =
        folder.entries()?.map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned()));
    let mut names = names.collect::<io::Result<BTreeSet<_>>>()?;
    names.retain(|name| name.ends_with(".json") && !name.starts_with('.'));
    Ok(names)
}

fn write(folder: &Dir, batch: &impl Serialize) -> io::Result<String> {
    let text = json::compact(batch);
    let name = name_of(text.as_bytes());
    Staged::write(folder, text.as_bytes())?.replace_durably(&name)?;
    Ok(name)
}
