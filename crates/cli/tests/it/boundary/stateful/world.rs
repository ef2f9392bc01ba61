//! One vault with a live reader, and the check that follows each step.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
};

use uuid::Uuid;
use ziggurat_canon::{Sha256, Timestamp};
use ziggurat_index::GoldReader;
use ziggurat_state::Site;
use ziggurat_testkit::Vault;
use ziggurat_vault::Root;

use super::{
    Tally,
    model::{Meaning, Model, PAGES, POLICY},
};
use crate::boundary::support::open;

/// Every text has this word, whoever wrote it, so one search asks for all of them.
pub(super) const WORD: &str = "garden";
pub(super) const INDEX: &str = ".ziggurat/gold-index.json";

pub(super) struct World<'a> {
    pub(super) vault: Vault,
    pub(super) root: Root,
    pub(super) site: Site,
    pub(super) pin: Sha256,
    pub(super) model: Model,
    /// Each file as honest work wrote it, oldest first.
    pub(super) history: Vec<(String, Vec<u8>)>,
    pub(super) tally: &'a Tally,
    reader: GoldReader,
    citations: Vec<Uuid>,
    serial: usize,
}

impl<'a> World<'a> {
    /// A vault that serves three pages under a pinned policy.
    pub(super) fn new(tally: &'a Tally) -> Self {
        let vault = Vault::new();
        let (root, site) = open(&vault);
        let pin = site.vault().policy(&[]).unwrap().fingerprint();
        let (meanings, memory) = Default::default();
        let model = Model { root: vault.root.clone(), meanings, memory, minute: 0 };
        let (site, reader) = (site.pinned(&[pin]), reader(&vault, pin));
        let (history, citations) = Default::default();
        let mut world =
            Self { vault, root, site, pin, model, history, tally, reader, citations, serial: 0 };
        world.note(POLICY, Meaning::PinnedPolicy);
        (0..PAGES.len()).for_each(|page| world.publish(page, page == 0));
        world.build();
        world
    }

    pub(super) fn now(&self) -> Timestamp {
        let start: Timestamp = "2026-01-01T00:00:00Z".parse().unwrap();
        start.plus_milliseconds(self.model.minute * 60_000)
    }

    /// A text unlike any other.
    pub(super) fn fresh(&mut self, author: &str) -> String {
        self.serial += 1;
        format!("The {WORD} of {author} {:05}.\n", self.serial)
    }

    /// Tells the model what an honest file means.
    pub(super) fn note(&mut self, path: &str, meaning: Meaning) {
        let bytes = self.keep(path);
        self.model.meanings.insert(bytes, meaning);
    }

    /// Keeps an honest file's bytes, so that they can be put back.
    pub(super) fn keep(&mut self, path: &str) -> Vec<u8> {
        let bytes = self.model.bytes(path).unwrap();
        self.history.push((path.into(), bytes.clone()));
        bytes
    }

    /// Writes in place, but never through a link.
    pub(super) fn write(&self, path: &str, bytes: impl AsRef<[u8]>) {
        if self.vault.root.join(path).is_symlink() {
            fs::remove_file(self.vault.root.join(path)).unwrap();
        }
        self.vault.write(path, bytes);
    }

    pub(super) fn restart(&mut self) {
        self.reader = reader(&self.vault, self.pin);
    }

    /// What is served must be allowed. Under an index that lists every page, the two are equal.
    pub(super) fn check(&mut self, index_is_complete: bool) -> BTreeSet<String> {
        self.model.remember_revocations();
        let (now, allowed) = (self.now(), self.model.allowed(index_is_complete));
        let hits = self.reader.search(WORD, 20, now).map(|answer| answer.hits).unwrap_or_default();
        let found: BTreeMap<_, _> = hits
            .iter()
            .map(|hit| (hit.path.to_string(), hit.excerpt.trim().to_owned() + "\n"))
            .collect();
        if index_is_complete {
            assert_eq!(found, allowed, "served, and allowed");
        }
        let mut served: Vec<_> = found.into_iter().collect();

        // A client may hold on to a citation, so old ones are tried too.
        for hit in hits {
            if !self.citations.contains(&hit.citation_id) {
                self.citations.push(hit.citation_id);
            }
        }
        self.serial += 1;
        let citation = self.citations.get(self.serial % self.citations.len().max(1));
        if let Some(Ok(text)) = citation.map(|id| self.reader.read(*id, now)) {
            served.push((text.gold().page().path().to_string(), text.body().into()));
        }
        for (path, body) in &served {
            assert_eq!(Some(body), allowed.get(path), "served at {path}, and allowed");
            self.model.remember_admit(path);
        }
        served.into_iter().map(|(path, _)| path).collect()
    }
}

fn reader(vault: &Vault, pin: Sha256) -> GoldReader {
    GoldReader::new(open(vault).1.pinned(&[pin]))
}
