//! Builds and signs vaults for tests and benchmarks. It is never shipped.
//!
//! It uses no product crate: every file is written straight from the documented formats, so a
//! test compares two implementations. Its keys are derived from their names and protect nothing.
//!
//! ```
//! use ziggurat_testkit::Vault;
//!
//! let vault = Vault::new();
//! vault.signed_page("watering", "Water at sunrise.\n");
//! assert!(vault.exists("authorizations/watering.md.authorization.json"));
//! ```
#![allow(
    clippy::disallowed_methods,
    clippy::disallowed_types,
    reason = "tests sign and write files"
)]
#![allow(
    clippy::unwrap_used,
    clippy::expect_used,
    clippy::panic,
    clippy::missing_errors_doc,
    reason = "a failure here fails a test"
)]

mod history;
mod key;
mod mcp;
mod model;
mod page;
mod program;
mod vault;

use proptest::test_runner::{Config, RngSeed};
use sha2::Digest;

pub use history::{Policy, ReceiptV3, admit_file, reject, replacing, revoke_file};
pub use key::Key;
pub use mcp::Client;
pub use model::{ScriptedModel, draft};
pub use page::{Page, revoke, revoke_source};
pub use program::{Output, Program};
pub use vault::Vault;

/// Lower-case hex SHA-256.
pub fn sha256(bytes: impl AsRef<[u8]>) -> String {
    hex::encode(sha2::Sha256::digest(bytes))
}

/// The time so many seconds ago, or ahead if negative, in RFC 3339.
pub fn seconds_ago(seconds: i64) -> String {
    format!("{:.3}", jiff::Timestamp::now() - jiff::SignedDuration::from_secs(seconds))
}

/// The time so many days ago, or ahead if negative, in RFC 3339.
pub fn days_ago(days: i64) -> String {
    seconds_ago(days * 86_400)
}

/// Waits until the files written so far are old enough for Ziggurat to trust their stamps, so
/// that a test reaches the code that reuses what it has verified.
pub fn settle() {
    std::thread::sleep(std::time::Duration::from_millis(70));
}

/// Settings for a property test that tries the same cases on every run.
pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// Whether the product can tell by a file's times that it has not changed.
pub fn has_stamps() -> bool {
    cfg!(unix) && std::env::var_os("ZIGGURAT_TEST_PLAINEST_SYSTEM").is_none()
}
