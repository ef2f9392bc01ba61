//! One sync, from its lock to its news.

use std::time::Duration;

use camino::Utf8PathBuf;
use ziggurat_canon::{Clock, VaultPath};
use ziggurat_cmdline::CommandLine;
use ziggurat_git::{Author, Error as GitError, Git, Program, Refs, Remote};
use ziggurat_loader::Survey;
use ziggurat_state::{Counts, Link, Site, SyncFolder};
use ziggurat_vault::Root;

use crate::{
    Error, Moved, News, Problem, Unsent,
    kind::is_below,
    quick::{SETTLED, Settled},
    reviewer_at,
    signed::{PROPOSAL_BRANCHES, Sides},
    waiting,
};

pub(crate) const LOCK: &str = "running.lock";
/// Held by the one background sync that waits for its turn.
const NEXT_LOCK: &str = "next.lock";
const LOCK_PATIENCE: Duration = Duration::from_secs(60);

/// Who is there while a sync runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Attendance {
    /// A person at a terminal, who can be asked for a password if nothing else works.
    Terminal,
    /// A script, or a person who cannot be asked.
    Script,
    /// Nobody. It has a shorter deadline, and gives way to another that is about to run.
    Nobody,
}

/// What a person asks of one sync, beyond the usual.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Orders {
    /// Settings, or the policy, that a reviewer puts on main although nobody signed them.
    pub send: Vec<VaultPath>,
    /// Files or folders whose local changes give way to main's files. A copy of each is kept.
    pub restore: Vec<VaultPath>,
    /// Whether to fetch what waits, even if no reviewer is known to work here.
    pub as_reviewer: bool,
}

/// What a sync did.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Synced {
    /// What went to the remote.
    pub sent: Moved,
    /// What came from it.
    pub received: Moved,
    /// How many of the files that were sent had been on main before, and were gone.
    pub put_back: usize,
    /// The branch that has what was signed here, if main is protected.
    pub pull_request: Option<String>,
    /// The copies of local files that were replaced.
    pub set_aside: Vec<Utf8PathBuf>,
    /// Whether Git had to ask a question, which it cannot do in the background.
    pub needed_terminal: bool,
    /// Why a part was left undone.
    pub problems: Vec<Error>,
}

/// Syncs one vault.
#[expect(missing_debug_implementations, reason = "it holds a closure")]
pub struct Syncer<'a> {
    /// The vault, with its pins.
    pub site: Site,
    /// The same vault, to write in.
    pub root: Root,
    /// The time.
    pub clock: Clock,
    /// Builds the indexes.
    pub build: &'a dyn Fn() -> Result<Survey, Error>,
    /// How commands are written for the person.
    pub commands: CommandLine,
    /// Who is there.
    pub attendance: Attendance,
}

/// A sync under way.
pub(crate) struct Run<'a> {
    pub(crate) syncer: &'a Syncer<'a>,
    pub(crate) orders: &'a Orders,
    pub(crate) folder: SyncFolder,
    pub(crate) link: Link,
    pub(crate) git: Git,
    pub(crate) is_reviewer: bool,
    /// The counts that the team is sent.
    pub(crate) counts: Counts,
    /// Whether the vault has all that was signed on main.
    pub(crate) has_received: bool,
    pub(crate) unsent: Vec<Unsent>,
    pub(crate) synced: Synced,
}

impl Attendance {
    /// How long all of one sync's Git commands may take together.
    pub(crate) fn patience(self) -> Duration {
        Duration::from_secs(if self == Self::Nobody { 2 * 60 } else { 15 * 60 })
    }

    /// Lists the remote's refs. On a terminal, a failure is tried again with questions allowed.
    /// Says whether that was needed.
    pub(crate) fn first_contact(
        self,
        git: &mut Git,
        folder: &SyncFolder,
        branch: &str,
    ) -> Result<(Refs, bool), Error> {
        match list_refs(git, folder, branch) {
            Err(GitError::Unreachable(_)) if self == Self::Terminal => {
                let asking = git.clone().asking();
                let refs = list_refs(&asking, folder, branch)?;
                // Accepting a host's key, or storing a password, is needed only once.
                let still_asks = list_refs(git, folder, branch).is_err();
                still_asks.then(|| *git = asking);
                Ok((refs, still_asks))
            }
            listed => Ok((listed?, false)),
        }
    }
}

impl Orders {
    pub(crate) fn restores(&self, path: &VaultPath) -> bool {
        self.restore.iter().any(|it| covers(it, path))
    }

    pub(crate) fn require_restorable(&self, sides: &Sides) -> Result<(), Error> {
        let absent = self.restore.iter().find(|it| !sides.main.keys().any(|path| covers(it, path)));
        absent.map_or(Ok(()), |path| Err(Error::NotRestorable(path.to_string())))
    }
}

impl Syncer<'_> {
    /// Sends, receives and builds. With [`Attendance::Nobody`] it does nothing if another such
    /// sync already waits for its turn.
    ///
    /// # Errors
    ///
    /// Fails if the remote cannot be reached, or the vault is not the pinned one. Nothing is lost.
    pub fn run(&self, orders: &Orders) -> Result<Synced, Error> {
        let folder = SyncFolder::of(&self.site)?;
        Link::load_after_move(&self.site)?.ok_or(Error::NotLinked)?;
        let next = match self.attendance {
            Attendance::Nobody => match folder.lock(NEXT_LOCK, Duration::ZERO)? {
                None => return Ok(Synced::default()),
                turn => turn,
            },
            _ => None,
        };
        let _running = lock(&folder)?;
        drop(next);

        let (link, now) = (Link::load(&self.site)?.ok_or(Error::NotLinked)?, self.clock.now());
        let program = Program { path: link.git.clone(), environment: link.environment.clone() };
        let mut run = Run {
            git: Git::new(program, Remote::parse(&link.remote)?, self.attendance.patience()),
            is_reviewer: orders.as_reviewer || reviewer_at(&self.site, &link, now).is_some(),
            counts: Some(Counts::load(&self.site, now))
                .filter(|_| link.shares_counts)
                .unwrap_or_default(),
            syncer: self,
            orders,
            folder,
            link,
            has_received: false,
            unsent: Vec::new(),
            synced: Synced::default(),
        };
        let mut news = News::load(&self.site);
        let outcome = run.sync(&mut news);
        run.folder.remove(&[waiting::REPOSITORY])?;
        let failure = outcome.as_ref().err().or(run.synced.problems.first());
        news.problem = failure.map(|error| Problem::of(error, &self.commands));
        news.finished_at = Some(self.clock.now());
        news.save(&run.folder)?;
        outcome.map(|()| run.synced)
    }
}

impl Run<'_> {
    fn sync(&mut self, news: &mut News) -> Result<(), Error> {
        let (attendance, asked_at) = (self.syncer.attendance, self.syncer.clock.now());
        let (mut refs, asked) =
            attendance.first_contact(&mut self.git, &self.folder, &self.link.branch)?;
        self.synced.needed_terminal = asked;
        let before: Settled = self.folder.kept(SETTLED);
        let fingerprint = self.fingerprint(&before.folders, &refs)?;
        let is_usual = self.orders.send.is_empty() && self.orders.restore.is_empty();
        if is_usual
            && fingerprint.is_some()
            && fingerprint == before.fingerprint
            && self.is_own_ref_in_place(&refs)
        {
            self.synced.pull_request.clone_from(&news.pull_request);
            self.link.received_at = asked_at;
            return Ok(self.link.save(&self.syncer.site)?);
        }

        self.folder
            .keep(SETTLED, &Settled { fingerprint: None, folders: before.folders.clone() })?;
        self.folder.remove(&[waiting::REPOSITORY])?;
        let settled = self.settle_main(&mut refs);
        if self.has_received {
            self.link.received_at = asked_at;
            self.link.save(&self.syncer.site)?;
        }
        // The policy that has just arrived may name this person's key.
        self.is_reviewer |= reviewer_at(&self.syncer.site, &self.link, asked_at).is_some();
        let (sides, mut survey) = (settled?, (self.syncer.build)()?);
        if let Err(error) = self.send_waiting(&survey, &sides, &refs) {
            self.synced.problems.push(error);
        }
        if self.is_reviewer && self.receive_waiting(&survey, &sides, &refs)? {
            survey = (self.syncer.build)()?;
        }
        news.update(self, &survey)?;

        let is_settled = self.synced.problems.is_empty() && sides.folders == before.folders;
        let fingerprint = fingerprint.filter(|_| is_settled);
        Ok(self.folder.keep(SETTLED, &Settled { folders: sides.folders, fingerprint })?)
    }

    pub(crate) fn list_refs(&self) -> Result<Refs, GitError> {
        list_refs(&self.git, &self.folder, &self.link.branch)
    }

    pub(crate) fn author(&self) -> Author<'_> {
        Author { name: &self.link.name, at: self.syncer.clock.now() }
    }
}

/// Waits for any other sync of this vault.
pub(crate) fn lock(folder: &SyncFolder) -> Result<impl Sized + use<>, Error> {
    folder.lock(LOCK, LOCK_PATIENCE)?.ok_or(Error::Busy)
}

fn list_refs(git: &Git, folder: &SyncFolder, branch: &str) -> Result<Refs, GitError> {
    let folders = waiting::REF_FOLDERS.iter().chain([&PROPOSAL_BRANCHES]);
    let patterns = Vec::from_iter(folders.map(|it| format!("{it}*")).chain([branch.into()]));
    git.refs(folder.path(), &Vec::from_iter(patterns.iter().map(String::as_str)))
}

fn covers(file_or_folder: &VaultPath, path: &VaultPath) -> bool {
    file_or_folder == path || is_below(path.as_str(), file_or_folder.as_str())
}
