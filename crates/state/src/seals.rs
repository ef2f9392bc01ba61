//! A seal is a few bytes in the state folder, by which a forged cache is noticed.

use ziggurat_atomic::Staged;

use crate::{Site, home};

impl Site {
    /// The seal of the cache with this name, if it has one.
    pub fn seal(&self, cache: &str) -> Option<Vec<u8>> {
        home::read(&self.own_path(&file_name(cache)).ok()?).ok()?
    }

    /// Replaces a cache's seal. Gives nothing if that failed.
    pub fn save_seal(&self, cache: &str, seal: &[u8]) -> Option<()> {
        let folder = home::create(&self.own_path("").ok()?).ok()?;
        Staged::write(&folder, seal).ok()?.replace(&file_name(cache)).ok()
    }

    /// Makes a cache unusable, whatever is done to the cache folder afterwards.
    pub fn remove_seal(&self, cache: &str) {
        let folder = self.own_path("").ok().and_then(|path| home::open(&path).ok()?);
        let _ = folder.map(|folder| folder.remove_file(file_name(cache)));
    }
}

fn file_name(cache: &str) -> String {
    format!("{cache}-seal")
}
