use std::collections::HashSet;

use parking_lot::Mutex;
use uuid::Uuid;
use ziggurat_canon::Timestamp;
use ziggurat_state::Site;
use ziggurat_vault::Depth;

use crate::{
    Answer, Error, Hit, Profile, Ranking, Served,
    live::{Live, View},
};

/// The longest query.
pub const MAX_QUERY_CHARS: usize = 1024;

/// Searches one profile, and verifies each hit before it leaves. Threads may share it.
///
/// The review and evidence profiles hold text that nobody signed. Give an agent a
/// [`GoldReader`](crate::GoldReader).
#[derive(Debug)]
pub struct Reader {
    live: Mutex<Live>,
}

/// The hits of one look at the vault.
#[derive(Default)]
struct Found {
    answer: Answer,
    served: Vec<Served>,
    /// Whether a hit rested on a receipt that has been rewritten in place.
    outdated: bool,
}

impl Reader {
    /// A reader that has loaded nothing yet, and so cannot fail.
    pub fn new(site: Site, profile: Profile) -> Self {
        Self { live: Mutex::new(Live::new(site, profile)) }
    }

    /// Checks that requests can be served, and returns how many texts the index lists.
    pub fn check(&self, now: Timestamp) -> Result<usize, Error> {
        let mut live = self.live.lock();
        let view = live.view(Depth::Folder, now)?;
        live.ranking(&view).map(|_| view.len())
    }

    /// Up to `limit` verified matches, best first. The next takes the place of one that fails.
    pub fn search(&self, query: &str, limit: usize, now: Timestamp) -> Result<Answer, Error> {
        if query.chars().nth(MAX_QUERY_CHARS).is_some() {
            return Err(Error::QueryTooLong);
        }
        let look = |depth| {
            let mut live = self.live.lock();
            let view = live.view(depth, now)?;
            let ranking = live.ranking(&view)?;
            drop(live);
            find(&view, &ranking, query, limit, now).map(|found| (view, found))
        };
        let (view, found) = match look(Depth::Folder) {
            Ok((_, found)) if found.outdated => look(Depth::Files),
            Err(Error::Search(_)) => {
                self.live.lock().drop_ranking();
                look(Depth::Files)
            }
            first_look => first_look,
        }?;
        self.remember(&view, &found.served)?;
        Ok(found.answer)
    }

    /// The whole verified text behind a citation ID.
    pub fn read(&self, citation_id: Uuid, now: Timestamp) -> Result<Served, Error> {
        for depth in [Depth::Folder, Depth::Files] {
            let view = self.live.lock().view(depth, now)?;
            let chunk = view.cited(citation_id).ok_or(Error::UnknownCitation)?;
            let served = view.verify(chunk).ok_or(Error::Withheld)?;
            if !is_outdated(&view, &served) {
                self.remember(&view, std::slice::from_ref(&served))?;
                return Ok(served);
            }
        }
        Err(Error::Withheld)
    }

    /// A page may leave only once its admits are on disk.
    fn remember(&self, view: &View, served: &[Served]) -> Result<(), Error> {
        let admits = served.iter().filter_map(Served::gold).map(|text| text.gold().authorization());
        Ok(self.live.lock().monitor.remember(view.evidence.site(), admits)?)
    }
}

fn find(
    view: &View,
    ranking: &Ranking,
    query: &str,
    limit: usize,
    now: Timestamp,
) -> Result<Found, Error> {
    let (mut found, mut seen) = (Found::default(), HashSet::new());
    let question = ranking.question(query, now);
    let mut wanted = limit;
    loop {
        let ranked;
        (ranked, found.answer.notice) = ranking.rank(&question, wanted)?;
        let unseen = ranked.iter().filter(|hit| seen.insert(hit.id));
        for (hit, chunk) in unseen.filter_map(|hit| Some((hit, view.chunk(&hit.id)?))) {
            if found.served.len() == limit {
                break;
            }
            match view.verify(chunk) {
                Some(served) if is_outdated(view, &served) => found.outdated = true,
                Some(served) => {
                    let notice = found.answer.notice.clone();
                    found
                        .answer
                        .hits
                        .push(Hit { notice, ..Hit::new(chunk, &served, hit, &question.query) });
                    found.served.push(served);
                }
                None => found.answer.withheld.push(chunk.path.clone()),
            }
        }
        if found.served.len() == limit || ranked.len() < wanted {
            return Ok(found);
        }
        wanted = wanted.saturating_mul(4);
    }
}

fn is_outdated(view: &View, served: &Served) -> bool {
    served.gold().is_some_and(|text| view.evidence.is_outdated_for(text.gold()))
}
