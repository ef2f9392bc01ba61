//! Facts that are saved together, and read back one at a time.

use std::any::type_name;

use serde::{Serialize, de::DeserializeOwned};
use ziggurat_canon::Sha256;

use crate::{
    Site,
    sealed_table::{Damaged, Key, SealedTable, key_of},
};

/// A set of facts in the cache folder, sealed by the state folder so that it cannot be forged.
///
/// Unlike in a [`FileCache`](crate::FileCache), a fact that is absent was never there. The set and
/// each fact are filed under Rust types, so a crate that keeps those private is their only author.
#[derive(Debug)]
pub struct SavedFacts(SealedTable);

/// Facts that are being collected to be saved.
#[derive(Debug, Default)]
pub struct NewFacts(Vec<(Key, Vec<u8>)>);

impl SavedFacts {
    /// Opens the set that was last saved under the type `Set`, if it is intact.
    pub fn open<Set>(site: &Site) -> Option<Self> {
        SealedTable::open(site, &name_of::<Set>()).map(Self)
    }

    /// Discards the set that was saved under the type `Set`.
    pub fn discard<Set>(site: &Site) {
        SealedTable::unseal(site, &name_of::<Set>());
    }

    /// The fact of the type `T` with this name, if the set has one.
    ///
    /// # Errors
    ///
    /// Fails if the part of the cache that would hold it was changed.
    pub fn get<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>, Damaged> {
        let parse = |bytes: &[u8]| postcard::from_bytes(bytes).or(Err(Damaged));
        self.0.get(&key_of::<T>(name), parse)?.transpose()
    }
}

impl NewFacts {
    /// Adds a fact, and gives nothing if it cannot be serialized.
    #[must_use = "a set that lacks a fact must not be saved"]
    pub fn add<T: Serialize>(&mut self, name: &str, fact: &T) -> Option<()> {
        postcard::to_stdvec(fact).ok().map(|bytes| self.0.push((key_of::<T>(name), bytes)))
    }

    /// Replaces the set that is saved under the type `Set`, and says whether that worked.
    pub fn save<Set>(&self, site: &Site) -> bool {
        let entries = self.0.iter().map(|(key, value)| (key, &value[..])).collect();
        SealedTable::save(site, &name_of::<Set>(), entries).is_some()
    }
}

fn name_of<Set>() -> String {
    format!("facts-{}", Sha256::of(type_name::<Set>()).short())
}
