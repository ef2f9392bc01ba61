use std::{
    path::Path,
    sync::{Arc, OnceLock},
};

use camino::Utf8Path;
use ziggurat_canon::{Clock, Sha256, Timestamp};
use ziggurat_cmdline::{CommandLine, REVIEWER_VARIABLE};
use ziggurat_index::GoldReader;
use ziggurat_loader::{KnownDecisions, Loader, Survey};
use ziggurat_receipt::Policy;
use ziggurat_state::Site;
use ziggurat_vault::{Config, Root, host, local_keys};

use crate::{Builder, Folders, Result, Trust};

/// A vault, as this machine sees it. Keep one and share it: clones are cheap, and each job looks
/// at the files as they are at that moment.
#[derive(Clone, Debug)]
pub struct Vault {
    root: Root,
    site: Site,
    folders: Folders,
    /// Whether it was found from the working folder, as a command without `--root` would find it.
    pub(crate) is_nearest: bool,
    pub(crate) clock: Clock,
    pub(crate) reader: Arc<OnceLock<GoldReader>>,
    #[cfg(feature = "model")]
    pub(crate) model: Arc<OnceLock<Option<Arc<ziggurat_model::LazyModel>>>>,
}

impl Vault {
    /// Opens the vault at `path`, with the standard [`Folders`] and the system's clock.
    ///
    /// # Errors
    ///
    /// Fails with `vault.not-found`, with `trust.pin-mismatch` if the policy is not the pinned
    /// one, or with `config.invalid`.
    pub fn open(path: impl AsRef<Path>, trust: Trust) -> Result<Self> {
        Self::builder(trust).open(path)
    }

    /// Starts to open a vault in another way than [`open`](Self::open) does.
    pub fn builder(trust: Trust) -> Builder {
        Builder::new(trust)
    }

    pub(crate) fn new(root: Root, site: Site, folders: Folders, clock: Clock) -> Self {
        Self {
            root,
            site,
            folders,
            is_nearest: false,
            clock,
            reader: Arc::default(),
            #[cfg(feature = "model")]
            model: Arc::default(),
        }
    }

    /// The vault's absolute path, with links resolved.
    pub fn path(&self) -> &Utf8Path {
        self.root.path()
    }

    /// The state and cache folders that it uses.
    pub fn folders(&self) -> &Folders {
        &self.folders
    }

    /// The fingerprints that were given to it. A remembered pin is not among them.
    pub fn pins(&self) -> &[Sha256] {
        self.site.pins()
    }

    /// The hashes of the receipts that it must hold.
    pub fn floors(&self) -> &[Sha256] {
        self.site.floors()
    }

    /// The time on its clock.
    pub fn now(&self) -> Timestamp {
        self.clock.now()
    }

    /// The trust policy in force.
    ///
    /// # Errors
    ///
    /// Fails if it does not parse, or is not the pinned one.
    pub fn policy(&self) -> Result<Policy> {
        Ok(self.known_decisions()?.policy().clone())
    }

    /// The newest withdrawals, which make the highest [floor](Trust::with_floor) that the vault
    /// meets now. A vault without history has none.
    ///
    /// # Errors
    ///
    /// As for [`policy`](Self::policy).
    pub fn heads(&self) -> Result<Vec<Sha256>> {
        Ok(self.known_decisions()?.heads())
    }

    /// What `trust.yaml` holds, whether or not it is pinned or in force.
    pub(crate) fn policy_file(&self) -> Result<Policy> {
        Ok(self.site.vault().reopen()?.policy(&[])?)
    }

    /// Applies the admission rules to every page, and verifies every record and proposal.
    ///
    /// # Errors
    ///
    /// Fails on a vault-wide error. A problem with one file is among the survey's findings.
    pub fn survey(&self) -> Result<Survey> {
        Ok(Survey::of(&self.site, self.now())?)
    }

    /// The reviewer at the keyboard, if that is clear: the one that `ZIGGURAT_REVIEWER` names, the
    /// policy's only one, or the only one with a key in `~/.ssh`. In a vault that syncs, being the
    /// only one is not enough, as most who work on it are no reviewers.
    pub fn reviewer(&self) -> Option<String> {
        #[cfg(feature = "review")]
        if let Some(link) = self.link() {
            return ziggurat_sync::reviewer_at(&self.site, &link, self.now());
        }
        host::variable(REVIEWER_VARIABLE).or_else(|| {
            Some(local_keys::reviewer_here(&self.policy_file().ok()?, self.now())?.into())
        })
    }

    /// Writes steps as commands that find this vault from any folder.
    pub fn command_line(&self) -> CommandLine {
        let (commands, reviewer) = (CommandLine::default().in_vault(self.path()), self.reviewer());
        #[cfg(feature = "review")]
        if reviewer.is_none() && self.link().is_some() {
            return commands.for_non_reviewer();
        }
        commands.for_reviewer(reviewer.as_deref())
    }

    /// Like [`command_line`](Self::command_line), for commands that will be run in this process's
    /// working folder. They name the vault only if they would not find it from there.
    pub fn short_command_line(&self) -> CommandLine {
        match self.is_nearest {
            true => self.command_line().run_inside(),
            false => self.command_line(),
        }
    }

    /// Handles on the vault as it is now, even if its folder was replaced by a fresh clone.
    pub(crate) fn root(&self) -> Result<Root> {
        Ok(self.root.reopen()?)
    }

    pub(crate) fn site(&self) -> &Site {
        &self.site
    }

    /// The vault as it is now, with what the last build learned of its files.
    pub(crate) fn loader(&self) -> Result<Loader> {
        Ok(Loader::cached(&self.site.reopen()?))
    }

    pub(crate) fn known_decisions(&self) -> Result<KnownDecisions> {
        Ok(self.loader()?.known_decisions()?)
    }

    pub(crate) fn config(&self) -> Result<Config> {
        Ok(self.site.vault().reopen()?.config()?)
    }

    /// Makes the checks that [`Builder::defer_checks`] put off.
    ///
    /// # Errors
    ///
    /// Fails with `trust.pin-mismatch` or `config.invalid`.
    pub fn require_valid_config(&self) -> Result<()> {
        Loader::require_pinned_policy(&self.site)?;
        // Loading the receipts remembers their revocations, which a broken setting must not stop.
        self.config().map(drop).inspect_err(|_| drop(Loader::plain(&self.site).history()))
    }
}
