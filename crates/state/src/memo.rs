use std::collections::HashMap;

use parking_lot::RwLock;
use serde::{Serialize, de::DeserializeOwned};
use ziggurat_canon::{Limit, Sha256, VaultPath};
use ziggurat_receipt::v1::SignatureMemo;
use ziggurat_vault::{Contents, FileError, Stamp, Vault};

use crate::{Site, memo_file::MemoFile};

pub(crate) type Key = [u8; 16];

/// What was learned from files that have not changed since, and checks that have passed.
///
/// It holds facts and never verdicts: the rules still run on them at every request. Failures
/// are not kept, so whatever failed is looked at again.
#[derive(Debug, Default)]
pub struct Memo {
    saved: Option<MemoFile>,
    learned: RwLock<HashMap<Key, Box<[u8]>>>,
}

impl Memo {
    pub(crate) fn load(site: &Site) -> Self {
        Self { saved: MemoFile::open(site), learned: RwLock::default() }
    }

    /// What `derive` makes of a file, without reading it if its stamp is the same as last time.
    ///
    /// `topic` tells apart the things that are derived from one file.
    pub fn of_file<T: Serialize + DeserializeOwned, E>(
        &self,
        vault: &Vault,
        (topic, limit): (&str, Limit),
        path: &VaultPath,
        derive: impl FnOnce(&[u8]) -> Result<T, E>,
    ) -> Result<Result<T, E>, FileError> {
        if let Some((then, value)) = self.get::<(Stamp, T)>(&file_key(topic, path))
            && vault.stamp(path.as_str()) == Some(then)
        {
            return Ok(Ok(value));
        }
        let contents = vault.read(path, limit)?;
        Ok(derive(&contents.bytes).inspect(|value| self.note_file(topic, path, &contents, value)))
    }

    /// Keeps what was derived from a file that had to be read anyway, for [`of_file`](Self::of_file).
    pub fn note_file(
        &self,
        topic: &str,
        path: &VaultPath,
        read: &Contents,
        value: &impl Serialize,
    ) {
        if let Some(stamp) = read.stamp {
            self.put(file_key(topic, path), &(stamp, value));
        }
    }

    /// Whether a check, named by a hash of all that it depends on, has passed before.
    pub fn has_passed(&self, check: Sha256) -> bool {
        self.get::<()>(&check.first_half()).is_some()
    }

    /// Notes that a check passed.
    pub fn pass(&self, check: Sha256) {
        self.put(check.first_half(), &());
    }

    /// Saves what was used or learned since loading, and drops the rest. Failing costs only speed.
    pub fn save(&self, site: &Site) {
        let _ = MemoFile::save(site, self.saved.as_ref(), &self.learned.read());
    }

    fn get<T: DeserializeOwned>(&self, key: &Key) -> Option<T> {
        if let Some(bytes) = self.learned.read().get(key) {
            return postcard::from_bytes(bytes).ok();
        }
        postcard::from_bytes(&self.saved.as_ref()?.get(key)?).ok()
    }

    fn put(&self, key: Key, value: &impl Serialize) {
        if let Ok(bytes) = postcard::to_stdvec(value) {
            self.learned.write().insert(key, bytes.into());
        }
    }
}

fn file_key(topic: &str, path: &VaultPath) -> Key {
    Sha256::of_parts([topic, path.as_str()]).first_half()
}

impl SignatureMemo for Memo {
    fn holds(&self, check: Sha256, verify: &dyn Fn() -> bool) -> bool {
        if self.has_passed(check) {
            return true;
        }
        let valid = verify();
        if valid {
            self.pass(check);
        }
        valid
    }
}
