//! What is done before a conversation starts, so that nobody has to remember to build.

use std::{
    ops::ControlFlow,
    time::{Duration, Instant},
};

use ziggurat_canon::Timestamp;
use ziggurat_index::{Error, GoldReader};
use ziggurat_state::Site;

/// How long the start of a conversation may be spent embedding. The next start goes on from there.
const EMBEDDING_TIME: Duration = Duration::from_secs(2);

/// Calls `build` if the index is behind. If that fails, recall says that it is still behind.
pub fn catch_up(reader: &GoldReader, site: &Site, build: &dyn Fn() -> bool, now: Timestamp) {
    let is_behind = match reader.freshness(None, now) {
        Ok(freshness) => freshness.behind_receipts || freshness.pages_changed,
        Err(Error::Missing(_) | Error::Corrupt(_)) => true,
        // With no pin, a build would accept a policy that anyone could have changed.
        Err(Error::PolicyChanged(_)) => site.is_pinned(),
        Err(_) => return,
    };
    if is_behind && !build() {
        return;
    }
    let started = Instant::now();
    reader.embed(now, &|_, _| match started.elapsed() < EMBEDDING_TIME {
        true => ControlFlow::Continue(()),
        false => ControlFlow::Break(()),
    });
}
