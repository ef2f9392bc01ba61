use std::{collections::HashSet, io};

use serde::Serialize;
use ziggurat_atomic::Staged;
use ziggurat_canon::{Sha256, Timestamp, Version, json};

use crate::{Site, StateError, home};

const FOLDER: &str = "dismissed";

/// What this reviewer took off their queue. It changes nothing that is served.
#[derive(Clone, Debug, Default)]
pub struct Dismissals(HashSet<String>);

#[derive(Serialize)]
struct Dismissal<'a> {
    schema_version: Version<1>,
    id: &'a str,
    reason: &'a str,
    dismissed_at: Timestamp,
}

impl Dismissals {
    /// Reads which items are dismissed.
    pub fn load(site: &Site) -> Result<Self, StateError> {
        let path = site.own_path(FOLDER)?;
        let list = || -> io::Result<HashSet<String>> {
            let Some(folder) = home::open(&path)? else { return Ok(HashSet::new()) };
            folder.entries()?.map(|entry| Ok(entry?.file_name().to_string_lossy().into())).collect()
        };
        list().map(Self).map_err(|error| site.unusable(error))
    }

    /// Whether the item with this ID is dismissed.
    pub fn contains(&self, id: &str) -> bool {
        !self.0.is_empty() && self.0.contains(&file_name(id))
    }

    /// Dismisses an item.
    pub fn add(site: &Site, id: &str, reason: &str, now: Timestamp) -> Result<(), StateError> {
        let path = site.own_path(FOLDER)?;
        let text =
            json::pretty(&Dismissal { schema_version: Version, id, reason, dismissed_at: now });
        let write = || {
            Staged::write(&home::create(&path)?, text.as_bytes())?.replace_durably(&file_name(id))
        };
        write().map_err(|error| site.unusable(error))
    }

    /// Puts an item back on the queue, if it was dismissed.
    pub fn undo(site: &Site, id: &str) -> Result<(), StateError> {
        match home::create(&site.own_path(FOLDER)?)
            .and_then(|folder| folder.remove_file(file_name(id)))
        {
            Err(error) if error.kind() != io::ErrorKind::NotFound => Err(site.unusable(error)),
            _ => Ok(()),
        }
    }
}

fn file_name(id: &str) -> String {
    format!("{}.json", Sha256::of(id))
}
