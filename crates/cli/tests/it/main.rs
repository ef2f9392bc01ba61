//! Tests of the real binary, in scratch vaults.
#![allow(clippy::disallowed_methods, clippy::disallowed_types, clippy::unwrap_used, clippy::panic)]

use ziggurat_testkit::{Program, Vault};

fn program(vault: &Vault) -> Program {
    Program::new(env!("CARGO_BIN_EXE_ziggurat"), vault)
}

/// A vault that trusts `chair`, and the binary to run in it.
fn setup() -> (Vault, Program) {
    let vault = Vault::new();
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
