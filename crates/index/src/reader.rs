use parking_lot::{Mutex, MutexGuard};
use ziggurat_canon::Timestamp;
use ziggurat_gold::GoldPage;
use ziggurat_loader::Depth;
use ziggurat_state::Site;

use crate::{
    Error, Profile, Search, SearchResults,
    error::Halt,
    helper::Helper,
    live::{Live, View},
};

/// The longest query that [`search`](crate::GoldReader::search) takes. `find` takes longer ones.
pub const MAX_QUERY_CHARS: usize = 1024;

/// Searches one profile, and verifies each hit before it leaves. Threads may share it.
///
/// The review and evidence profiles hold text that nobody signed. Give an agent a
/// [`GoldReader`](crate::GoldReader).
#[derive(Debug)]
pub struct Reader {
    pub(crate) live: Mutex<Live>,
    pub(crate) helper: Helper,
}

/// The result of a request, with the signed pages that it gives out.
pub(crate) struct Outcome<T> {
    pub(crate) result: T,
    pub(crate) pages: Vec<GoldPage>,
}

impl Reader {
    /// A reader that has loaded nothing yet, and so cannot fail.
    pub fn new(site: Site, profile: Profile) -> Self {
        Self { live: Mutex::new(Live::new(site, profile)), helper: Helper::default() }
    }

    /// Verified matches, best first. The next takes the place of one that fails.
    ///
    /// # Errors
    ///
    /// As for [`GoldReader::find`](crate::GoldReader::find).
    pub fn find(&self, search: &Search, now: Timestamp) -> Result<SearchResults, Error> {
        search.require_within_limit()?;
        self.request(now, |view, mut live| {
            let (ranking, freshness) = (live.ranking(view)?, search.freshness(view, &mut live)?);
            drop(live);
            let mut outcome = search.run(view, &ranking, &self.helper)?;
            outcome.result.freshness = freshness;
            Ok(outcome)
        })
    }

    /// Runs one request against the vault as it is now. `work` gets the lock on the reader's state,
    /// and should drop it before anything slow.
    ///
    /// The request is run once more, after a closer look, if a cache was damaged or the gate
    /// was in doubt.
    pub(crate) fn request<T>(
        &self,
        now: Timestamp,
        work: impl Fn(&View, MutexGuard<Live>) -> Result<Outcome<T>, Halt>,
    ) -> Result<T, Error> {
        for depth in [Depth::Folder, Depth::Files] {
            let mut live = self.live.lock();
            let view = live.view(depth, now)?;
            match work(&view, live) {
                Ok(Outcome { result, pages }) => {
                    // A page may leave only once its admits are on disk.
                    let admits = pages.iter().map(GoldPage::authorization);
                    self.live.lock().gatekeeper.remember(&view.gate, admits)?;
                    return Ok(result);
                }
                Err(Halt::InDoubt) => {}
                Err(Halt::Failed(Error::Search(_))) if depth == Depth::Folder => {
                    self.live.lock().discard_caches()
                }
                Err(Halt::Failed(error)) => return Err(error),
            }
        }
        Err(Error::Withheld)
    }
}

impl<T> Outcome<T> {
    pub(crate) fn without_pages(result: T) -> Self {
        Self { result, pages: Vec::new() }
    }
}
