use std::{fs::File, io, sync::Arc};

use camino::{Utf8Path, Utf8PathBuf};
use cap_fs_ext::OpenOptionsSyncExt;
use cap_std::fs::{Dir, OpenOptions};
use uuid::Uuid;
use ziggurat_atomic::{Lock, Staged};
use ziggurat_canon::Sha256;
use ziggurat_vault::{FileError, VaultReader};

use crate::{Home, Pins, RememberedPin, StateError, home};

/// Names the vault that a cache belongs to, so that the cache can go once the vault has.
const OWNER: &str = "vault-path";

/// A vault as this machine sees it: a reading handle, the folders outside it, and the pins.
#[derive(Clone, Debug)]
pub struct Site {
    vault: VaultReader,
    home: Arc<Home>,
    pinning: Pinning,
    floors: Arc<[Sha256]>,
}

/// Where a site's pins come from.
#[derive(Clone, Debug)]
enum Pinning {
    Given(Arc<Pins>),
    Remembered,
}

impl Site {
    /// A site with no trust pin, so it accepts any policy until it is [`pinned`](Self::pinned).
    ///
    /// The crate `ziggurat` makes a site with the standard folders, and asks for the pin.
    pub fn new(vault: VaultReader, mut home: Home) -> Self {
        home.cache.take_if(|cache| cache.starts_with(vault.path()));
        Self {
            vault,
            home: Arc::new(home),
            pinning: Pinning::Given(Arc::default()),
            floors: Arc::default(),
        }
    }

    /// The same site, accepting only a trust policy with one of these fingerprints.
    pub fn pinned(self, pins: &[Sha256]) -> Self {
        let pins = Pins { fingerprints: pins.into(), follow_upgrade: false };
        Self { pinning: Pinning::Given(pins.into()), ..self }
    }

    /// Like [`pinned`](Self::pinned), for a client's pins. Nobody retypes those, so they also
    /// follow a signed upgrade to history.
    pub fn pinned_for_client(self, pins: &[Sha256]) -> Self {
        let pins = Pins { fingerprints: pins.into(), follow_upgrade: true };
        Self { pinning: Pinning::Given(pins.into()), ..self }
    }

    /// The same site, under the [`RememberedPin`]. If there is none, the first policy that has a
    /// key becomes it.
    pub fn with_remembered_pin(self) -> Self {
        Self { pinning: Pinning::Remembered, ..self }
    }

    /// The same site, refusing a vault that lacks a receipt with one of these hashes.
    pub fn with_floors(self, floors: &[Sha256]) -> Self {
        Self { floors: floors.into(), ..self }
    }

    /// The same site, with a handle on the vault as it is now.
    ///
    /// # Errors
    ///
    /// Fails if the vault's folder can no longer be opened.
    pub fn reopen(&self) -> Result<Self, FileError> {
        Ok(Self { vault: self.vault.reopen()?, ..self.clone() })
    }

    /// The handle that reads the vault.
    pub fn vault(&self) -> &VaultReader {
        &self.vault
    }

    /// The fingerprints that were given to [`pinned`](Self::pinned).
    pub fn pins(&self) -> &[Sha256] {
        match &self.pinning {
            Pinning::Given(pins) => &pins.fingerprints,
            Pinning::Remembered => &[],
        }
    }

    /// Whether it is under the [`RememberedPin`].
    pub fn uses_remembered_pin(&self) -> bool {
        matches!(self.pinning, Pinning::Remembered)
    }

    /// The pins that hold now, given or remembered, for a policy with this `vault_id`.
    ///
    /// # Errors
    ///
    /// Fails if the remembered pin cannot be read.
    pub fn pins_in_force(&self, vault_id: Option<Uuid>) -> Result<Pins, StateError> {
        Ok(match &self.pinning {
            Pinning::Given(pins) => Pins::clone(pins),
            Pinning::Remembered => {
                RememberedPin::find(self, vault_id)?.map(|it| it.pins()).unwrap_or_default()
            }
        })
    }

    /// The `vault_id` that this machine has seen in a folder, which may be gone by now.
    pub fn vault_id_seen_in(&self, folder: &Utf8Path) -> Option<Uuid> {
        crate::seen::known_id(self, folder).ok()?
    }

    /// The hashes of the receipts that the vault must hold.
    pub fn floors(&self) -> &[Sha256] {
        &self.floors
    }

    /// A folder for one of this vault's caches, if one can be had. Nothing in it is trusted.
    pub fn cache(&self, name: &str) -> Option<Dir> {
        let path = self.home.cache.as_ref()?.join("vaults").join(self.folder_key());
        let folder = home::create(&path).ok()?;
        if !folder.exists(OWNER) {
            Staged::write(&folder, self.vault.path().as_str().as_bytes())
                .ok()?
                .replace(OWNER)
                .ok()?;
        }
        home::create(&path.join(name)).ok()
    }

    /// Opens a file in one of this vault's caches for reading, and creates nothing.
    pub fn open_cache_file(&self, cache: &str, name: &str) -> Option<File> {
        let path = self.home.cache.as_ref()?.join("vaults").join(self.folder_key()).join(cache);
        let mut options = OpenOptions::new();
        // Whoever can write the cache could put a pipe there.
        options.read(true).nonblock(true);
        Some(home::open(&path).ok()??.open_with(name, &options).ok()?.into_std())
    }

    /// Waits for this vault's lock `name`, which is held until it is dropped. Locks are files in
    /// the cache folder, so without that folder there is no lock.
    pub fn lock(&self, name: &str) -> Option<Lock> {
        // The folder keeps its released name, so that an older binary waits for the same lock.
        ziggurat_atomic::lock(&self.cache("turns")?, name, None).ok()
    }

    /// Removes the caches of vaults that no longer exist.
    pub fn remove_orphaned_caches(&self) {
        let Some(cache) = &self.home.cache else { return };
        let Ok(Some(vaults)) = home::open(&cache.join("vaults")) else { return };
        for name in vaults.entries().into_iter().flatten().flatten().map(|entry| entry.file_name())
        {
            let owner = vaults.open_dir(&name).and_then(|folder| folder.read_to_string(OWNER));
            if owner.is_ok_and(|owner| matches!(home::open(Utf8Path::new(&owner)), Ok(None))) {
                let _ = vaults.remove_dir_all(&name);
            }
        }
    }

    /// A path in the state folder.
    pub(crate) fn state_path(&self, name: &str) -> Result<Utf8PathBuf, StateError> {
        let state = &self.home.state;
        if state.starts_with(self.vault.path()) {
            return Err(StateError::InsideVault(state.clone()));
        }
        Ok(state.join(name))
    }

    /// A path in the part of the state folder that belongs to this vault's folder.
    pub(crate) fn own_path(&self, name: &str) -> Result<Utf8PathBuf, StateError> {
        Ok(self.state_of(self.vault.path())?.join(name))
    }

    /// The part of the state folder that belongs to the vault in `folder`.
    pub(crate) fn state_of(&self, folder: &Utf8Path) -> Result<Utf8PathBuf, StateError> {
        Ok(self.state_path("folders")?.join(key_of(folder)))
    }

    /// Whether a given or a remembered pin keeps it from accepting any policy.
    pub fn is_pinned(&self) -> bool {
        self.uses_remembered_pin() || !self.pins().is_empty()
    }

    /// Where hooks keep what they have given in each conversation.
    ///
    /// # Errors
    ///
    /// Fails if the state folder lies inside the vault.
    pub fn conversations_folder(&self) -> Result<Utf8PathBuf, StateError> {
        self.own_path("conversations")
    }

    pub(crate) fn unusable(&self, cause: io::Error) -> StateError {
        StateError::Unusable { path: self.home.state.clone(), cause: cause.to_string() }
    }

    fn folder_key(&self) -> String {
        key_of(self.vault.path())
    }
}

fn key_of(folder: &Utf8Path) -> String {
    format!("{:.32}", Sha256::of(folder.as_str()))
}
