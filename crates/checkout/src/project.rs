//! Which project a folder belongs to.

use camino::{Utf8Path, Utf8PathBuf};
use ziggurat_vault::host;

use crate::{Checkout, GitUser};

/// Every name of the project that `folder` is in: the host and full path of each Git remote, with
/// `origin` first, or else the name of the top folder. A worktree has those of its main checkout.
///
/// There is none for `/`, for the home folder, or if Git's settings cannot be read. Whoever made
/// the folder chose these names, so they may select pages but are never shown to a model.
pub fn projects_of(folder: &Utf8Path) -> Vec<String> {
    let Ok(folder) = host::resolve(folder) else { return Vec::new() };
    match project_checkout(&folder) {
        Some(checkout) => {
            let user = GitUser::new(host::home().as_ref().map(AsRef::as_ref), host::variable);
            checkout.project_names(&user).unwrap_or_default()
        }
        None if is_home(&folder) => Vec::new(),
        None => folder.file_name().map(Into::into).into_iter().collect(),
    }
}

/// The first of [`projects_of`], which is the name that a note written in `folder` carries.
pub fn project_of(folder: &Utf8Path) -> Option<String> {
    projects_of(folder).into_iter().next()
}

/// The checkout of the project that this user's `folder` is in.
pub fn project_checkout(folder: &Utf8Path) -> Option<Checkout> {
    let home = real_home().unwrap_or_default();
    Checkout::of_project(host::resolve(folder).ok()?.as_ref(), home.as_ref())
}

/// Whether a path with no link in it is this user's home folder.
pub fn is_home(folder: &Utf8Path) -> bool {
    real_home().is_some_and(|home| home == folder)
}

fn real_home() -> Option<Utf8PathBuf> {
    host::resolve(host::home()?).ok()
}
