//! Where this machine has seen revoked records.
//!
//! A revocation names a record by the hash of its body, and a version 1 receipt names its sources
//! only by path. So a changed record would free such a page from the revocation, if nobody
//! remembered what stood at that path.

use std::collections::BTreeMap;

use camino::Utf8PathBuf;
use serde::{Deserialize, Serialize};
use ziggurat_canon::{BronzePath, Sha256, Version};

use crate::{Site, StateError, json_file};

/// The revoked bodies that were seen at each path.
#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RevokedRecords {
    schema_version: Version<1>,
    seen_at: BTreeMap<BronzePath, Vec<Sha256>>,
}

impl RevokedRecords {
    /// Reads them.
    ///
    /// # Errors
    ///
    /// Fails if the state folder is unusable, or the file is damaged.
    pub fn load(site: &Site) -> Result<Self, StateError> {
        let none = || Self { schema_version: Version, seen_at: BTreeMap::new() };
        Ok(json_file::read(site, &path(site)?)?.unwrap_or_else(none))
    }

    /// For each path, the hashes that its record had while they were revoked.
    pub fn by_path(self) -> BTreeMap<BronzePath, Vec<Sha256>> {
        self.seen_at
    }

    /// Remembers these records, each by its path and its revoked hash.
    ///
    /// # Errors
    ///
    /// As for [`load`](Self::load).
    pub fn add<'a>(
        site: &Site,
        records: impl IntoIterator<Item = (&'a BronzePath, Sha256)>,
    ) -> Result<(), StateError> {
        let mut records = records.into_iter().peekable();
        if records.peek().is_none() {
            return Ok(());
        }
        let (mut all, mut has_changed) = (Self::load(site)?, false);
        for (record, hash) in records {
            let seen = all.seen_at.entry(record.clone()).or_default();
            if !seen.contains(&hash) {
                seen.push(hash);
                has_changed = true;
            }
        }
        if has_changed { json_file::write(site, &path(site)?, &all) } else { Ok(()) }
    }
}

fn path(site: &Site) -> Result<Utf8PathBuf, StateError> {
    site.own_path("revoked-records.json")
}
