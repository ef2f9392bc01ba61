use std::fmt;

use cap_std::fs::Dir;
use rustc_hash::FxHashMap;

use super::store::{Store, shelf};
use super::sync::Job;
use super::vector::Vector;
use crate::{DocId, Document, Error, Passage, sorted_set};

/// A model that turns texts into vectors.
pub trait Embedder: Sync {
    /// The name under which its vectors are cached.
    fn model(&self) -> &str;

    /// One vector for each text, in order.
    fn embed(
        &self,
        texts: &[&str],
    ) -> Result<Vec<Vec<f32>>, Box<dyn std::error::Error + Send + Sync>>;
}

/// An immutable snapshot of the passage vectors of some documents, held in memory.
pub struct Vectors {
    documents: FxHashMap<DocId, Box<[(Passage, Vector)]>>,
    dimensions: Option<usize>,
}

impl Vectors {
    /// Brings the cache in `dir` to `wanted`, embedding only passages that it has not seen.
    ///
    /// `progress(done, total)` counts those passages. Work done before a failure is kept. On
    /// success, the vectors of other passages and of other models are removed.
    pub fn sync(
        dir: &Dir,
        wanted: &[DocId],
        fetch: &(dyn Fn(&DocId) -> Option<Document> + Sync),
        embedder: &dyn Embedder,
        progress: &dyn Fn(usize, usize),
    ) -> Result<Self, Error> {
        let wanted = &sorted_set(wanted);
        let store = Job { shelf: shelf(dir), wanted, fetch, embedder, progress }.run()?;
        Ok(Self::select(&store, wanted))
    }

    /// What is cached for `wanted`, which may be nothing. It neither embeds, writes nor waits.
    pub fn open(dir: &Dir, model: &str, wanted: &[DocId]) -> Result<Self, Error> {
        let shelf = shelf(dir);
        let names = shelf.names()?;
        let (mut store, used) = Store::load(shelf, &names, model);
        if used < names.len() {
            // A writer may have just replaced the files that were listed.
            store = Store::load(shelf, &shelf.names()?, model).0;
        }
        Ok(Self::select(&store, wanted))
    }

    /// Removes all vectors from `dir`. The cache of words stays.
    pub fn discard(dir: &Dir) -> Result<(), Error> {
        shelf(dir).clear()
    }

    /// How many of the wanted documents are embedded in full.
    pub fn len(&self) -> usize {
        self.documents.len()
    }

    /// Whether no document is embedded, so that there is no use in embedding a query.
    pub fn is_empty(&self) -> bool {
        self.documents.is_empty()
    }

    fn select(store: &Store, wanted: &[DocId]) -> Self {
        let embedded = |id: &DocId| {
            let passages = store.documents.get(id)?.iter();
            let vectors =
                passages.map(|(passage, key)| Some((*passage, store.vectors.get(key)?.clone())));
            Some((*id, vectors.collect::<Option<_>>()?))
        };
        Self {
            documents: wanted.iter().filter_map(embedded).collect(),
            dimensions: store.dimensions(),
        }
    }

    pub(super) fn comparable(&self, values: &[f32]) -> Result<Vector, Error> {
        if self.dimensions.is_some_and(|dimensions| dimensions != values.len()) {
            return Err(Error::BadVector("a vector of another length than those in the cache"));
        }
        Vector::new(values)
    }

    /// The passage of a document that is closest to `query`, with its cosine.
    pub(super) fn closest(&self, id: &DocId, query: &Vector) -> Option<(f32, Passage)> {
        let passages = self.documents.get(id)?.iter().rev();
        let scored = passages.map(|(passage, vector)| (vector.cosine(query), *passage));
        scored.max_by(|a, b| a.0.total_cmp(&b.0))
    }
}

impl fmt::Debug for Vectors {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Vectors").field("documents", &self.len()).finish_non_exhaustive()
    }
}
