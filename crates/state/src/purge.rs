//! Removing what this machine has kept of an erased record.

use std::{collections::BTreeSet, io};

use camino::{Utf8Path, Utf8PathBuf};
use cap_std::fs::Dir;
use ziggurat_atomic::Staged;
use ziggurat_canon::{PagePath, Sha256};

use crate::{Site, StateError, dismissals::folders_of_vault, home, texts, triage};

/// Lists the erased records that were purged here, so that each is purged once.
const PURGED: &str = "purged";
/// Has one file for each folder that drafts were written to, holding its path.
const DRAFT_FOLDERS: &str = "draft-folders";
/// Entries of a vault's cache folder that hold no text: its locks, and the vault's path.
const KEPT_IN_CACHE: [&str; 2] = ["turns", "vault-path"];
const MAX_DEPTH: usize = 3;

impl Site {
    /// If any of these records was not purged here before, removes whatever may still hold its
    /// text: all of the vault's caches, the unsigned work that names it, and the last verified
    /// texts for which `is_gone` holds. Says whether it did; the caches then need a new build.
    ///
    /// # Errors
    ///
    /// Fails if a file cannot be removed. The next call tries again.
    pub fn purge(
        &self,
        erased: &BTreeSet<Sha256>,
        is_gone: &dyn Fn(&PagePath, &str) -> bool,
    ) -> Result<bool, StateError> {
        if erased.is_empty() {
            return Ok(false);
        }
        let own = home::create(&self.own_path("")?).map_err(|error| self.unusable(error))?;
        let purged = own.read_to_string(PURGED).unwrap_or_default();
        let new = erased.iter().filter(|hash| !purged.contains(&hash.to_string()));
        // A record's file name has the start of its hash, so this finds the drafts that cite it too.
        let marks: Vec<String> = new.map(Sha256::short).collect();
        if marks.is_empty() {
            return Ok(false);
        }
        let (unsigned, vault_folders) = (self.unsigned_files()?, folders_of_vault(self)?);
        let purge = || -> io::Result<()> {
            unsigned.iter().try_for_each(|file| remove_if_marked(file, &marks))?;
            vault_folders.iter().try_for_each(|folder| texts::remove_where(folder, is_gone))?;
            self.cache("").iter().try_for_each(empty_cache)?;
            let list: String = erased.iter().map(|hash| format!("{hash}\n")).collect();
            Staged::write(&own, list.as_bytes())?.replace_durably(PURGED)
        };
        purge().map(|()| true).map_err(|error| self.unusable(error))
    }

    /// The files in the state folder with work that nobody has signed: requests, and triage's
    /// answers, edits and drafts.
    ///
    /// # Errors
    ///
    /// Fails if the state folder lies inside the vault.
    pub fn unsigned_files(&self) -> Result<Vec<Utf8PathBuf>, StateError> {
        let folders = [self.state_path("requests")?, self.own_path(triage::FOLDER)?];
        Ok(folders.iter().flat_map(|folder| files_below(folder, MAX_DEPTH)).collect())
    }

    /// Remembers that drafts were written to this folder, so that erasing a record can look there.
    /// If that fails, erasing does not know the folder, and nothing else changes.
    pub fn remember_draft_folder(&self, folder: &Utf8Path) {
        let Some(list) = self.own_path(DRAFT_FOLDERS).ok().and_then(|it| home::create(&it).ok())
        else {
            return;
        };
        let name = Sha256::of(folder.as_str()).short();
        let _ = Staged::write(&list, folder.as_str().as_bytes()).and_then(|it| it.replace(&name));
    }

    /// The folders that drafts of this vault were written to on this machine.
    pub fn draft_folders(&self) -> Vec<Utf8PathBuf> {
        let folders = folders_of_vault(self).unwrap_or_default();
        let lists = folders.iter().filter_map(|folder| folder.open_dir(DRAFT_FOLDERS).ok());
        let paths_in = |list: Dir| {
            let names: Vec<_> =
                list.entries().into_iter().flatten().flatten().map(|it| it.file_name()).collect();
            names.into_iter().filter_map(move |name| list.read_to_string(name).ok())
        };
        lists.flat_map(paths_in).map(Utf8PathBuf::from).collect()
    }
}

fn files_below(folder: &Utf8Path, depth: usize) -> Vec<Utf8PathBuf> {
    let opened = home::open(folder).ok().flatten().filter(|_| depth > 0);
    let entries = opened.iter().flat_map(|folder| folder.entries().into_iter().flatten().flatten());
    let files =
        entries.flat_map(|entry| match (entry.file_name().into_string(), entry.file_type()) {
            (Ok(name), Ok(kind)) if kind.is_dir() => files_below(&folder.join(name), depth - 1),
            (Ok(name), Ok(kind)) if kind.is_file() => vec![folder.join(name)],
            _ => Vec::new(),
        });
    files.collect()
}

fn remove_if_marked(file: &Utf8Path, marks: &[String]) -> io::Result<()> {
    let Some((folder, name)) = file.parent().zip(file.file_name()) else { return Ok(()) };
    let Some(folder) = home::open(folder)? else { return Ok(()) };
    let bytes = folder.read(name).unwrap_or_default();
    let text = String::from_utf8_lossy(&bytes);
    if marks.iter().any(|mark| text.contains(mark)) { folder.remove_file(name) } else { Ok(()) }
}

fn empty_cache(cache: &Dir) -> io::Result<()> {
    for entry in cache.entries()? {
        let entry = entry?;
        match entry.file_name() {
            name if KEPT_IN_CACHE.iter().any(|kept| name == *kept) => {}
            name if entry.file_type()?.is_dir() => cache.remove_dir_all(name)?,
            name => cache.remove_file(name)?,
        }
    }
    Ok(())
}
