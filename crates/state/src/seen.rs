//! Decisions of receipt version 1 and 2 that this machine remembers, even after their receipts
//! are deleted.

use std::{
    collections::{BTreeSet, HashSet},
    io,
};

use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};
use uuid::Uuid;
use ziggurat_atomic::Staged;
use ziggurat_canon::Version;
use ziggurat_receipt::Decision;

use crate::{Site, StateError, batches::Batches, home};

const VAULT_ID: &str = "vault-id";

/// The decisions that this machine has seen in one vault.
#[derive(Debug)]
pub struct SeenDecisions {
    /// Nothing for a vault with no `vault_id`, whose decisions are not remembered.
    batches: Option<Batches>,
    decisions: HashSet<Decision>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Batch {
    schema_version: Version<1>,
    decisions: BTreeSet<Decision>,
}

impl SeenDecisions {
    /// Loads the decisions of the vault with this ID.
    ///
    /// # Errors
    ///
    /// Fails if the state folder is unusable or damaged, or if the vault's folder had another ID
    /// when this machine first saw it.
    pub fn open(site: &Site, vault_id: Option<Uuid>) -> Result<Self, StateError> {
        Self::require_same_vault(site, vault_id)?;
        Self::load(site, vault_id)
    }

    /// Like [`open`](Self::open), for an ID that is not trusted yet and so must not be recorded.
    ///
    /// # Errors
    ///
    /// Fails if the state folder is unusable or damaged.
    pub fn load(site: &Site, vault_id: Option<Uuid>) -> Result<Self, StateError> {
        let mut memory = Self {
            batches: memory_path(site, vault_id)?.map(Batches::at),
            decisions: HashSet::new(),
        };
        memory.refresh(site)?;
        if let Some(batches) = memory.batches.as_mut().filter(|it| it.are_many()) {
            let decisions = memory.decisions.iter().cloned().collect();
            // If they cannot be merged, they are only slower to read.
            let _ = batches.replace(site, &Batch { schema_version: Version, decisions });
        }
        Ok(memory)
    }

    /// Records the ID of the vault in this folder, the first time that it has one.
    ///
    /// # Errors
    ///
    /// Fails if the state folder is unusable or damaged, or if another ID was recorded.
    pub fn require_same_vault(site: &Site, vault_id: Option<Uuid>) -> Result<(), StateError> {
        match (known_id(site, site.vault().path()), vault_id) {
            (Ok(None), Some(id)) => remember_id(site, id),
            (Err(StateError::InsideVault(_)), None) => Ok(()),
            (known, _) if known.clone()? == vault_id => Ok(()),
            _ => Err(StateError::VaultIdChanged),
        }
    }

    /// Takes up what other processes recorded or forgot, and says whether there was any.
    ///
    /// # Errors
    ///
    /// Fails if the state folder is unreadable or damaged.
    pub fn refresh(&mut self, site: &Site) -> Result<bool, StateError> {
        let Some(batches) = &mut self.batches else { return Ok(false) };
        let Some(update) = batches.refresh::<Batch>(site)? else { return Ok(false) };
        if update.starts_over {
            self.decisions.clear();
        }
        self.decisions.extend(update.batches.into_iter().flat_map(|batch| batch.decisions));
        Ok(true)
    }

    /// Everything remembered, in no order.
    pub fn decisions(&self) -> impl Iterator<Item = &Decision> {
        self.decisions.iter()
    }

    /// Makes sure that these decisions are on disk, and says whether any was new.
    ///
    /// # Errors
    ///
    /// Fails if the state folder cannot be written.
    pub fn record(
        &mut self,
        site: &Site,
        decisions: impl IntoIterator<Item = Decision>,
    ) -> Result<bool, StateError> {
        let Some(batches) = &mut self.batches else { return Ok(false) };
        let decisions = decisions.into_iter().filter(|new| !self.decisions.contains(new)).collect();
        let batch = Batch { schema_version: Version, decisions };
        if batch.decisions.is_empty() {
            return Ok(false);
        }
        batches.add(site, &batch)?;
        self.decisions.extend(batch.decisions);
        Ok(true)
    }

    /// Forgets everything about this folder and the vault that it now holds.
    ///
    /// # Errors
    ///
    /// Fails if the state folder cannot be written.
    pub fn forget_all(site: &Site, vault_id: Option<Uuid>) -> Result<(), StateError> {
        let (memory, known) = (memory_path(site, vault_id)?, site.own_path("")?);
        let forget = || -> io::Result<()> {
            if let Some(folder) = memory.map(|path| home::open(&path)).transpose()?.flatten() {
                folder.remove_open_dir_all()?;
            }
            match home::open(&known)? {
                Some(folder) if folder.exists(VAULT_ID) => folder.remove_file(VAULT_ID),
                _ => Ok(()),
            }
        };
        forget().map_err(|error| site.unusable(error))
    }

    /// Forgets the chosen decisions, and returns how many there were.
    ///
    /// # Errors
    ///
    /// Fails if the state folder cannot be written.
    pub fn forget(
        mut self,
        site: &Site,
        is_chosen: impl Fn(&Decision) -> bool,
    ) -> Result<usize, StateError> {
        let forgotten = self.decisions.extract_if(is_chosen).count();
        let Some(mut batches) = self.batches.filter(|_| forgotten > 0) else { return Ok(0) };
        let decisions = self.decisions.into_iter().collect();
        batches.replace(site, &Batch { schema_version: Version, decisions })?;
        Ok(forgotten)
    }
}

/// Where this machine keeps what it remembers of the vault with this ID.
pub(crate) fn memory_path(
    site: &Site,
    vault_id: Option<Uuid>,
) -> Result<Option<Utf8PathBuf>, StateError> {
    vault_id.map(|id| site.state_path(&format!("memory/{id}"))).transpose()
}

/// The `vault_id` that the vault in `folder` had when it was first seen.
pub(crate) fn known_id(site: &Site, folder: &Utf8Path) -> Result<Option<Uuid>, StateError> {
    let path = site.state_of(folder)?.join(VAULT_ID);
    let bytes = home::read(&path).map_err(|error| site.unusable(error))?;
    let id = bytes.map(|bytes| Uuid::try_parse_ascii(&bytes)).transpose();
    id.map_err(|_| StateError::Corrupt(path))
}

fn remember_id(site: &Site, id: Uuid) -> Result<(), StateError> {
    let path = site.own_path("")?;
    let write = || -> io::Result<()> {
        let folder = home::create(&path)?;
        Staged::write(&folder, id.to_string().as_bytes())?.replace_durably(VAULT_ID)
    };
    write().map_err(|error| site.unusable(error))
}
