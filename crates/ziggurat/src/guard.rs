//! Checks that the files which agents obey, such as `AGENTS.md` and skills, are signed.
//!
//! ```no_run
//! use ziggurat::{Trust, Vault};
//!
//! # let fingerprint = "";
//! let vault = Vault::open("memory", Trust::pinned(fingerprint)?)?;
//! for file in vault.guard("my-project")?.report.unsigned() {
//!     println!("{:?} is {}", file.path, file.status);
//! }
//! # Ok::<(), ziggurat::Error>(())
//! ```

use std::path::{Path, PathBuf};

pub use ziggurat_clients::GuardMode;
use ziggurat_clients::hook::{Answer, Event};
pub use ziggurat_guard::{
    FileStanding, FileVerdict, FileView, GuardedFile, Report, Submitted, hook::cannot_check,
};
use ziggurat_guard::{
    Project, Store,
    hook::{self, HookCheck},
    judging_vault,
};
use ziggurat_receipt::History;

use crate::{Builder, Error, Folders, Result, Step, Vault, files};

/// The files that a client would load, and whether each is signed.
#[derive(Debug)]
pub struct Guarded<'a> {
    /// The result.
    pub report: Report,
    project: Project,
    history: std::sync::Arc<History>,
    vault: &'a Vault,
}

impl Builder {
    /// Opens the vault that is to judge the instruction files of `project`: the one that is
    /// `named`, or else the connected one, or else the nearest to the working folder.
    ///
    /// A vault that lies in the project or around it is used only if a client is connected to it,
    /// or a pin was given.
    ///
    /// # Errors
    ///
    /// Fails with `guard.project-vault` if there is no other, and as [`open`](Self::open) does.
    pub fn open_to_guard(self, named: Option<&Path>, project: &Path) -> Result<Vault> {
        match judging_vault(named, project, self.user().as_ref(), !self.trust.pins.is_empty())? {
            Some(vault) => self.open(vault),
            None => self.discover("."),
        }
    }
}

impl Vault {
    /// Checks every file that a client started in `folder` would load.
    ///
    /// # Errors
    ///
    /// Fails if `folder` is not a folder, or if the vault's decisions cannot be verified.
    pub fn guard(&self, folder: impl AsRef<Path>) -> Result<Guarded<'_>> {
        self.require_valid_config()?;
        let (history, project) =
            (self.loader()?.history()?, Project::of_this_user(folder.as_ref())?);
        let report = Report::new(project.all_files(None), history.ledger(), self.now());
        self.guard_store().keep_signed_texts(&report);
        Ok(Guarded { report, project, history, vault: self })
    }

    pub(crate) fn guard_store(&self) -> Store {
        Store::in_state_folder(self.folders().state())
    }
}

impl Guarded<'_> {
    /// A file's text, its warnings, and what changed since it was signed.
    pub fn view(&self, file: &GuardedFile) -> FileView {
        self.vault.guard_store().view(file, self.history.ledger(), self.vault.now())
    }

    /// What must happen before any file can be signed, if anything must.
    pub fn first_step(&self) -> Option<Step> {
        (!self.history.policy().has_history()).then_some(Step::TurnOnHistory)
    }

    /// Puts a copy of each new or changed file into the inbox, for a reviewer to sign. Only the
    /// project's own files are sent, and none that Git ignores.
    ///
    /// # Errors
    ///
    /// Fails if the inbox cannot be written.
    pub fn submit(&self) -> Result<Submitted> {
        Ok(self.report.submit(&self.project, &self.vault.root()?.inbox_writer())?)
    }
}

/// Checks the files that the client holds or is about to load. It always returns in time.
///
/// `open` is called only after those files are recorded in the state folder, so that a conversation
/// which starts while the vault is broken is still judged by what it loaded. With no `state_folder`,
/// the standard one is used.
pub fn answer(
    event: &Event,
    mode: GuardMode,
    state_folder: Option<PathBuf>,
    open: impl FnOnce() -> Result<Vault> + Send + 'static,
) -> Answer {
    let (event, moment) = (event.clone(), event.moment());
    let check = move || {
        let store =
            Store::in_state_folder(Folders::choose(state_folder.clone(), state_folder)?.state());
        let check = HookCheck::start(&event, mode, store, files::system_time())?;
        let vault = open()?;
        vault.require_valid_config()?;
        let report = check.judge(&vault.loader()?, vault.now())?;
        Ok((!report.pass).then(|| hook::objection(mode, moment, &report, &vault.command_line())))
    };
    match hook::within(hook::DEADLINE, check).map_err(Error::from).flatten() {
        Ok(objection) => objection.unwrap_or_default(),
        Err(error) => {
            cannot_check(mode, moment, &format!("{error} [{}]; {}", error.code(), error.hint()))
        }
    }
}
