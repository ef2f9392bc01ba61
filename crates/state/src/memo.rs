//! The deprecated way into the file cache. Its entries are apart from those of verification.
#![allow(deprecated)]

use serde::{Serialize, de::DeserializeOwned};
use ziggurat_canon::{Limit, Sha256, VaultPath};
use ziggurat_receipt::v1::SignatureMemo;
use ziggurat_vault::{Contents, FileError, Vault};

use crate::{
    FileCache, Site,
    sealed_table::{Key, key_of},
};

/// A caller's own facts about files. Ziggurat's verification reads nothing that is put here.
#[deprecated(note = "use `FileCache`, from `Site::file_cache`")]
#[derive(Debug, Default)]
pub struct Memo(pub(crate) FileCache);

impl Memo {
    /// What `derive` makes of a file. The file is not read if its stamp is the same as last time.
    ///
    /// `topic` tells apart the things that are derived from one file.
    ///
    /// # Errors
    ///
    /// The outer error says that the file could not be read. The inner one is `derive`'s.
    pub fn of_file<T: Serialize + DeserializeOwned, E>(
        &self,
        vault: &Vault,
        (topic, limit): (&str, Limit),
        path: &VaultPath,
        derive: impl FnOnce(&[u8]) -> Result<T, E>,
    ) -> Result<Result<T, E>, FileError> {
        self.0.derive_at(key(topic, path), vault, path, limit, derive)
    }

    /// Keeps a fact about a file that had to be read anyway, for [`of_file`](Self::of_file).
    pub fn note_file(
        &self,
        topic: &str,
        path: &VaultPath,
        read: &Contents,
        value: &impl Serialize,
    ) {
        self.0.keep_at(key(topic, path), read, value);
    }

    /// Whether a check, named by a hash of all that it depends on, has passed before.
    pub fn has_passed(&self, check: Sha256) -> bool {
        self.0.has_passed::<Self>(check)
    }

    /// Notes that a check passed.
    pub fn pass(&self, check: Sha256) {
        self.0.pass::<Self>(check);
    }

    /// Saves what was used or learned since loading, and drops the rest. Failing costs only speed.
    pub fn save(&self, site: &Site) {
        self.0.save(site);
    }
}

fn key(topic: &str, path: &VaultPath) -> Key {
    key_of::<Memo>(Sha256::of_parts([topic, path.as_str()]))
}

impl SignatureMemo for Memo {
    fn holds(&self, check: Sha256, verify: &dyn Fn() -> bool) -> bool {
        self.has_passed(check) || verify().then(|| self.pass(check)).is_some()
    }
}
