//! Connects agent clients to a vault.

use camino::Utf8PathBuf;
use serde::Serialize;
use ziggurat_canon::Step;
pub use ziggurat_clients::{Change, Client, Parts, Setup, User};
use ziggurat_cmdline::launch::Launch;

use crate::{Error, Result, Vault, files};

/// A client whose settings name this vault.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Connection {
    /// The client.
    pub client: Client,
    /// What it has besides the memory server.
    #[serde(flatten)]
    pub parts: Parts,
    /// Whether each of its entries is pinned, and accepts the vault's trust policy as it is now.
    pub pin_holds: bool,
    /// Whether the program that its entries start is still there.
    pub program_exists: bool,
}

/// The person who runs this process, with the folders in which their clients keep settings.
///
/// # Errors
///
/// Fails with `client.no-home` if they have no home folder.
pub fn current_user() -> Result<User> {
    let settings = dirs::config_dir().and_then(|folder| Utf8PathBuf::try_from(folder).ok());
    let homeless = || Error::new("client.no-home", "this user has no home folder", "set HOME");
    let (home, settings) = files::home().zip(settings).ok_or_else(homeless)?;
    Ok(User::new(&home, &settings, files::variable))
}

impl Vault {
    /// The settings with which `client` starts `program`, the `ziggurat` binary, on this vault.
    /// They hold this vault's pins or, if it has none, the fingerprint of its policy as it is now.
    ///
    /// # Errors
    ///
    /// Fails with `trust.empty` if the policy has no key in use, or with `client.no-hooks`.
    pub fn client_setup(
        &self,
        client: Client,
        parts: Parts,
        program: Utf8PathBuf,
    ) -> Result<Setup> {
        if parts.hooks && !client.has_hooks() {
            return Err(ziggurat_clients::Error::NoHooks(client).into());
        }
        let policy = self.policy()?;
        if policy.keys().iter().all(|key| key.is_retired(self.now())) {
            let message = "the trust policy has no key in use, so there is nothing to pin";
            let error = Error::new("trust.empty", message, "add a reviewer first");
            return Err(error.with_step(Step::AddReviewer));
        }
        // Pins that were given stay, so that a client can accept the old policy and the new one.
        let pins =
            if self.pins().is_empty() { vec![policy.fingerprint()] } else { self.pins().into() };
        Ok(Setup {
            client,
            parts,
            launch: Launch { program, root: self.path().into(), pins },
            state_folder: self.folders().state().into(),
            cache_folder: self.folders().cache().into(),
        })
    }

    /// The clients of `user` that are connected to this vault. One whose settings cannot be
    /// parsed is left out.
    pub fn connections(&self, user: &User) -> Vec<Connection> {
        let connection = |&client: &Client| {
            let mut installed = user.installed(client).ok()?;
            installed.launches.retain(|launch| {
                launch.root.is_absolute()
                    && files::resolve(&launch.root).is_ok_and(|it| it == self.path())
            });
            let launches = Some(installed.launches).filter(|launches| !launches.is_empty())?;
            let is_accepted = |launch: &Launch| {
                !launch.pins.is_empty() && self.bare_site().vault().policy(&launch.pins).is_ok()
            };
            Some(Connection {
                client,
                parts: installed.parts,
                pin_holds: launches.iter().all(is_accepted),
                program_exists: launches
                    .iter()
                    .all(|it| it.program.is_relative() || it.program.exists()),
            })
        };
        Client::ALL.iter().filter_map(connection).collect()
    }
}
