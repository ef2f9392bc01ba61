use std::fmt;
use std::ops::ControlFlow;

use cap_std::fs::Dir;
use rustc_hash::FxHashMap;

use super::store::{Store, shelf};
use super::sync::Job;
use super::vector::Vector;
use super::{Comparison, known_model};
use crate::{DocId, Document, Error, Passage, Query, sorted_set};

/// With the title, about the 256 tokens that the smallest models read.
const PASSAGE_BYTES: usize = 1_000;

/// A model that turns texts into vectors.
pub trait Embedder: Sync {
    /// The name under which its vectors are cached.
    fn model(&self) -> &str;

    /// One vector for each text, in order.
    ///
    /// # Errors
    ///
    /// If the model cannot be reached or run.
    fn embed(
        &self,
        texts: &[&str],
    ) -> Result<Vec<Vec<f32>>, Box<dyn std::error::Error + Send + Sync>>;

    /// How many bytes at the start of `text` the model can read after `title`. An embedder that
    /// cannot count tokens keeps this default of 1,000.
    fn fitting_bytes(&self, _title: &str, _text: &str) -> usize {
        PASSAGE_BYTES
    }
}

/// An immutable snapshot of the passage vectors of some documents, held in memory.
pub struct Vectors {
    documents: FxHashMap<DocId, Box<[(Passage, Vector)]>>,
    dimensions: Option<usize>,
    pub(super) is_minilm: bool,
    /// The cache's files when they were read.
    files: Vec<String>,
}

impl Vectors {
    /// Brings the cache in `dir` to `wanted`, embedding only passages that it has not seen.
    ///
    /// `progress(done, total)` counts those passages, and may stop the work between two batches.
    /// Work done before a failure is kept. On
    /// success, the vectors of other passages and of other models are removed.
    ///
    /// # Errors
    ///
    /// If the embedder fails or gives unusable vectors, if `dir` cannot be written, with
    /// [`Error::Busy`] if another process is embedding into it, or with [`Error::Stopped`].
    pub fn sync(
        dir: &Dir,
        wanted: &[DocId],
        fetch: &(dyn Fn(&DocId) -> Option<Document> + Sync),
        embedder: &dyn Embedder,
        progress: &dyn Fn(usize, usize) -> ControlFlow<()>,
    ) -> Result<Self, Error> {
        let wanted = &sorted_set(wanted);
        let store = Job { shelf: shelf(dir), wanted, fetch, embedder, progress }.run()?;
        Ok(Self::select(&store, wanted, shelf(dir).stems()?))
    }

    /// What is cached for `wanted`, which may be nothing. It neither embeds, writes nor waits.
    ///
    /// # Errors
    ///
    /// [`Error::Io`] if `dir` cannot be listed.
    pub fn open(dir: &Dir, model: &str, wanted: &[DocId]) -> Result<Self, Error> {
        let shelf = shelf(dir);
        let mut names = shelf.stems()?;
        let (mut store, used) = Store::load(shelf, &names, model);
        if used < names.len() {
            // A writer may have just replaced the files that were listed.
            names = shelf.stems()?;
            store = Store::load(shelf, &names, model).0;
        }
        Ok(Self::select(&store, wanted, names))
    }

    /// Whether the cache in `dir` has changed since this snapshot was taken.
    pub fn is_behind(&self, dir: &Dir) -> bool {
        shelf(dir).stems().is_ok_and(|files| files != self.files)
    }

    /// Whether the `model` of this name can help with `query`. An English-only model is not asked
    /// about other languages, and no model about filler alone, since every text is close to something.
    pub fn can_rank(model: &str, query: &Query) -> bool {
        !query.is_empty() && (query.is_english || !known_model::is_minilm(model))
    }

    /// Prepares to compare the documents with a query, which may have several vectors.
    ///
    /// # Errors
    ///
    /// [`Error::BadVector`] if one of them cannot be compared with those of the documents.
    pub fn compare(&self, query_vectors: &[impl AsRef<[f32]>]) -> Result<Comparison<'_>, Error> {
        let query = query_vectors.iter().map(|values| self.comparable(values.as_ref()));
        Ok(Comparison { vectors: self, query: query.collect::<Result<_, _>>()? })
    }

    /// How many of the wanted documents are embedded in full.
    pub fn len(&self) -> usize {
        self.documents.len()
    }

    /// Whether no document is embedded, so that there is no use in embedding a query.
    pub fn is_empty(&self) -> bool {
        self.documents.is_empty()
    }

    fn select(store: &Store, wanted: &[DocId], files: Vec<String>) -> Self {
        let embedded = |id: &DocId| {
            let passages = store.documents.get(id)?.iter();
            let vectors =
                passages.map(|(passage, key)| Some((*passage, store.vectors.get(key)?.clone())));
            Some((*id, vectors.collect::<Option<_>>()?))
        };
        Self {
            documents: wanted.iter().filter_map(embedded).collect(),
            dimensions: store.dimensions(),
            is_minilm: known_model::is_minilm(&store.model),
            files,
        }
    }

    fn comparable(&self, values: &[f32]) -> Result<Vector, Error> {
        if self.dimensions.is_some_and(|dimensions| dimensions != values.len()) {
            return Err(Error::BadVector("a vector of another length than those in the cache"));
        }
        Vector::new(values)
    }

    pub(super) fn passages(&self, id: &DocId) -> Option<&[(Passage, Vector)]> {
        self.documents.get(id).map(|passages| &**passages)
    }
}

impl fmt::Debug for Vectors {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Vectors").field("documents", &self.len()).finish_non_exhaustive()
    }
}
