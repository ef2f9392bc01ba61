//! Sharing a vault with a team, over a Git remote that is not trusted.
//!
//! ```no_run
//! use ziggurat::{Trust, Vault, sync::{Attendance, Orders}};
//!
//! let vault = Vault::open("memory", Trust::remembered())?;
//! let synced = vault.sync(&Orders::default(), Attendance::Script)?;
//! println!("sent {}, and received {}", synced.sent, synced.received);
//! # Ok::<(), ziggurat::Error>(())
//! ```

use std::path::Path;

use camino::Utf8PathBuf;
use ziggurat_canon::{Sha256, VaultPath};
use ziggurat_cmdline::{Advice, CommandLine, Step, launch::Launch};
use ziggurat_receipt::Policy;
use ziggurat_state::{Counts, SyncFolder};
pub use ziggurat_state::{Link, Period};
pub use ziggurat_sync::{
    Attendance, Background, News, NoteStatus, Occasion, Orders, OwnNote, PageUse, Reminder, Remote,
    Settings, Synced, Usage, leave_terminal,
};
use ziggurat_sync::{Error as SyncError, Joining, Syncer};
use ziggurat_vault::{Root, host, layout};

use crate::{Builder, Result, Trust, Vault, files};

/// A remote's vault, before anything of it is trusted. Dropping it leaves nothing behind.
#[derive(Debug)]
pub struct Invitation {
    builder: Builder,
    vault: Vault,
    joining: Option<Joining>,
}

impl Builder {
    /// Fetches the vault at `remote`, to join it in `folder`.
    ///
    /// # Errors
    ///
    /// Fails with `sync.no-git`, `sync.unreachable` or `sync.timeout`.
    pub fn invitation(
        self,
        remote: Remote,
        folder: impl AsRef<Path>,
        attendance: Attendance,
    ) -> Result<Invitation> {
        let root = Root::create(&host::resolve(host::utf8(folder.as_ref())?)?)?;
        let vault = self.clone().defer_checks().finish(root)?;
        let mut invitation = Invitation { builder: self, vault, joining: None };
        let vault = &invitation.vault;
        invitation.joining = Some(Joining::look(vault.site(), remote, attendance, vault.now())?);
        Ok(invitation)
    }
}

impl Invitation {
    /// The policy in force there, under the builder's pins or, with none, by the remote's own word.
    ///
    /// # Errors
    ///
    /// Fails with `sync.no-vault` or `trust.pin-mismatch`.
    pub fn policy(&self) -> Result<Policy> {
        Ok(self.joining.as_ref().ok_or(SyncError::NoVault)?.policy(self.vault.pins())?)
    }

    /// Makes the folder a vault that syncs, and that remembers one of these pins. Its first
    /// [`sync`](Vault::sync) brings the pages.
    ///
    /// # Errors
    ///
    /// As for [`policy`](Self::policy), or with `file.exists` if the folder holds anything else.
    pub fn accept(mut self, pins: &[Sha256], settings: &Settings) -> Result<Vault> {
        let joining = self.joining.take().ok_or(SyncError::NoVault)?;
        joining.join(&self.vault.root()?, pins, settings)?;
        let mut builder = self.builder.clone().defer_checks();
        builder.trust = Trust { floors: builder.trust.floors, ..Trust::remembered() };
        builder.open(self.vault.path())
    }
}

impl Drop for Invitation {
    fn drop(&mut self) {
        if let (None, Ok(folder)) = (self.vault.link(), SyncFolder::of(self.vault.site())) {
            let _ = ziggurat_sync::forget_remote(&folder);
            files::remove_if_empty(self.vault.path());
        }
    }
}

impl Vault {
    /// Where and how this machine syncs the vault, if it does.
    pub fn link(&self) -> Option<Link> {
        Link::load(self.site()).ok()?
    }

    /// Like [`link`](Self::link). A vault that was moved here first takes over its old folder's link.
    pub fn link_after_move(&self) -> Option<Link> {
        Link::load_after_move(self.site()).ok()?
    }

    /// Makes the vault sync with `remote`, by the `git` and the environment that this process has.
    /// Says whether the remote held no vault before. Nothing is sent yet.
    ///
    /// # Errors
    ///
    /// Fails with `trust.empty`, with `sync.other-repository`, or if the remote cannot be reached.
    pub fn set_remote(
        &self,
        remote: Remote,
        settings: &Settings,
        attendance: Attendance,
    ) -> Result<bool> {
        let (policy, now) = (self.policy()?, self.now());
        ziggurat_state::require_key_in_use(&policy, now)?;
        Ok(Joining::look(self.site(), remote, attendance, now)?.link(&policy, settings, now)?)
    }

    /// Changes how this machine syncs.
    ///
    /// # Errors
    ///
    /// Fails with `sync.no-remote`.
    pub fn change_sync(&self, settings: &Settings) -> Result<()> {
        Ok(settings.save(self.site())?)
    }

    /// Stops syncing on this machine.
    ///
    /// # Errors
    ///
    /// Fails with `sync.no-remote`.
    pub fn leave(&self) -> Result<()> {
        Ok(ziggurat_sync::leave(self.site())?)
    }

    /// Sends, receives and builds. It embeds nothing: [`embed`](Self::embed) does that.
    ///
    /// # Errors
    ///
    /// Fails with `sync.no-remote`, `sync.unreachable`, `sync.timeout` or `sync.busy`, or on a
    /// vault-wide error. A part that was left undone is among the result's problems.
    pub fn sync(&self, orders: &Orders, attendance: Attendance) -> Result<Synced> {
        let build = || {
            self.build_indexes().map(|built| built.survey).map_err(|error| SyncError::Build {
                advice: Box::new(
                    Advice::new(error.code(), error.hint()).then(error.next_step().cloned()),
                ),
                message: error.to_string(),
            })
        };
        let (site, root, clock) = (self.site().reopen()?, self.root()?, self.clock.clone());
        Ok(Syncer { site, root, clock, build: &build, commands: self.command_line(), attendance }
            .run(orders)?)
    }

    /// Has a sync send a file that it would keep here. A setting goes with `orders`, once. Anything
    /// else is sent until a reviewer has decided on it.
    ///
    /// # Errors
    ///
    /// Fails with `sync.not-found` unless it is an inbox file, a record, a proposal or, on a
    /// reviewer's machine, a setting.
    pub fn ask_to_send(&self, path: VaultPath, orders: &mut Orders) -> Result<()> {
        if path.folder_and_name().0 == layout::CONFIG && self.command_line().can_take(&Step::Triage)
        {
            orders.send.push(path);
            return Ok(());
        }
        Ok(ziggurat_sync::ask_to_send(self.site(), &path)?)
    }

    /// Starts syncs in the background, by running `program`, the `ziggurat` binary.
    pub fn background(&self, program: Utf8PathBuf) -> Background {
        let launch = Launch {
            program,
            root: self.path().into(),
            state_folder: self.folders().state().into(),
            cache_folder: self.folders().cache().into(),
            pins: self.pins().into(),
            floors: self.floors().into(),
        };
        Background { site: self.site().clone(), launch }
    }

    /// The command with which a teammate joins, with the pin and the history floor.
    ///
    /// # Errors
    ///
    /// Fails with `sync.no-remote`, or if the policy is not the pinned one.
    pub fn join_command(&self) -> Result<String> {
        let remote = Remote::parse(&self.link().ok_or(SyncError::NotLinked)?.remote)?.to_string();
        let known = self.known_decisions()?;
        let commands = CommandLine::default().with_pins(&[known.policy().fingerprint()]);
        Ok(commands.with_floors(&known.heads()).render(&Step::Join { remote }))
    }

    /// What the last sync found.
    pub fn news(&self) -> News {
        News::load(self.site())
    }

    /// What a person should hear at a prompt or, with `is_start`, at the start of a conversation.
    pub fn reminders(&self, is_start: bool) -> Vec<Reminder> {
        News::reminders(self.site(), is_start, self.now())
    }

    /// What became of this person's notes, newest first.
    ///
    /// # Errors
    ///
    /// Fails on a vault-wide error.
    pub fn notes(&self) -> Result<Vec<OwnNote>> {
        Ok(ziggurat_sync::own_notes(&self.survey()?, self.now())?)
    }

    /// How often pages were given in this period: on this machine and, for a reviewer, on all.
    pub fn usage(&self, period: Period) -> Usage {
        Usage::of(self.site(), period, self.now())
    }

    /// Counts that an agent was given these pages' text. The hook does so by itself.
    pub fn count_given(&self, pages: &[&VaultPath]) {
        Counts::add(self.site(), pages.iter().map(|page| page.as_str()), self.now());
    }
}
