//! What the user's clients say about vaults: which ones they are connected to, and with which pins.

use std::collections::BTreeSet;

use camino::{Utf8Path, Utf8PathBuf};
use ziggurat_canon::Sha256;
use ziggurat_cmdline::launch::Launch;
use ziggurat_state::{RememberedPin, Site, StateError};
use ziggurat_vault::{Root, host};

use crate::{Client, Error, Installed, User};

impl User {
    /// The vaults that their clients are connected to, and that are still there.
    pub fn connected_vaults(&self) -> BTreeSet<Utf8PathBuf> {
        let installs = Vec::from_iter(Client::ALL.iter().map(|client| self.installed(*client)));
        let roots = installs.iter().flat_map(Installed::launches).filter_map(root_of);
        roots.filter(|root| Root::open(root).is_ok()).collect()
    }

    /// The vault that their clients are connected to, if they are.
    ///
    /// # Errors
    ///
    /// Fails if they are connected to several.
    pub fn connected_vault(&self) -> Result<Option<Utf8PathBuf>, Error> {
        let mut connected = self.connected_vaults();
        if connected.len() > 1 {
            return Err(Error::SeveralVaults(
                Vec::from_iter(connected.iter().map(|it| it.as_str())).join(", "),
            ));
        }
        Ok(connected.pop_first())
    }

    /// Checks that each folder that a client is connected to still holds a vault.
    ///
    /// # Errors
    ///
    /// Names one that does not.
    pub fn require_vaults_in_place(&self) -> Result<(), Error> {
        let lost = |client: &Client| self.installed(*client).launches().find_map(missing_vault);
        Client::ALL.iter().find_map(lost).map_or(Ok(()), |folder| Err(Error::LostVault(folder)))
    }
}

/// Puts a site under the `given` pins or, with none, under the remembered one. If this machine has
/// none for the vault yet, those in the user's clients count as its first use.
///
/// # Errors
///
/// Fails if the state folder cannot be written.
pub fn pin_site(site: Site, given: &[Sha256], user: Option<&User>) -> Result<Site, StateError> {
    // Where the remembered pin matters and cannot be read, each job reports that.
    let known = RememberedPin::load(&site);
    let mut in_clients = match (&known, user) {
        (Ok(None), Some(user)) => pins_in_clients(&site, user),
        _ => Vec::new(),
    };
    if given.is_empty() {
        if !in_clients.is_empty() {
            RememberedPin::add_client_pins(&site, &in_clients)?;
        }
        return Ok(site.with_remembered_pin());
    }
    // A project can tell a hook to look for settings elsewhere, but cannot change its arguments.
    in_clients.retain(|pin| given.contains(pin));
    if !in_clients.is_empty() {
        // If this fails, the next run reads the clients' settings again.
        let _ = RememberedPin::add_client_pins(&site, &in_clients);
    } else if !known.is_ok_and(|it| it.is_some_and(|it| it.is_in_a_client(given))) {
        return Ok(site.pinned(given));
    }
    Ok(site.pinned_for_client(given))
}

/// Whether a command names the folder of this vault.
pub(crate) fn is_for_folder(launch: &Launch, folder: &Utf8Path) -> bool {
    root_of(launch).is_some_and(|root| root == folder)
}

/// Whether a command names this vault, in this folder or in another that held it before.
pub(crate) fn is_for_vault(site: &Site, launch: &Launch) -> bool {
    let earlier_id = || site.vault_id_seen_in(&root_of(launch)?);
    let is_own_id = |id| site.vault().policy(&[]).is_ok_and(|it| it.vault_id() == Some(id));
    is_for_folder(launch, site.vault().path()) || earlier_id().is_some_and(is_own_id)
}

/// The folder that a command names, if it holds no vault.
pub(crate) fn missing_vault(launch: &Launch) -> Option<Utf8PathBuf> {
    root_of(launch).filter(|root| Root::open(root).is_err())
}

/// A client's servers and hooks for this vault.
pub(crate) fn installed_for(site: &Site, user: &User, client: Client) -> Installed {
    let is_ours = |launch: &Launch| is_for_vault(site, launch);
    let mut installed = user.installed(client);
    installed.servers.retain(is_ours);
    installed.hooks.retain(is_ours);
    installed
}

fn pins_in_clients(site: &Site, user: &User) -> Vec<Sha256> {
    let installs: Vec<_> = Client::ALL.iter().map(|it| installed_for(site, user, *it)).collect();
    let pins = installs.iter().flat_map(Installed::launches).flat_map(|launch| &launch.pins);
    Vec::from_iter(BTreeSet::from_iter(pins.copied()))
}

/// A relative path would depend on the project that the client is started in.
fn root_of(launch: &Launch) -> Option<Utf8PathBuf> {
    launch.root.is_absolute().then(|| host::resolve(&launch.root).ok())?
}
