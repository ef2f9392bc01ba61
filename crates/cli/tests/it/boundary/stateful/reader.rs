//! The index's reader, for the tests of checkpoints that `loader` also runs with one of its own.

use std::collections::BTreeMap;

use ziggurat_cmdline::Diagnostic;
use ziggurat_index::{GoldReader, build_indexes};
use ziggurat_state::Site;
use ziggurat_testkit::Vault;

use crate::boundary::support::{now, open};

pub(super) struct Reader(GoldReader);

impl Reader {
    pub(super) fn new(site: Site) -> Self {
        Self(GoldReader::new(site))
    }

    /// Whether a page with this word is served, and all that is known of those pages.
    pub(super) fn ask(&self, word: &str) -> Result<(bool, String), &'static str> {
        let hits = self.0.search(word, 10, now()).map_err(|error| error.code())?.hits;
        let served = BTreeMap::from_iter(hits.iter().map(|hit| (&hit.path, &hit.excerpt)));
        Ok((!hits.is_empty(), format!("{served:?}")))
    }
}

pub(super) fn build(vault: &Vault, site: &Site) {
    let _ = build_indexes(site, &open(vault).0.index_writer(), now());
}
