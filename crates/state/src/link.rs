//! Where this machine syncs a vault to, and the folder in which sync keeps its files.

use std::{collections::BTreeMap, io, time::Duration};

use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use uuid::Uuid;
use ziggurat_atomic::{Lock, Staged};
use ziggurat_canon::{Timestamp, Version};

use crate::{Period, Site, StateError, home, json_file};

pub(crate) const FOLDER: &str = "sync";
const LINK: &str = "link.json";

/// What was saved when a person joined, and when a sync last succeeded.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Link {
    /// The version of this file's format.
    pub schema_version: Version<1>,
    /// The vault's folder.
    pub vault: Utf8PathBuf,
    /// The vault's ID, by which the link is found again after the folder has moved.
    pub vault_id: Option<Uuid>,
    /// The remote's address. It may hold a password.
    pub remote: String,
    /// The whole name of the branch that holds what was signed.
    pub branch: String,
    /// The `git` program.
    pub git: Utf8PathBuf,
    /// Every variable that it is given.
    pub environment: BTreeMap<String, String>,
    /// The random ID in the name of this machine's ref.
    pub machine: String,
    /// Who works here, as notes and counts claim.
    pub name: String,
    /// The reviewer who is known to work here, even if their key is not in `~/.ssh`.
    pub reviewer: Option<String>,
    /// Whether hooks and servers start a sync.
    pub in_background: bool,
    /// Whether it pushes at all. A replica does not.
    pub sends: bool,
    /// Whether the team is sent its counts.
    pub shares_counts: bool,
    /// After this long with no sync, no page is served.
    pub withhold_after: Option<Period>,
    /// When it last had all that was signed on the remote.
    pub received_at: Timestamp,
}

/// The part of the state folder that belongs to one vault's sync.
#[derive(Clone, Debug)]
pub struct SyncFolder {
    site: Site,
    path: Utf8PathBuf,
}

impl Link {
    /// The vault's link, if it syncs on this machine.
    ///
    /// # Errors
    ///
    /// Fails if the state folder cannot be read, or the link's file is damaged.
    pub fn load(site: &Site) -> Result<Option<Self>, StateError> {
        SyncFolder::of(site)?.read(LINK)
    }

    /// Like [`load`](Self::load). If the vault was moved here from a folder that synced, it first
    /// takes that folder's link, so that a move does not silently end the syncing.
    ///
    /// # Errors
    ///
    /// As for `load`.
    pub fn load_after_move(site: &Site) -> Result<Option<Self>, StateError> {
        if let found @ Some(_) = Self::load(site)? {
            return Ok(found);
        }
        let vault_id = || site.vault().policy(&[]).ok()?.vault_id();
        let has_moved =
            |it: &Self| it.vault_id.is_some() && !it.vault.exists() && it.vault_id == vault_id();
        let Some(link) = Self::all(&site.state_path("")?).into_iter().find(has_moved) else {
            return Ok(None);
        };
        let (old, new) = (site.state_of(&link.vault)?, site.own_path("")?);
        let take_over = || -> io::Result<_> {
            home::create(&old)?.rename(FOLDER, &home::create(&new)?, FOLDER)
        };
        take_over().map_err(|error| site.unusable(error))?;
        let link = Self { vault: site.vault().path().into(), ..link };
        link.save(site).map(|()| Some(link))
    }

    /// Every link in a state folder, whether or not its vault is still there.
    pub fn all(state: &Utf8Path) -> Vec<Self> {
        let Ok(Some(folders)) = home::open(&state.join("folders")) else { return Vec::new() };
        let folders =
            folders.entries().into_iter().flatten().flatten().flat_map(|it| it.open_dir());
        let files = folders.flat_map(|folder| folder.read(format!("{FOLDER}/{LINK}")));
        files.flat_map(|bytes| serde_json::from_slice(&bytes)).collect()
    }

    /// Returns once it is safely on disk.
    ///
    /// # Errors
    ///
    /// Fails if the state folder cannot be written.
    pub fn save(&self, site: &Site) -> Result<(), StateError> {
        SyncFolder::of(site)?.write(LINK, self)
    }

    /// Ends the vault's syncing on this machine.
    ///
    /// # Errors
    ///
    /// Fails if the state folder cannot be written.
    pub fn remove(site: &Site) -> Result<(), StateError> {
        SyncFolder::of(site)?.remove(&[LINK])
    }

    /// How long ago it last had all that was signed. A time that is still ahead counts by its
    /// distance, since a sync under a wrong clock must not look fresh until that day comes.
    pub fn age(&self, now: Timestamp) -> Period {
        Period::since(self.received_at, now).max(Period::since(now, self.received_at))
    }

    /// Whether so much time has passed that a page may have been revoked long ago.
    pub fn is_stale(&self, now: Timestamp) -> bool {
        self.withhold_after.is_some_and(|limit| self.age(now) >= limit)
    }
}

impl SyncFolder {
    /// Its folder for copies of the local files that a sync has replaced.
    pub const SET_ASIDE: &str = "set-aside";

    /// The folder of this vault, which may not exist yet.
    ///
    /// # Errors
    ///
    /// Fails if the state folder lies inside the vault.
    pub fn of(site: &Site) -> Result<Self, StateError> {
        Ok(Self { path: site.own_path(FOLDER)?, site: site.clone() })
    }

    /// Where it is.
    pub fn path(&self) -> &Utf8Path {
        &self.path
    }

    /// Reads what [`write`](Self::write) wrote, if anything.
    ///
    /// # Errors
    ///
    /// Fails if the file cannot be read, or is damaged.
    pub fn read<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>, StateError> {
        json_file::read(&self.site, &self.path.join(name))
    }

    /// Writes a file that must not be lost, and returns once it is safely on disk.
    ///
    /// # Errors
    ///
    /// Fails if the folder cannot be written.
    pub fn write(&self, name: &str, value: &impl Serialize) -> Result<(), StateError> {
        json_file::write(&self.site, &self.path.join(name), value)
    }

    /// Reads what [`keep`](Self::keep) wrote, or gives the default.
    pub fn kept<T: DeserializeOwned + Default>(&self, name: &str) -> T {
        let bytes = home::read(&self.path.join(name)).ok().flatten();
        bytes.and_then(|it| postcard::from_bytes(&it).ok()).unwrap_or_default()
    }

    /// Writes a file that the next sync can make again, and does not wait for the disk.
    ///
    /// # Errors
    ///
    /// Fails if the folder cannot be written.
    pub fn keep(&self, name: &str, value: &impl Serialize) -> Result<(), StateError> {
        let keep = || {
            let bytes = postcard::to_stdvec(value).map_err(io::Error::other)?;
            Staged::write(&home::create(&self.path)?, &bytes)?.replace(name)
        };
        keep().map_err(|error| self.site.unusable(error))
    }

    /// Whether a file can be written. If not, a sync cannot even leave word that it has failed.
    pub fn is_writable(&self) -> bool {
        home::create(&self.path).is_ok_and(|folder| Staged::write(&folder, b"\n").is_ok())
    }

    /// Takes the lock `name`, or gives nothing if another process holds it for all of `patience`.
    ///
    /// # Errors
    ///
    /// Fails if the folder cannot be written.
    pub fn lock(&self, name: &str, patience: Duration) -> Result<Option<Lock>, StateError> {
        match home::create(&self.path)
            .and_then(|it| ziggurat_atomic::lock(&it, name, Some(patience)))
        {
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => Ok(None),
            taken => taken.map(Some).map_err(|error| self.site.unusable(error)),
        }
    }

    /// Removes those of these files and folders that are there.
    ///
    /// # Errors
    ///
    /// Fails if the folder cannot be written.
    pub fn remove(&self, names: &[&str]) -> Result<(), StateError> {
        let remove = || -> io::Result<()> {
            let folder = home::create(&self.path)?;
            let entries = folder.entries()?.collect::<io::Result<Vec<_>>>()?;
            let mut found =
                entries.iter().filter(|it| names.iter().any(|name| it.file_name() == *name));
            found.try_for_each(|entry| home::remove(&folder, entry))
        };
        remove().map_err(|error| self.site.unusable(error))
    }
}
