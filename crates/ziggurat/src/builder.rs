use std::path::{Path, PathBuf};

use uuid::Uuid;
use ziggurat_canon::{Clock, Limit, Timestamp};
use ziggurat_clients::{User, pin_site};
use ziggurat_loader::Loader;
use ziggurat_receipt::{Policy, TrustedKey};
use ziggurat_state::{Home, Link, RememberedPin, Site};
use ziggurat_vault::{Cause, Root, host, layout};

use crate::{Error, Folders, Result, Trust, Vault, files};

/// The line that stops Git from changing the line ends of signed files.
const GIT_ATTRIBUTE: &str = "authorizations/** -text";

/// Opens a [`Vault`] with other folders or another clock than the standard ones.
#[derive(Clone, Debug)]
pub struct Builder {
    pub(crate) trust: Trust,
    state: Option<PathBuf>,
    cache: Option<PathBuf>,
    clock: Clock,
    checks_config: bool,
    consults_clients: bool,
}

/// What [`Builder::init`] did.
#[derive(Debug)]
#[non_exhaustive]
pub struct Initialized {
    /// The vault.
    pub vault: Vault,
    /// The files that were missing and now exist.
    pub created: Vec<&'static str>,
    /// A line that an existing `.gitattributes` lacks. Without it, Git may break signatures.
    pub missing_git_attribute: Option<&'static str>,
}

impl Builder {
    pub(crate) fn new(trust: Trust) -> Self {
        let clock = Clock::new(files::system_time);
        Self { trust, state: None, cache: None, clock, checks_config: true, consults_clients: true }
    }

    /// Remembers decisions in this folder. A vault opened with a folder of its own does not know
    /// the pin or the revocations that the `ziggurat` command has seen, nor the user's clients.
    pub fn state_folder(self, folder: impl Into<PathBuf>) -> Self {
        Self { state: Some(folder.into()), consults_clients: false, ..self }
    }

    /// Reads the settings of this user's clients even with a [`state_folder`](Self::state_folder).
    /// They say which vault is connected, and their pin counts as the vault's first use.
    pub fn consult_clients(self) -> Self {
        Self { consults_clients: true, ..self }
    }

    /// Keeps caches in this folder.
    pub fn cache_folder(self, folder: impl Into<PathBuf>) -> Self {
        Self { cache: Some(folder.into()), ..self }
    }

    /// Takes the time from `now`, instead of from the system.
    pub fn clock(self, now: impl Fn() -> Timestamp + Send + Sync + 'static) -> Self {
        Self { clock: Clock::new(now), ..self }
    }

    /// Opens the vault even if its configuration is broken or its policy is not the pinned one.
    /// Each job that depends on them still checks them. This is for a server that should recover
    /// once the vault is fixed, and for a revocation that must not wait for that.
    pub fn defer_checks(self) -> Self {
        Self { checks_config: false, ..self }
    }

    /// Opens the vault at `path`.
    ///
    /// # Errors
    ///
    /// As for [`Vault::open`].
    pub fn open(self, path: impl AsRef<Path>) -> Result<Vault> {
        self.finish(Root::open(host::utf8(path.as_ref())?)?)
    }

    /// Opens the nearest vault at or above `start`.
    ///
    /// # Errors
    ///
    /// As for [`Vault::open`].
    pub fn discover(self, start: impl AsRef<Path>) -> Result<Vault> {
        let start = host::resolve(host::utf8(start.as_ref())?)?;
        let mut vault = self.finish(Root::discover(&start)?)?;
        vault.is_nearest = host::resolve(".").is_ok_and(|here| here == start);
        Ok(vault)
    }

    /// Opens the nearest vault at or above `start` or, if there is none, the one that the user's
    /// clients are connected to, or else the only one that this machine syncs.
    ///
    /// # Errors
    ///
    /// As for [`Vault::open`], or with `vault.ambiguous` if they are connected to several.
    pub fn discover_or_connected(self, start: impl AsRef<Path>) -> Result<Vault> {
        let is_inside = Root::discover(&host::resolve(host::utf8(start.as_ref())?)?).is_ok();
        let Some(user) = self.user().filter(|_| !is_inside) else { return self.discover(start) };
        if let Some(connected) = user.connected_vault()? {
            return self.open(connected);
        }
        let joined = Link::all(self.folders()?.state()).into_iter().map(|link| link.vault);
        if let [only] = &Vec::from_iter(joined.filter(|it| Root::open(it).is_ok()))[..] {
            return self.open(only);
        }
        user.require_vaults_in_place()?;
        self.discover(start)
    }

    /// The state and cache folders that a vault would get.
    ///
    /// # Errors
    ///
    /// As for [`Folders::standard`].
    pub fn folders(&self) -> Result<Folders> {
        Folders::choose(self.state.clone(), self.cache.clone())
    }

    /// Creates the files that the vault at `path` lacks. No existing file changes.
    ///
    /// # Errors
    ///
    /// Fails if the folder cannot be written, or if a pin was given and the policy is another.
    pub fn init(self, path: impl AsRef<Path>) -> Result<Initialized> {
        let vault = self.defer_checks().finish(Root::create(host::utf8(path.as_ref())?)?)?;
        // A remembered pin must not keep a lost policy from being made again. It stays as it is.
        if !vault.pins().is_empty() || vault.policy_file().is_ok() {
            Loader::require_pinned_policy(vault.site())?;
        }
        let created = vault.root()?.init()?;
        Ok(Initialized::new(vault, created))
    }

    /// Like [`init`](Self::init), with a policy that trusts this one key. It becomes the
    /// vault's remembered pin.
    ///
    /// # Errors
    ///
    /// Fails with `trust.exists` if the vault already has a policy, and as `init` does.
    pub fn init_with_reviewer(
        self,
        path: impl AsRef<Path>,
        key: TrustedKey,
    ) -> Result<Initialized> {
        let policy = Policy::first(Uuid::new_v4(), &key.reviewer_id, key.public_key)?;
        let vault = self.defer_checks().finish(Root::create(host::utf8(path.as_ref())?)?)?;
        let created = vault.root()?.init_with_policy(&policy).map_err(|error| match error.cause {
            Cause::Exists => {
                let message = format!("{} already has a trust policy", vault.path());
                let hint = "change that policy instead or, if it trusts nobody yet, delete config/trust.yaml";
                Error::new("trust.exists", message, hint)
            }
            _ => error.into(),
        })?;
        RememberedPin::accept(vault.site(), policy.fingerprint(), &policy)?;
        Ok(Initialized::new(vault, created))
    }

    pub(crate) fn user(&self) -> Option<User> {
        self.consults_clients.then(User::current)?.ok()
    }

    pub(crate) fn finish(self, root: Root) -> Result<Vault> {
        let folders = self.folders()?;
        let site = Site::new(root.reader(), Home::new(folders.state(), folders.cache()));
        let site = match &self.trust.pins[..] {
            [] if !self.trust.remembers => site,
            pins => pin_site(site, pins, self.user().as_ref())?,
        };
        let vault = Vault::new(root, site.with_floors(&self.trust.floors), folders, self.clock);
        if self.checks_config {
            vault.require_valid_config()?;
        }
        Ok(vault)
    }
}

impl Initialized {
    fn new(vault: Vault, created: Vec<&'static str>) -> Self {
        let attributes = host::read_text(&vault.path().join(layout::GIT_ATTRIBUTES), Limit::CONFIG);
        let is_there = attributes.is_ok_and(|text| text.contains(GIT_ATTRIBUTE));
        Self { vault, created, missing_git_attribute: (!is_there).then_some(GIT_ATTRIBUTE) }
    }
}
