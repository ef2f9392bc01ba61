//! What was learned from files that have not changed since.

use std::collections::HashMap;

use parking_lot::RwLock;
use serde::{Serialize, de::DeserializeOwned};
use ziggurat_canon::{Limit, Sha256, VaultPath};
use ziggurat_vault::{Contents, FileError, Stamp, Vault};

use crate::{
    Site,
    sealed_table::{Key, SealedTable, key_of},
};

const NAME: &str = "files";

/// Facts about files that have not changed, and checks that have passed.
///
/// Each entry is filed under its Rust type. Ziggurat's crates use types that are private to
/// them, so a caller can keep facts of its own here, but can neither read nor plant theirs.
///
/// It holds facts and never verdicts: the admission rules still run on them at every request.
/// Failures are not kept, so whatever failed is looked at again.
#[derive(Debug, Default)]
pub struct FileCache {
    saved: Option<SealedTable>,
    learned: RwLock<HashMap<Key, Box<[u8]>>>,
}

impl FileCache {
    pub(crate) fn load(site: &Site, at_once: bool) -> Self {
        let saved = SealedTable::open(site, NAME);
        Self {
            saved: saved.map(|it| if at_once { it.read_at_once() } else { it }),
            learned: RwLock::default(),
        }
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

    /// Keeps a fact about a file that had to be read anyway, for
    /// [`get_or_derive`](Self::get_or_derive).
    pub fn keep<T: Serialize>(&self, path: &VaultPath, read: &Contents, fact: &T) {
        self.keep_at(key_of::<T>(path.as_str()), read, fact);
    }

    /// Whether the check `C` has passed before. `inputs` is a hash of all that it depends on.
    pub fn has_passed<C>(&self, inputs: Sha256) -> bool {
        self.get::<()>(&key_of::<C>(inputs)).is_some()
    }

    /// Notes that the check `C` passed on these inputs.
    pub fn pass<C>(&self, inputs: Sha256) {
        self.put(key_of::<C>(inputs), &());
    }

    pub(crate) fn save(&self, site: &Site) {
        let learned = self.learned.read();
        if learned.is_empty() && self.saved.as_ref().is_some_and(SealedTable::is_all_used) {
            return;
        }
        let used = self.saved.as_ref().map(SealedTable::used_entries).unwrap_or_default();
        let kept = used
            .iter()
            .map(|(key, value)| (key, value))
            .filter(|(key, _)| !learned.contains_key(*key));
        let entries = kept.chain(learned.iter()).map(|(key, value)| (key, &**value));
        let _ = SealedTable::save(site, NAME, entries.collect());
    }

    pub(crate) fn derive_at<T: Serialize + DeserializeOwned, E>(
        &self,
        key: Key,
        vault: &Vault,
        path: &VaultPath,
        limit: Limit,
        derive: impl FnOnce(&[u8]) -> Result<T, E>,
    ) -> Result<Result<T, E>, FileError> {
        if let Some((then, fact)) = self.get::<(Stamp, T)>(&key)
            && vault.stamp(path.as_str()) == Some(then)
        {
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

    fn get<T: DeserializeOwned>(&self, key: &Key) -> Option<T> {
        if let Some(bytes) = self.learned.read().get(key) {
            return postcard::from_bytes(bytes).ok();
        }
        self.saved.as_ref()?.get(key, |bytes| postcard::from_bytes(bytes).ok()).ok()??
    }

    fn put(&self, key: Key, value: &impl Serialize) {
        if let Ok(bytes) = postcard::to_stdvec(value) {
            self.learned.write().insert(key, bytes.into());
        }
    }
}
