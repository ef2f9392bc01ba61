//! What this crate promises, as properties.
#![allow(clippy::disallowed_methods, clippy::disallowed_types, clippy::unwrap_used)]

mod confinement;
mod stamps;
mod writers;

use ziggurat_testkit::seeded;

fn root(vault: &ziggurat_testkit::Vault) -> ziggurat_vault::Root {
    ziggurat_vault::Root::open(vault.root.as_path().try_into().unwrap()).unwrap()
}
