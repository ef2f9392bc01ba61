//! Decisions that this machine remembers, even after their receipts are deleted.
//!
//! Each batch is an immutable file named after its own hash. Processes only ever add one, so
//! they need no lock, and what is remembered is the union of all batches.

use std::{
    collections::{BTreeSet, HashSet},
    io,
};

use camino::Utf8PathBuf;
use cap_std::fs::Dir;
use serde::{Deserialize, Serialize};
use uuid::Uuid;
use ziggurat_atomic::Staged;
use ziggurat_canon::{Sha256, Version, json};
use ziggurat_receipt::{Decision, KeyBytes};
use ziggurat_vault::Stamp;

use crate::{Site, StateError, home};

const VAULT_ID: &str = "vault-id";

/// The decisions that this machine has seen in one vault.
#[derive(Debug)]
pub struct SeenDecisions {
    /// Nothing for a vault with no `vault_id`, whose decisions are not remembered.
    path: Option<Utf8PathBuf>,
    stamp: Option<Stamp>,
    batches: BTreeSet<String>,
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
        let mut memory = Self::of(site, vault_id)?;
        match (known_id(site), vault_id) {
            (Ok(None), Some(id)) => remember_id(site, id)?,
            (Err(StateError::InsideVault(_)), None) => {}
            (known, _) if known.clone()? == vault_id => {}
            _ => return Err(StateError::VaultIdChanged),
        }
        memory.refresh(site)?;
        Ok(memory)
    }

    fn of(site: &Site, vault_id: Option<Uuid>) -> Result<Self, StateError> {
        let path = vault_id.map(|id| site.state_path(&format!("memory/{id}"))).transpose()?;
        Ok(Self { path, stamp: None, batches: BTreeSet::new(), decisions: HashSet::new() })
    }

    /// Takes up what other processes recorded or forgot, and says whether there was any.
    ///
    /// # Errors
    ///
    /// Fails if the state folder is unreadable or damaged.
    pub fn refresh(&mut self, site: &Site) -> Result<bool, StateError> {
        let Some(path) = &self.path else { return Ok(false) };
        let unusable = |error| site.unusable(error);
        let folder = home::open(path).map_err(unusable)?;
        let stamp = match &folder {
            Some(folder) => Stamp::of(&folder.dir_metadata().map_err(unusable)?),
            None => Some(Stamp::MISSING),
        };
        if Stamp::holds(self.stamp.take(), stamp) {
            self.stamp = stamp;
            return Ok(false);
        }
        let batches =
            folder.as_ref().map(batch_names).transpose().map_err(unusable)?.unwrap_or_default();
        let changed = batches != self.batches;
        let kept =
            if batches.is_superset(&self.batches) { &self.batches } else { &BTreeSet::new() };
        let mut added = Vec::new();
        for (folder, name) in
            folder.iter().flat_map(|it| batches.difference(kept).map(move |name| (it, name)))
        {
            let bytes = folder.read(name).map_err(unusable)?;
            // A sync tool's copy of a batch has another name, which is fine while its bytes match.
            let hash = Sha256::of(&bytes).to_string();
            let is_intact = name.contains(&hash) || batches.contains(&batch_name(&bytes));
            let batch = json::parse::<Batch>(&bytes).ok().filter(|_| is_intact);
            added.extend(batch.ok_or_else(|| StateError::Corrupt(path.join(name)))?.decisions);
        }
        if kept.is_empty() {
            self.decisions.clear();
        }
        self.decisions.extend(added);
        (self.batches, self.stamp) = (batches, stamp);
        Ok(changed)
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
        let Some(path) = &self.path else { return Ok(false) };
        let decisions = decisions.into_iter().filter(|new| !self.decisions.contains(new)).collect();
        let batch = Batch { schema_version: Version, decisions };
        if batch.decisions.is_empty() {
            return Ok(false);
        }
        let written = home::create(path).and_then(|folder| write_batch(&folder, &batch));
        self.batches.insert(written.map_err(|error| site.unusable(error))?);
        self.decisions.extend(batch.decisions);
        // Drop the stamp. If it said "missing" and the folder is deleted again, it would match.
        self.stamp = None;
        Ok(true)
    }

    /// Forgets everything about this folder and the vault that it now holds.
    ///
    /// # Errors
    ///
    /// Fails if the state folder cannot be written.
    pub fn forget_all(site: &Site, vault_id: Option<Uuid>) -> Result<(), StateError> {
        let (memory, known) = (Self::of(site, vault_id)?.path, site.own_path("")?);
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

    /// Forgets the decisions of one key, and returns how many there were.
    ///
    /// # Errors
    ///
    /// Fails if the state folder cannot be written.
    pub fn forget_key(mut self, site: &Site, key: KeyBytes) -> Result<usize, StateError> {
        let forgotten = self.decisions.extract_if(|decision| decision.public_key == key).count();
        let Some(path) = self.path.filter(|_| forgotten > 0) else { return Ok(0) };
        let rest =
            Batch { schema_version: Version, decisions: self.decisions.into_iter().collect() };
        let rewrite = || -> io::Result<()> {
            let folder = home::create(&path)?;
            // The rest is safe on disk before any old batch goes.
            let kept = write_batch(&folder, &rest)?;
            self.batches
                .iter()
                .filter(|name| **name != kept)
                .try_for_each(|name| folder.remove_file(name))
        };
        rewrite().map_err(|error| site.unusable(error))?;
        Ok(forgotten)
    }
}

fn batch_name(bytes: &[u8]) -> String {
    format!("{}.json", Sha256::of(bytes))
}

fn batch_names(folder: &Dir) -> io::Result<BTreeSet<String>> {
    let names =
        folder.entries()?.map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned()));
    let mut names = names.collect::<io::Result<BTreeSet<_>>>()?;
    names.retain(|name| name.ends_with(".json") && !name.starts_with('.'));
    Ok(names)
}

fn write_batch(folder: &Dir, batch: &Batch) -> io::Result<String> {
    let text = json::compact(batch);
    let name = batch_name(text.as_bytes());
    Staged::write(folder, text.as_bytes())?.replace_durably(&name)?;
    Ok(name)
}

/// The `vault_id` that this folder had when it was first seen.
fn known_id(site: &Site) -> Result<Option<Uuid>, StateError> {
    let path = site.own_path("")?;
    let read = home::open(&path).and_then(|folder| folder.map(|it| it.read(VAULT_ID)).transpose());
    match read {
        Ok(Some(bytes)) => Uuid::try_parse_ascii(&bytes)
            .map(Some)
            .map_err(|_| StateError::Corrupt(path.join(VAULT_ID))),
        Err(error)
            if !matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) =>
        {
            Err(site.unusable(error))
        }
        _ => Ok(None),
    }
}

fn remember_id(site: &Site, id: Uuid) -> Result<(), StateError> {
    let path = site.own_path("")?;
    let write = || -> io::Result<()> {
        let folder = home::create(&path)?;
        Staged::write(&folder, id.to_string().as_bytes())?.replace_durably(VAULT_ID)
    };
    write().map_err(|error| site.unusable(error))
}
