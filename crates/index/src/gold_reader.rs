use uuid::Uuid;
use ziggurat_canon::Timestamp;
use ziggurat_gold::GoldText;
use ziggurat_state::Site;

use crate::{Answer, Error, Profile, Reader, Served};

/// The reader to put before an agent: it has no way to Bronze or Silver text.
#[derive(Debug)]
pub struct GoldReader(Reader);

impl GoldReader {
    /// A reader that has loaded nothing yet, and so cannot fail.
    pub fn new(site: Site) -> Self {
        Self(Reader::new(site, Profile::Gold))
    }

    /// Checks that requests can be served, and returns how many pages the index lists.
    pub fn check(&self, now: Timestamp) -> Result<usize, Error> {
        self.0.check(now)
    }

    /// Up to `limit` pages that pass every rule at `now`, best first.
    pub fn search(&self, query: &str, limit: usize, now: Timestamp) -> Result<Answer, Error> {
        self.0.search(query, limit, now)
    }

    /// The page behind a citation ID, if it passes every rule at `now`.
    pub fn read(&self, citation_id: Uuid, now: Timestamp) -> Result<GoldText, Error> {
        match self.0.read(citation_id, now)? {
            Served::Gold(text) => Ok(*text),
            _ => Err(Error::UnknownCitation),
        }
    }
}
