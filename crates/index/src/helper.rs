//! A second thread, with which a running server verifies a search's hits in about half the time.

use std::sync::{
    OnceLock,
    atomic::{AtomicUsize, Ordering::Relaxed},
};

use parking_lot::Mutex;
use rayon::{ThreadPool, ThreadPoolBuilder};

/// Fewer items than this are done before another thread has woken up.
const WORTH_WAKING: usize = 4;

/// It has a pool of its own, so that a request never waits behind the host program's work.
#[derive(Debug, Default)]
pub(crate) struct Helper(Mutex<Option<ThreadPool>>);

impl Helper {
    /// Starts the thread, if the machine has a second core. Until then the caller works alone.
    pub(crate) fn start(&self) {
        static HAS_CORES: OnceLock<bool> = OnceLock::new();
        let has_cores = || std::thread::available_parallelism().is_ok_and(|cores| cores.get() > 1);
        if let Some(mut pool) = self.0.try_lock()
            && pool.is_none()
            && *HAS_CORES.get_or_init(has_cores)
        {
            *pool = ThreadPoolBuilder::new().num_threads(1).build().ok();
        }
    }

    /// What `work` makes of each item, in order. The helper takes a share, unless another request
    /// is using it.
    pub(crate) fn map<T: Sync, R: Send + Sync>(
        &self,
        items: &[T],
        work: impl Fn(&T) -> R + Sync,
    ) -> Vec<R> {
        let pool = (items.len() >= WORTH_WAKING).then(|| self.0.try_lock()).flatten();
        let Some(pool) = pool.as_deref().and_then(Option::as_ref) else {
            return items.iter().map(work).collect();
        };
        let slots: Vec<_> = items.iter().map(|item| (item, OnceLock::new())).collect();
        let next = AtomicUsize::new(0);
        let take_turns = || {
            while let Some((item, result)) = slots.get(next.fetch_add(1, Relaxed)) {
                result.get_or_init(|| work(item));
            }
        };
        pool.in_place_scope(|scope| {
            scope.spawn(|_| take_turns());
            take_turns();
        });
        slots.into_iter().filter_map(|(_, result)| result.into_inner()).collect()
    }
}
