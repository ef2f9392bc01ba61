//! A quick way to tell that the remembered decisions have not changed, without reading them.

use std::{collections::BTreeSet, io, time::SystemTime};

use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::{Site, StateError, batches, home, seen::memory_path, seen_history};

/// The files in which one vault's decisions are remembered.
///
/// Each is named after its hash, so the same names mean the same decisions. Its size and time are
/// kept too, so that damage is still reported.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct SeenFiles(BTreeSet<(String, u64, SystemTime)>);

impl SeenFiles {
    /// Lists the files of the vault with this ID.
    ///
    /// # Errors
    ///
    /// Fails if the state folder cannot be read, or a file is removed meanwhile.
    pub fn list(site: &Site, vault_id: Option<Uuid>) -> Result<Self, StateError> {
        let Some(path) = memory_path(site, vault_id)? else { return Ok(Self::default()) };
        let list = || -> io::Result<Self> {
            let mut files = BTreeSet::new();
            for folder in
                [home::open(&path)?, home::open(&path.join(seen_history::FOLDER))?].iter().flatten()
            {
                for name in batches::list(folder)? {
                    let file = folder.metadata(&name)?;
                    files.insert((name, file.len(), file.modified()?.into_std()));
                }
            }
            Ok(Self(files))
        };
        list().map_err(|error| site.unusable(error))
    }
}
