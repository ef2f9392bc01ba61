//! Starting a sync that nobody watches. There is no daemon: hooks and servers start one when it is due.
#![expect(clippy::disallowed_methods, reason = "the one place where Ziggurat starts its own sync")]

use std::{
    process::{Command, Stdio},
    thread,
    time::{Duration, Instant},
};

use ziggurat_canon::Timestamp;
use ziggurat_cmdline::{MODEL_VARIABLE, SYNC_VARIABLE, launch::Launch};
use ziggurat_state::{Link, Period, Site, SyncFolder};
use ziggurat_vault::host;

use crate::{News, news::OVERDUE, syncer::LOCK};

const INTERVAL: Period = Period(5 * 60);
const USUAL_WAIT: Duration = Duration::from_secs(2);
/// After a day away a revocation is likely, and a sync over a real network takes a few seconds.
const OVERDUE_WAIT: Duration = Duration::from_secs(6);
const POLL: Duration = Duration::from_millis(10);
/// When a sync was last started in the background.
const STARTED: &str = "started";
/// Git finds these in the saved environment. The agent's socket is only a fallback.
const PASSED_VARIABLES: [&str; 2] = ["SSH_AUTH_SOCK", MODEL_VARIABLE];

/// Why a sync is wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Occasion {
    /// Time has passed. One is started if it is due, and nobody waits for it.
    Routine,
    /// A conversation starts. If the last sync is old, it waits a few seconds for a new one.
    Start,
    /// There is a new note to send, so one is started now.
    Note,
    /// The guard is about to stop a prompt for a file that may be signed already. It waits a few
    /// seconds for a new sync.
    Stop,
}

/// Starts syncs of one vault.
#[derive(Clone, Debug)]
pub struct Background {
    /// The vault.
    pub site: Site,
    /// The program to start, with the same folders and pins.
    pub launch: Launch,
}

impl Background {
    /// The time between two syncs: five minutes, or less if `ZIGGURAT_SYNC_SECONDS` says so.
    pub fn interval() -> Period {
        let asked = host::variable(SYNC_VARIABLE).and_then(|it| it.trim().parse().ok());
        asked.map_or(INTERVAL, |seconds| Period(seconds).min(INTERVAL))
    }

    /// Starts a sync if this occasion calls for one. A failure is left for `status` to report.
    pub fn sync(&self, occasion: Occasion, now: Timestamp) {
        let load = if occasion == Occasion::Start { Link::load_after_move } else { Link::load };
        let link = load(&self.site).ok().flatten().filter(|it| it.in_background);
        let (Some(link), Ok(folder)) = (link, SyncFolder::of(&self.site)) else { return };
        // A clock that was set back must not put off the next sync.
        let is_recent =
            |at: Timestamp| Period::since(at, now) < Self::interval() && !at.is_future(now);
        let is_running = || folder.lock(LOCK, Duration::ZERO).is_ok_and(|lock| lock.is_none());
        let finished_at = || News::load(&self.site).finished_at;
        if matches!(occasion, Occasion::Routine | Occasion::Start) && is_recent(link.received_at) {
            return;
        }
        let before = matches!(occasion, Occasion::Start | Occasion::Stop).then(finished_at);
        let is_due = match occasion {
            Occasion::Note => true,
            Occasion::Stop => !is_running(),
            _ => !folder.kept::<Option<_>>(STARTED).is_some_and(is_recent),
        };
        let has_started = is_due && folder.keep(STARTED, &Some(now)).is_ok() && self.start(&link);

        if let Some(before) = before.filter(|_| has_started || is_running()) {
            let wait = if link.age(now) >= OVERDUE { OVERDUE_WAIT } else { USUAL_WAIT };
            let started = Instant::now();
            while finished_at() == before && started.elapsed() + POLL < wait {
                thread::sleep(POLL);
            }
        }
    }

    /// A client waits until its hook's streams are closed, so the sync is given none of them.
    fn start(&self, link: &Link) -> bool {
        let mut command = Command::new(&self.launch.program);
        command.args(self.launch.background_sync()).current_dir(&self.launch.state_folder);
        let passed = PASSED_VARIABLES.iter().filter_map(|name| Some((name, host::variable(name)?)));
        command.env_clear().envs(passed).envs(&link.environment);
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        // A client may kill its hook's whole process group once it has the answer.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        // A server outlives its syncs, and must collect them.
        command.spawn().map(|mut child| thread::spawn(move || child.wait())).is_ok()
    }
}

/// For the process that [`Background`] starts: gives up the terminal, so that nothing below it can
/// ask a question there. Returns false if another process does this one's work.
///
/// The leader of a process group cannot start a session, so it runs itself again as a child. It does
/// not wait for that: some clients end all the descendants of a server when they quit.
pub fn leave_terminal() -> bool {
    #[cfg(unix)]
    if rustix::process::setsid().is_err()
        && rustix::process::getpgrp() == rustix::process::getpid()
        && let Ok(program) = std::env::current_exe()
    {
        return Command::new(program).args(std::env::args_os().skip(1)).spawn().is_err();
    }
    true
}
