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

use ziggurat_canon::InboxPath;
pub use ziggurat_clients::GuardMode;
use ziggurat_clients::hook::{Answer, Event, Moment};
pub use ziggurat_guard::{
    Approvals, Effect, FileStanding, FileVerdict, FileView, GuardedFile, Owner, PartView, Question,
    Report, Stop, Submitted, TRIAL_DAYS, hook::cannot_check,
};
use ziggurat_guard::{
    Person, Project, Store,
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
    store: Store,
    vault: &'a Vault,
}

impl Builder {
    /// Opens the vault that is to judge the instruction files of `project`: the one that is
    /// `named`, or else the connected one, or else the nearest to the working folder, or else
    /// the one that this machine has joined.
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
            None => self.discover_or_connected("."),
        }
    }
}

impl Vault {
    /// Checks every file that a client started in `folder` would load, by signatures alone.
    ///
    /// # Errors
    ///
    /// Fails if `folder` is not a folder, or if the vault's decisions cannot be verified.
    pub fn guard(&self, folder: impl AsRef<Path>) -> Result<Guarded<'_>> {
        self.guard_with(folder, Approvals::None)
    }

    /// Like [`guard`](Self::guard), and also lets pass what was approved on this machine.
    ///
    /// # Errors
    ///
    /// As for `guard`.
    pub fn guard_with(
        &self,
        folder: impl AsRef<Path>,
        approvals: Approvals,
    ) -> Result<Guarded<'_>> {
        self.require_valid_config()?;
        let (history, store) = (self.loader()?.history()?, self.guard_store());
        let project = Project::of_this_user(folder.as_ref())?.with_store(&store);
        let files = project.all_files(None);
        let report = Report::on_this_machine(files, &history, &store, approvals, self.now())?;
        Ok(Guarded { report, project, history, store, vault: self })
    }

    /// The prompts that the guard stopped in the last day, and that nothing has since got past.
    pub fn guard_stops(&self) -> Vec<Stop> {
        self.guard_store().stops(self.now())
    }

    pub(crate) fn guard_store(&self) -> Store {
        Store::in_state_folder(self.folders().state())
    }

    fn person(&self) -> Person {
        let needs_one = || self.policy_file().is_ok_and(|policy| policy.threshold() == 1);
        if self.reviewer().is_some() && needs_one() {
            Person::SignsAlone
        } else {
            Person::NeedsReviewer
        }
    }
}

impl Guarded<'_> {
    /// A file's text, its warnings, and what changed since it was signed or approved. Nothing if it
    /// cannot be read.
    pub fn view(&self, file: &GuardedFile) -> FileView {
        self.store.view(file, self.history.ledger(), self.vault.now()).unwrap_or_default()
    }

    /// The one thing that the person at this machine can do to go on, and what it does.
    pub fn next_step(&self) -> Option<(&'static str, Step)> {
        self.report.next_step(self.vault.person())
    }

    /// What that person could approve. Show each to them, and never answer for them.
    pub fn questions(&self) -> impl ExactSizeIterator<Item = Result<Question<'_>>> {
        let (ledger, now) = (self.history.ledger(), self.vault.now());
        self.report.questions(&self.project, &self.store, ledger, now).map(|it| Ok(it?))
    }

    /// Records their yes. For a file of the team's, it returns the copy that is now in the inbox.
    ///
    /// # Errors
    ///
    /// Fails if the inbox or the state folder cannot be written.
    pub fn approve(&self, question: &Question<'_>) -> Result<Option<InboxPath>> {
        let now = self.vault.now();
        let sent = question.approve(&self.store, &self.vault.root()?.inbox_writer(), now)?;
        self.store.forget_stops(self.project.start(), now);
        Ok(sent)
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
/// the standard one is used. `catch_up` is called before a stop that a new signature could prevent,
/// and may wait briefly for a sync.
pub fn answer(
    event: &Event,
    mode: GuardMode,
    state_folder: Option<PathBuf>,
    open: impl FnOnce() -> Result<Vault> + Send + 'static,
    catch_up: impl FnOnce(&Vault) + Send + 'static,
) -> Answer {
    let (own_event, moment) = (event.clone(), event.moment());
    if !moment.is_guarded() {
        return Answer::default();
    }
    let folders = Folders::choose(state_folder.clone(), state_folder);
    let store = folders.map(|folders| Store::in_state_folder(folders.state()));
    let own_store = store.clone();
    let check = move || {
        let check = HookCheck::start(&own_event, mode, own_store?, files::system_time())?;
        let vault = open()?;
        vault.require_valid_config()?;
        let mut report = check.judge(&vault.loader()?, vault.now())?;
        let would_stop = mode.stops() && matches!(moment, Moment::Prompt | Moment::ToolCall);
        if would_stop && report.may_be_signed_since() {
            catch_up(&vault);
            report = check.judge(&vault.loader()?, vault.now())?;
        }
        let object =
            || hook::objection(mode, moment, &report, vault.person(), &vault.command_line());
        Ok((!report.pass).then(object))
    };
    let refusal = hook::against_approving(mode, event);
    if let Some(refusal) = refusal.clone().filter(|it| it.stop.is_some()) {
        return refusal;
    }
    let answer = match hook::within(hook::DEADLINE, check).map_err(Error::from).flatten() {
        Ok(objection) => objection.or(refusal).unwrap_or_default(),
        Err(error) => {
            cannot_check(mode, moment, &format!("{error} [{}]; {}", error.code(), error.hint()))
        }
    };
    store.iter().for_each(|it| hook::remember_answer(it, event, &answer, files::system_time()));
    // That prompts will be stopped is no news once one has been.
    let is_late = moment == Moment::Start && mode.stops() && !event.client().shows_start_at_once();
    if is_late || event.is_only_for_guard() && answer.stop.is_none() {
        Answer::default()
    } else {
        answer
    }
}
