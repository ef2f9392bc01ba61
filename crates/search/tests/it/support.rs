use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use cap_std::fs::Dir;
use tempfile::TempDir;
use ziggurat_search::{DocId, Document, Index, Query, ScoredDocument};

/// Documents whose ids hold their places.
pub(crate) struct Pages {
    documents: Vec<Document>,
    fetched: AtomicUsize,
}

impl Pages {
    pub(crate) fn titled(pages: &[(&str, &str)]) -> Self {
        let document =
            |&(title, body): &(&str, &str)| Document { title: title.into(), body: body.into() };
        Self { documents: pages.iter().map(document).collect(), fetched: AtomicUsize::new(0) }
    }

    pub(crate) fn new(bodies: &[impl AsRef<str>]) -> Self {
        Self::titled(&bodies.iter().map(|body| ("", body.as_ref())).collect::<Vec<_>>())
    }

    pub(crate) fn ids(&self) -> Vec<DocId> {
        ids(0..self.documents.len())
    }

    pub(crate) fn fetch(&self, id: &DocId) -> Option<Document> {
        self.fetched.fetch_add(1, Relaxed);
        self.documents.get(place(id)).cloned()
    }

    /// How many fetches there were since the last call.
    pub(crate) fn fetches(&self) -> usize {
        self.fetched.swap(0, Relaxed)
    }

    pub(crate) fn index(&self) -> Index {
        Index::sync(None, &self.ids(), &|id| self.fetch(id)).unwrap()
    }

    pub(crate) fn sync(&self, cache: &Cache, wanted: &[DocId]) -> Index {
        Index::sync(Some(&cache.dir), wanted, &|id| self.fetch(id)).unwrap()
    }

    pub(crate) fn found(&self, query: &str) -> Vec<usize> {
        places(&hits(&self.index(), query))
    }
}

pub(crate) fn ids(places: impl IntoIterator<Item = usize>) -> Vec<DocId> {
    let id = |place: usize| {
        std::array::from_fn(|at| *(place as u32).to_be_bytes().get(at).unwrap_or(&0))
    };
    places.into_iter().map(id).collect()
}

fn place(id: &DocId) -> usize {
    u32::from_be_bytes(*id.first_chunk().unwrap()) as usize
}

pub(crate) fn places(hits: &[ScoredDocument]) -> Vec<usize> {
    hits.iter().map(|hit| place(&hit.id)).collect()
}

pub(crate) fn hits(index: &Index, query: &str) -> Vec<ScoredDocument> {
    index.search(&Query::new(query), usize::MAX).unwrap()
}

/// `wanted` gets the last id, so that it loses any tie.
#[track_caller]
pub(crate) fn assert_first(query: &str, wanted: &str, near_misses: &[&str]) {
    let found = Pages::new(&[near_misses, &[wanted]].concat()).found(query);
    assert_eq!(found.first(), Some(&near_misses.len()), "{query} gave {found:?}");
}

/// Sentences that share no word with any query.
pub(crate) fn padding(bytes: usize) -> String {
    let sentence = "Lorem ipsum dolor sit amet consectetur adipiscing elit.\n";
    sentence.repeat(bytes / sentence.len())
}

pub(crate) struct Cache {
    pub(crate) dir: Dir,
    folder: TempDir,
}

impl Cache {
    pub(crate) fn new() -> Self {
        let folder = TempDir::new().unwrap();
        Self { dir: Dir::open_ambient_dir(&folder, cap_std::ambient_authority()).unwrap(), folder }
    }

    /// All but the locks, in order.
    pub(crate) fn files(&self) -> Vec<PathBuf> {
        let paths = std::fs::read_dir(&self.folder).unwrap().map(|entry| entry.unwrap().path());
        let mut files: Vec<_> =
            paths.filter(|path| path.extension() != Some("lock".as_ref())).collect();
        files.sort();
        files
    }

    pub(crate) fn bytes(&self) -> Vec<u8> {
        self.files().iter().flat_map(|path| std::fs::read(path).unwrap()).collect()
    }

    /// Rewrites every file in place.
    pub(crate) fn damage(&self, change: impl Fn(&mut Vec<u8>)) {
        for path in self.files() {
            let mut bytes = std::fs::read(&path).unwrap();
            change(&mut bytes);
            std::fs::write(path, bytes).unwrap();
        }
    }
}
