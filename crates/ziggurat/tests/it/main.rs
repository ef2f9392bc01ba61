//! The facade, as a program that embeds it sees it.
#![allow(clippy::disallowed_methods, clippy::unwrap_used)]

#[cfg(feature = "mcp")]
mod manual;
mod opening;

use ziggurat::{Builder, Trust, Vault};

fn builder(files: &ziggurat_testkit::Vault, trust: Trust) -> Builder {
    Vault::builder(trust).state_folder(files.outside("state")).cache_folder(files.outside("cache"))
}

fn open(files: &ziggurat_testkit::Vault) -> Vault {
    builder(files, Trust::unpinned()).open(&files.root).unwrap()
}
