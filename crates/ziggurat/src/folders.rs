use std::path::PathBuf;

use camino::{Utf8Path, Utf8PathBuf};
use ziggurat_cmdline::{CACHE_VARIABLE, STATE_VARIABLE};
use ziggurat_vault::host;

use crate::{Error, Result};

/// Where this user keeps what does not belong in a vault.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Folders {
    state: Utf8PathBuf,
    cache: Utf8PathBuf,
    /// For each of the two, whether a variable or the caller chose it.
    is_chosen: [bool; 2],
}

impl Folders {
    /// The folders that the `ziggurat` command uses: those that `ZIGGURAT_STATE_DIR` and
    /// `ZIGGURAT_CACHE_DIR` name, or else the usual ones of this system.
    ///
    /// # Errors
    ///
    /// Fails with `state.unusable` if the user has no home folder and a variable is not set.
    pub fn standard() -> Result<Self> {
        Self::choose(None, None)
    }

    pub(crate) fn choose(state: Option<PathBuf>, cache: Option<PathBuf>) -> Result<Self> {
        let given = |folder: Option<PathBuf>, variable| {
            folder.or_else(|| host::variable(variable).map(PathBuf::from))
        };
        let (state, cache) = (given(state, STATE_VARIABLE), given(cache, CACHE_VARIABLE));
        let choose = |given: Option<PathBuf>, variable, system: Option<PathBuf>, on_windows| {
            // On Windows the system's two folders are the same one.
            let within = if cfg!(windows) { on_windows } else { "" };
            let folder = given.or_else(|| Some(system?.join("ziggurat").join(within)));
            let homeless = "this user has no home folder";
            let unknown = || Error::new("state.unusable", homeless, format!("set {variable}"));
            let folder = host::utf8(&folder.ok_or_else(unknown)?)?.to_owned();
            Ok::<_, Error>(camino::absolute_utf8(&folder).unwrap_or(folder))
        };
        let system_state = dirs::state_dir().or_else(dirs::data_local_dir);
        Ok(Self {
            is_chosen: [state.is_some(), cache.is_some()],
            state: choose(state, STATE_VARIABLE, system_state, "state")?,
            cache: choose(cache, CACHE_VARIABLE, dirs::cache_dir(), "cache")?,
        })
    }

    /// The folder that remembers decisions. It is trusted, so no agent may write it.
    pub fn state(&self) -> &Utf8Path {
        &self.state
    }

    /// The folder of caches. It is not trusted, and may be deleted at any time.
    pub fn cache(&self) -> &Utf8Path {
        &self.cache
    }

    /// Each folder that is not the usual one, after the variable that gives it to another process.
    #[cfg(feature = "review")]
    pub(crate) fn chosen(&self) -> Vec<(&'static str, Utf8PathBuf)> {
        let all = [(STATE_VARIABLE, &self.state), (CACHE_VARIABLE, &self.cache)];
        let chosen = all.into_iter().zip(self.is_chosen).filter(|(_, it)| *it);
        chosen.map(|((name, folder), _)| (name, folder.clone())).collect()
    }
}
