//! What was learned from files that have not changed since.

use std::{cell::LazyCell, collections::HashMap};

use parking_lot::RwLock;
use serde::{Serialize, de::DeserializeOwned};
use ziggurat_canon::{Limit, Sha256, VaultPath};
use ziggurat_vault::{Contents, FileError, Stamp, Vault};

use crate::{
    Site,
    sealed_table::{Key, SealedTable, key_of},
};

/// Most facts are in the first table. What a few changes add goes in the second, so that a build
/// after one change need not write them all again.
const TABLES: [&str; 2] = ["files", "recent-files"];
/// Both tables are merged once the changes come to more than one in this many facts.
const FACTS_PER_CHANGE: usize = 16;

/// Facts about files that have not changed, and checks that have passed.
///
/// Each entry is filed under its Rust type. Ziggurat's crates use types that are private to
/// them, so a caller can keep facts of its own here, but can neither read nor plant theirs.
///
/// It holds facts and never verdicts: the admission rules still run on them at every request.
/// Failures are not kept, so whatever failed is looked at again.
#[derive(Debug, Default)]
pub struct FileCache {
    saved: [Option<SealedTable>; 2],
    learned: RwLock<HashMap<Key, Box<[u8]>>>,
}

impl FileCache {
    pub(crate) fn load(site: &Site) -> Self {
        Self { saved: TABLES.map(|name| SealedTable::open(site, name)), learned: RwLock::default() }
    }

    pub(crate) fn without_memory_limit(self) -> Self {
        Self { saved: self.saved.map(|it| it.map(SealedTable::without_memory_limit)), ..self }
    }

    /// What `derive` makes of a file. The file is not read if its stamp is the same as last time.
    ///
    /// # Errors
    ///
    /// The outer error says that the file could not be read. The inner one is `derive`'s.
    pub fn get_or_derive<T: Serialize + DeserializeOwned, E>(
        &self,
        vault: &Vault,
        path: &VaultPath,
        limit: Limit,
        derive: impl FnOnce(&[u8]) -> Result<T, E>,
    ) -> Result<Result<T, E>, FileError> {
        self.derive_at(key_of::<T>(path.as_str()), vault, path, limit, derive)
    }

    /// What was derived from a file when it had this stamp.
    pub fn get<T: DeserializeOwned>(&self, path: &str, stamp: Stamp) -> Option<T> {
        self.find::<(Stamp, T)>(&key_of::<T>(path), |(then, _)| *then == stamp).map(|it| it.1)
    }

    /// Keeps a fact about a file that had to be read anyway, for
    /// [`get_or_derive`](Self::get_or_derive).
    pub fn keep<T: Serialize>(&self, path: &VaultPath, read: &Contents, fact: &T) {
        self.keep_at(key_of::<T>(path.as_str()), read, fact);
    }

    /// Whether the check `C` has passed before. `inputs` is a hash of all that it depends on.
    pub fn has_passed<C>(&self, inputs: Sha256) -> bool {
        self.find(&key_of::<C>(inputs), |()| true).is_some()
    }

    /// Notes that the check `C` passed on these inputs.
    pub fn pass<C>(&self, inputs: Sha256) {
        self.put(key_of::<C>(inputs), &());
    }

    pub(crate) fn save(&self, site: &Site) {
        let learned = self.learned.read();
        let [(all, used), (all_recent, used_recent)] =
            self.saved.each_ref().map(|it| it.as_ref().map(SealedTable::usage).unwrap_or_default());
        let changes = all.saturating_sub(used) + used_recent + learned.len();
        let merges = changes * FACTS_PER_CHANGE > all;
        if !merges && learned.is_empty() && used_recent == all_recent {
            return;
        }
        let first = usize::from(!merges);
        // The newest fact about a file comes first, and is the one that is kept.
        let mut entries: Vec<_> = learned.iter().map(|(key, value)| (key, &**value)).collect();
        entries.extend(self.saved[first..].iter().rev().flatten().flat_map(|it| it.used_entries()));
        let _ = SealedTable::save(site, TABLES[first], entries);
        if merges {
            SealedTable::unseal(site, TABLES[1]);
        }
    }

    pub(crate) fn derive_at<T: Serialize + DeserializeOwned, E>(
        &self,
        key: Key,
        vault: &Vault,
        path: &VaultPath,
        limit: Limit,
        derive: impl FnOnce(&[u8]) -> Result<T, E>,
    ) -> Result<Result<T, E>, FileError> {
        let stamp = LazyCell::new(|| vault.stamp(path.as_str()));
        if let Some((_, fact)) = self.find::<(Stamp, T)>(&key, |(then, _)| Some(*then) == *stamp) {
            return Ok(Ok(fact));
        }
        let contents = vault.read(path, limit)?;
        Ok(derive(&contents.bytes).inspect(|fact| self.keep_at(key, &contents, fact)))
    }

    pub(crate) fn keep_at(&self, key: Key, read: &Contents, fact: &impl Serialize) {
        if let Some(stamp) = read.stamp {
            self.put(key, &(stamp, fact));
        }
    }

    /// The entry with this key that still holds. An outdated one may be in another table.
    fn find<T: DeserializeOwned>(&self, key: &Key, holds: impl Fn(&T) -> bool) -> Option<T> {
        let parse = |bytes: &[u8]| postcard::from_bytes(bytes).ok();
        let learned = self.learned.read().get(key).and_then(|bytes| parse(bytes));
        let saved = self.saved.iter().flatten().filter_map(|it| it.get(key, parse).ok()??);
        learned.into_iter().chain(saved).find(holds)
    }

    fn put(&self, key: Key, value: &impl Serialize) {
        if let Ok(bytes) = postcard::to_stdvec(value) {
            self.learned.write().insert(key, bytes.into());
        }
    }
}
