//! Removing what this machine has kept of an erased record.

use std::{collections::BTreeSet, io};

use camino::{Utf8Path, Utf8PathBuf};
use cap_std::fs::{Dir, DirEntry};
use serde_json::Value;
use ziggurat_atomic::Staged;
use ziggurat_canon::{PagePath, Sha256, frontmatter, text};

use crate::{
    Erased, RequestFolder, Site, StateError, SyncFolder, dismissals::folders_of_vault, home, link,
    requests, texts, triage,
};

/// Lists the hashes of the erased records and page paths that were purged here, so that each is
/// purged once.
const PURGED: &str = "purged";
/// Has one file for each folder that drafts were written to, holding its path.
const DRAFT_FOLDERS: &str = "draft-folders";
/// Entries of a vault's cache folder that hold no text: its locks, and the vault's path.
const KEPT_IN_CACHE: [&str; 2] = ["turns", "vault-path"];
const MAX_DEPTH: usize = 3;

impl Site {
    /// If any of these records and pages was not purged here before, removes whatever may still
    /// hold its text: all of the vault's caches, the unsigned work that names it, and the last
    /// verified texts for which `is_gone` holds. Says whether it did; the caches then need a new
    /// build.
    ///
    /// # Errors
    ///
    /// Fails if a file cannot be removed. The next call tries again.
    pub fn purge(
        &self,
        erased: &Erased,
        is_gone: &dyn Fn(&PagePath, &str) -> bool,
    ) -> Result<bool, StateError> {
        // A record's file name has the start of its hash, so that finds the drafts that cite it too.
        let records = erased.sources.iter().map(|hash| (*hash, hash.short()));
        let pages = erased.pages.iter().map(|page| (Sha256::of(page.as_str()), page.to_string()));
        let all: Vec<_> = records.chain(pages).collect();
        let list: String = all.iter().map(|(hash, _)| format!("{hash}\n")).collect();
        let purged = self.own_path(PURGED).ok().and_then(|path| home::read(&path).ok()?);
        let purged = String::from_utf8(purged.unwrap_or_default()).unwrap_or_default();
        // The list also shrinks, so that a record which came back is purged again when it goes.
        if purged == list {
            return Ok(false);
        }
        let purged: BTreeSet<Sha256> = purged.lines().flat_map(str::parse).collect();
        let new = all.into_iter().filter(|(hash, _)| !purged.contains(hash));
        let marks = Marks(new.map(|(_, mark)| mark).collect());

        let (own, requests) = (self.own_path("")?, self.state_path(requests::FOLDER)?);
        let vault_folders = folders_of_vault(self)?;
        let purge = || -> io::Result<()> {
            if !marks.0.is_empty() {
                home::open(&requests)?
                    .iter()
                    .try_for_each(|it| marks.purge_requests(it, erased))?;
                for folder in &vault_folders {
                    let set_aside = format!("{}/{}", link::FOLDER, SyncFolder::SET_ASIDE);
                    let work = [triage::FOLDER, &set_aside].map(|name| folder.open_dir(name));
                    work.iter().flatten().try_for_each(|it| marks.purge_work(it))?;
                    texts::remove_where(folder, is_gone)?;
                }
                self.cache("").iter().try_for_each(empty_cache)?;
            }
            Staged::write(&home::create(&own)?, list.as_bytes())?.replace_durably(PURGED)
        };
        purge().map(|()| !marks.0.is_empty()).map_err(|error| self.unusable(error))
    }

    /// The pages that triage keeps in the state folder: its drafts, and unfinished edits.
    pub fn triage_drafts(&self) -> Vec<Utf8PathBuf> {
        let folder = self.own_path(triage::FOLDER).into_iter();
        let files = folder.flat_map(|folder| files_below(&folder, MAX_DEPTH));
        files.filter(|file| file.extension() == Some("md")).collect()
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

/// A file that has any of these names an erased record or page.
struct Marks(Vec<String>);

impl Marks {
    fn are_in(&self, text: &str) -> bool {
        self.0.iter().any(|mark| text.contains(mark))
    }

    fn are_below(&self, folder: &Dir, entry: &DirEntry) -> bool {
        match entry.open_dir() {
            Ok(inner) => inner
                .entries()
                .into_iter()
                .flatten()
                .flatten()
                .any(|it| self.are_below(&inner, &it)),
            Err(_) => self.are_in(&text_of(folder, entry)),
        }
    }

    /// A line needs all of its files, so a request goes whole. The line that erases may still be
    /// running, and removes its request itself.
    fn purge_requests(&self, requests: &Dir, erased: &Erased) -> io::Result<()> {
        let erases = |request: &DirEntry| {
            let delivered = request.open_dir().and_then(|it| it.open_dir(RequestFolder::DELIVERED));
            delivered.is_ok_and(|folder| erased.receipts.iter().any(|name| folder.exists(name)))
        };
        let mut marked =
            requests.entries()?.flatten().filter(|it| !erases(it) && self.are_below(requests, it));
        marked.try_for_each(|request| home::remove(requests, &request))
    }

    /// Whether an answer's page cites an erased record, or is an edit of an erased page. A page
    /// whose text only mentions one is its author's own work.
    fn is_source_of(&self, work: &Value) -> bool {
        self.are_in(&work["sources"].to_string())
            || !work["replaces"].is_null() && self.0.iter().any(|mark| work["path"] == *mark)
    }

    /// The same for a page's file. If its header is broken, any part of it may name its sources.
    fn are_cited_by(&self, file: &str) -> bool {
        let page = text::markdown(file.as_bytes()).unwrap_or_default();
        self.are_in(frontmatter::split(&page).map_or(file, |page| page.yaml))
    }

    /// One file can hold the answers for a whole import, and only the marked ones go.
    fn purge_work(&self, folder: &Dir) -> io::Result<()> {
        for entry in folder.entries()?.flatten().collect::<Vec<_>>() {
            if let Ok(inner) = entry.open_dir() {
                self.purge_work(&inner)?;
                continue;
            }
            let (text, name) = (text_of(folder, &entry), entry.file_name());
            let mut action: Value = serde_json::from_str(&text).unwrap_or_default();
            if let (Some(Value::Array(answers)), Some(name)) =
                (action.get_mut("answers"), name.to_str())
            {
                if answers.extract_if(.., |answer| self.is_source_of(&answer["work"])).count() > 0 {
                    Staged::write(folder, action.to_string().as_bytes())?.replace_durably(name)?;
                }
            } else if self.are_cited_by(&text) {
                entry.remove_file()?;
            }
        }
        Ok(())
    }
}

fn text_of(folder: &Dir, entry: &DirEntry) -> String {
    String::from_utf8_lossy(&folder.read(entry.file_name()).unwrap_or_default()).into()
}

fn empty_cache(cache: &Dir) -> io::Result<()> {
    for entry in cache.entries()? {
        let entry = entry?;
        if KEPT_IN_CACHE.iter().all(|kept| entry.file_name() != *kept) {
            home::remove(cache, &entry)?;
        }
    }
    Ok(())
}
