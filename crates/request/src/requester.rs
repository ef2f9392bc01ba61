use camino::Utf8PathBuf;
use ziggurat_canon::Clock;
use ziggurat_guard::Store;
use ziggurat_loader::{Fault, Loader, Survey};
use ziggurat_state::Site;

/// Prepares requests in one vault. Each method reads the vault as it is at that moment, and gives
/// what the reviewer must be shown before they `save` it.
#[derive(Clone, Debug)]
pub struct Requester {
    /// The vault, with the pins and floors that a line's build must use too.
    pub site: Site,
    /// The variables that give a line's build the same folders, if those are not the usual ones.
    pub variables: Vec<(&'static str, Utf8PathBuf)>,
    /// Where this machine keeps the texts of instruction files.
    pub guard: Store,
    /// The time.
    pub clock: Clock,
}

impl Requester {
    /// A loader of the vault as it is now.
    ///
    /// # Errors
    ///
    /// Fails if the vault's folder is gone.
    pub fn loader(&self) -> Result<Loader, Fault> {
        Ok(Loader::cached(&self.site.reopen()?))
    }

    pub(crate) fn survey(&self) -> Result<Survey, Fault> {
        Survey::of(&self.site, self.clock.now())
    }
}
