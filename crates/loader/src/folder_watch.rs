use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use ziggurat_vault::{FileError, Stamp, VaultReader, layout};

/// Below this many files, starting threads costs more than it saves.
const WORTH_THREADS: usize = 64;

/// The parsed form of each `.json` file in a folder, kept current at little cost.
///
/// The folder is listed again only when its own stamp changes. A file that failed to parse, or
/// had only just changed, is looked at every time, as it may have been half written.
#[derive(Debug)]
pub(crate) struct FolderWatch<T, E> {
    folder: &'static str,
    stamp_of: fn(&VaultReader, &str) -> Option<Stamp>,
    stamp: Option<Stamp>,
    files: BTreeMap<String, (Option<Stamp>, Result<T, E>)>,
    unsure: BTreeSet<String>,
}

/// How closely a refresh looks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Depth {
    /// Trust the folder's stamp. This misses a good file that was rewritten in place.
    Folder,
    /// Look at the stamp of every file.
    Files,
}

impl<T: Send + Sync, E: Send + Sync> FolderWatch<T, E> {
    /// A watch that has seen nothing yet.
    pub(crate) fn new(
        folder: &'static str,
        stamp_of: fn(&VaultReader, &str) -> Option<Stamp>,
    ) -> Self {
        Self { folder, stamp_of, stamp: None, files: BTreeMap::new(), unsure: BTreeSet::new() }
    }

    /// Calls `load` for each file that is new or changed, and says whether anything was. A file that
    /// is just gone is dropped. If the folder or a file cannot be read, it keeps what it knew.
    pub(crate) fn refresh(
        &mut self,
        vault: &VaultReader,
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
            let stamp = (self.stamp_of)(vault, path);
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

    /// Whether the folder is sure to have had no file added or removed since it was listed.
    pub(crate) fn is_listing_current(&self, vault: &VaultReader) -> bool {
        Stamp::holds(self.stamp, vault.stamp(self.folder))
    }

    /// Each file's path, with its parsed form, sorted.
    pub(crate) fn files(&self) -> impl Iterator<Item = (&str, &Result<T, E>)> {
        self.files.iter().map(|(path, (_, loaded))| (path.as_str(), loaded))
    }

    /// The stamps that the files had when they were loaded, but for those that had only just changed.
    pub(crate) fn stamps(&self) -> BTreeMap<String, Stamp> {
        self.files.iter().filter_map(|(path, (stamp, _))| Some((path.clone(), (*stamp)?))).collect()
    }
}

#[cfg(test)]
#[path = "../tests/inside/folder_watch.rs"]
mod tests;
