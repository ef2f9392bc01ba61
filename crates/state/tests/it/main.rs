//! What this crate promises, as properties.
#![allow(clippy::disallowed_methods, clippy::disallowed_types, clippy::unwrap_used)]

mod locks;
mod periods;
mod seen;

use ziggurat_testkit::seeded;

fn utf8(path: std::path::PathBuf) -> camino::Utf8PathBuf {
    path.try_into().unwrap()
}

/// The vault as a new process sees it.
fn site(vault: &ziggurat_testkit::Vault) -> ziggurat_state::Site {
    let home =
        ziggurat_state::Home::new(&utf8(vault.outside("state")), &utf8(vault.outside("cache")));
    ziggurat_state::Site::new(
        ziggurat_vault::Root::open(&utf8(vault.root.clone())).unwrap().reader(),
        home,
    )
}
