//! Tests of the real binary, in scratch vaults.
#![allow(clippy::disallowed_methods, clippy::disallowed_types, clippy::unwrap_used, clippy::panic)]
#![allow(clippy::print_stdout, reason = "the long runs report their counts")]

#[cfg(unix)]
mod accidents;
mod auditing;
mod boundary;
mod browsing;
mod capturing;
mod connecting;
mod guarantees;
#[cfg(unix)]
mod guarding;
#[cfg(unix)]
mod history;
mod hooking;
mod importing;
#[cfg(unix)]
mod keeping_text;
mod meaning;
mod output;
mod recalling;
mod refining;
mod requesting;
mod reviewing;
mod saved_forms;
mod serving;
#[cfg(unix)]
mod showing;
#[cfg(unix)]
mod signing;
#[cfg(unix)]
mod stopping;
#[cfg(unix)]
mod syncing;
#[cfg(unix)]
mod triaging;
mod trusting;

use ziggurat_testkit::{Program, Vault};

const BINARY: &str = env!("CARGO_BIN_EXE_ziggurat");

fn program(vault: &Vault) -> Program {
    Program::new(BINARY, vault)
}

/// A vault that trusts `chair`, and the binary to run in it.
fn setup() -> (Vault, Program) {
    let vault = Vault::new();
    let ziggurat = program(&vault);
    (vault, ziggurat)
}

/// The same with history, for a test that signs something new.
fn setup_with_history() -> (Vault, Program) {
    let vault = Vault::with_history();
    let ziggurat = program(&vault);
    (vault, ziggurat)
}

/// Seeded, so that a failure is the same on every machine.
fn cases(count: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(0x5a16);
    proptest::test_runner::Config {
        cases: count,
        rng_seed,
        failure_persistence: None,
        max_shrink_iters: 64,
        ..Default::default()
    }
}

/// The string at a JSON pointer in each item of a list.
fn each<'a>(list: &'a serde_json::Value, pointer: &str) -> Vec<&'a str> {
    list.as_array()
        .unwrap()
        .iter()
        .map(|item| item.pointer(pointer).unwrap().as_str().unwrap())
        .collect()
}

/// A path beside the vault, as an argument.
fn beside(vault: &Vault, name: &str) -> String {
    vault.outside(name).to_str().unwrap().into()
}
