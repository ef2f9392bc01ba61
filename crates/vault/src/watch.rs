use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;

use crate::{FileError, Stamp, Vault, layout};

/// Below this many files, starting threads costs more than it saves.
const WORTH_THREADS: usize = 64;

/// The parsed form of each `.json` file in a folder, kept current at little cost.
///
/// The folder is listed again only when its own stamp changes. A file that failed to parse, or
/// had only just changed, is looked at every time, as it may have been half written.
#[derive(Debug)]
pub struct Watch<T, E> {
    folder: &'static str,
    /// The ending of a second file that belongs to each, such as `.sig`.
    companion: Option<&'static str>,
    stamp: Option<Stamp>,
    files: BTreeMap<String, (Option<Stamp>, Result<T, E>)>,
    unsure: BTreeSet<String>,
}

/// What a [`Watch`] had seen at one moment.
#[derive(Clone, Debug, Default)]
pub struct Stamps {
    companion: Option<&'static str>,
    settled: BTreeMap<String, Stamp>,
}

/// How closely a refresh looks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Depth {
    /// Trust the folder's stamp. This misses a good file that was rewritten in place.
    Folder,
    /// Look at the stamp of every file.
    Files,
}

impl<T: Send + Sync, E: Send + Sync> Watch<T, E> {
    /// A watch that has seen nothing yet.
    pub fn new(folder: &'static str, companion: Option<&'static str>) -> Self {
        Self { folder, companion, stamp: None, files: BTreeMap::new(), unsure: BTreeSet::new() }
    }

    /// Calls `load` for each file that is new or changed, and says whether anything was.
    ///
    /// # Errors
    ///
    /// Fails, and keeps what it knew, if the folder cannot be listed or `load` cannot read a file.
    /// A file that is just gone is dropped without an error.
    pub fn refresh(
        &mut self,
        vault: &Vault,
        depth: Depth,
        load: impl Fn(&str) -> Result<Result<T, E>, FileError> + Sync,
    ) -> Result<bool, FileError> {
        self.refresh_with_stamps(vault, depth, |path, _| load(path))
    }

    /// Like [`refresh`](Self::refresh), and gives `load` the stamp that the file has just shown.
    ///
    /// # Errors
    ///
    /// As for `refresh`.
    pub fn refresh_with_stamps(
        &mut self,
        vault: &Vault,
        depth: Depth,
        load: impl Fn(&str, Option<Stamp>) -> Result<Result<T, E>, FileError> + Sync,
    ) -> Result<bool, FileError> {
        let stamp = vault.stamp(self.folder);
        let relist = !Stamp::holds(self.stamp.take(), stamp) || depth == Depth::Files;
        let paths: Vec<String> = if relist {
            let entries = vault.list(self.folder)?.into_iter();
            let wanted = |name: &str| name.ends_with(".json") && !layout::is_leftover(name);
            entries.filter(|entry| wanted(entry.name())).map(|entry| entry.path).collect()
        } else {
            self.unsure.iter().cloned().collect()
        };

        let reload = |path: &String| {
            let stamp = stamp_of(vault, path, self.companion);
            let known = self.files.get(path).is_some_and(|(then, _)| Stamp::holds(*then, stamp));
            (!known).then(|| match load(path, stamp) {
                Ok(loaded) => Ok((path.clone(), Some((stamp, loaded)))),
                Err(error) if error.is_missing() => Ok((path.clone(), None)),
                Err(error) => Err(error),
            })
        };
        let reloaded: Vec<_> = if paths.len() < WORTH_THREADS {
            paths.iter().filter_map(reload).collect::<Result<_, _>>()?
        } else {
            paths.par_iter().filter_map(reload).collect::<Result<_, _>>()?
        };

        let known_before = self.files.len();
        if relist {
            self.files.retain(|path, _| paths.binary_search(path).is_ok());
        }
        let changed = self.files.len() < known_before || !reloaded.is_empty();
        for (path, file) in reloaded {
            match file {
                Some(file) => self.files.insert(path, file),
                None => self.files.remove(&path),
            };
        }
        if changed {
            let unsure =
                self.files.iter().filter(|(_, (stamp, loaded))| stamp.is_none() || loaded.is_err());
            self.unsure = unsure.map(|(path, _)| path.clone()).collect();
        }
        self.stamp = stamp;
        Ok(changed)
    }

    /// Each file's path, with its parsed form, sorted.
    pub fn files(&self) -> impl Iterator<Item = (&str, &Result<T, E>)> {
        self.files.iter().map(|(path, (_, loaded))| (path.as_str(), loaded))
    }

    /// The stamps that the files had when they were loaded.
    pub fn stamps(&self) -> Stamps {
        let settled =
            self.files.iter().filter_map(|(path, (stamp, _))| Some((path.clone(), (*stamp)?)));
        Stamps { companion: self.companion, settled: settled.collect() }
    }
}

impl Stamps {
    /// The stamp that a file had, unless it had only just changed.
    pub fn get(&self, path: &str) -> Option<Stamp> {
        self.settled.get(path).copied()
    }

    /// Each file that had a stamp, with that stamp.
    pub fn iter(&self) -> impl Iterator<Item = (&str, Stamp)> {
        self.settled.iter().map(|(path, stamp)| (path.as_str(), *stamp))
    }

    /// Whether a file was rewritten in place since it was loaded, which [`Depth::Folder`] would miss.
    pub fn is_outdated(&self, vault: &Vault, path: &str) -> bool {
        self.settled
            .get(path)
            .is_some_and(|then| stamp_of(vault, path, self.companion) != Some(*then))
    }
}

fn stamp_of(vault: &Vault, path: &str, companion: Option<&str>) -> Option<Stamp> {
    companion.map_or_else(|| vault.stamp(path), |ending| vault.stamp_with(path, ending))
}
