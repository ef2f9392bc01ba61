use std::{ops::ControlFlow, sync::Arc};

use parking_lot::{Mutex, MutexGuard};
use uuid::Uuid;
use ziggurat_canon::{PagePath, Timestamp, project::Scope};
use ziggurat_gold::GoldPage;
use ziggurat_loader::Depth;
use ziggurat_search::{DocId, Embedder};
use ziggurat_state::Site;

use crate::{
    Error, Profile, Search, SearchResults, Served,
    error::Halt,
    helper::Helper,
    live::{Live, View},
    ranking::not_all_embedded,
};

/// The longest query that [`Reader::search`] takes. [`Reader::find`] takes longer ones.
pub const MAX_QUERY_CHARS: usize = 1024;

/// Searches one profile, and verifies each hit before it leaves. Threads may share it.
///
/// The review and evidence profiles hold text that nobody signed. Give an agent a
/// [`GoldReader`](crate::GoldReader).
#[derive(Debug)]
pub struct Reader {
    live: Mutex<Live>,
    helper: Helper,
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

    /// Checks that requests can be served, and returns how many texts the index lists.
    ///
    /// # Errors
    ///
    /// On a vault-wide error, or if the index is missing, damaged or from another trust policy.
    pub fn check(&self, now: Timestamp) -> Result<usize, Error> {
        let listed = self.request(now, |view, mut live| {
            live.ranking(view)?;
            Ok(Outcome::without_pages(view.table.count()))
        });
        // Only a program that keeps running asks this.
        self.helper.start();
        listed
    }

    /// Up to `limit` verified matches, best first. The next takes the place of one that fails.
    ///
    /// # Errors
    ///
    /// As for [`check`](Self::check), or [`Error::QueryTooLong`].
    pub fn search(
        &self,
        query: &str,
        limit: usize,
        now: Timestamp,
    ) -> Result<SearchResults, Error> {
        if query.chars().nth(MAX_QUERY_CHARS).is_some() {
            return Err(Error::QueryTooLong);
        }
        self.find(&Search::new(query).limit(limit), now)
    }

    /// As [`search`](Self::search), with more choices and for longer texts.
    ///
    /// # Errors
    ///
    /// As for [`check`](Self::check), or [`Error::SearchTooLong`].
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

    /// The whole verified text behind a citation ID.
    ///
    /// # Errors
    ///
    /// As for [`check`](Self::check), or [`Error::UnknownCitation`] or [`Error::Withheld`].
    pub fn read(&self, citation_id: Uuid, now: Timestamp) -> Result<Served, Error> {
        self.request(now, |view, live| {
            drop(live);
            let chunk = view.table.cited(citation_id)?.ok_or(Error::UnknownCitation)?;
            let served = view.verify(&chunk)?.ok_or(Error::Withheld)?;
            let pages = served.gold().map(|text| text.gold().clone()).into_iter().collect();
            Ok(Outcome { result: served, pages })
        })
    }

    /// For a program that is about to exit after a search that a model server was too slow for.
    /// If the server is still loading its model, this calls `waiting` and waits up to a minute,
    /// because Ollama gives up loading when the client goes away.
    pub fn let_model_load(&self, waiting: &dyn Fn()) {
        let ranking = self.live.lock().ranking.clone();
        ranking.iter().filter_map(|it| it.meaning()).for_each(|it| it.finish_requests(waiting));
    }

    pub(crate) fn pages_out(
        &self,
        scope: Scope<'_>,
        now: Timestamp,
    ) -> Result<Vec<PagePath>, Error> {
        if self.live.lock().outages.is_empty() {
            return Ok(Vec::new());
        }
        self.request(now, |view, live| {
            Ok(Outcome::without_pages(live.outages.pages_out(&view.gate, scope, now)?))
        })
    }

    pub(crate) fn hurry(&self) {
        let mut live = self.live.lock();
        live.gatekeeper.hurry();
        live.outages.is_in_a_hurry = true;
    }

    pub(crate) fn set_model(&self, model: Arc<dyn Embedder + Send>) {
        let mut live = self.live.lock();
        (live.embedded_model, live.ranking) = (Some(model), None);
    }

    pub(crate) fn embed(
        &self,
        now: Timestamp,
        progress: &dyn Fn(usize, usize) -> ControlFlow<()>,
    ) -> Option<String> {
        let model = self.live.lock().model()?;
        let embed = || {
            let (model, view) = (model?, self.live.lock().view(Depth::Folder, now));
            let view = view.map_err(|error| error.to_string())?;
            let wanted = view.ids().map_err(|error| error.to_string())?;
            let (name, fetch) = (Profile::Gold.as_str(), |id: &DocId| view.document(id));
            model.embed(view.gate.loader().site(), name, &wanted, &fetch, progress)
        };
        embed().err().map(|cause| not_all_embedded(&cause))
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
