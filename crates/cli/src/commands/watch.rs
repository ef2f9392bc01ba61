use std::{
    path::Path,
    sync::mpsc,
    time::{Duration, Instant},
};

use notify::{RecommendedWatcher, RecursiveMode, Watcher};
use ziggurat_vault::layout;

use crate::{
    context::Context,
    failure::{Failure, Result},
};

const INPUTS: [&str; 5] =
    [layout::KNOWLEDGE, layout::AUTHORIZATIONS, layout::BRONZE, layout::PROPOSALS, layout::CONFIG];
/// Lets a page, its receipt and its signature land before one build takes them all.
const QUIET: Duration = Duration::from_millis(60);
/// A vault that never rests is built anyway.
const LONGEST_WAIT: Duration = Duration::from_millis(300);
/// Time alone admits a receipt that was dated ahead, and some file systems send no events.
const HEARTBEAT: Duration = Duration::from_secs(300);

pub(super) fn run(context: &Context) -> Result {
    let root = context.root.path().as_std_path().to_owned();
    let (changed, changes) = mpsc::sync_channel(1);
    let top = root.clone();
    let on_event = move |event: notify::Result<notify::Event>| {
        let matters = |event: notify::Event| {
            event.need_rescan()
                || !event.kind.is_access() && event.paths.iter().any(|path| is_input(&top, path))
        };
        if event.map_or(true, matters) {
            let _ = changed.try_send(());
        }
    };
    let failed = |error| {
        Failure::new(
            "build.watch",
            format!("the vault cannot be watched: {error}"),
            "run `ziggurat build` after each change",
        )
    };
    let mut watcher =
        RecommendedWatcher::new(on_event, notify::Config::default().with_follow_symlinks(false))
            .map_err(failed)?;
    watcher.watch(&root, RecursiveMode::Recursive).map_err(failed)?;

    loop {
        if let Err(failure) = super::build::once(context) {
            context.terminal.fail(&failure);
        }
        if changes.recv_timeout(HEARTBEAT) == Err(mpsc::RecvTimeoutError::Disconnected) {
            return Err(failed(notify::Error::generic("the watcher stopped")));
        }
        let first = Instant::now();
        while first.elapsed() < LONGEST_WAIT && changes.recv_timeout(QUIET).is_ok() {}
    }
}

fn is_input(root: &Path, path: &Path) -> bool {
    let is_leftover =
        path.file_name().and_then(|name| name.to_str()).is_some_and(layout::is_leftover);
    !is_leftover
        && path
            .strip_prefix(root)
            .is_ok_and(|inside| INPUTS.iter().any(|folder| inside.starts_with(folder)))
}
