//! The specification of triage. The facade only opens the vault for it.
#![cfg(unix)]
#![allow(clippy::unwrap_used, clippy::panic, reason = "a failure here fails a test")]
#![allow(clippy::disallowed_methods, reason = "tests change the vault behind its handles")]

mod answers;
mod property;
mod resuming;
mod team;

use team::{Team, open, type_in};
use ziggurat_testkit::{Program, Vault};

/// A line ends by running the command, and these tests need no build.
const BINARY: &str = "true";

fn program(vault: &Vault) -> Program {
    Program::new(BINARY, vault)
}
