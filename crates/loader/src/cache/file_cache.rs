//! What was learned from files that have not changed since.

use std::collections::HashMap;

use parking_lot::RwLock;
use serde::{Serialize, de::DeserializeOwned};
use ziggurat_state::Site;

use super::{Key, SealedTable};

/// Most facts are in the first table. What a few changes add goes in the second, so that a build
/// after one change need not write them all again.
const TABLES: [&str; 2] = ["files", "recent-files"];
/// Both tables are merged once the changes come to more than one in this many facts.
const FACTS_PER_CHANGE: usize = 16;

/// Facts about files, and checks that have passed.
///
/// It holds no verdict: the admission rules still run at every request. Failures are not kept, so
/// whatever failed is looked at again.
#[derive(Debug)]
pub(crate) struct FileCache {
    saved: [Option<SealedTable>; 2],
    learned: RwLock<HashMap<Key, Box<[u8]>>>,
}

impl FileCache {
    pub(crate) fn load(site: &Site) -> Self {
        Self { saved: TABLES.map(|name| SealedTable::open(site, name)), learned: RwLock::default() }
    }

    pub(crate) fn without_memory_limit(mut self) -> Self {
        self.saved = self.saved.map(|it| it.map(SealedTable::without_memory_limit));
        self
    }

    /// The entry with this key that still holds. An outdated one may be in another table.
    pub(crate) fn find<T: DeserializeOwned>(
        &self,
        key: &Key,
        holds: impl Fn(&T) -> bool,
    ) -> Option<T> {
        let learned = self.learned.read().get(key).and_then(|it| postcard::from_bytes(it).ok());
        let saved = self.saved.iter().flatten().filter_map(|table| table.get(key).ok()?);
        learned.into_iter().chain(saved).find(holds)
    }

    pub(crate) fn put(&self, key: Key, value: &impl Serialize) {
        if let Ok(bytes) = postcard::to_stdvec(value) {
            self.learned.write().insert(key, bytes.into());
        }
    }

    /// Saves the entries that were used or added. The rest are dropped in time.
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
            site.remove_seal(TABLES[1]);
        }
    }
}
