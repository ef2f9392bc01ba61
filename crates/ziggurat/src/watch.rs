//! Noticing that a vault has changed.

use std::{
    path::{Path, PathBuf},
    sync::mpsc::{self, Receiver, SyncSender},
    time::{Duration, Instant},
};

use notify::{RecommendedWatcher, RecursiveMode, Watcher as _};
use ziggurat_cmdline::Step;
use ziggurat_vault::{Root, layout};

use crate::{Error, Result, Vault};

const INPUTS: [&str; 5] =
    [layout::KNOWLEDGE, layout::AUTHORIZATIONS, layout::BRONZE, layout::PROPOSALS, layout::CONFIG];
/// Lets a page, its receipt and its signature all arrive, so that one build takes them together.
const QUIET: Duration = Duration::from_millis(60);
/// How long to wait for quiet in a vault that keeps changing.
const LONGEST_WAIT: Duration = Duration::from_millis(300);
/// How often to look whether the vault's folder was replaced, of which no event tells.
const FOLDER_CHECK: Duration = Duration::from_millis(250);
/// Build this often even without an event: a receipt that was dated ahead comes due, and some
/// file systems send no events.
const HEARTBEAT: Duration = Duration::from_secs(300);

/// Tells when a vault should be built again.
#[derive(Debug)]
pub struct Watcher {
    /// The folder that is watched. While it is held open, no new folder can have its identity.
    root: Root,
    events: (SyncSender<()>, Receiver<()>),
    _watcher: RecommendedWatcher,
}

impl Vault {
    /// Starts to watch the files that a build reads.
    ///
    /// # Errors
    ///
    /// Fails with `build.watch` if the system will not watch the folder.
    pub fn watch(&self) -> Result<Watcher> {
        let (root, events) = (self.root()?, mpsc::sync_channel(1));
        Ok(Watcher { _watcher: start(&root, &events.0)?, root, events })
    }
}

impl Watcher {
    /// Waits until a file has changed, the folder was replaced by another, or five minutes passed.
    pub fn wait(&mut self) {
        let started = Instant::now();
        while self.events.1.recv_timeout(FOLDER_CHECK).is_err() && !self.follow_new_folder() {
            if started.elapsed() > HEARTBEAT {
                return;
            }
        }
        let first = Instant::now();
        while first.elapsed() < LONGEST_WAIT && self.events.1.recv_timeout(QUIET).is_ok() {}
        self.follow_new_folder();
    }

    /// Watches the folder that is now at the vault's path, and says whether it is a new one.
    fn follow_new_folder(&mut self) -> bool {
        let new = self.root.reopen().ok().filter(|now| !now.is_same_folder(&self.root));
        let started = new.and_then(|root| Some((start(&root, &self.events.0).ok()?, root)));
        started.map(|new| (self._watcher, self.root) = new).is_some()
    }
}

fn start(root: &Root, changed: &SyncSender<()>) -> Result<RecommendedWatcher> {
    let (top, changed) = (PathBuf::from(root.current_path()?), changed.clone());
    let watched = top.clone();
    let on_event = move |event: notify::Result<notify::Event>| {
        let matters = |event: notify::Event| {
            event.need_rescan()
                || !event.kind.is_access() && event.paths.iter().any(|path| is_input(&top, path))
        };
        if event.map_or(true, matters) {
            let _ = changed.try_send(());
        }
    };
    let config = notify::Config::default().with_follow_symlinks(false);
    let watching = RecommendedWatcher::new(on_event, config).and_then(|mut watcher| {
        watcher.watch(&watched, RecursiveMode::Recursive).map(|()| watcher)
    });
    watching.map_err(|error| {
        let message = format!("the vault cannot be watched: {error}");
        Error::new("build.watch", message, "build after each change").with_step(Step::Build)
    })
}

fn is_input(root: &Path, path: &Path) -> bool {
    let is_leftover =
        path.file_name().and_then(|name| name.to_str()).is_some_and(layout::is_leftover);
    let inside = path.strip_prefix(root);
    !is_leftover
        && inside.is_ok_and(|inside| INPUTS.iter().any(|folder| inside.starts_with(folder)))
}
