use std::ops::ControlFlow;

use ziggurat_canon::{Sha256, Timestamp};
use ziggurat_search::{DocId, Document, Index, Query, Relevance, ScoredDocument};
use ziggurat_state::Site;

use crate::{
    Error,
    meaning::{Embedded, Meaning, Model},
};

pub(crate) type Fetch<'a> = &'a (dyn Fn(&DocId) -> Option<Document> + Sync);

/// Orders a set of documents by words and, where a model is set, by meaning.
///
/// It rests on caches that are not trusted, so it only ever says which ID to verify next.
pub struct Ranking {
    words: Index,
    /// Nothing if search by meaning is off. The error says why it is on but cannot be used.
    meaning: Option<Result<Meaning, String>>,
}

/// A query that is ready to be ranked, as often as needed.
#[derive(Debug)]
pub struct Question {
    pub(crate) query: Query,
    embedded: Result<Option<Embedded>, String>,
}

impl Ranking {
    /// Opens the caches called `name` and brings the words up to date. Nothing is embedded.
    ///
    /// # Errors
    ///
    /// [`Error::Search`] if the words cannot be indexed, even in memory.
    pub fn open(
        site: &Site,
        name: &str,
        wanted: &[DocId],
        fetch: Fetch<'_>,
    ) -> Result<Self, Error> {
        let words = Self::sync_words(site, name, None, wanted, fetch)?;
        let mut fetched = wanted.to_vec();
        fetched.retain(|id| words.missing().binary_search(id).is_err());
        let open = |model: Result<Model, String>| Meaning::open(site, name, model?, fetched);
        Ok(Self::new(words, Model::choose(site, None).map(open)))
    }

    /// Embeds the passages that the cache called `name` lacks, if a server is set.
    /// Returns a notice if that failed.
    pub fn embed(site: &Site, name: &str, wanted: &[DocId], fetch: Fetch<'_>) -> Option<String> {
        let embed = |model: Model| {
            model.embed(site, name, wanted, fetch, &|_, _| ControlFlow::Continue(()))
        };
        Model::choose(site, None)?.and_then(embed).err().map(|cause| not_all_embedded(&cause))
    }

    /// The documents that were wanted and could not be fetched.
    pub(crate) fn missing(&self) -> &[DocId] {
        self.words.missing()
    }

    /// Reads a query, and embeds it if search by meaning is on.
    pub fn question(&self, text: &str, now: Timestamp) -> Question {
        self.question_embedded_if(text, now, |query| !query.is_empty())
    }

    /// As [`question`](Self::question), for a search that keeps only relevant hits. The model is
    /// not asked if no closeness could make a hit relevant, as with "yes, run the tests".
    pub(crate) fn question_for_relevant(&self, text: &str, now: Timestamp) -> Question {
        self.question_embedded_if(text, now, Relevance::depends_on_meaning)
    }

    fn question_embedded_if(
        &self,
        text: &str,
        now: Timestamp,
        needs_meaning: fn(&Query) -> bool,
    ) -> Question {
        // If the cache is damaged, ranking finds that too, and reports it.
        let query = self.words.prepare(Query::new(text)).unwrap_or_else(|_| Query::new(text));
        let embedded = match self.meaning.as_ref().filter(|_| needs_meaning(&query)) {
            Some(Ok(meaning)) => meaning.embed(&query, now),
            Some(Err(cause)) => Err(cause.clone()),
            None => Ok(None),
        };
        Question { query, embedded }
    }

    /// The best `limit` documents, and a notice if search by meaning is on but took no part, or
    /// covered only some documents.
    ///
    /// # Errors
    ///
    /// [`Error::Search`] if the cache of words is damaged.
    pub fn rank(
        &self,
        question: &Question,
        limit: usize,
    ) -> Result<(Vec<ScoredDocument>, Option<String>), Error> {
        let cause = match &question.embedded {
            Ok(Some(embedded)) => match embedded.documents.compare(&embedded.query) {
                Ok(comparison) => {
                    let hits = self.words.search_compared(&question.query, &comparison, limit)?;
                    return Ok((hits, embedded.notice.clone()));
                }
                Err(cause) => Some(cause.to_string()),
            },
            Ok(None) => None,
            Err(cause) => Some(cause.clone()),
        };
        let notice = cause.map(|cause| format!("search is by words alone: {cause}"));
        Ok((self.words.search(&question.query, limit)?, notice))
    }

    pub(crate) fn new(words: Index, meaning: Option<Result<Meaning, String>>) -> Self {
        Self { words, meaning }
    }

    /// Brings the words called `name` up to date. With the fingerprint of the `wanted` IDs,
    /// [`reopen_words`](Self::reopen_words) can then open them quickly.
    pub(crate) fn sync_words(
        site: &Site,
        name: &str,
        fingerprint: Option<Sha256>,
        wanted: &[DocId],
        fetch: Fetch<'_>,
    ) -> Result<Index, Error> {
        if let Some(folder) = site.cache(&words_cache(name))
            && let Ok(words) = Index::sync(Some(&folder), wanted, fetch)
        {
            let _ = fingerprint.map(|label| words.bookmark(&folder, *label.as_bytes()));
            return Ok(words);
        }
        // A read-only or full disk must not stop the search.
        Ok(Index::sync(None, wanted, fetch)?)
    }

    pub(crate) fn reopen_words(site: &Site, name: &str, fingerprint: Sha256) -> Option<Index> {
        Index::reopen(&site.cache(&words_cache(name))?, *fingerprint.as_bytes())
    }

    /// Removes the words called `name`, after a search found them damaged.
    pub(crate) fn discard(site: &Site, name: &str) {
        let _ = site.cache(&words_cache(name)).map(|folder| Index::discard(&folder));
    }

    pub(crate) fn meaning(&self) -> Option<&Meaning> {
        self.meaning.as_ref()?.as_ref().ok()
    }
}

impl Question {
    /// How close a document is in meaning, if the model's cosines can be judged.
    pub(crate) fn closeness(&self, id: &DocId) -> Option<f32> {
        let embedded = self.embedded.as_ref().ok()?.as_ref()?;
        embedded.documents.compare(&embedded.query).ok()?.closeness(id)
    }
}

pub(crate) fn not_all_embedded(cause: &str) -> String {
    format!("search is by words alone for what is not embedded yet: {cause}")
}

fn words_cache(name: &str) -> String {
    format!("words-{name}")
}

impl std::fmt::Debug for Ranking {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Ranking").finish_non_exhaustive()
    }
}
