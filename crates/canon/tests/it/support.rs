use proptest::{
    prelude::*,
    test_runner::{Config, RngSeed},
};

pub(crate) fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// A text made of these pieces.
pub(crate) fn made_of(pieces: &'static [&'static str]) -> impl Strategy<Value = String> {
    prop::collection::vec(prop::sample::select(pieces), 0..12).prop_map(|pieces| pieces.concat())
}

/// Any characters, with those that formats and shells treat specially made likely.
pub(crate) fn any_text() -> impl Strategy<Value = String> {
    let special = "\"'`\\$#&*!~:;=|<>[]{}()?- \t\r\n\u{1B}\u{7F}\u{85}\u{A0}\u{2018}\u{2028}\u{202E}\u{FEFF}\u{FFFF}";
    let special = prop::sample::select(special.chars().collect::<Vec<_>>());
    prop::collection::vec(prop_oneof![any::<char>(), special], 0..24).prop_map(String::from_iter)
}
