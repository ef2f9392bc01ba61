//! Connects agent clients to a vault.

use camino::Utf8PathBuf;
use ziggurat_canon::Sha256;
use ziggurat_clients::Connector;
pub use ziggurat_clients::{
    Additions, Client, Connection, GuardMode, HooksOff, Parts, SettingsChange, Setup, User,
};

use crate::{Result, Vault};

impl Vault {
    /// The settings with which `client` starts `program`, the `ziggurat` binary, on this vault.
    /// They hold the pins that were given or else the fingerprint of the policy in force. Their
    /// history floor is its newest withdrawals, so that nobody can delete those unnoticed.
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
        Ok(self.connector().setup(client, parts, program)?)
    }

    /// Writes a [`client_setup`](Self::client_setup) into the user's own settings, and returns it
    /// with the files that changed. The parts, pins and floors that are there already stay.
    ///
    /// # Errors
    ///
    /// As for `client_setup`; with `trust.pin-mismatch` if the client's pin refuses the policy; with
    /// `client.other-vault` if it would change vaults; or if its settings cannot be changed.
    pub fn install_client(
        &self,
        user: &User,
        client: Client,
        parts: Parts,
        program: Utf8PathBuf,
    ) -> Result<(Setup, Vec<SettingsChange>)> {
        Ok(self.connector().install(user, client, parts, program)?)
    }

    /// Gives a client this pin in place of its own, and changes nothing else in how it starts.
    /// Returns the files that changed, which are none unless it is connected to this vault.
    ///
    /// # Errors
    ///
    /// Fails if its settings cannot be changed.
    pub fn repin_client(
        &self,
        user: &User,
        client: Client,
        pin: Sha256,
    ) -> Result<Vec<SettingsChange>> {
        Ok(self.connector().repin(user, client, pin)?)
    }

    /// The clients of `user` that are connected to this vault.
    pub fn connections(&self, user: &User) -> Vec<Connection> {
        Client::ALL.iter().filter_map(|client| self.connection(user, *client)).collect()
    }

    /// How one client is connected to this vault, if it is.
    pub fn connection(&self, user: &User, client: Client) -> Option<Connection> {
        self.connector().connection(user, client)
    }

    fn connector(&self) -> Connector {
        let (state_folder, cache_folder) =
            (self.folders().state().into(), self.folders().cache().into());
        Connector {
            site: self.site().clone(),
            state_folder,
            cache_folder,
            is_nearest: self.is_nearest,
            now: self.now(),
        }
    }
}
