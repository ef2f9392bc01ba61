//! The vectors of one model, as they are kept in files.

use std::io;
use std::sync::Arc;

use cap_std::fs::Dir;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::vector::{StoredVector, Vector};
use crate::cache::Shelf;
use crate::{DocId, Passage};

/// The SHA-256 of the text that was embedded.
pub(super) type Key = [u8; 32];

pub(super) fn shelf(dir: &Dir) -> Shelf<'_> {
    Shelf::new(dir, "vectors", b"ziggurat-vects-1")
}

/// The payload of one file, or of several together.
#[derive(Default, Serialize)]
pub(super) struct Store {
    pub(super) model: String,
    pub(super) documents: FxHashMap<DocId, Vec<(Passage, Key)>>,
    /// All of one length.
    pub(super) vectors: FxHashMap<Key, Vector>,
}

/// A [`Store`] as it is parsed.
#[derive(Deserialize)]
struct StoreFile<'a> {
    model: String,
    documents: FxHashMap<DocId, Vec<(Passage, Key)>>,
    #[serde(borrow)]
    vectors: Vec<(Key, StoredVector<'a>)>,
}

impl Store {
    pub(super) fn new(model: &str) -> Self {
        Self { model: model.to_owned(), ..Self::default() }
    }

    /// All that the files `names` hold for `model`, and how many of them were of use.
    pub(super) fn load(shelf: Shelf, names: &[String], model: &str) -> (Self, usize) {
        let (mut store, mut used) = (Self::new(model), 0);
        for name in names {
            if let Some(part) = Self::read(shelf, name).filter(|part| store.accepts(part)) {
                store.absorb(part);
                used += 1;
            }
        }
        (store, used)
    }

    pub(super) fn save(&self, shelf: Shelf) -> io::Result<String> {
        shelf.add(&postcard::to_stdvec(self).map_err(io::Error::other)?)
    }

    pub(super) fn absorb(&mut self, mut other: Self) {
        if other.vectors.len() > self.vectors.len() {
            std::mem::swap(&mut self.vectors, &mut other.vectors);
        }
        self.documents.extend(other.documents);
        self.vectors.extend(other.vectors);
    }

    pub(super) fn dimensions(&self) -> Option<usize> {
        self.vectors.values().next().map(Vector::dimensions)
    }

    /// Whether every passage of the document has its vector.
    pub(super) fn covers(&self, id: &DocId) -> bool {
        let is_embedded = |(_, key): &(Passage, Key)| self.vectors.contains_key(key);
        self.documents.get(id).is_some_and(|passages| passages.iter().all(is_embedded))
    }

    /// Drops what the sorted `wanted` do not need, and says whether there was any.
    pub(super) fn prune(&mut self, wanted: &[DocId]) -> bool {
        let before = self.documents.len() + self.vectors.len();
        self.documents.retain(|id, _| wanted.binary_search(id).is_ok());
        let used: FxHashSet<_> = self.documents.values().flatten().map(|(_, key)| key).collect();
        self.vectors.retain(|key, _| used.contains(key));
        self.documents.len() + self.vectors.len() < before
    }

    fn read(shelf: Shelf, name: &str) -> Option<Self> {
        let payload = shelf.open(name)?;
        let bytes = Arc::new(payload.read(0..payload.size())?.into_owned());
        let file: StoreFile = postcard::from_bytes(&bytes).ok()?;
        let mut vectors = FxHashMap::with_capacity_and_hasher(file.vectors.len(), <_>::default());
        for (key, stored) in &file.vectors {
            vectors.insert(*key, Vector::within(&bytes, stored)?);
        }
        Some(Self { model: file.model, documents: file.documents, vectors })
    }

    fn accepts(&self, other: &Self) -> bool {
        let dimensions = self.dimensions().or(other.dimensions());
        let fits = |vector: &Vector| Some(vector.dimensions()) == dimensions;
        other.model == self.model && other.vectors.values().all(fits)
    }
}
