use std::error::Error;
use std::sync::Mutex;

use ziggurat_search::{DocId, Embedder, Vectors};

use crate::support::{Cache, Pages};

const TOPICS: [[&str; 2]; 3] = [["car", "vehicle"], ["dog", "puppy"], ["rain", "weather"]];

/// Knows three topics, and remembers what it was asked.
pub(crate) struct Model {
    pub(crate) name: &'static str,
    pub(crate) fails_after: usize,
    pub(crate) distort: fn(&mut Vec<Vec<f32>>),
    pub(crate) seen: Mutex<Vec<String>>,
}

impl Model {
    pub(crate) fn new() -> Self {
        Self { name: "topics", fails_after: usize::MAX, distort: |_| {}, seen: Mutex::default() }
    }

    /// The texts embedded since the last call.
    pub(crate) fn texts(&self) -> Vec<String> {
        std::mem::take(&mut self.seen.lock().unwrap())
    }

    pub(crate) fn sync(
        &self,
        cache: &Cache,
        pages: &Pages,
        wanted: &[DocId],
    ) -> Result<Vectors, ziggurat_search::Error> {
        Vectors::sync(&cache.dir, wanted, &|id| pages.fetch(id), self, &|_, _| {
            std::ops::ControlFlow::Continue(())
        })
    }
}

pub(crate) fn vector(text: &str) -> Vec<f32> {
    let has = |words: &[&str; 2]| f32::from(words.iter().any(|word| text.contains(word)));
    TOPICS.iter().map(has).chain([0.1]).collect()
}

impl Embedder for Model {
    fn model(&self) -> &str {
        self.name
    }

    fn embed(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>, Box<dyn Error + Send + Sync>> {
        let mut seen = self.seen.lock().unwrap();
        if seen.len() >= self.fails_after {
            return Err("the server is down".into());
        }
        seen.extend(texts.iter().map(|text| text.to_string()));
        let mut vectors = texts.iter().map(|text| vector(text)).collect();
        (self.distort)(&mut vectors);
        Ok(vectors)
    }
}
