//! Which files differ between the vault and one commit of the main branch.

use std::{
    cell::RefCell,
    collections::{BTreeMap, BTreeSet},
};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use ziggurat_canon::{Limit, Sha256, VaultPath};
use ziggurat_git::{Blobs, Oid, Repository, TreeFile};
use ziggurat_vault::{Stamp, VaultReader, layout};

use crate::{
    Error,
    kind::{Kind, limit_of},
};

/// Enough for two million files.
const FILE_LIST: Limit = Limit::new(256 << 20, "its list of files");

/// Each file as it was when the vault and main last had the same bytes there. That tells a local
/// edit or deletion from a file that is only behind, and saves reading what has not changed.
pub(crate) type Base = BTreeMap<VaultPath, Shared>;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Shared {
    blob: String,
    sha256: Sha256,
    stamp: Option<Stamp>,
}

pub(crate) struct Sides {
    vault: VaultReader,
    blobs: RefCell<Blobs>,
    pub(crate) main: BTreeMap<VaultPath, TreeFile>,
    pub(crate) local: BTreeSet<VaultPath>,
    /// The vault's folders.
    pub(crate) folders: Vec<String>,
    /// The paths that only one side has, or that have other bytes on each.
    pub(crate) differing: BTreeSet<VaultPath>,
    pub(crate) base: Base,
}

impl Sides {
    /// Lists both sides, and compares nothing yet.
    pub(crate) fn of(
        vault: VaultReader,
        repository: &Repository<'_>,
        commit: Option<&Oid>,
    ) -> Result<Self, Error> {
        let files = commit.map(|it| repository.files(it, FILE_LIST)).transpose()?;
        let known = |file: TreeFile| {
            let path = file.path.parse().ok()?;
            Kind::of(&path).map(|_| (path, file))
        };
        let main = files.into_iter().flatten().filter_map(known).collect();
        let trees =
            ["", layout::PROPOSALS].map(|top| vault.walk(top, layout::is_leftover, |_| true));
        let folders = trees.iter().flat_map(|tree| tree.folders.clone()).collect();
        let local = trees.into_iter().flat_map(|tree| tree.files).collect();
        let (blobs, differing) = (repository.blobs()?.into(), BTreeSet::new());
        Ok(Self { vault, blobs, main, local, folders, differing, base: Base::new() })
    }

    /// Finds the files that differ, and brings the base up to date.
    pub(super) fn compare(mut self, base: Base) -> Result<Self, Error> {
        self.base = base;
        let Self { vault, main, local, base, differing, .. } = &mut self;
        base.retain(|path, _| main.contains_key(path) || local.contains(path));
        let may_differ = |path: &&VaultPath| {
            !base.get(path).zip(main.get(path)).is_some_and(|(shared, file)| {
                shared.blob == file.oid.as_str()
                    && file.size.is_some()
                    && Stamp::holds(shared.stamp, vault.stamp(path.as_str()))
            })
        };
        let unsure: Vec<VaultPath> = local.par_iter().filter(may_differ).cloned().collect();
        differing.extend(main.keys().filter(|it| !local.contains(it)).cloned());
        for path in unsure {
            match self.shared_at(&path)? {
                Some(shared) => _ = self.base.insert(path, shared),
                None => _ = self.differing.insert(path),
            }
        }
        Ok(self)
    }

    fn shared_at(&self, path: &VaultPath) -> Result<Option<Shared>, Error> {
        let Some(file) = self.main.get(path).filter(|it| it.size == self.vault.size(path)) else {
            return Ok(None);
        };
        let Ok(here) = self.vault.read(path, limit_of(path)) else { return Ok(None) };
        let (blob, sha256, stamp) = (file.oid.to_string(), Sha256::of(&here.bytes), here.stamp);
        let was_same = self.base.get(path).is_some_and(|it| it.blob == blob && it.sha256 == sha256);
        let is_same = was_same || self.on_main(path)? == Some(here.bytes);
        Ok(is_same.then_some(Shared { blob, sha256, stamp }))
    }

    /// The bytes of the vault's file, unless it is missing, empty or cannot be read.
    pub(crate) fn here(&self, path: &VaultPath) -> Option<Vec<u8>> {
        Some(self.vault.read(path, limit_of(path)).ok()?.bytes).filter(|bytes| !bytes.is_empty())
    }

    /// The bytes of main's file, unless it is missing, a link or over its limit.
    pub(crate) fn on_main(&self, path: &VaultPath) -> Result<Option<Vec<u8>>, Error> {
        let Some(file) = self.main.get(path) else { return Ok(None) };
        Ok(self.blobs.borrow_mut().read(file, limit_of(path))?)
    }

    /// Whether both sides have the same bytes at a path.
    pub(crate) fn is_shared(&self, path: &VaultPath) -> bool {
        self.local.contains(path) && !self.differing.contains(path)
    }

    /// Whether the vault's file still has the bytes that it shared with main.
    pub(crate) fn is_untouched(&self, path: &VaultPath, here: &[u8]) -> bool {
        self.base.get(path).is_some_and(|shared| shared.sha256 == Sha256::of(here))
    }

    /// Whether someone deleted the vault's copy of the very file that main still has.
    pub(crate) fn is_deleted_here(&self, path: &VaultPath) -> bool {
        let both = self.base.get(path).zip(self.main.get(path));
        !self.local.contains(path) && both.is_some_and(|(then, now)| then.blob == now.oid.as_str())
    }

    /// Whether main once had a file at this path, and has none now.
    pub(crate) fn is_gone_from_main(&self, path: &VaultPath) -> bool {
        self.base.contains_key(path) && !self.main.contains_key(path)
    }
}
