//! Which vault judges a project. One that came with the project would trust the project's own keys.

use std::path::Path;

use camino::{Utf8Path, Utf8PathBuf};
use ziggurat_clients::User;
use ziggurat_vault::{Root, host};

use crate::{Error, Project};

/// The vault that is to judge the instruction files of `project`: the one that is `named`, or else
/// the one that the user's clients are connected to. Nothing means the nearest to the working folder.
///
/// # Errors
///
/// Refuses a vault that lies in the project or around it, unless a client is connected to it or
/// the caller `has_pin`.
pub fn judging_vault(
    named: Option<&Path>,
    project: &Path,
    user: Option<&User>,
    has_pin: bool,
) -> Result<Option<Utf8PathBuf>, Error> {
    let named = named.map(host::utf8).transpose()?.map(Utf8PathBuf::from);
    if named.is_some() && has_pin {
        return Ok(named);
    }
    let (project, connected) = (
        host::resolve(host::utf8(project)?)?,
        user.map(User::connected_vaults).unwrap_or_default(),
    );
    let top = Project::of_this_user(project.as_ref())?.top().to_owned();
    let is_supplied = |vault: &Utf8Path| {
        (vault.starts_with(&top) || project.starts_with(vault)) && !connected.contains(vault)
    };
    let found = match &named {
        Some(named) => Some(Root::open(named)?),
        None => Root::discover(&host::resolve(".")?).ok(),
    };
    let found = found.as_ref().map(Root::path);
    let is_meant = |it: &Utf8Path| connected.contains(it) || has_pin && !is_supplied(it);
    if named.is_none()
        && !found.is_some_and(is_meant)
        && let Some(user) = user
        && let Some(vault) = user.connected_vault()?
    {
        return Ok(Some(vault));
    }
    match found.filter(|it| is_supplied(it) && !has_pin) {
        Some(vault) => Err(Error::ProjectVault(vault.into())),
        None => Ok(named),
    }
}
