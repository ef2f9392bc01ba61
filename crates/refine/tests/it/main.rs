//! What a model may be shown, and what its answer may become, as properties.
#![cfg(test)]

mod answers;
mod sources;

use proptest::test_runner::{Config, RngSeed};

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
