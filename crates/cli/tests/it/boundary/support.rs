use std::time::SystemTime;

use camino::Utf8PathBuf;
use ziggurat_canon::Timestamp;
use ziggurat_index::GoldReader;
use ziggurat_state::{Home, Site};
use ziggurat_testkit::Vault;
use ziggurat_vault::Root;

/// The library's handles on a scratch vault, with the state and cache that the binary would use.
pub(super) fn open(vault: &Vault) -> (Root, Site) {
    let [root, state, cache] = [vault.root.clone(), vault.outside("state"), vault.outside("cache")]
        .map(|path| Utf8PathBuf::try_from(path).unwrap());
    let root = Root::open(&root).unwrap();
    let site = Site::new(root.reader(), Home::new(&state, &cache));
    (root, site)
}

pub(super) fn now() -> Timestamp {
    SystemTime::now().into()
}

pub(super) fn build(vault: &Vault, now: Timestamp) -> ziggurat_index::Built {
    let (root, site) = open(vault);
    ziggurat_index::build(&site, &root.index_writer(), now, &|_, _| ()).unwrap()
}

/// The pages with the word "garden" that a new reader serves, sorted.
pub(super) fn served(vault: &Vault, now: Timestamp) -> Vec<String> {
    let hits = GoldReader::new(open(vault).1).search("garden", 20, now).unwrap().hits;
    let mut paths: Vec<_> = hits.iter().map(|hit| hit.path.to_string()).collect();
    paths.sort();
    paths
}

/// How much work a test does: `quick`, unless the variable asks for a long run.
#[cfg(unix)]
pub(super) fn amount(variable: &str, quick: usize) -> usize {
    std::env::var(variable).map_or(quick, |count| count.parse().unwrap())
}
