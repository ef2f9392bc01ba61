//! What the queue, the drafts and the warnings promise.
#![allow(clippy::disallowed_methods, clippy::unwrap_used)]

mod drafts;
mod queue;
mod views;
mod warnings;

use std::{path::PathBuf, time::SystemTime};

use camino::Utf8PathBuf;
use ziggurat_canon::Timestamp;
use ziggurat_loader::{Survey, VaultSnapshot};
use ziggurat_state::{Home, Site};
use ziggurat_testkit::{Vault, seeded};
use ziggurat_vault::Root;

fn now() -> Timestamp {
    SystemTime::now().into()
}

/// The vault as a new process sees it.
fn survey(vault: &Vault) -> Survey {
    let utf8 = |path: PathBuf| Utf8PathBuf::try_from(path).unwrap();
    let home = Home::new(&utf8(vault.outside("state")), &utf8(vault.outside("cache")));
    let site = Site::new(Root::open(&utf8(vault.root.clone())).unwrap().reader(), home);
    Survey::take(VaultSnapshot::take(&site).unwrap(), now())
}
