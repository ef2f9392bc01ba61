use std::{
    fmt,
    path::{Path, PathBuf},
    sync::Arc,
};

use uuid::Uuid;
use ziggurat_canon::{Limit, Timestamp};
use ziggurat_receipt::{Policy, TrustedKey};
use ziggurat_vault::{Cause, Root, layout};

use crate::{Error, Folders, Result, Trust, Vault, files};

/// The line that stops Git from changing the line ends of signed files.
const GIT_ATTRIBUTE: &str = "authorizations/** -text";

#[derive(Clone)]
pub(crate) struct Clock(pub(crate) Arc<dyn Fn() -> Timestamp + Send + Sync>);

/// Opens a [`Vault`] with other folders or another clock than the standard ones.
#[derive(Clone, Debug)]
pub struct Builder {
    trust: Trust,
    state: Option<PathBuf>,
    cache: Option<PathBuf>,
    clock: Clock,
    checks_config: bool,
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
        let clock = Clock(Arc::new(files::system_time));
        Self { trust, state: None, cache: None, clock, checks_config: true }
    }

    /// Remembers decisions in this folder. A vault opened with a folder of its own does not know
    /// the revocations that the `ziggurat` command has seen.
    pub fn state_folder(self, folder: impl Into<PathBuf>) -> Self {
        Self { state: Some(folder.into()), ..self }
    }

    /// Keeps caches in this folder.
    pub fn cache_folder(self, folder: impl Into<PathBuf>) -> Self {
        Self { cache: Some(folder.into()), ..self }
    }

    /// Takes the time from `now`, instead of from the system.
    pub fn clock(self, now: impl Fn() -> Timestamp + Send + Sync + 'static) -> Self {
        Self { clock: Clock(Arc::new(now)), ..self }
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
        self.finish(Root::open(files::utf8(path.as_ref())?)?)
    }

    /// Opens the nearest vault at or above `start`.
    ///
    /// # Errors
    ///
    /// As for [`Vault::open`].
    pub fn discover(self, start: impl AsRef<Path>) -> Result<Vault> {
        let start = files::resolve(files::utf8(start.as_ref())?)?;
        let mut vault = self.finish(Root::discover(&start)?)?;
        vault.is_nearest = files::resolve(".").is_ok_and(|here| here == start);
        Ok(vault)
    }

    /// Creates the files that the vault at `path` lacks. No existing file changes.
    ///
    /// # Errors
    ///
    /// Fails if the folder cannot be written, or if a pin was given and the policy is another.
    pub fn init(self, path: impl AsRef<Path>) -> Result<Initialized> {
        let vault = self.defer_checks().finish(Root::create(files::utf8(path.as_ref())?)?)?;
        vault.require_pinned_policy()?;
        let created = vault.root()?.init()?;
        Ok(Initialized::new(vault, created))
    }

    /// Like [`init`](Self::init), with a policy that has history and trusts this one key.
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
        let vault = self.defer_checks().finish(Root::create(files::utf8(path.as_ref())?)?)?;
        let created = vault.root()?.init_with_policy(&policy).map_err(|error| match error.cause {
            Cause::Exists => {
                let message = format!("{} already has a trust policy", vault.path());
                let hint = "change that policy instead or, if it trusts nobody yet, delete config/trust.yaml";
                Error::new("trust.exists", message, hint)
            }
            _ => error.into(),
        })?;
        Ok(Initialized::new(vault, created))
    }

    fn finish(self, root: Root) -> Result<Vault> {
        let folders = Folders::choose(self.state, self.cache)?;
        let vault = Vault::new(root, &self.trust, folders, self.clock);
        if self.checks_config {
            vault.require_valid_config()?;
        }
        Ok(vault)
    }
}

impl Initialized {
    fn new(vault: Vault, created: Vec<&'static str>) -> Self {
        let attributes =
            files::read_text(&vault.path().join(layout::GIT_ATTRIBUTES), Limit::CONFIG);
        let is_there = attributes.is_ok_and(|text| text.contains(GIT_ATTRIBUTE));
        Self { vault, created, missing_git_attribute: (!is_there).then_some(GIT_ATTRIBUTE) }
    }
}

impl fmt::Debug for Clock {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Clock")
    }
}
