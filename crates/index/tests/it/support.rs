use std::{
    fs,
    ops::Deref,
    path::{Path, PathBuf},
};

use camino::Utf8PathBuf;
use uuid::Uuid;
use ziggurat_canon::Timestamp;
use ziggurat_cmdline::Diagnostic;
use ziggurat_index::{Built, Error, GoldReader, IndexFile, Profile, SearchResults, build};
use ziggurat_state::{Home, Site};
pub(crate) use ziggurat_testkit::seeded;
use ziggurat_testkit::{Page, Vault, settle};
use ziggurat_vault::Root;

pub(crate) const GOLD_INDEX: &str = ".ziggurat/gold-index.json";

/// Midnight of this day of January 2026.
pub(crate) fn day(number: u8) -> String {
    format!("2026-01-{number:02}T00:00:00Z")
}

pub(crate) fn now() -> Timestamp {
    day(20).parse().unwrap()
}

/// Whether a test's files are old enough for what was learned of them to be reused.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Age {
    Fresh,
    Settled,
}

impl Age {
    pub(crate) const BOTH: [Self; 2] = [Self::Fresh, Self::Settled];

    pub(crate) fn wait(self) {
        if matches!(self, Self::Settled) {
            settle();
        }
    }
}

/// A vault whose pages all match the query `water`.
pub(crate) struct Garden(Vault);

impl Deref for Garden {
    type Target = Vault;

    fn deref(&self) -> &Vault {
        &self.0
    }
}

impl Garden {
    pub(crate) fn new() -> Self {
        Self(Vault::new())
    }

    /// Writes an unsigned page that was reviewed on day 1, and a record of its own.
    pub(crate) fn draft(&self, name: &str) -> Page {
        let page = self.page(name, &format!("Water the {name} at sunrise.\n"));
        let page = page.with("reviewed_at", day(1)).with("last_verified", day(1));
        self.put(&page);
        page
    }

    pub(crate) fn signed(&self, name: &str) -> Page {
        let page = self.draft(name);
        self.put_signed(&page);
        page
    }

    /// The vault as a new process on the machine of this name sees it.
    pub(crate) fn site_on(&self, machine: &str) -> Site {
        let folder = utf8(self.outside(machine));
        Site::new(self.opened().reader(), Home::new(&folder.join("state"), &folder.join("cache")))
    }

    pub(crate) fn site(&self) -> Site {
        self.site_on("here")
    }

    pub(crate) fn build_on(&self, site: &Site) -> Result<Built, Error> {
        build(site, &self.opened().index_writer(), now(), &|_, _| ())
    }

    pub(crate) fn build(&self) -> Built {
        self.build_on(&self.site()).unwrap()
    }

    /// Builds, and starts a reader that has answered one request.
    pub(crate) fn serve(&self, age: Age) -> GoldReader {
        age.wait();
        self.build();
        age.wait();
        let reader = GoldReader::new(self.site());
        reader.search("water", 20, now()).unwrap();
        reader
    }

    pub(crate) fn index(&self, profile: Profile) -> IndexFile {
        IndexFile::read(self.site().vault(), profile).unwrap()
    }

    pub(crate) fn citation(&self, profile: Profile, path: &str) -> Uuid {
        self.index(profile).chunks.iter().find(|it| it.path.as_str() == path).unwrap().citation_id()
    }

    pub(crate) fn opened(&self) -> Root {
        Root::open(&utf8(self.root.clone())).unwrap()
    }
}

pub(crate) fn files_below(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files_below(&path) } else { vec![path] }).collect()
}

fn utf8(path: PathBuf) -> Utf8PathBuf {
    path.try_into().unwrap()
}

pub(crate) fn source_of(page: &Page) -> &str {
    page.fields["sources"][0].as_str().unwrap()
}

/// The titles of the hits, sorted.
pub(crate) fn titles(answer: Result<SearchResults, Error>) -> Vec<String> {
    let mut titles: Vec<String> = answer.unwrap().hits.into_iter().map(|hit| hit.heading).collect();
    titles.sort();
    titles
}

pub(crate) fn served(reader: &GoldReader) -> Vec<String> {
    titles(reader.search("water", 20, now()))
}

pub(crate) fn code<T>(result: Result<T, Error>) -> &'static str {
    result.err().map_or("served", |error| error.code())
}
