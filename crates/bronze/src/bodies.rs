//! Which record holds a body, answered without reading all of Bronze.
//!
//! The cache is a list of `<hash> <path>` lines, and the folders' modification times when it
//! was last complete. It is only a hint: a record is verified before it is called a duplicate,
//! and the worst that a wrong list does is to let one body be captured twice.

use std::{
    collections::{HashMap, HashSet},
    fmt::Write as _,
    io::{self, Write},
};

use cap_std::fs::{Dir, OpenOptions};
use rayon::prelude::*;
use ziggurat_atomic::{Lock, Staged};
use ziggurat_canon::{BronzePath, Sha256};
use ziggurat_state::Site;
use ziggurat_vault::{VaultReader, layout};

use crate::verify;

const LIST: &str = "list";
const FOLDERS: &str = "folders";
/// Making a table of the list takes about as long as searching it this many times.
const SEARCHES_BEFORE_TABLE: usize = 32;

#[derive(Debug)]
pub(crate) struct Bodies {
    /// The cache's folder, and the lock that lets one ingest run at a time.
    cache: Option<(Dir, Lock)>,
    list: String,
    /// How much of `list` the cache has.
    saved_bytes: usize,
    /// Made only after many lookups, so that capturing a few files does not pay for it.
    by_hash: Option<HashMap<Sha256, Vec<BronzePath>>>,
    lookups: usize,
    folders: Vec<String>,
}

impl Bodies {
    pub(crate) fn open(site: &Site) -> Self {
        let cache = site.lock("ingest").and_then(|lock| Some((site.cache("bodies")?, lock)));
        let read = |name| cache.as_ref().and_then(|(folder, _)| folder.read_to_string(name).ok());
        let (list, seen) = (read(LIST).unwrap_or_default(), read(FOLDERS).unwrap_or_default());
        let folders = seen.lines().skip(1).map(String::from).collect();
        let mut bodies =
            Self { cache, saved_bytes: list.len(), list, by_hash: None, lookups: 0, folders };
        if bodies.folders.is_empty() || seen != bodies.describe(site.vault()) {
            bodies.rescan(site);
        }
        bodies
    }

    /// The paths that may hold this body.
    pub(crate) fn candidates(&mut self, sha256: Sha256) -> Vec<BronzePath> {
        self.lookups += 1;
        if self.lookups <= SEARCHES_BEFORE_TABLE {
            let digits = sha256.to_string();
            let found = memchr::memmem::find_iter(self.list.as_bytes(), &digits);
            return found
                .filter_map(|at| Some(entry(self.list[at..].lines().next()?)?.1))
                .collect();
        }
        let by_hash = self.by_hash.get_or_insert_with(|| {
            let mut by_hash: HashMap<_, Vec<_>> = HashMap::new();
            self.list
                .lines()
                .filter_map(entry)
                .for_each(|(hash, path)| by_hash.entry(hash).or_default().push(path));
            by_hash
        });
        by_hash.get(&sha256).cloned().unwrap_or_default()
    }

    /// Adds a record that this process just made.
    pub(crate) fn add(&mut self, sha256: Sha256, path: &BronzePath) {
        let _ = writeln!(self.list, "{sha256} {path}");
        if let Some(by_hash) = &mut self.by_hash {
            by_hash.entry(sha256).or_default().push(path.clone());
        }
        let folder = path.folder_and_name().0.to_owned();
        if !self.folders.contains(&folder) {
            self.folders.push(folder);
        }
    }

    /// Puts the records that were added into the cache.
    pub(crate) fn save_added(&mut self, vault: &VaultReader) {
        let added = &self.list[std::mem::replace(&mut self.saved_bytes, self.list.len())..];
        if !added.is_empty() {
            self.save(vault, |cache| {
                cache.open_with(LIST, OpenOptions::new().append(true))?.write_all(added.as_bytes())
            });
        }
    }

    /// Drops the records that are gone, and reads only those that are new.
    fn rescan(&mut self, site: &Site) {
        let tree = site.vault().markdown_below(layout::BRONZE);
        let present: HashSet<&str> = tree.files.iter().map(|path| path.as_str()).collect();
        let mut known: Vec<_> = self.list.lines().filter_map(entry).collect();
        known.retain(|(_, path)| present.contains(path.as_str()));
        let listed: HashSet<&str> = known.iter().map(|(_, path)| path.as_str()).collect();
        let new: Vec<_> = (tree.files.par_iter().filter(|path| !listed.contains(path.as_str())))
            .filter_map(|path| verify(site, &path.as_str().parse().ok()?).ok())
            .map(|record| (record.sha256(), record.path().clone()))
            .collect();

        self.list.clear();
        for (sha256, path) in known.iter().chain(&new) {
            let _ = writeln!(self.list, "{sha256} {path}");
        }
        (self.folders, self.saved_bytes) = (tree.folders, self.list.len());
        self.save(site.vault(), |cache| Staged::write(cache, self.list.as_bytes())?.replace(LIST));
    }

    fn save(&self, vault: &VaultReader, write_list: impl FnOnce(&Dir) -> io::Result<()>) {
        if let Some((cache, _)) = &self.cache {
            let _ = write_list(cache).and_then(|()| cache.write(FOLDERS, self.describe(vault)));
        }
    }

    /// A hash of the list's length and the folders' times, then the folders' names.
    fn describe(&self, vault: &VaultReader) -> String {
        let times: Vec<_> = self.folders.iter().map(|folder| vault.modified(folder)).collect();
        format!(
            "{}\n{}",
            Sha256::of(format!("{} {times:?}", self.list.len())),
            self.folders.join("\n")
        )
    }
}

fn entry(line: &str) -> Option<(Sha256, BronzePath)> {
    let (sha256, path) = line.split_once(' ')?;
    Some((sha256.parse().ok()?, path.parse().ok()?))
}
