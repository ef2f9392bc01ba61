use std::{error::Error as StdError, time::Duration};

use parking_lot::Mutex;
use ziggurat_canon::Timestamp;
use ziggurat_loopback::Endpoint;
use ziggurat_search::{DocId, Document, Embedder, Hit, Index, Query, Vectors};
use ziggurat_state::Site;

use crate::Error;

const DEFAULT_MODEL: &str = "ziggurat-embed";
const BATCH_TIMEOUT: Duration = Duration::from_secs(60);
const QUERY_TIMEOUT: Duration = Duration::from_secs(2);
/// How long a slow server is left alone, so that not every search waits for it.
const REST_MILLISECONDS: i64 = 10_000;

type Fetch<'a> = &'a (dyn Fn(&DocId) -> Option<Document> + Sync);

/// Orders a set of documents by words and, where an embeddings server is set, by meaning.
///
/// It rests on caches that are not trusted, so it only ever says which ID to verify next.
pub struct Ranking {
    words: Index,
    /// Nothing if search by meaning is off, or the reason that it cannot be had.
    meaning: Option<Result<Meaning, String>>,
}

/// A query that is ready to be ranked, as often as needed.
#[derive(Debug)]
pub struct Question {
    pub(crate) query: Query,
    vector: Option<Result<Vec<f32>, String>>,
}

struct Meaning {
    server: Server,
    vectors: Vectors,
    resting_until: Mutex<Option<Timestamp>>,
}

struct Server {
    endpoint: Endpoint,
    model: String,
}

impl Ranking {
    /// Opens the caches called `name` and brings the words up to date. Nothing is embedded.
    pub fn open(
        site: &Site,
        name: &str,
        wanted: &[DocId],
        fetch: Fetch<'_>,
    ) -> Result<Self, Error> {
        let cached =
            site.cache(&words_cache(name)).map(|folder| Index::sync(Some(&folder), wanted, fetch));
        let words = match cached {
            Some(Ok(words)) => words,
            // A read-only or full disk must not stop the search.
            _ => Index::sync(None, wanted, fetch)?,
        };
        let meaning =
            Meaning::new(site, name, |folder, server| Vectors::open(folder, &server.model, wanted));
        let usable = |meaning: Meaning| match meaning.vectors.is_empty() && !wanted.is_empty() {
            true => Err("nothing is embedded yet; run `ziggurat build`".to_owned()),
            false => Ok(meaning),
        };
        Ok(Self { words, meaning: meaning.map(|meaning| meaning.and_then(usable)) })
    }

    /// Embeds the passages that the cache called `name` lacks, if a server is set.
    /// Returns the reason if that failed.
    pub fn embed(
        site: &Site,
        name: &str,
        wanted: &[DocId],
        fetch: Fetch<'_>,
        progress: &dyn Fn(usize, usize),
    ) -> Option<String> {
        let synced = Meaning::new(site, name, |folder, server| {
            Vectors::sync(folder, wanted, fetch, server, progress)
        });
        synced?.err().map(|cause| by_words_alone(&cause))
    }

    /// Removes the words called `name`. Opening checks only checksums, which a forged cache passes.
    pub(crate) fn discard(site: &Site, name: &str) {
        let _ = site.cache(&words_cache(name)).map(|folder| Index::discard(&folder));
    }

    /// The documents that were wanted and could not be fetched.
    pub fn missing(&self) -> &[DocId] {
        self.words.missing()
    }

    /// Reads a query, and asks for its vector if search by meaning is on.
    pub fn question(&self, text: &str, now: Timestamp) -> Question {
        let query = Query::new(text);
        // Filler alone must find nothing, and every text is close to something.
        let meaning = self.meaning.as_ref().filter(|_| !query.is_empty());
        Question { vector: meaning.map(|meaning| meaning.as_ref()?.vector_of(&query, now)), query }
    }

    /// The best `limit` documents, and a notice if search by meaning, though on, took no part.
    pub fn rank(
        &self,
        question: &Question,
        limit: usize,
    ) -> Result<(Vec<Hit>, Option<String>), Error> {
        let cause = match (&self.meaning, &question.vector) {
            (Some(Ok(meaning)), Some(Ok(vector))) => {
                match self.words.search_fused(&question.query, &meaning.vectors, vector, limit) {
                    Ok(hits) => return Ok((hits, None)),
                    Err(cause) => Some(cause.to_string()),
                }
            }
            (_, Some(Err(cause))) => Some(cause.clone()),
            _ => None,
        };
        Ok((self.words.search(&question.query, limit)?, cause.as_deref().map(by_words_alone)))
    }
}

impl Meaning {
    fn new(
        site: &Site,
        name: &str,
        load: impl FnOnce(&cap_std::fs::Dir, &Server) -> Result<Vectors, ziggurat_search::Error>,
    ) -> Option<Result<Self, String>> {
        let adapters = match site.vault().config() {
            Ok(config) => config.adapters,
            Err(error) => return Some(Err(error.to_string())),
        };
        let (url, model) = (adapters.embedding_endpoint?, adapters.embedding_model);
        let open = || -> Result<Self, Box<dyn StdError>> {
            let server =
                Server { endpoint: url.parse()?, model: model.unwrap_or(DEFAULT_MODEL.into()) };
            let folder = site
                .cache(&format!("vectors-{name}"))
                .ok_or("there is no cache folder for vectors")?;
            Ok(Self { vectors: load(&folder, &server)?, server, resting_until: Mutex::default() })
        };
        Some(open().map_err(|cause| cause.to_string()))
    }

    fn vector_of(&self, query: &Query, now: Timestamp) -> Result<Vec<f32>, String> {
        use ziggurat_loopback::Error::Timeout;
        if self.resting_until.lock().is_some_and(|until| now < until) {
            return Err(Timeout.to_string());
        }
        let Server { endpoint, model } = &self.server;
        let vectors = ziggurat_loopback::embed(endpoint, model, &[query.text()], QUERY_TIMEOUT);
        if vectors == Err(Timeout) {
            *self.resting_until.lock() = Some(now.plus_milliseconds(REST_MILLISECONDS));
        }
        vectors.map(|vectors| vectors.concat()).map_err(|cause| cause.to_string())
    }
}

impl Embedder for Server {
    fn model(&self) -> &str {
        &self.model
    }

    fn embed(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>, Box<dyn StdError + Send + Sync>> {
        Ok(ziggurat_loopback::embed(&self.endpoint, &self.model, texts, BATCH_TIMEOUT)?)
    }
}

fn words_cache(name: &str) -> String {
    format!("words-{name}")
}

fn by_words_alone(cause: &str) -> String {
    format!("search is by words alone: {cause}")
}

impl std::fmt::Debug for Ranking {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Ranking").finish_non_exhaustive()
    }
}
