//! Connects agent clients to a vault.

use std::collections::BTreeSet;

use camino::Utf8PathBuf;
use serde::Serialize;
use ziggurat_canon::{Diagnostic, Step};
pub use ziggurat_clients::{Change, Client, GuardMode, Parts, Setup, User};
use ziggurat_cmdline::launch::Launch;
use ziggurat_gold::{Fault, Trust};
use ziggurat_receipt::HistoryError;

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
    /// Whether the vault still holds the receipts that its entries name as their history floor.
    pub floor_holds: bool,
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
    /// Their history floor is its newest withdrawals, so that nobody can delete those unnoticed.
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
        if parts.has_hooks() && !client.has_hooks() {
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
        let floors = BTreeSet::from_iter(self.heads()?.into_iter().chain(self.floors().to_vec()));
        Ok(Setup {
            client,
            parts,
            launch: Launch {
                program,
                root: self.path().into(),
                pins,
                floors: Vec::from_iter(floors),
            },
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
            let mut launches = Some(installed.launches).filter(|launches| !launches.is_empty())?;
            launches.dedup();
            // Each is tried as the client's own server would try it.
            let fault_under = |launch: &Launch| {
                let site = self.bare_site().reopen().ok()?;
                Trust::load(&site.pinned(&launch.pins).with_floors(&launch.floors)).err()
            };
            let faults: Vec<Fault> = launches.iter().filter_map(fault_under).collect();
            let is_below_floor =
                |it: &Fault| matches!(it, Fault::History(HistoryError::BelowFloor { .. }));
            Some(Connection {
                client,
                parts: installed.parts,
                pin_holds: launches.iter().all(|launch| !launch.pins.is_empty())
                    && faults.iter().all(|fault| fault.code() != "trust.pin-mismatch"),
                floor_holds: !faults.iter().any(is_below_floor),
                program_exists: launches
                    .iter()
                    .all(|it| it.program.is_relative() || it.program.exists()),
            })
        };
        Client::ALL.iter().filter_map(connection).collect()
    }
}
